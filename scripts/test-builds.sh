#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# test-builds.sh [patches|ARCH|no-perf|local...]: compile what no guest boots.
#
# "patches" builds x86-64 and perf after each patch in turn. The others compile
# the files that the series touches, for that architecture or configuration.
TREE=builds ARCH=x86_64
. "$(dirname "$0")/lib.sh"
. "$scripts/kbuild.sh"

# name: kbuild's ARCH, compiler prefix, options
declare -A targets=(
	[i386]="i386 - CPU_SUP_INTEL"
	[arm]="arm arm-linux-gnueabihf- MMU ARCH_MULTI_V7 ARCH_VIRT ARM_PMU ARM_PMUV3"
	[riscv64]="riscv riscv64-linux-gnu- MMU RISCV_PMU"
	[s390x]="s390 s390x-linux-gnu-"
	[ppc64le]="powerpc powerpc64le-linux-gnu- PPC64 CPU_LITTLE_ENDIAN"
	[no-perf]="arm64 aarch64-linux-gnu- PERF_EVENTS=n"
	[local]="x86_64 - CPU_SUP_INTEL PERF_CLOCK_MONOTONIC=n"
)

# Objects of other architectures, or of options that are off, have no rule.
is_configured() {
	case $2 in
	arch/x86/*) [[ $1 == i386 || $1 == local ]] ;;
	arch/s390/*) [[ $1 == s390x ]] ;;
	arch/powerpc/*) [[ $1 == ppc64le ]] ;;
	drivers/perf/arm_pmu*) [[ $1 == arm ]] ;;
	drivers/perf/riscv*) [[ $1 == riscv64 ]] ;;
	kernel/events/hw_breakpoint.o) [[ $1 != riscv64 && $1 != s390x && $1 != no-perf ]] ;;
	kernel/events/* | kernel/trace/trace_event_perf.o) [[ $1 != no-perf ]] ;;
	kernel/*) ;;
	*) false ;;
	esac
}

compile_touched() {
	local dir=$build/$BASE/$TREE/$1 arch prefix options option object objects=()

	read -r arch prefix options <<<"${targets[$1]}"
	prefix=${prefix#-}
	toolchain=("ARCH=$arch" "CROSS_COMPILE=$prefix" "CC=ccache ${prefix}gcc" "HOSTCC=ccache gcc")
	mkdir -p "$dir"
	for option in SMP PERF_EVENTS SYSCTL PROC_FS FTRACE ENABLE_DEFAULT_TRACERS KUNIT \
		CLOCK_LINE_KUNIT_TEST $options; do
		[[ $option == *=* ]] && echo "CONFIG_$option" || echo "CONFIG_$option=y"
	done >"$dir/fragment"
	kernel_config "$dir" "$dir/fragment"
	for object in $(series_objects touched); do
		! is_configured "$1" "$object" || objects+=("$object")
	done
	kernel_make "$dir" KCFLAGS=-Werror "${objects[@]}"
}

each_patch() {
	local commit part

	"$scripts/userspace.sh"
	for commit in $(git rev-list --reverse "base..exported-$TREE"); do
		git checkout -q --detach "$commit"
		git log -1 --format=%s
		case $(git diff --name-only HEAD^) in
		tools/perf/* | tools/lib/*) part=perf ;;
		*) part=kernel ;;
		esac
		SERIES_CONFIG=0 "$scripts/build.sh" $part
	done
}

(($#)) || set -- "${!targets[@]}" patches
"$scripts/tree.sh"
cd "$src"
trap 'git checkout -q "$TREE"' EXIT
for name; do
	if [[ $name == patches ]]; then
		step "build each patch" each_patch
		continue
	fi
	[[ ${targets[$name]:-} ]] || die "there is no build called $name"
	read -r _ prefix _ <<<"${targets[$name]}"
	[[ $prefix == - ]] || "$scripts/deps.sh" "gcc-${prefix%-}"
	step "compile for $name" compile_touched "$name"
done
echo "$# passed, 0 failed"
