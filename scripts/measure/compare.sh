#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Measure the faults on the unpatched and the patched tree, and draw two of them.
. "$(dirname "$0")/../lib.sh"

dir=$obj/compare
"$scripts/host/deps.sh" gnuplot-nox
mkdir -p "$dir"

measure() {
	export CPUS=1 TREE=$1
	{
		QEMU_ARGS="-icount shift=0,sleep=off" "$scripts/qemu/boot.sh" /measure/compare
		QEMU_ARGS="-icount shift=1,sleep=off" "$scripts/qemu/boot.sh" 'bash /measure/timer.sh'
		"$scripts/qemu/boot.sh" 'bash /measure/tools.sh'
	} | tee "$dir/$2.txt"
}

step "measure unpatched" measure stock stock
step "measure patched" measure "$ours" patched
cd "$dir"
awk -F '\t' 'BEGIN { printf format = "%-68s %-18s %s\n", "", "unpatched", "patched" }
	NF == 2 { if (NR == FNR) stock[$1] = $2; else printf format, $1, stock[$1], $2 }' \
	stock.txt patched.txt
gnuplot "$top/measure/compare/plots.gp"
echo "The plots are $dir/time.svg and period.svg."
