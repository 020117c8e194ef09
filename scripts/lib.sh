# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Paths, the table of architectures, and the helpers that every script uses.

set -euo pipefail
shopt -s inherit_errexit
# The variables given to our Makefile mean something else to the kernel's.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES

die() {
	echo "error: $*" >&2
	exit 1
}

# user_path PATH: make it absolute. No shell has expanded the ~ of KSRC="~/linux".
user_path() {
	realpath -m -- "${1/#\~\//$HOME/}"
}

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scripts=$top/scripts
build=$top/build

BASE=${BASE:-7.3}
TREE=${TREE:-patched}
if [[ ${KSRC:-} ]]; then
	KSRC=$(user_path "$KSRC")
	[[ -f $KSRC/Makefile && -f $KSRC/kernel/events/core.c ]] || die "$KSRC is not a Linux source tree"
	BASE=$(sed -n 's/^VERSION = //p' "$KSRC/Makefile").$(sed -n 's/^PATCHLEVEL = //p' "$KSRC/Makefile")
	[[ $TREE == stock ]] || TREE=user
fi
JOBS=${JOBS:-$(nproc)}
FLAVOUR=${FLAVOUR:-test}
case ${FLAVOUR,,} in
test) FLAVOUR=test flavour= ;;
bench | stress) FLAVOUR=${FLAVOUR,,} flavour=-$FLAVOUR ;;
*) die "FLAVOUR=$FLAVOUR is not supported: use test, bench or stress" ;;
esac
ARCH=${ARCH:-x86_64}
case ${ARCH,,} in
x86_64 | x86-64 | amd64 | x86)
	ARCH=x86_64 debian_arch=amd64 triplet=x86_64-linux-gnu
	image=arch/x86/boot/bzImage qemu=qemu-system-x86_64 qemu_package=qemu-system-x86
	;;
arm64 | aarch64)
	ARCH=arm64 debian_arch=arm64 triplet=aarch64-linux-gnu
	image=arch/arm64/boot/Image qemu=qemu-system-aarch64 qemu_package=qemu-system-arm
	;;
*) die "ARCH=$ARCH is not supported: use x86_64 or arm64" ;;
esac
export BASE TREE JOBS ARCH FLAVOUR

patches=$top/patches/$BASE
[[ -f $patches/series ]] ||
	die "Linux $BASE is not supported: there are series for $(cd "$top/patches" && echo [0-9]*)"

# The tree with the series, whose tests and perf the stock kernel is given too.
ours=$TREE
[[ $TREE != stock ]] || ours=patched
[[ -z ${KSRC:-} ]] || ours=user

stock=$build/$BASE/stock/linux	# holds the git objects of every tree
src=$build/$BASE/$TREE/linux
obj=$build/$BASE/$TREE/$ARCH
out=$obj/out			# what goes into a guest
logs=$obj/logs
debian=$build/debian/$ARCH	# the guest's user space

# step NAME COMMAND...: run a long command, with its output in a log file.
step() {
	local name=$1 log=$logs/${1// /-}.log start=$SECONDS ticker status
	shift
	mkdir -p "$logs"
	echo "==> $name ($BASE, $TREE, $ARCH)"
	while sleep 30 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
		echo "    $((SECONDS - start)) s: $(tail -n 1 "$log" | cut -c -70)"
	done &
	ticker=$!
	set +e
	(set -e; "$@") >"$log" 2>&1 </dev/null
	status=$?
	set -e
	kill "$ticker"
	((status)) || return 0
	tail -n 40 "$log" >&2
	die "$name failed; the full log is $log. Run the same command again to resume."
}

# The patch files of the series, in order.
series() {
	sed "/^#/d; /^\$/d; s|^|$patches/|" "$patches/series"
}

# Commits made by the rig need no git configuration and come out the same twice.
rig_git() {
	GIT_COMMITTER_DATE='@0 +0000' git -c user.name=rig -c user.email=rig@localhost \
		-c commit.gpgSign=false -c tag.gpgSign=false -c core.hooksPath=/dev/null "$@"
}

# pack DIR: write DIR as an initramfs layer.
pack() {
	(cd "$1" && find . | cpio --quiet -o -H newc -R 0:0)
}
