#!/bin/bash
# perf inject --time and --clock
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/clock_brackets.sh
. "$(dirname "$0")"/lib/clock_brackets.sh
# shellcheck source=lib/time_view.sh
. "$(dirname "$0")"/lib/time_view.sh
# shellcheck source=lib/time_file.sh
. "$(dirname "$0")"/lib/time_file.sh

columns=comm,tid,time,addr,ip,sym,dso

# The workload is the child of a shell, between two others that it needs nothing of.
test_excerpt() {
	local options=()

	case $1 in
	compressed)	options=(-z) ;;
	directory)	options=(--threads) ;;
	esac
	perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 -d "${options[@]}" -- \
		sh -c 'env true; "$@"; env true; true' sh \
		"${clock_brackets[@]}" faults=1 pause=2 faults=19 >log
	faults 6 15 >ranges

	perf inject -i perf.data -o part.data --time @ranges
	perf script -i perf.data --time @ranges --ns -F ${columns} >expected
	old_perf script -i part.data --ns -F ${columns} >out
	diff expected out
	old_perf script -i part.data -F addr | expect_faults 6 15

	perf script -i part.data -F tid --show-task-events >out
	! grep 'exec: env' out || tap_fail "kept tasks that no sample needs"

	perf report -i part.data --header-only >out
	expect_text out "first sample : $(awk 'NR == 1 { print substr($3, 1, length($3) - 4) }' expected)"
}

# inject converts as it reads, before later snapshots have told the local clock's rate.
test_pipes() {
	use_faults pipe -k mono
	faults 6 15 >ranges
	read_with inject --time @ranges --clock real -o - >piped.data
	old_perf script -i - --ns -F pid,time,addr <piped.data >out
	sed -n 6,15p log >part
	check_brackets part real <out
	[ "$(wc -l <out)" = 10 ]
	perf script -i - -F addr --time "$(faults 7 8)" <piped.data | expect_faults 7 8
}

test_wall_clock() {
	use_faults file -k "$1"
	perf inject -i perf.data -o real.data --clock real
	old_perf script -i real.data --ns -F pid,time,addr | check_brackets log real
	TZ=UTC old_perf script -i real.data --ns -F pid,tod,addr | check_brackets log real
	perf script -i real.data --clock mono --ns -F pid,time,addr | check_brackets log mono

	perf script --no-demangle -F sym,ip >expected
	old_perf script --no-demangle -F sym,ip -i real.data >out
	diff expected out
}

test_steps() {
	need_set_clock
	record_brackets file -- faults=5 sleep=150 step=100 sleep=150 faults=5 \
		sleep=150 step=-100 sleep=150 faults=5
	refuses "set back" inject --clock real -o real.data

	perf inject -i perf.data -o real.data --clock real --time "$(faults 6 10)"
	sed -n 6,10p log >part
	old_perf script -i real.data --ns -F pid,time,addr | check_brackets part real
}

test_refusals() {
	perf record -q -B -N --no-bpf-event -e page-faults:uS -c 1 true
	refuses "running counts" inject --time 1, -o part.data
	refuses "counter" inject --clock counter -o part.data
	refuses "Run that first" inject -s --time 1, -o part.data
}

for kind in plain compressed directory; do
	tap_case test_excerpt ${kind}
done
tap_case test_pipes
tap_case test_wall_clock mono
tap_case test_wall_clock raw
tap_case test_steps
tap_case test_refusals
tap_done
