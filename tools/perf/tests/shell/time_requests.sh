#!/bin/bash
# What sets some ranges apart, and what they waited for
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

# The faults of the workload are all in one function, and those of its start in others.
test_versus_rest() {
	local all symbol same

	use_faults file
	all=$(perf script -F addr | wc -l)
	faults 6 15 >slow
	symbol=$(perf script -F ip,sym --time @slow | awk '{ name = $2 } END { print name }')
	same=$(perf script -F ip,sym | grep -cwF "${symbol}")
	perf diff --time @slow --versus rest perf.data >out
	expect_text out "10 samples in the ranges, versus $((all - 10))"
	awk '!/^#/ && !seen++ { print $2, $3, $5, $6, $NF }' out >first
	expect_lines first "100.00% 10 $((same - 10)) more ${symbol}"
}

test_versus_ranges() {
	use_faults file
	faults 6 15 >slow
	faults 17 20 | perf diff -q -t , --sort comm --time @slow --versus @- >out
	expect_lines out "+0.00%,100.00%,10,100.00%,4,noise,perf,10.000,4.000"

	! perf diff --versus rest 2>err || tap_fail "accepted --versus alone"
	expect_text err "needs --time"
}

test_versus_pipe() {
	use_faults pipe
	faults 6 15 >slow
	perf diff --time @slow --versus rest perf.data >out
	expect_text out "10 samples in the ranges"
}

test_range_for_each_file() {
	local early late

	use_faults file
	early=$(logged 2 mono before),$(logged 4 mono after)
	late=$(logged 6 mono before),$(logged 15 mono after)
	perf diff -q -p --sort comm --clock mono --time "${early}:${late}" perf.data perf.data >out
	grep -E ' 3 .* 10 +perf' out

	late=$(as_date "$(logged 6 real before)" '%F %T.'),$(as_date "$(logged 15 real after)" %T.)
	perf diff -q -p --sort comm --time "${late}" perf.data perf.data >out
	grep -E ' 10 .* 10 +perf' out
}

# switch in|out|preempted TID MS, of process 7. A loss is "lost TID MS".
switch() {
	local -A misc=([in]=0 [out]=0x2000 [preempted]=0x6000)

	if [ "$1" = lost ]; then
		native 4 2
		native 2 0 40
		native 8 1 5
	else
		native 4 14
		native 2 "${misc[$1]}" 24
	fi
	native 4 7 "$2"
	native 8 $(($3 * 1000000))
}

# Thread 7 runs 20 ms, sleeps 380, runs 10, is preempted for 40, runs 50, and
# sleeps across a loss. Thread 8 runs 100 ms of the first sleep.
made_up_switches() {
	mode=pipe
	{
		native 8 0x32454c4946524550 16
		native 4 64
		native 2 0 112
		native 4 1 96
		native 8 9 1 6 0 $((big_endian ? 1 << 45 | 1 << 37 : 1 << 18 | 1 << 26))
		native 8 0 0 0 0 0 0 1
		switch in 7 1000
		switch out 7 1020
		switch in 8 1100
		switch out 8 1200
		switch in 7 1400
		switch preempted 7 1410
		switch in 7 1450
		switch in 8 1460
		switch out 8 1470
		switch out 7 1500
		switch lost 7 1600
		switch in 7 1700
		switch out 7 1800
	} >perf.data
}

test_breakdown() {
	made_up_switches
	cat >ranges <<-END
		1.000,+400ms tid=7 label=sleeps
		1.010,+20ms tid=7 label=cut
		1.400,+100ms tid=7 label=preempted
		1.000,+400ms pid=7 label=process
		1.500,+400ms tid=7 label=lost
		1.000,+100ms tid=9 label=absent
	END
	read_with report -q --breakdown --time @ranges >out
	expect_lines out \
		"400.000 5.0% 0.0% 95.0% 0.0% sleeps" \
		"20.000 50.0% 0.0% 50.0% 0.0% cut" \
		"100.000 60.0% 40.0% 0.0% 0.0% preempted" \
		"400.000 30.0% 0.0% 70.0% 0.0% process" \
		"400.000 25.0% 0.0% 0.0% 75.0% lost" \
		"100.000 0.0% 0.0% 0.0% 100.0% absent" \
		"1400.000 21.4% 2.9% 47.1% 28.6% [total]"
}

# Nothing wakes the thread while it is recorded, so its sleep has no last record.
test_hang() {
	local sleeper

	mkfifo fifo
	bash -c 'exec 3<>fifo; read -ru 3; read -ru 3' &
	sleeper=$!
	perf record -q -B -N --no-bpf-event -e dummy:u --switch-events -p ${sleeper} -- \
		bash -c 'echo >fifo; sleep 0.1
			echo "${EPOCHREALTIME/,/.},+100ms" >ranges; sleep 0.2'
	echo >fifo
	wait ${sleeper}
	perf report -q --breakdown --time @ranges >out
	expect_lines out "100.000 0.0% 0.0% 100.0% 0.0% line 1" \
		"100.000 0.0% 0.0% 100.0% 0.0% [total]"
}

test_breakdown_needs_switches() {
	use_faults "$1"
	refuses "perf record --switch-events" report --breakdown --time ,
}

# A shell that spins for 20 ms and sleeps for 380, and writes that as ./ranges.
# shellcheck disable=SC2016
request='exec 3<>fifo
	read -rt 0.01 -u 3
	start=${EPOCHREALTIME/[.,]}
	while ((${EPOCHREALTIME/[.,]} < start + 20000)); do :; done
	read -rt 0.38 -u 3
	echo "${start},${EPOCHREALTIME/[.,]} tid=$$" >ranges
	read -rt 0.01 -u 3 || true'

test_real_wait() {
	local options=(-a -g -e sched:sched_switch -e sched:sched_waking) within=()

	case $1 in
	switch_events)	options=(-e cpu-clock:u --switch-events) ;;
	namespace)	within=(unshare -p -f --mount-proc) ;;
	esac
	[ "$1" = switch_events ] || need_own_machine
	mkfifo fifo
	tap_run "${within[@]}" perf record -q -B -N --no-bpf-event "${options[@]}" -- \
		bash -c "${request}"
	perf report --breakdown --time @ranges | tee out
	awk '$6 == "[total]" { ok = $2 + 0 >= 4 && $2 + 0 <= 6 && $4 + 0 >= 94 && $5 + 0 == 0 }
		END { exit !ok }' out

	[ "$1" != switch_events ] || return 0
	perf report --breakdown --time @ranges --folded |
		awk '/select.*\[blocked\]/ { us += $NF }
			END { exit !(us >= 379000 && us <= 385000) }'
}

# Four other tasks sleep in another call, from before the request until after it.
test_idle_pool() {
	need_tracepoint sched:sched_switch
	mkfifo fifo
	perf record -q -B -N --no-bpf-event -g -e sched:sched_switch --switch-events -- \
		bash -c "for i in 1 2 3 4; do sleep 2 & done; sleep 0.5; ${request}; wait"
	cut -d ' ' -f 1 ranges | perf report -q --breakdown --sort cause --time @- | tee out
	head -n 1 out | grep 'blocked in [^ ]*select'
}

tap_case test_versus_rest
tap_case test_versus_ranges
tap_case test_versus_pipe
tap_case test_range_for_each_file
tap_case test_breakdown
tap_case test_breakdown_needs_switches file
tap_case test_breakdown_needs_switches pipe
tap_case test_hang
tap_case test_real_wait switch_events
tap_case test_real_wait tracepoints
tap_case test_real_wait namespace
tap_case test_idle_pool
tap_done
