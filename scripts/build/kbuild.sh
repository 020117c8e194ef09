# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# The toolchain, and how the kernel's own build system is called.

[[ $top != *[[:space:]:]* ]] || die "Linux cannot be built under a path with spaces or colons: $top"

# Trees at the same depth with the same configuration share objects through ccache.
export CCACHE_DIR=${CCACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-clock/ccache}
export CCACHE_BASEDIR=$build CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1 LOCALVERSION=
cc="ccache ${cross}gcc"
toolchain=("ARCH=$ARCH" "CROSS_COMPILE=$cross" "CC=$cc" "HOSTCC=ccache gcc")
# Where "make test-quick" puts the headers of the CTF writer, if this Debian lacks them.
ctf_headers=$downloads/ctf-headers

# kernel_make DIR ARG...: DIR is for the output.
kernel_make() {
	make -C "$src" -j "$JOBS" "O=$1" "${toolchain[@]}" "${@:2}"
}

# kernel_config DIR FRAGMENT...: tinyconfig, plus every option of the fragments.
kernel_config() {
	local lost

	! cmp -s <(cat "${@:2}") "$1/fragments" || return 0
	rm -f "$1/fragments"
	kernel_make "$1" tinyconfig
	(cd "$1" && "$src/scripts/kconfig/merge_config.sh" -m .config "${@:2}")
	kernel_make "$1" olddefconfig
	lost=$(grep -h ^CONFIG "${@:2}" | grep -vxFf "$1/.config" || true)
	[[ -z $lost ]] || die "Kconfig did not take: $lost"
	cat "${@:2}" >"$1/fragments"
}

# series_objects new|touched: the kernel objects whose source the series creates, or touches.
series_objects() {
	local header='^--- '

	[[ $1 == touched ]] || header+=/dev/null
	series | xargs -d '\n' grep -hA1 -e "$header" |
		sed -n '/^+++ b\/tools/d; s|^+++ b/\(.*\)\.c$|\1.o|p' | sort -u
}
