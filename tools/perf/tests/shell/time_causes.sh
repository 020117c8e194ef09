#!/bin/bash
# perf record --requests, and the causes that perf report --breakdown gives
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/time_view.sh
. "$(dirname "$0")"/lib/time_view.sh

# The server asks the middle, which asks the holder, which spins for 300 ms.
# shellcheck disable=SC2016
chain='mkfifo to_middle to_holder from_holder from_middle
	exec 3<>to_middle 4<>to_holder 5<>from_holder 6<>from_middle
	{
		echo -n holder >/proc/self/comm
		read -ru 4
		end=$((${EPOCHREALTIME/[.,]} + 300000))
		while ((${EPOCHREALTIME/[.,]} < end)); do :; done
		echo >&5
		read -ru 4
	} &
	{
		echo -n middle >/proc/self/comm
		read -ru 3; echo >&4; read -ru 5; echo >&6; read -ru 3
	} &
	echo -n server >/proc/self/comm
	read -rt 0.1 -u 6
	start=${EPOCHREALTIME/,/.}
	echo >&3; read -ru 6
	echo "${start},${EPOCHREALTIME/,/.} tid=$$ label=a,\"b\"" >ranges
	echo >&3; echo >&4; wait'

record_chain() {
	need_tracepoint sched:sched_waking
	perf record -q -B -N --no-bpf-event --requests "$@" -- bash -c "${chain}"
}

test_chain() {
	local cause='server [0-9]+ blocked in .* <- waiting for middle [0-9]+, blocked in .*'

	[ $# = 0 ] || need_own_machine
	record_chain "$@"
	perf report --breakdown --time @ranges --sort cause -q -t '|' | tee out
	head -n 1 out | grep -E "\|${cause} <- waiting for holder [0-9]+, running in "

	perf report --breakdown --time @ranges --folded >out
	grep -E '^server;.*;\[blocked\];middle;.*;\[blocked\];holder;[^ ]+ [0-9]+$' out >/dev/null
}

test_sums() {
	local wall

	record_chain
	perf report --breakdown --time @ranges -t , >out
	expect_text out '# Wall ms,Running,Runnable,Blocked,Unknown,Range'
	expect_text out '%,"a,""b"""'
	wall=$(awk -F , '/total/ { print $1 }' out)

	perf report --breakdown --time @ranges --sort cause -q -t , |
		awk -F , -v wall="${wall}" '{ sum += $1 }
			END { exit sum > wall + NR / 1000 || sum < wall - NR / 1000 }'
	perf report --breakdown --time @ranges --folded |
		awk -v wall="${wall}" '{ sum += $NF }
			END { exit sum > 1000 * wall + NR || sum < 1000 * wall - NR }'
}

test_system_call() {
	need_tracepoint sched:sched_waking
	perf record -q -B -N --no-bpf-event --requests -F 999 -- \
		dd if=/dev/urandom of=/dev/null bs=1M count=20
	perf report --breakdown --time , --sort cause -q -t '|' | tee out
	grep -E '\|dd [0-9]+ running in read \(' out
}

test_rate() {
	need_tracepoint sched:sched_waking
	perf record -q -B -N --no-bpf-event --requests -F 199 true
	perf evlist -F | tee out
	expect_text out 'cpu-clock: sample_freq=199'
	[ "$(grep -c '^sched:.*sample_period=1$' out)" = 2 ]
}

# Whatever this user may record, the states are known, and one line at most says what is not.
test_any_user() {
	# shellcheck disable=SC2016
	perf record -B -N --no-bpf-event --requests -- \
		bash -c 'echo "${EPOCHREALTIME/,/.},+100ms pid=$$" >ranges; sleep 0.2; :' 2>err
	perf report --breakdown --time @ranges -q >out
	awk '{ exit $5 != "0.0%" }' out
	if perf evlist | grep sched_waking; then
		! grep 'leaves out' err || tap_fail "nothing was left out"
	else
		[ "$(grep -c 'leaves out.* who ended each wait: ' err)" = 1 ]
	fi
}

test_off_cpu() {
	made_up_waits
	perf report --breakdown --time 101,104 -q -t , >out
	expect_text out '3000.000,0.0%,0.0%,66.7%,33.3%,[total]'
	perf report --breakdown --time 101,104 --sort cause -q -t , >out
	grep '^2000.000,66.7%,.* blocked' out
	expect_text out '1000.000,33.3%,[not recorded]'
}

test_refusals() {
	made_up_waits
	refuses "need --breakdown" report --time , --folded
	refuses "need --breakdown" report --time , --versus rest
	refuses "sorts by 'range' or 'cause'" report --time , --breakdown --sort symbol
	refuses "exclude --sort range" report --time , --breakdown --sort range --folded
	refuses "excludes -t" report --time , --breakdown --folded -t ,
	refuses "nothing to compare" report --time 101,104 --breakdown --versus 200,201
}

tap_case test_chain
tap_case test_chain -a
tap_case test_sums
tap_case test_system_call
tap_case test_rate
tap_case test_any_user
tap_case test_off_cpu
tap_case test_refusals
tap_done
