# SPDX-License-Identifier: GPL-2.0
#
# Use
#   demo           record programs in a patched guest, and go from their logs to their profiles
#   apply          apply the series, or TOPICS, to the tree KSRC
#   perf           build the patched perf for this machine
#   install-perf   install it under PREFIX
#   deb            package the kernel, built with the file CONFIG, and perf
#   deb-perf       package perf alone
#   dist           pack the series and its tests into a tarball
#   shell          boot a guest with a shell
#   run            boot a guest that runs CMD
#
# Test
#   test           run the kernel's and perf's tests in patched guests
#   test-quick     run perf's tests on this machine, as far as they need no guest
#   test-kernel    only the kernel's, which need no perf to be built
#   test-pmu       the kernel's tests of x86's counters, on a QEMU that is built with a model of them
#   test-stock     run them unpatched: those that claim a fix must fail
#   test-mixed     run the perf of PERF_BASE on the kernel of BASE
#   test-all       test each base and architecture, and each perf on the other kernel
#   test-topics    build each topic with only what it needs, and run its tests
#   test-released  run the last release's tests on today's build, and read its recordings
#   test-readers   compare the unpatched and the patched perf on made-up recordings
#   test-recipes   run the commands of the docs on nginx, PostgreSQL and journald, on this machine
#   test-causes    plant causes of slow requests in PostgreSQL, Tomcat and Node.js, on this machine
#   test-viewers   give merged and cut recordings to hotspot's parser and AutoFDO
#   test-apply     try apply on clean, dirty, edited and conflicting trees, and interrupt it
#   test-trees     try apply on every release of BASE that Debian offers
#   test-rig       test the download of a pinned release, export and the verdicts
#   test-builds    compile each patch in turn, and for other architectures and options
#   test-upstream  run the tree's own tests, and existing programs, unpatched and patched
#   test-hosts     check the bounds of dates under real time daemons, and between two guests
#   stress         check SAMPLES samples on a debug kernel while the clocks are disturbed
#   fuzz           fuzz perf's new parsers, and the commands that copy records
#
# Measure
#   compare        show the faults unpatched and patched, and plot two of them
#   bench          count the instructions that perf events cost, unpatched and patched
#   bench-here     time the same on this machine; AGAINST names an earlier output
#   bench-perf     time the unpatched and the patched perf on this machine, and record pgbench
#
# Develop
#   build          only build
#   edit           make the work tree, build/BASE/patched/linux
#   export         write its commits to patches/
#   lint           check the patches, the new files and the scripts
#   warnings       only W=1 and kernel-doc, and sparse on a base that it can read
#   docs           build the touched Documentation/ and man pages
#   clean          remove what was compiled; keeps downloads and work trees
#
# Variables
#   BASE=X.Y       a folder of patches/; the newest by default
#   RELEASE=X.Y.Z  another release than the pinned one; it decides BASE
#   ARCH=NAME      one of scripts/architectures; the first by default
#   KSRC=DIR       your own tree, in place of Debian's source; it decides BASE if it can
#   TOPICS=NAMES   only these of patches/topics/index, for apply and the tests
#   TREE=patched   or stock, for shell, run and build
#   GUESTS=GLOBS   only these guests of scripts/test/guests/*.ini
#   BUILDS=NAMES   only these of test-builds
#   JOBS=N         compilers or guests at a time; all CPUs by default
#   PMU=amd        or intel: give the guest of shell or run that model of the counters
#   KVM=1          use KVM in place of emulation
#   PREFIX=~/.local  SAMPLES=10000000  SEED=1

# What users type is text, for neither make nor a shell to expand.
$(foreach name,AGAINST BUILDS CMD CONFIG GUESTS KSRC PREFIX TOPICS, \
	$(eval override $(name) := $$(value $(name))) $(eval export $(name)))

export PYTHONPATH := $(CURDIR)/scripts/test

SHELL := /bin/bash
.SHELLFLAGS := -fc
.SILENT:
.NOTPARALLEL:
.PHONY: help $(shell sed -n 's/^#   \([a-z-]*\)  .*/\1/p' Makefile) exported guest

help:
	sed -n '3,/^$$/s/^# \?//p' Makefile

edit:
	scripts/host/deps.sh
	scripts/host/fetch.sh
	scripts/queue/tree.sh

# For what reads patches/, and not the work tree.
exported: edit
	scripts/queue/unexported.sh error

guest: edit
	scripts/host/userspace.sh

build: guest
	scripts/build/build.sh kernel perf selftests demo measure

demo: guest
	scripts/build/build.sh kernel perf demo
	NGINX=1 scripts/qemu/boot.sh 'bash /demo/demo.sh'

shell: build
	NODE=1 scripts/qemu/boot.sh

run:
	[[ $$CMD ]] || { echo "error: say what to run: make run CMD='perf --version'" >&2; exit 1; }
	$(MAKE) --no-print-directory build >&2
	scripts/qemu/boot.sh "$$CMD"

perf install-perf deb deb-perf dist:
	scripts/build/package.sh $@

test-kernel: override GUESTS := $(or $(GUESTS),clock* period*)
test test-kernel: guest
	set -o pipefail; scripts/test/runtests.py --builds $$GUESTS | while read -r tree part; do \
		TREE=$$tree scripts/build/build.sh "$$part" </dev/null || exit; \
	done
	scripts/test/runtests.py $$GUESTS

# The unpatched perf is built against the guests' libraries.
test-quick: guest
	scripts/test/quick.sh

test-pmu: guest
	scripts/qemu/build.sh
	scripts/build/build.sh kernel selftests measure
	SUITE=pmu scripts/test/runtests.py $$GUESTS

test-stock: guest
	scripts/build/build.sh perf
	TREE=stock scripts/build/build.sh kernel perf selftests
	TREE=stock scripts/test/runtests.py $$GUESTS

test-mixed: export PERF_BASE ?= $(shell set +f; BASE='$(BASE)'; . scripts/lib.sh; farthest_base)
test-mixed: guest
	[[ -z $$KSRC ]] || { echo "error: test-mixed takes BASE and PERF_BASE, not KSRC" >&2; exit 1; }
	scripts/build/build.sh kernel selftests
	$(MAKE) --no-print-directory "BASE=$$PERF_BASE" edit
	for tree in patched stock; do BASE=$$PERF_BASE TREE=$$tree scripts/build/build.sh perf || exit; done
	scripts/test/runtests.py $${GUESTS:-record-clock record-steps coverage-periods}

test-all:
	scripts/test/matrix.sh all/all/test all//test-pmu {newest,oldest}//test-mixed newest//test-hosts

test-topics: exported guest
	scripts/test/topics.sh

test-released: build
	TREE=stock scripts/build/build.sh perf
	scripts/test/released.sh $$GUESTS

test-readers: edit
	for tree in patched stock; do TREE=$$tree scripts/build/build.sh perf || exit; done
	scripts/test/readers.sh

test-recipes test-causes test-viewers: edit
	scripts/test/$(@:test-%=%).sh

test-trees: exported
	scripts/host/deps.sh
	scripts/test/trees.sh

test-rig: edit
	scripts/test/rig.sh

test-apply: exported
	scripts/test/apply.sh

test-builds: exported
	scripts/test/builds.sh $$BUILDS

test-upstream: guest
	scripts/test/figures_test.py
	set -o pipefail; scripts/test/regress.py --builds $$GUESTS | while read -r tree flavour part; do \
		TREE=$$tree FLAVOUR=$$flavour scripts/build/build.sh "$$part" </dev/null || exit; \
	done
	scripts/test/regress.py $$GUESTS

test-hosts: guest
	FLAVOUR=net scripts/build/build.sh kernel
	scripts/build/build.sh perf measure
	SUITE=hosts scripts/test/runtests.py $$GUESTS

stress: guest
	scripts/test/stress.sh

compare: build
	TREE=stock scripts/build/build.sh kernel perf selftests
	scripts/measure/compare.sh

.PHONY: bench-kernels
bench-kernels: guest
	FLAVOUR=bench TREE=stock scripts/build/build.sh kernel
	FLAVOUR=bench scripts/build/build.sh kernel

bench: bench-kernels
	scripts/build/build.sh measure
	scripts/measure/bench.py

bench-here:
	mkdir -p build/here
	$(MAKE) -C measure O=../build/here ../build/here/{cost,turns} >&2
	measure() { build/here/cost && build/here/turns; }; \
	if [[ $$AGAINST ]]; then scripts/measure/bench.py "$$AGAINST" <(measure); else measure; fi

bench-perf: edit
	scripts/measure/bench-perf.sh

lint: warnings
	scripts/lint/lint.sh

warnings: edit
	scripts/host/deps.sh sparse
	scripts/build/build.sh warnings

docs: edit
	scripts/build/docs.sh

fuzz: edit
	scripts/test/fuzz.sh

apply export:
	scripts/queue/$@.sh

clean:
	set +f; rm -rf build/*/*/{x86_64,arm64} build/here
