#!/bin/bash
# perf record: the time of day across slew, steps and suspend (exclusive)
# SPDX-License-Identifier: GPL-2.0
#
# This changes the system clock and suspends the machine, so it runs only with
# PERF_TEST_SET_CLOCK=1.

shelldir=$(dirname "$0")
# shellcheck source=lib/tap.sh
. "${shelldir}"/lib/tap.sh
# shellcheck source=lib/clock_brackets.sh
. "${shelldir}"/lib/clock_brackets.sh

export TZ=UTC

# Keep the samples out of the interval in which a change leaves them in doubt.
# After a stall of the machine, the second sleep still lets perf record run.
settle=(sleep=150 sleep=150)

# The steps add up to nothing.
changes=(
	pause=2 faults=20 "${settle[@]}"
	slew=500 "${settle[@]}" faults=20
	step=3600.25 "${settle[@]}" faults=20
	step=-7200 "${settle[@]}" faults=20
	step=3599.75 "${settle[@]}" faults=20
)

# record_with file|pipe CLOCK [RECORD-OPTION...] -- ACTION...
record_with() {
	local options=(--no-buffering)

	[ "$2" = default ] || options+=(-k "$2")
	record_brackets "$1" "${options[@]}" "${@:3}"
}

check_steps() {
	local steps

	check_brackets log real <out
	steps=$(sed -n 's/^# clock step between .*: realtime \([^ ]*\) .*/\1/p' out | uniq | xargs)
	[ "${steps}" = "+3600.250000000 -7200.000000000 +3599.750000000" ] ||
		tap_fail "the header lists the steps as '${steps}'"
}

test_steps() {
	need_set_clock
	record_with "$1" "$2" -- "${changes[@]}"
	perf script --header --ns -F pid,tod,addr >out
	check_steps
	grep -q '^# clock rate change between .*: uncertainty [0-9]* ns$' out ||
		tap_fail "the header lists no change of rate"

	perf inject -i perf.data -o injected
	perf script -i injected --header --ns -F pid,tod,addr >out
	check_steps
}

test_switch_output() {
	local file files switch

	need_set_clock
	# perf record is the parent of the workload, which is that of the command.
	# shellcheck disable=SC2016
	switch='run=kill -USR2 $(cut -d " " -f 4 /proc/$PPID/stat)'
	record_with file local --switch-output -- faults=20 "${settle[@]}" \
		slew=500 step=60 "${settle[@]}" faults=20 "${switch}" faults=20 "${settle[@]}" \
		step=-60 "${settle[@]}" faults=20

	files=(perf.data.*)
	[ ${#files[@]} -eq 2 ] || tap_fail "the output was not switched"
	for file in "${files[@]}"; do
		perf script -i "${file}" --ns -F pid,tod,addr
	done | check_brackets log real
}

test_suspend() {
	local alarm=/sys/class/rtc/rtc0/wakealarm

	need_set_clock
	if [ ! -w "${alarm}" ] || ! grep -qs '\[deep\]' /sys/power/mem_sleep; then
		tap_skip "cannot suspend to RAM and be woken by the RTC"
	fi

	record_with "$1" "$2" -- faults=20 "${settle[@]}" \
		"run=echo +3 >${alarm} && echo mem >/sys/power/state" "${settle[@]}" faults=20
	perf script --header --ns -F pid,tod,addr >out
	check_brackets log real <out
	grep '^# clock suspend between .*: boottime +' out || tap_fail "the header lists no suspend"
}

tap_case test_steps file default
tap_case test_steps pipe local
tap_case test_steps file raw
tap_case test_switch_output
tap_case test_suspend pipe default
tap_case test_suspend file local
tap_done
