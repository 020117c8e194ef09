#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build.sh PART...: build parts of a tree, and stage them for a guest. Each has a build_PART() here.
. "$(dirname "$0")/../lib.sh"
. "$scripts/build/kbuild.sh"

# One build of a tree at a time.
mkdir -p "$obj"
[[ ${BUILD_LOCK:-} == "$obj" ]] || BUILD_LOCK=$obj exec flock -o "$obj/lock" "$0" "$@"

# A kernel that has not changed comes out the same.
export KBUILD_BUILD_TIMESTAMP=@0 KBUILD_BUILD_USER=rig KBUILD_BUILD_HOST=rig
sysroot=$debian/sysroot
kernel=$obj/kernel$flavour

kmake() {
	kernel_make "$kernel" "$@"
}

configure() {
	local names=(common "$ARCH" "$FLAVOUR") fragments held=

	[[ $FLAVOUR == test || $FLAVOUR == bench ]] || names+=(test)
	[[ $FLAVOUR == bench || ! -f $scripts/build/config/test-$BASE.config ]] || names+=("test-$BASE")
	[[ $FLAVOUR != test || $ARCH != x86_64 ]] || ! grep -q MEDIATED_PMU "$src/arch/x86/kvm/Kconfig" ||
		names+=(mediated-pmu)
	[[ $TREE == stock ]] || held=$(tree_topics | xargs)
	! among mono-default "$held" || names+=(mono-default)
	! among event-clocks "$held" || [[ $FLAVOUR == bench ]] || names+=(event-clocks)
	fragments=("${names[@]/*/$scripts/build/config/&.config}")
	kernel_config "$kernel" "${fragments[@]}"
}

build_kernel() {
	configure
	kmake "${image##*/}" modules
	cp "$kernel/$image" "$out/Image.part$flavour"
	mv "$out/Image.part$flavour" "$out/Image$flavour"
}

# Lean and at -O1, for a quick build; DEBUG=1 keeps the assertions.
build_perf() {
	local off=(AIO BABELTRACE2 CAPSTONE DEMANGLE JEVENTS JVMTI LIBBABELTRACE LIBBPF LIBCRYPTO
		LIBDEBUGINFOD LIBDW LIBLLVM LIBNUMA LIBPERL LIBPFM4 LIBPYTHON LIBUNWIND
		PERF_READ_VDSO32 PERF_READ_VDSOX32 RUST SDT SHELLCHECK SLANG)
	local flags=("${off[@]/*/NO_&=1}")

	# Unpatched, this file can lack an include that the guest's C library needs.
	grep -q linux/string.h "$src/tools/perf/util/jitdump.c" || flags+=("CFLAGS_jitdump.o=-include linux/string.h")
	mkdir -p "$obj/perf"
	PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/$triplet/pkgconfig \
		make -C "$src/tools/perf" -f Makefile.perf -j "$JOBS" "O=$obj/perf" "${toolchain[@]}" \
		"CC=$cc --sysroot=$sysroot" PKG_CONFIG=pkgconf "${flags[@]}" \
		DEBUG=1 "EXTRA_CFLAGS=${PERF_CFLAGS:--O1} -fno-var-tracking -Wno-error=maybe-uninitialized" \
		prefix=/usr "$obj/perf/perf"
	"${cross}objcopy" --strip-debug "$obj/perf/perf" "$out/perf.part"
	mv "$out/perf.part" "$out/perf"
}

# The stock tree has no tests of ours: it runs those of the patched tree.
build_selftests() {
	[[ -d $kernel/usr/include/linux ]] || kmake headers
	mkdir -p "$obj/selftests"
	rm -rf "$out/kselftest"
	make -C "$build/$BASE/$ours/linux/tools/testing/selftests" -j "$JOBS" "O=$obj/selftests" "${toolchain[@]}" \
		"TARGETS=perf_clock perf_period" FORCE_TARGETS=1 "KDIR=$kernel" "USERCFLAGS=-Werror --sysroot=$sysroot" \
		"KHDR_INCLUDES=-isystem $kernel/usr/include" "INSTALL_PATH=$out/kselftest" install
}

# The selftests that the tree came with.
build_upstream() {
	local collection

	[[ -d $kernel/usr/include/linux ]] || kmake headers
	for collection in perf_events timens timers; do
		mkdir -p "$out/upstream/$collection"
		make -C "$src/tools/testing/selftests/$collection" -j "$JOBS" "${toolchain[@]}" \
			"OUTPUT=$out/upstream/$collection" "USERCFLAGS=--sysroot=$sysroot" \
			"KHDR_INCLUDES=-isystem $kernel/usr/include"
	done
}

# W=1 and sparse for the new files, and a plain build of those that they are wired into.
build_warnings() {
	local objects check=()

	mapfile -t objects < <(series_objects new)
	[[ -z $(rows "$patches/base" sparse) ]] || check=(C=2 CF=-Wsparse-error)
	configure
	kmake prepare
	kmake kernel/events/{core,ring_buffer}.o kernel/time/timekeeping.o
	kmake "${objects[@]/%.o/.s}" W=1 KCFLAGS=-Werror
	((!${#check[@]})) || kmake "${objects[@]}" "${check[@]}"
	(cd "$src" && scripts/kernel-doc -none -Werror "${objects[@]/%.o/.c}" include/linux/{clock_line,perf_clock}.h)
}

build_demo() {
	local name

	mkdir -p "$out/demo"
	for name in client server shop; do
		$cc "--sysroot=$sysroot" -O1 -fno-omit-frame-pointer -Wall -Wextra -Werror \
			-o "$out/demo/$name" "$top/demo/$name.c"
	done
	cp "$top"/demo/{*.sh,nginx.conf} "$out/demo"
}

build_measure() {
	mkdir -p "$out/measure"
	make -C "$top/measure" -j "$JOBS" "O=$out/measure" "CC=$cc --sysroot=$sysroot"
}

mkdir -p "$out"
for part; do
	step "build $part$flavour" "build_$part"
done
