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
	local shared=${tap_dir}/$1

	mode=$1
	if [ ! -d "${shared}" ]; then
		record_brackets "${mode}" -- faults=5 sleep=20 faults=10 sleep=20 faults=5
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
		{ t = "" $1 } t < start "" || t > end "" { exit 1 }'
	read_with script -F addr --clock real --time "${start},${end}" >out
	[ "$(json_samples out.json | wc -l)" -eq "$(wc -l <out)" ]
	[ "$(wc -l <out)" -ge 10 ]
}

# Seconds since the epoch, where the clock of the recording is another.
test_empty() {
	local times=() name=local

	[ "${default_clock}" != 1 ] || name=monotonic
	use_recording "$1"
	read_with script --ns -F time | tr -d ' :' >out
	times=("$(head -n 1 out)" "$(tail -n 1 out)")

	for tool in script "report --stdio" "data convert -f --to-json out.json"; do
		# shellcheck disable=SC2086 # several words
		read_with ${tool} --time "${start},${end}" >out 2>err
		! grep -v "^#" out | grep . || tap_fail "${tool} selected samples"
		expect_text err "from ${times[0]} to ${times[1]} (clock: ${name})"
		expect_text err " to $(date -d "@${end%.*}" +%Y-)"
		expect_text err "--clock real"
	done
}

test_refused() {
	use_recording "$1"
	refuses "daylight saving" script --time '2026-10-25 02:30:00,+1s'
	refuses "the day or the month" report --stdio --time '01/02/2026 12:00,'
	refuses "ends before" data convert --to-json out.json --time 2,1
}

for input in file pipe; do
	for case in epoch_seconds rfc3339 no_day report empty; do
		tap_case "test_${case}" "${input}"
	done
done
tap_case test_monotonic_seconds file
tap_case test_decimal_comma file
tap_case test_length file
tap_case test_refused pipe
tap_case test_open_and_several
tap_case test_relative
tap_case test_json
tap_done
