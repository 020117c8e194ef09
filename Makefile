# SPDX-License-Identifier: GPL-2.0
#
# Targets
#   demo          record a program in a patched guest, and match samples to its log
#   test          run every test in patched guests
#   test-kernel   only the kernel's, which need no perf to be built
#   test-stock    run them unpatched: those that claim a fix must fail
#   test-all      test, for each base and architecture
#   test-builds   build each patch in turn, and for other architectures and options
#   shell         boot a guest with a shell
#   run           boot a guest that runs CMD
#   build         only build
#   lint          check the patches, the new files and the scripts
#   fuzz          fuzz perf's new parsers
#   docs          build the new Documentation/ pages with the tree's Sphinx
#   edit          make the work tree, build/BASE/patched/linux
#   export        write its commits to patches/
#   apply         apply the series to the tree KSRC
#   perf          build the patched perf for this machine
#   install-perf  install it under PREFIX
#   deb           package the kernel, built with the file CONFIG, and perf
#   deb-perf      package perf alone
#   dist          pack this repository into a tarball
#   clean         remove what was compiled; keeps downloads and work trees
#
# Variables
#   BASE=7.3      or 6.12
#   ARCH=x86_64   or arm64
#   KSRC=DIR      your own tree, in place of Debian's source
#   TREE=patched  or stock, for shell, run and build
#   GUESTS=GLOBS  only these guests of scripts/guests/*.ini
#   JOBS=N        compilers or guests at a time; all CPUs by default
#   KVM=1         use KVM in place of emulation
#   PREFIX=~/.local

# What users type is text, for neither make nor a shell to expand.
$(foreach name,CMD CONFIG GUESTS KSRC PREFIX, \
	$(eval override $(name) := $$(value $(name))) $(eval export $(name)))

SHELL := /bin/bash
.SILENT:
.NOTPARALLEL:
.PHONY: help demo test test-kernel test-stock test-all test-builds shell run build lint fuzz \
	docs edit export apply perf install-perf deb deb-perf dist clean

help:
	sed -n '3,/^$$/s/^# \?//p' Makefile

edit:
	scripts/deps.sh
	scripts/fetch.sh
	scripts/tree.sh

build: edit
	scripts/userspace.sh
	scripts/build.sh kernel perf selftests demo

demo: edit
	scripts/userspace.sh
	scripts/build.sh kernel perf demo
	scripts/boot.sh 'bash /demo/demo.sh'

# Some tests hand recordings to the unpatched perf, and take its own.
test: build
	KSRC= BASE=$$(scripts/base.sh) TREE=stock scripts/build.sh perf
	set -f; scripts/runtests.py $$GUESTS

test-kernel: edit
	scripts/userspace.sh
	scripts/build.sh kernel selftests
	scripts/runtests.py 'clock*' 'period*'

test-stock: edit
	scripts/userspace.sh
	scripts/build.sh perf
	TREE=stock scripts/build.sh kernel perf selftests
	set -f; TREE=stock scripts/runtests.py $$GUESTS

test-all:
	scripts/matrix.sh {7.3,6.12}/{x86_64,arm64}/test

test-builds: edit
	scripts/test-builds.sh

shell: build
	NODE=1 scripts/boot.sh

run:
	[[ $$CMD ]] || { echo "error: say what to run: make run CMD='perf --version'" >&2; exit 1; }
	$(MAKE) --no-print-directory build >&2
	scripts/boot.sh "$$CMD"

lint docs fuzz: edit
	scripts/$@.sh

apply export:
	scripts/$@.sh

perf install-perf deb deb-perf: edit
	scripts/package.sh $@

dist:
	scripts/package.sh $@

clean:
	rm -rf build/*/*/{x86_64,arm64}/{kernel,perf,selftests,out,logs,config.used,host-perf,deb}
