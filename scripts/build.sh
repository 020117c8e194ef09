#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build.sh kernel|perf|selftests|demo|warnings...: build parts of a tree, and stage them for a guest.
. "$(dirname "$0")/lib.sh"

[[ $top != *[[:space:]:]* ]] || die "Linux cannot be built under a path with spaces or colons: $top"

# Trees at the same depth share most of their objects through ccache.
export CCACHE_DIR=${CCACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-clock/ccache}
export CCACHE_BASEDIR=$build CCACHE_NOHASHDIR=1 LOCALVERSION=
cross=
[[ $debian_arch == "$(dpkg --print-architecture)" ]] || cross=$triplet-
cc="ccache ${cross}gcc"
toolchain=("ARCH=$ARCH" "CROSS_COMPILE=$cross" "CC=$cc" "HOSTCC=ccache gcc")
# A kernel that has not changed comes out the same.
export KBUILD_BUILD_TIMESTAMP=@0 KBUILD_BUILD_USER=rig KBUILD_BUILD_HOST=rig
sysroot=$debian/sysroot

kmake() {
	make -C "$src" -j "$JOBS" "O=$obj/kernel" "${toolchain[@]}" "$@"
}

configure() {
	local fragments=("$scripts"/config/{common,"$ARCH"}.config) lost

	[[ $TREE == stock ]] || fragments+=("$scripts/config/series.config")
	cat "${fragments[@]}" >"$obj/config.new"
	! cmp -s "$obj/config.new" "$obj/config.used" || return 0

	kmake tinyconfig
	(cd "$obj/kernel" && "$src/scripts/kconfig/merge_config.sh" -m .config "${fragments[@]}")
	kmake olddefconfig
	lost=$(grep -h ^CONFIG "${fragments[@]}" | grep -vxFf "$obj/kernel/.config" || true)
	[[ -z $lost ]] || die "Kconfig did not take: $lost"
	mv "$obj/config.new" "$obj/config.used"
}

build_kernel() {
	configure
	kmake "${image##*/}" modules
	cp "$obj/kernel/$image" "$out/Image.part"
	mv "$out/Image.part" "$out/Image"
}

# Lean and at -O1, for a quick build; DEBUG=1 keeps the assertions.
build_perf() {
	local off=(AIO BABELTRACE2 CAPSTONE DEMANGLE JEVENTS JVMTI LIBBABELTRACE LIBBPF LIBCRYPTO
		LIBDEBUGINFOD LIBDW LIBLLVM LIBNUMA LIBPERL LIBPFM4 LIBPYTHON LIBUNWIND
		PERF_READ_VDSO32 PERF_READ_VDSOX32 RUST SDT SHELLCHECK SLANG)
	local flags=("${off[@]/*/NO_&=1}")

	# Unpatched, this file lacks an include that Debian 12's C library needs.
	[[ $BASE/$TREE != 6.12/stock ]] || flags+=("CFLAGS_jitdump.o=-include linux/string.h")
	mkdir -p "$obj/perf"
	PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/$triplet/pkgconfig \
		make -C "$src/tools/perf" -f Makefile.perf -j "$JOBS" "O=$obj/perf" "${toolchain[@]}" \
		"CC=$cc --sysroot=$sysroot" PKG_CONFIG=pkgconf "${flags[@]}" \
		DEBUG=1 "EXTRA_CFLAGS=-O1 -fno-var-tracking -Wno-error=maybe-uninitialized" prefix=/usr "$obj/perf/perf"
	"${cross}objcopy" --strip-debug "$obj/perf/perf" "$out/perf.part"
	mv "$out/perf.part" "$out/perf"
}

# The stock tree has no tests of ours: it runs those of the patched tree.
build_selftests() {
	local from=$src dir targets=()

	[[ $TREE != stock ]] || from=$build/$BASE/patched/linux
	for dir in "$from"/tools/testing/selftests/perf_{clock,period}; do
		[[ ! -d $dir ]] || targets+=("${dir##*/}")
	done
	[[ -d $obj/kernel/usr/include/linux ]] || kmake headers
	mkdir -p "$obj/selftests"
	make -C "$from/tools/testing/selftests" -j "$JOBS" "O=$obj/selftests" "${toolchain[@]}" \
		"TARGETS=${targets[*]}" FORCE_TARGETS=1 "KDIR=$obj/kernel" USERCFLAGS=-Werror \
		"KHDR_INCLUDES=-isystem $obj/kernel/usr/include" "INSTALL_PATH=$out/kselftest" install
}

# W=1 and sparse, for the new files. Debian 12's sparse is too old for 7.3.
build_warnings() {
	local objects check=()

	mapfile -t objects < <(git -C "$src" diff --name-only --diff-filter=A base HEAD -- 'kernel/*.c')
	objects=("${objects[@]/%.c/.o}")
	[[ $BASE != 6.12 ]] || check=(C=2 CF=-Wsparse-error)
	configure
	kmake prepare
	kmake "${objects[@]/%.o/.s}" W=1 KCFLAGS=-Werror
	((!${#check[@]})) || kmake "${objects[@]}" "${check[@]}"
	(cd "$src" && scripts/kernel-doc -none -Werror "${objects[@]/%.o/.c}" include/linux/{clock_line,perf_clock}.h)
}

build_demo() {
	mkdir -p "$out/demo"
	$cc "--sysroot=$sysroot" -O1 -Wall -Wextra -Werror -o "$out/demo/server" "$top/demo/server.c"
	cp "$top/demo/demo.sh" "$out/demo"
}

mkdir -p "$out"
for part; do
	step "build $part" "build_$part"
done
