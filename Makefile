# SPDX-License-Identifier: GPL-2.0
#
# Targets
#   demo          record a program in a patched guest, and match samples to its log
#   test          run every test in patched guests
#   test-kernel   only the kernel's, which need no perf to be built
#   test-stock    run them unpatched: those that claim a fix must fail
#   shell         boot a guest with a shell
#   run           boot a guest that runs CMD
#   build         only build
#   lint          check the patches, the new files and the scripts
#   warnings      only W=1 and kernel-doc; with BASE=6.12, sparse too
#   fuzz          fuzz perf's new parsers
#   edit          make the work tree, build/BASE/patched/linux
#   export        write its commits to patches/
#   apply         apply the series to the tree KSRC
#   clean         remove what was compiled; keeps downloads and work trees
#
# Variables
#   BASE=7.3      or 6.12, which is a draft
#   ARCH=x86_64   or arm64
#   KSRC=DIR      your own tree, for apply
#   TREE=patched  or stock, for shell, run and build
#   GUESTS=GLOBS  only these guests of scripts/guests/*.ini
#   JOBS=N        compilers or guests at a time; all CPUs by default
#   KVM=1         use KVM in place of emulation

# What users type is text, for neither make nor a shell to expand.
$(foreach name,CMD GUESTS KSRC, \
	$(eval override $(name) := $$(value $(name))) $(eval export $(name)))

SHELL := /bin/bash
.SILENT:
.NOTPARALLEL:
.PHONY: help demo test test-kernel test-stock shell run build lint warnings fuzz \
	edit export apply clean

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
	TREE=stock scripts/build.sh perf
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

shell: build
	NODE=1 scripts/boot.sh

run:
	[[ $$CMD ]] || { echo "error: say what to run: make run CMD='perf --version'" >&2; exit 1; }
	$(MAKE) --no-print-directory build >&2
	scripts/boot.sh "$$CMD"

lint: warnings
	scripts/lint.sh

fuzz: edit
	scripts/fuzz.sh

warnings: edit
	scripts/deps.sh sparse
	scripts/build.sh warnings

apply export:
	scripts/$@.sh

clean:
	rm -rf build/*/*/{x86_64,arm64}/{kernel,perf,selftests,out,logs,config.used}
