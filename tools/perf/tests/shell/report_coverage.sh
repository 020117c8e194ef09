#!/bin/bash
# perf report --stats: throttling and sample coverage (exclusive)
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/periods.sh
. "$(dirname "$0")"/lib/periods.sh

max_rate=/proc/sys/kernel/perf_event_max_sample_rate
# Bounded by work rather than by time, which a busy host could take away.
# shellcheck disable=SC2016 # for the workload's shell
spin='i=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done'

# Until the end of the case.
limit_rate() {
	need_root
	# shellcheck disable=SC2064 # restore the value that it has now
	trap "echo $(<"${max_rate}") >${max_rate}" EXIT
	echo "$1" >"${max_rate}"
}

# At a period of 1, each event that was counted has a sample.
expect_complete() {
	count_records SAMPLE
	expect_within samples "${nr}" 100
	expect_line "$1" coverage "100.0% (${nr} of ${nr})"
}

test_inherited() {
	record "$1" -e page-faults -c 1 -- sh -c "${faults}"
	! grep throttled log || tap_fail "warned without cause"
	replay "$1" report --stats >stats
	expect_complete page-faults
	expect_line page-faults 'requested rate' "1 in 1 events"
	expect_line page-faults 'time throttled' "0.000 s"
}

test_tracepoint() {
	need_tracepoint raw_syscalls:sys_enter
	record "$1" -e raw_syscalls:sys_enter -- dd if=/dev/zero of=/dev/null bs=1 count=100
	replay "$1" report --stats >stats
	expect_complete raw_syscalls:sys_enter
}

# inject FROM TO
test_inject() {
	record "$1" -e page-faults -c 1 -- sh -c "${faults}"
	if [ "$2" = pipe ]; then
		replay "$1" inject -b -o - >injected
	else
		replay "$1" inject -b -o injected
	fi
	mv injected data
	replay "$2" report --stats >stats
	expect_complete page-faults
}

# The count is the last record, of 64 bytes.
test_no_count() {
	record pipe -e page-faults -c 1 -- sh -c "${faults}"
	truncate -s $(($(wc -c <data) - 64)) data
	replay pipe report --stats >stats
	expect_line page-faults coverage "unknown (the file lacks*"
	expect_line page-faults 'achieved rate' "* Hz (from the time between*"
}

test_remainder() {
	record file -e page-faults -c 100 --per-thread -- \
		dd if=/dev/zero of=/dev/null bs=1M count=1
	replay file report --stats >stats
	expect_number page-faults coverage 2 256 1000
	expect weight "${num[1]}" $((num[2] - num[2] % 100))
}

test_group_read() {
	record "$1" -e '{page-faults,task-clock}:S' -c 1 --per-thread -- \
		dd if=/dev/zero of=/dev/null bs=1M count=1
	replay "$1" report --stats >stats
	expect_complete page-faults
	expect_line task-clock 'requested rate' "none (read with its group)"
	expect_number task-clock coverage 2 100000
	expect_number task-clock coverage 0 1 100
}

test_switch_output() {
	local file counted=0 sampled=0 files=0

	record file -e page-faults -c 1 --switch-output=signal -- sh -c \
		"${faults}; kill -USR2 \$PPID
		 until [ -e data.[0-9]* ]; do sleep 0.1; done; ${faults}"
	for file in data.*; do
		perf report --stats -i "${file}" >stats
		expect_number page-faults coverage 2 100
		count_records SAMPLE
		counted=$((counted + num[2]))
		sampled=$((sampled + nr))
		files=$((files + 1))
	done
	expect files "${files}" 2
	expect count "${counted}" "${sampled}"
}

test_lost() {
	record "$1" -e page-faults -c 1 -m 1 -- \
		sh -c "kill -STOP \$PPID; ${faults}; kill -CONT \$PPID"
	replay "$1" report --stats >stats
	expect_number page-faults coverage 0 1 90
	expect_number page-faults lost 1 $((num[2] - num[1]))
	expect_line page-faults remainder ""
}

test_overwritten() {
	record file -e page-faults -c 1 -m 1 --overwrite -- sh -c "${faults}"
	replay file report --stats >stats
	expect_number page-faults overwritten 0 10 99
}

test_excluded() {
	record file -e task-clock:u -F 100 -- dd if=/dev/urandom of=/dev/null bs=1M count=16
	replay file report --stats >stats
	expect_number task-clock:u coverage 0 0 70
	expect_number task-clock:u excluded 0 $((99 - num[0])) $((100 - num[0]))
	expect_line task-clock:u excluded "*time in the kernel*"
	expect_line task-clock:u remainder ""
}

test_unthrottled_clock() {
	local rate

	record file -e task-clock -F 250 --per-thread -- sh -c "${spin}"
	! grep throttled log || tap_fail "warned without cause"
	replay file report --stats >stats
	expect_line task-clock 'requested rate' "250 Hz"
	count_records SAMPLE
	expect_within samples "${nr}" 1
	expect_number task-clock coverage 2 1
	rate=$((nr * 1000000000 / num[2]))
	expect_number task-clock 'achieved rate' 0 $((rate * 95 / 100)) $((rate * 105 / 100 + 1))
}

# throttled MODE [OPTION...]: ask for ten times the limit.
test_throttled() {
	local share count ratio

	limit_rate 1000
	record "$1" -e task-clock -c 100000 "${@:2}" -- sh -c "${spin}"
	expect warning "$(<log)" \
		"*task-clock was throttled*higher -c*perf_event_max_sample_rate (now 1000)*"

	replay "$1" report --stats >stats
	count_records THROTTLE
	expect_number task-clock 'time throttled' 1 "${nr}" "${nr}"
	expect_number task-clock 'time throttled' 2 10 100
	share=${line##*, }
	expect "share in the warning" "$(<log)" "*, ${share%% *} of its running time*"
	expect_number task-clock 'achieved rate' 0 1 2000
	expect_number task-clock coverage 0 0 90

	# The count is in nanoseconds, and should be the running time.
	count=${num[2]}
	stat_line task-clock 'achieved rate'
	[[ ${line} =~ in\ ([0-9]+)\.([0-9]{3})\ s ]]
	ratio=$((count / 10000 / 10#${BASH_REMATCH[1]}${BASH_REMATCH[2]}))
	if [[ ${ratio} -ge 92 && ${ratio} -le 108 ]]; then
		expect_number task-clock 'while throttled' 0 10 100
	elif [[ ${ratio} -lt 88 || ${ratio} -gt 112 ]]; then
		expect_line task-clock note "the kernel miscounted*"
	fi
}

test_decoded() {
	local fields='THROTTLE: time [1-9][0-9]*, id [1-9][0-9]*, stream id [1-9][0-9]*$'

	limit_rate 1000
	record "$1" -e task-clock -c 100000 -- sh -c "${spin}"
	replay "$1" report -D >stats 2>warning
	grep -o "PERF_RECORD_[UN]*${fields}" stats >dumped || tap_fail "nothing was decoded"
	expect records "$(wc -l <dumped)" \
		"$(awk '$1 ~ /^(UN)?THROTTLE$/ { n += $3 } END { print n }' stats)"
	expect warning "$(<warning)" "*task-clock was throttled*--stats*"
	replay "$1" script -F time --show-throttle-events | grep -o 'PERF_RECORD.*' | diff dumped -
}

tap_case test_inherited file
tap_case test_group_read pipe
tap_case test_throttled file --threads
# A ring small enough for records to wrap around its end.
tap_case test_throttled pipe -m 1
tap_case test_decoded file
tap_case test_tracepoint pipe
tap_case test_inject file pipe
tap_case test_inject pipe file
tap_case test_lost pipe
tap_case test_no_count
tap_case test_remainder
tap_case test_switch_output
tap_case test_overwritten
tap_case test_excluded
tap_case test_unthrottled_clock
tap_done
