#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# released.sh [GUEST...]: run the tests of the released commit on today's kernel and perf.
. "$(dirname "$0")/../lib.sh"
. "$scripts/build/kbuild.sh"

commit=$(<"$scripts/test/released/commit")
dir=$obj/released/${commit:0:12}
kernel=$obj/kernel

[[ $TREE != stock ]] || die "the released tests need a patched tree, not TREE=stock"
[[ -e $top/.git ]] ||
	die "the released tests come from commit ${commit:0:12}, and this is not a git checkout: clone the repository"
git -C "$top" cat-file -e "$commit^{commit}" 2>/dev/null ||
	die "this checkout lacks the released commit, ${commit:0:12}; in a shallow clone, run 'git fetch --unshallow'"
[[ -f $kernel/Module.symvers && -f $out/perf ]] || die "there is no kernel or no perf to test: run 'make build'"

# Lay the released sources out as in a kernel tree. Where that commit keeps them is known only here.
unpack() {
	rm -rf "$obj/released"
	mkdir -p "$dir.part"/{archive,guest,linux/tools/testing}
	cd "$dir.part"
	git -C "$top" archive "$commit" | tar -xC archive
	mv archive/selftests linux/tools/testing/selftests
	mv archive/tools/perf/tests/shell guest/shell
	mv archive/scripts/test/guests guests
	# The wrappers that belong to the tests. Those of the machine are today's.
	mkdir guest/rig
	mv archive/scripts/qemu/rootfs/{fixture-test,kselftest,perf-shell-test,requests-test,with-both-perfs} guest/rig
	rm -r archive
	mv "$dir.part" "$dir"
}

# Of today's tree they get only the harness, the build rules and the kernel's headers.
build_selftests() {
	local selftests=tools/testing/selftests

	ln -sfn "$src/scripts" "$dir/linux/scripts"
	ln -sfn "$src/tools/include" "$dir/linux/tools/include"
	cp -a "$src/$selftests"/{Makefile,lib.mk,kselftest,kselftest*.h,run_kselftest.sh} "$dir/linux/$selftests"
	[[ -d $kernel/usr/include/linux ]] || kernel_make "$kernel" headers
	mkdir -p "$dir/objects"
	make -C "$dir/linux/$selftests" -j "$JOBS" "O=$dir/objects" "${toolchain[@]}" \
		"USERCFLAGS=--sysroot=$debian/sysroot" "TARGETS=perf_clock perf_period" FORCE_TARGETS=1 \
		"KDIR=$kernel" "KHDR_INCLUDES=-isystem $kernel/usr/include" \
		"INSTALL_PATH=$dir/guest/kselftest" install
}

[[ -d $dir ]] || step "unpack released tests" unpack
step "build released selftests" build_selftests
TEST_FILES=$dir/guest exec "$scripts/test/released.py" "$dir/guests" "$@"
