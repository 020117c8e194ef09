#!/bin/bash
# Select samples with dates and lengths in --time
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/clock_brackets.sh
. "$(dirname "$0")"/lib/clock_brackets.sh
# shellcheck source=lib/time_view.sh
. "$(dirname "$0")"/lib/time_view.sh

# Central European time, as a rule that needs no zone database.
export TZ=CET-1CEST,M3.5.0,M10.5.0/3

default_clock=$(cat /proc/sys/kernel/perf_sample_time_clk_id 2>/dev/null)

# Faults 6 to 15 are the request. The cases of a mode share one recording.
use_recording() {
	local shared=${tap_dir}/$*

	mode=$1
	if [ ! -d "${shared}" ]; then
		record_brackets "$@" -- faults=5 sleep=20 faults=10 sleep=20 faults=5
		mkdir "${shared}"
		mv perf.data log "${shared}"
	fi
	cp "${shared}"/* .
	start=$(logged 6 real before)
	end=$(logged 15 real after)
}

in_utc() {
	echo "$(TZ=UTC as_date "$1" %FT%T.)Z"
}

# in_local SECONDS FORMAT ZONE-FORMAT
in_local() {
	echo "$(as_date "$1" "$2")$(date -d "@${1%.*}" "+$3")"
}

test_monotonic_seconds() {
	[ "${default_clock}" != -1 ] || tap_skip "the kernel was told to use the local clock"
	use_recording "$1"
	selects 6 15 --time "$(logged 6 mono before),$(logged 15 mono after)"
}

test_epoch_seconds() {
	use_recording "$1"
	selects 6 15 --clock real --time "${start},${end}"
}

# The pauses around the request are longer than the digits that are dropped.
test_large_numbers() {
	local from to

	use_recording "$1"
	from=$(as_ns "${start}")
	to=$(as_ns "${end}")
	selects 6 15 --time "${start},${end}"
	selects 6 15 --time "${from},${to}"
	selects 6 15 --time "$((from / 1000)),$((to / 1000 + 1))"
	selects 6 15 --time "$((from / 1000000))ms,$((to / 1000000 + 1))ms"
	selects 6 15 --clock mono --time \
		"$(as_ns "$(logged 6 mono before)"),$(as_ns "$(logged 15 mono after)")"
	refuses "Unix seconds, milliseconds" script --time "$((from / 2)),"
}

test_pasted_stamps() {
	local form

	use_recording file
	for form in '%b %d, %T.' '%m-%d %T.' 'I%m%d %T.' "%a %F"$'\xc2\xa0'"%T."; do
		selects 6 15 --time "$(as_date "${start}" "${form}"):,$(as_date "${end}" "${form}")"
	done
}

test_misread_stamps() {
	use_recording file
	refuses "one time" script --time "$(as_date "${start}" '%b %d, %T.')"
	refuses "weekday" script --time \
		"$(date -d "@$((${start%.*} + 3 * 86400))" +%a) $(as_date "${start}" %T.),+100ms"
}

test_any_order() {
	use_recording file
	selects 6 15 --clock real --time \
		"$(logged 9 real before),${end} ${start},$(logged 12 real after)"
}

# Each of the two pauses is a switch out and a switch in. The range has the first.
test_sideband() {
	local range

	mode=$1
	record_brackets "${mode}" --switch-events -- faults=5 sleep=20 faults=5 sleep=20 faults=5
	range=$(logged 5 real before),$(logged 6 real after)

	read_with script --clock real --ns -F time --show-switch-events --show-task-events >all
	awk -F '[: ]+' -v from="${range%,*}" -v to="${range#*,}" '
		{ t = $1 == "" ? $2 : $1 }
		t + 0 == 0 || (t + 0 > 1e9 && t "" >= from "" && t "" <= to "")' all >expected
	read_with script --clock real --ns -F time --show-switch-events --show-task-events \
		--time "${range}" >out
	expect_text out "SWITCH OUT"
	expect_text all "EXIT"
	diff expected out
}

# In a pipe, --stats converts the local clock less exactly than perf script, which waits a round.
test_stats() {
	local samples

	use_recording "$1" -k mono
	samples=$(read_with script -F addr --clock real --time "${start},${end}" | wc -l)
	read_with report --stats --clock real --time "${start},${end}" >out
	[ "$(awk '/SAMPLE events:/ { print $3 }' out | sort -u)" = "${samples}" ] ||
		tap_fail "not ${samples} samples: $(cat out)"
	! grep -e 'EXIT events' -e 'coverage.*%' out || tap_fail "that is of the whole recording"
}

# waits RANGE [OPTION...]: "END: LENGTH" for each, in one line.
waits() {
	read_with script -F time,period --time "$@" 2>err | xargs
}

test_off_cpu() {
	made_up_waits
	[ "$(waits 101,101.5)" = "101.500000: 500000000" ]
	[ "$(waits '2026-12-25T12:00:01Z,+3s')" = "102.000000: 1000000000 104.000000: 1000000000" ]
	[ "$(waits '103.5,104 104.5,106' --clock mono)" = "105.000000: 1000000000" ]
	[ "$(waits 102.5,103)" = "" ]

	read_with report --stdio --time 101,101.5 >out
	expect_text out "(approx.): 500000000"
}

test_off_cpu_sums() {
	made_up_waits
	[ "$(waits 104,)" = "105.000000: 1000000000" ]
	expect_text err "have no time"
	[ "$(waits 18446744069414584,)" = "18446744069.414584: 7" ]

	read_with script -F tod,period --clock real >out 2>err
	expect_text err "have no time"
	[ "$(tail -n 1 out | xargs)" = "unknown 7" ]
}

# As an older perf wrote it: no feature ends the header, so the samples are read too.
test_bare_pipe() {
	{ pipe_start; pipe_sample 102000000000 1; } >perf.data
	perf report --header-only -i perf.data
}

test_rfc3339() {
	use_recording "$1"
	selects 6 15 --time "$(in_utc "${start}"),$(in_local "${end}" %FT%T. %z)"
}

test_decimal_comma() {
	use_recording "$1"
	selects 6 15 --time \
		"$(in_local "${start}" '%F %T,' ' %Z'),$(in_local "${end}" '%F %T,' ' %Z')"
}

test_no_day() {
	use_recording "$1"
	TZ=UTC selects 6 15 --time "$(TZ=UTC as_date "${start}" %T.),$(TZ=UTC as_date "${end}" %T.)"
}

test_length() {
	local length

	use_recording "$1"
	length=$(($(as_ns "${end}") - $(as_ns "${start}")))
	selects 6 15 --time "$(TZ=UTC as_date "${start}" %Ft%T.)z,+${length}ns"
	selects 6 15 --clock boot --time "-${length}ns,$(logged 15 boot after)"
}

test_open_and_several() {
	use_recording file
	selects 1 15 --time ",$(in_utc "${end}")"
	selects 6 20 --clock tai --time \
		"$(logged 6 tai before),$(logged 9 tai after) $(logged 10 tai before),"
}

test_relative() {
	# The time of the first sample is found while build IDs are collected.
	perf record -q -N --no-buildid-mmap --no-bpf-event -e page-faults:u -c 1 -d -- \
		"${clock_brackets[@]}" faults=20 >log
	selects 1 20 --reltime --time 0,+1h
	selects 1 20 --reltime --clock real --time 0,
	selects 1 20 --clock real --time 0%-100%
}

test_report() {
	use_recording "$1"
	read_with report --stdio -q -F sample,symbol_daddr --mem-mode \
		--time "$(in_utc "${start}"),$(in_utc "${end}")" >out
	sed 's/.*0x0*//; s/ *$//' out | sort | expect_faults 6 15
}

test_json() {
	use_recording file
	read_with data convert --to-json out.json --clock real --time "${start},${end}"
	json_samples out.json | awk -v start="$(as_ns "${start}")" -v end="$(as_ns "${end}")" '
		{ t = "" $1 } t < start "" || t > end "" { outside++ } END { exit outside > 0 }'
	read_with script -F addr --clock real --time "${start},${end}" >out
	[ "$(json_samples out.json | wc -l)" -eq "$(wc -l <out)" ]
	[ "$(wc -l <out)" -ge 10 ]
}

# Seconds since the epoch, but those of another year.
test_empty() {
	local times=() name=local

	[ "${default_clock}" != 1 ] || name=monotonic
	use_recording "$1"
	read_with script --ns -F time | tr -d ' :' >out
	times=("$(head -n 1 out)" "$(tail -n 1 out)")

	for tool in script "report --stdio" "data convert -f --to-json out.json"; do
		# shellcheck disable=SC2086 # several words
		read_with ${tool} --time 1500000000.5,+1s >out 2>err
		! grep '^[^#]' out || tap_fail "${tool} selected samples"
		expect_text err "from ${times[0]} to ${times[1]} (clock: ${name})"
		expect_text err " to $(date -d "@${end%.*}" +%Y-)"
		expect_text err "Unix seconds"
	done
}

test_refused() {
	use_recording "$1"
	refuses "daylight saving" script --time '2026-10-25 02:30:00,+1s'
	refuses "the day or the month" report --stdio --time '01/02/2026 12:00,'
	refuses "ends before" data convert --to-json out.json --time 2,1
}

for input in file pipe; do
	for case in epoch_seconds large_numbers rfc3339 no_day report stats sideband empty; do
		tap_case "test_${case}" "${input}"
	done
done
tap_case test_monotonic_seconds file
tap_case test_decimal_comma file
tap_case test_length file
tap_case test_refused pipe
tap_case test_open_and_several
tap_case test_any_order
tap_case test_pasted_stamps
tap_case test_misread_stamps
tap_case test_off_cpu
tap_case test_off_cpu_sums
tap_case test_bare_pipe
tap_case test_relative
tap_case test_json
tap_done
