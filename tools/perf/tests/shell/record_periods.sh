#!/bin/bash
# perf record periods: changes, fixed periods and unknown weights
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/periods.sh
. "$(dirname "$0")"/lib/periods.sh

syscall=raw_syscalls:sys_enter
# 2000 system calls, and fewer than 200 to start up.
syscalls=(dd if=/dev/zero of=/dev/null bs=1 count=1000)

changes() {
	sed -n 's/.*period change: time \([0-9]*\), id [1-9][0-9]*, /\1 /p'
}

# check_changes MODE FIELDS: streams are told apart by these script fields.
check_changes() {
	replay "$1" script --ns -F "$2,time,period" --show-period-changes >shown
	grep -v 'period change' shown | awk '{
		key = NF == 4 ? $1 $2 : $1
		time = $(NF - 1)
		gsub(/[.:]/, "", time)
		sub(/^0*/, "", time)
		if (key in last && last[key] != $NF)
			print time, last[key], "->", $NF
		last[key] = $NF
	}' >expected
	[ -s expected ] || tap_fail "the period never changed"
	changes <shown | diff expected -

	replay "$1" report -D >dump
	grep '^period change' dump | changes | diff expected -
}

test_changes_inherited() {
	record "$1" -e page-faults -F 1000 --sample-cpu -- sh -c "${faults}"
	check_changes "$1" tid,cpu
}

test_changes_cpu_wide() {
	need_own_machine
	record file -e page-faults -F 1000 -a -- sh -c "${faults}"
	check_changes file cpu
	expect "number of ids" \
		"$(grep 'period change' shown | grep -o 'id [0-9]*' | sort -u | wc -l)" \
		"$(grep 'period change' shown | awk '{ print $1 }' | sort -u | wc -l)"
}

test_tracepoint_period() {
	need_tracepoint "${syscall}"
	record "$1" -e "${syscall}" -c 100 --per-thread -- "${syscalls[@]}"
	replay "$1" script -F period >periods
	expect_within samples "$(wc -l <periods)" 20 21
	expect periods "$(sort -u periods | tr -d ' ')" 100
	! grep 'also applies' log || tap_fail "warned about the only event"
}

test_thinned_tracepoint() {
	need_tracepoint "${syscall}"
	record file -e page-faults,"${syscall}" -c 100 -- true
	expect warning "$(<log)" "*-c 100 also applies to ${syscall}:?only*${syscall}/period=1/*"
}

test_thinned_with_period_field() {
	need_tracepoint "${syscall}"
	record file -e page-faults,"${syscall}" -c 100 -P -- true
	expect warning "$(<log)" "*also applies to ${syscall}:?on kernels that honor it, only one*"
}

# Raw data must not decide whether a period applies. Plain page faults tell
# whether this kernel honors a fixed period that is also recorded.
test_raw_period() {
	local period

	need_tracepoint "${syscall}"
	record file -e page-faults -c 10 -P -- sh -c "${faults}"
	period=$(replay file script -F period | sort -u | tr -d ' ')
	[[ ${period} == 1 || ${period} == 10 ]] || tap_fail "page faults weigh '${period}'"

	record file -e page-faults -e "${syscall}" -e "${syscall/enter/exit}"/period=10/ \
		-c 10 -R -P -- sh -c "${faults}; ${syscalls[*]} 2>/dev/null"
	replay file script -F period,event | sort -u >periods
	expect "events at a period of ${period}" "$(grep -c "^ *${period} " periods)" 3
	expect "kinds of sample" "$(wc -l <periods)" 3
}

test_exempt_tracepoint() {
	need_tracepoint "${syscall}"
	record file -e page-faults -e "${syscall}"/period=1/ -c 100 -- "${syscalls[@]}"
	! grep 'also applies' log || tap_fail "warned in spite of the term"
	replay file script -F event >events
	expect_within hits "$(grep -c "${syscall}" events)" 2000 2200
}

# The weights differ, but nothing is being adjusted.
test_weighted_tracepoint() {
	local event=sched:sched_stat_runtime

	need_tracepoint "${event}"
	record file -e "${event}"/period=1/ -- sh -c "${faults}"
	replay file report -D >dump
	! grep '^period change' dump || tap_fail "a fixed period changed"
	sed -n 's/.*PERF_RECORD_SAMPLE.* period: \([0-9]*\) .*/\1/p' dump | sort -nu >periods
	expect_within "number of weights" "$(wc -l <periods)" 2
	expect_within "highest weight" "$(tail -n 1 periods)" 1000
}

test_clock_period_field() {
	record file -e task-clock -c 1000000 -- true
	replay file evlist -v >attr
	expect attr "$(<attr)" "*sample_type: *PERIOD*"
}

test_unknown_weights() {
	record "$1" -e page-faults -F 1000 --no-period -- sh -c "${faults}"
	replay "$1" report --stdio -F sample,period,cpu >shown
	expect header "$(grep 'Event count' shown)" "*: unknown*"
	awk '/^ *[0-9]/ { n++; bad += $1 != $2 } END { exit bad || !n }' shown ||
		tap_fail "samples do not weigh 1: $(cat shown)"
	replay "$1" script -F period >periods 2>warning
	expect periods "$(sort -u periods | tr -d ' ')" 1
	expect warnings "$(grep -c 'No periods were recorded for page-faults' warning)" 1
}

for mode in file pipe; do
	tap_case test_changes_inherited ${mode}
	tap_case test_tracepoint_period ${mode}
	tap_case test_unknown_weights ${mode}
done
tap_case test_changes_cpu_wide
tap_case test_thinned_tracepoint
tap_case test_thinned_with_period_field
tap_case test_raw_period
tap_case test_exempt_tracepoint
tap_case test_weighted_tracepoint
tap_case test_clock_period_field
tap_done
