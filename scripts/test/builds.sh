#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# test-builds.sh [NAME...]: compile what no guest boots.
#
# The names in the table compile the files that the series touches, for that
# architecture or configuration. kernel-patches and perf-patches do so for x86-64
# after each patch in turn. Files that no patch touches are left to "make build".
TREE=builds ARCH=x86_64
. "$(dirname "$0")/../lib.sh"
[[ -z ${KSRC:-} ]] || die "test-builds works on the patches, not on KSRC"
. "$scripts/build/kbuild.sh"

# name: kbuild's ARCH, compiler prefix, options
declare -A targets=(
	[i386]="i386 - CPU_SUP_INTEL"
	[arm]="arm arm-linux-gnueabihf- MMU ARCH_MULTI_V7 ARCH_VIRT ARM_PMU ARM_PMUV3"
	[riscv64]="riscv riscv64-linux-gnu- MMU RISCV_PMU"
	[s390x]="s390 s390x-linux-gnu-"
	[ppc64le]="powerpc powerpc64le-linux-gnu- PPC64 CPU_LITTLE_ENDIAN"
	[e500]="powerpc powerpc64le-linux-gnu- PPC64 PPC_BOOK3E_64 FSL_EMB_PERF_EVENT"
	[no-perf]="arm64 aarch64-linux-gnu- PERF_EVENTS=n"
	[local]="x86_64 - CPU_SUP_INTEL PERF_CLOCK_MONOTONIC=n"
)

# Objects of other architectures, or of options that are off, have no rule.
is_configured() {
	case $2 in
	arch/x86/*) [[ $1 == i386 || $1 == local ]] ;;
	arch/s390/*) [[ $1 == s390x ]] ;;
	arch/powerpc/*fsl*) [[ $1 == e500 ]] ;;
	arch/powerpc/*) [[ $1 == ppc64le ]] ;;
	drivers/perf/arm_pmu*) [[ $1 == arm ]] ;;
	drivers/perf/riscv*) [[ $1 == riscv64 ]] ;;
	kernel/events/hw_breakpoint.o) [[ $1 =~ i386|arm|ppc64le|local ]] ;;
	kernel/events/* | kernel/trace/trace_event_perf.o) [[ $1 != no-perf ]] ;;
	esac
}

# compile NAME DIR: sets "objects" to the touched files that exist at this commit.
compile() {
	local arch prefix options option object

	read -r arch prefix options <<<"${targets[$1]}"
	prefix=${prefix#-}
	toolchain=("ARCH=$arch" "CROSS_COMPILE=$prefix" "CC=${prefix}gcc" "HOSTCC=ccache gcc")
	mkdir -p "$2"
	for option in SMP PERF_EVENTS CGROUPS CGROUP_PERF SYSCTL PROC_FS FTRACE ENABLE_DEFAULT_TRACERS \
		KUNIT CLOCK_LINE_KUNIT_TEST $options; do
		[[ $option == *=n ]] && echo "# CONFIG_${option%=n} is not set" || echo "CONFIG_$option=y"
	done >"$2/fragment"
	[[ $1 != no-perf ]] || sed -i '/PERF.*=y/d' "$2/fragment"
	kernel_config "$2" "$2/fragment"

	objects=()
	for object in $(series_objects touched); do
		[[ ! -f ${object%.o}.c ]] || ! is_configured "$1" "$object" || objects+=("$object")
	done
	kernel_make "$2" KCFLAGS=-Werror "${objects[@]}"
}

# symbols OPTION: of the objects that were just compiled.
symbols() {
	(cd "$obj/kernel" && nm -gj "$1" "${objects[@]}") | sort -u
}

# each_commit COMMAND PATH...: check out the patches that touch the paths.
each_commit() {
	local commit

	for commit in $(git rev-list --reverse "base..$TREE" -- "${@:2}"); do
		git checkout -q --detach "$commit"
		git log -1 --format='=== %s'
		"$1"
	done
}

# In place of a link: nothing may call what these objects define only earlier or later.
kernel_patch() {
	local missing

	compile local "$obj/kernel"
	symbols --defined-only >>"$obj/symbols"
	missing=$(comm -23 <(symbols -u) <(symbols --defined-only) | grep -xFf "$obj/symbols") || return 0
	die "this patch would not link: $missing"
}

kernel_patches() {
	compile local "$obj/kernel"
	symbols --defined-only >"$obj/symbols"
	each_commit kernel_patch arch drivers include init kernel
}

# A changed header of perf is made to look old, and the files that the series touches new.
perf_patch() {
	local headers

	mapfile -t headers < <(git diff --name-only HEAD^ -- 'tools/perf/*.h')
	if ((${#headers[@]})); then
		touch -r Makefile "${headers[@]}"
		git diff --name-only base "$TREE" -- 'tools/perf/*.c' | xargs -r touch -c
	fi
	PERF_CFLAGS="-O0 -g0" CCACHE_DISABLE=1 "$scripts/build/build.sh" perf
}

perf_patches() {
	"$scripts/host/userspace.sh"
	rm -rf "$obj/perf"
	each_commit perf_patch 'tools/perf/*.[ch]' 'tools/perf/*Build' tools/lib
}

(($#)) || set -- "${!targets[@]}" kernel-patches perf-patches
"$scripts/host/deps.sh"
"$scripts/host/fetch.sh"
[[ ! -d $src ]] || git -C "$src" checkout -qf "$TREE"
"$scripts/queue/tree.sh"
cd "$src"
for name in "${@,,}"; do
	git checkout -q "$TREE"
	if [[ $name == kernel-patches || $name == perf-patches ]]; then
		step "build $name" "${name/-/_}"
		continue
	fi
	[[ ${targets[$name]:-} ]] ||
		die "there is no build called $name; there are ${!targets[*]} kernel-patches perf-patches"
	read -r _ prefix _ <<<"${targets[$name]}"
	[[ $prefix == - ]] || "$scripts/host/deps.sh" "gcc-${prefix%-}"
	step "compile for $name" compile "$name" "$build/$BASE/$TREE/$name"
done
echo "$# passed, 0 failed"
