#!/bin/bash
# perf report --breakdown where switches are missing
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case
# shellcheck disable=SC2016 # the workloads expand their own variables

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/time_view.sh
. "$(dirname "$0")"/lib/time_view.sh

# For a workload: "nap SECONDS", "flood" to fill a small ring, and "request LABEL
# SECONDS" for a nap that is written to ./ranges. None of them starts a process.
prelude='exec 3<>fifo
	nap() { read -rt "$1" -u 3 || true; }
	flood() { for ((i = 0; i < 600; i++)); do nap 0.0001; done; }
	request() {
		start=${EPOCHREALTIME/[.,]}
		nap "$2"
		echo "${start},${EPOCHREALTIME/[.,]} tid=$$ label=$1" >>ranges
	}'

# record_shell SCRIPT [RECORD-OPTION...]
record_shell() {
	mkfifo fifo
	perf record -q -B -N --no-bpf-event -e dummy:u --switch-events "${@:2}" -- \
		bash -c "${prelude}; $1"
}

# expect_state LABEL blocked|unknown: by ./out, most of that range was.
expect_state() {
	local -A column=([blocked]=4 [unknown]=5)

	awk -v label="$1" -v column="${column[$2]}" '$6 == label { ok = $column + 0 > 60 }
		END { exit !ok }' out || tap_fail "$1 is not $2: $(<out)"
}

test_lost() {
	record_shell 'request before 0.2; kill -STOP $PPID; flood; request lost 0.2
		kill -CONT $PPID; nap 0.3; request after 0.2' -m 1 "$@"
	perf report --breakdown --time @ranges >out
	expect_state before blocked
	expect_state lost unknown
	expect_state after blocked
	expect_text out "in 'lost':"
	expect_text out "records were lost"
}

# No record follows the loss, so the kernel gives no notice of it.
test_lost_at_the_end() {
	record_shell 'request before 0.2; kill -STOP $PPID; flood; request lost 0.2
		echo $PPID >pid' -m 1 &
	until [ -s pid ]; do sleep 0.1; done
	sleep 0.2
	kill -CONT "$(<pid)"
	wait $!
	perf report --breakdown --time @ranges >out
	expect_state before blocked
	expect_state lost unknown
	expect_text out "records were lost"
}

test_overwritten() {
	record_shell 'request gone 0.2; flood; request kept 0.2' -m 1 --overwrite --per-thread -T
	perf report --breakdown --time @ranges >out
	expect_state gone unknown
	expect_state kept blocked
	expect_text out "records were overwritten"
}

test_paused() {
	mkfifo ctl ack
	record_shell 'tell() { echo "$1" >ctl; read -r <ack; }
		request before 0.2; tell disable; request paused 0.2
		tell enable; request after 0.2' --control fifo:ctl,ack
	perf report --breakdown --time @ranges >out
	expect_state before blocked
	expect_state paused unknown
	expect_state after blocked
	expect_text out "events were disabled"
}

# The switches belong to another event than the one that is enabled.
test_one_event_enabled() {
	mkfifo fifo ctl ack
	bash -c "${prelude}"'; echo "enable cpu-clock:u" >ctl; read -r <ack
		for ((i = 0; i < 30000; i++)); do :; done; request sleeps 0.2' &
	perf record -q -B -N --no-bpf-event -e cpu-clock:u --switch-events -D -1 \
		--control fifo:ctl,ack -p $!
	perf report --breakdown --time @ranges >out
	expect_state sleeps unknown
}

test_filtered_wakeups() {
	need_own_machine
	record_shell 'request sleeps 0.2' -a -e sched:sched_waking --filter 'pid == 1'
	perf report --breakdown --time @ranges >out
	expect_state sleeps blocked
}

# -D holds back only the samples.
test_delayed() {
	record_shell 'request early 0.2; nap 1; request late 0.2' -e cpu-clock:u -D 700
	perf report --breakdown --time @ranges >out
	expect_state early blocked
	expect_state late blocked
}

# Half of the requests come while sampling is off, which must not make the others "more".
test_versus_paused() {
	mkfifo ctl ack fifo
	perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 --control fifo:ctl,ack -- \
		bash -c 'tell() { echo "$1" >ctl; read -r <ack; }
		requests() {
			for ((i = 0; i < 10; i++)); do
				start=${EPOCHREALTIME/[.,]}
				(:)
				echo "${start},${EPOCHREALTIME/[.,]}" >>"$1"
			done
		}
		requests fast; tell disable; requests fast; requests fast
		# perf answers "enable" before it notes the time, but the next command after.
		tell enable; tell ping; requests slow'
	perf diff --time @slow --versus @fast --sort comm perf.data | tee out
	expect_text out "of 10 ranges and of 10."
}

test_whole_recording() {
	local sleeper

	mkfifo fifo
	bash -c 'exec 3<>fifo; : >up; read -ru 3' &
	sleeper=$!
	until [ -e up ]; do sleep 0.1; done
	sleep 0.2
	perf record -q -B -N --no-bpf-event -e dummy:u --switch-events -p ${sleeper} -- sleep 0.5
	echo >fifo
	wait ${sleeper}
	perf report -q --breakdown --time , >out
	awk '$6 == "[total]" { ok = $1 >= 500 && $2 + 0 == 0 } END { exit !ok }' out
}

test_some_cpus() {
	need_own_machine
	[ "$(nproc)" -gt 1 ] || tap_skip "needs two CPUs"
	mkfifo fifo
	perf record -q -B -N --no-bpf-event -C 0 -e sched:sched_switch -- \
		taskset -c 0 bash -c "${prelude}; request sleeps 0.2"
	perf report --breakdown --time @ranges >out
	expect_state sleeps unknown
}

test_thinned() {
	need_tracepoint sched:sched_switch
	record_shell 'flood; request sleeps 0.2' -g -F 99 -e sched:sched_switch
	perf report --breakdown --time @ranges >out
	expect_state sleeps blocked
	expect_text out "sched:sched_switch was sampled at a frequency"
	! grep 'blocked in' out || tap_fail "stacks from thinned switches"
}

test_refusals() {
	local option

	record_shell 'request sleeps 0.01'
	for option in --sort=comm --fields=period --dsos=bash --symbols=main; do
		refuses excludes report --breakdown --time @ranges "${option}"
	done
}

tap_case test_lost
tap_case test_lost -z
tap_case test_lost_at_the_end
tap_case test_overwritten
tap_case test_paused
tap_case test_one_event_enabled
tap_case test_filtered_wakeups
tap_case test_delayed
tap_case test_versus_paused
tap_case test_whole_recording
tap_case test_some_cpus
tap_case test_thinned
tap_case test_refusals
tap_done
