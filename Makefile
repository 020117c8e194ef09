# SPDX-License-Identifier: GPL-2.0
#
# Use
#   demo           record a program in a patched guest, and match samples to its log
#   apply          apply the series to the tree KSRC
#   perf           build the patched perf for this machine
#   install-perf   install it under PREFIX
#   deb            package the kernel, built with the file CONFIG, and perf
#   deb-perf       package perf alone
#   dist           pack the series and its tests into a tarball
#   shell          boot a guest with a shell
#   run            boot a guest that runs CMD
#
# Test
#   test           run every test in patched guests
#   test-kernel    only the kernel's, which need no perf to be built
#   test-stock     run them unpatched: those that claim a fix must fail
#   test-mixed     run the perf of PERF_BASE on the kernel of BASE
#   test-all       test each base and architecture, and each perf on the other kernel
#   test-apply     try apply on clean, dirty and conflicting trees
#   test-builds    compile each patch in turn, and for other architectures and options
#   test-upstream  run the tree's own tests unpatched and patched
#   stress         check SAMPLES samples on a debug kernel while the clocks are disturbed
#   fuzz           fuzz perf's new parsers
#
# Measure
#   compare        show the faults unpatched and patched, and plot two of them
#   bench          count the instructions that perf events cost, unpatched and patched
#   bench-here     time the same on this machine; AGAINST names an earlier output
#
# Develop
#   build          only build
#   edit           make the work tree, build/BASE/patched/linux
#   export         write its commits to patches/
#   lint           check the patches, the new files and the scripts
#   warnings       only W=1 and kernel-doc; with BASE=6.12, sparse too
#   docs           build the touched Documentation/ and man pages
#   clean          remove what was compiled; keeps downloads and work trees
#
# Variables
#   BASE=7.3       or 6.12
#   ARCH=x86_64    or arm64
#   KSRC=DIR       your own tree, in place of Debian's source; it decides BASE
#   TREE=patched   or stock, for shell, run and build
#   GUESTS=GLOBS   only these guests of scripts/guests/*.ini
#   BUILDS=NAMES   only these of test-builds
#   JOBS=N         compilers or guests at a time; all CPUs by default
#   KVM=1          use KVM in place of emulation
#   PREFIX=~/.local  SAMPLES=10000000  SEED=1

# What users type is text, for neither make nor a shell to expand.
$(foreach name,AGAINST BUILDS CMD CONFIG GUESTS KSRC PREFIX, \
	$(eval override $(name) := $$(value $(name))) $(eval export $(name)))

SHELL := /bin/bash
.SHELLFLAGS := -fc
.SILENT:
.NOTPARALLEL:
.PHONY: help $(shell sed -n 's/^#   \([a-z-]*\)  .*/\1/p' Makefile) guest

help:
	sed -n '3,/^$$/s/^# \?//p' Makefile

edit:
	scripts/deps.sh
	scripts/fetch.sh
	scripts/tree.sh

guest: edit
	scripts/userspace.sh

build: guest
	scripts/build.sh kernel perf selftests demo measure

demo: guest
	scripts/build.sh kernel perf demo
	scripts/boot.sh 'bash /demo/demo.sh'

shell: build
	NODE=1 scripts/boot.sh

run:
	[[ $$CMD ]] || { echo "error: say what to run: make run CMD='perf --version'" >&2; exit 1; }
	$(MAKE) --no-print-directory build >&2
	scripts/boot.sh "$$CMD"

perf install-perf deb deb-perf dist:
	scripts/package.sh $@

# Some tests hand recordings to the unpatched perf, and take its own.
test: build
	TREE=stock scripts/build.sh perf
	scripts/runtests.py $$GUESTS

test-kernel: guest
	scripts/build.sh kernel selftests measure
	scripts/runtests.py $${GUESTS:-clock* period*}

test-stock: guest
	scripts/build.sh perf
	TREE=stock scripts/build.sh kernel perf selftests
	TREE=stock scripts/runtests.py $$GUESTS

test-mixed: export PERF_BASE ?= $(if $(filter 6.12,$(BASE)),7.3,6.12)
test-mixed: guest
	[[ -z $$KSRC ]] || { echo "error: test-mixed takes BASE and PERF_BASE, not KSRC" >&2; exit 1; }
	scripts/build.sh kernel selftests
	$(MAKE) --no-print-directory "BASE=$$PERF_BASE" edit
	for tree in patched stock; do BASE=$$PERF_BASE TREE=$$tree scripts/build.sh perf || exit; done
	scripts/runtests.py $${GUESTS:-record-clock record-steps coverage-periods}

test-all:
	scripts/matrix.sh {7.3,6.12}/{x86_64,arm64}/test {7.3,6.12}/x86_64/test-mixed

test-apply: edit
	scripts/test-apply.sh

test-builds:
	scripts/test-builds.sh $$BUILDS

test-upstream: guest bench-kernels
	scripts/build.sh kernel perf
	TREE=stock scripts/build.sh kernel perf upstream
	scripts/regress.py $$GUESTS

stress: guest
	scripts/stress.sh

compare: build
	TREE=stock scripts/build.sh kernel perf selftests
	scripts/compare.sh

.PHONY: bench-kernels
bench-kernels: guest
	FLAVOUR=bench TREE=stock scripts/build.sh kernel
	FLAVOUR=bench scripts/build.sh kernel

bench: bench-kernels
	scripts/build.sh measure
	scripts/bench.py

bench-here:
	mkdir -p build/here
	$(MAKE) -C measure O=../build/here ../build/here/cost >&2
	if [[ $$AGAINST ]]; then scripts/bench.py "$$AGAINST" <(build/here/cost); else build/here/cost; fi

lint: warnings
	scripts/lint.sh

warnings: edit
	scripts/deps.sh sparse
	scripts/build.sh warnings

docs fuzz: edit
	scripts/$@.sh

apply export:
	scripts/$@.sh

clean:
	set +f; rm -rf build/*/*/{x86_64,arm64} build/here
