#!/bin/bash
# Warn that only the last of several input files is read
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh

record_both() {
	perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 -o first true
	perf record -q -B -N --no-bpf-event -e minor-faults:u -c 1 -o last true
}

# test_twice COMMAND...: it says so, and does what it does with the last alone.
test_twice() {
	record_both
	perf "$@" -i last >alone 2>err
	! grep "last input" err || tap_fail "a warning about one file"
	perf "$@" -i first --input=last >both 2>err
	grep "only the last input file is read, so 'first' is ignored" err
	cmp alone both
}

test_subcommand() {
	record_both
	perf data -i first convert -i last --to-json out.json 2>err
	[ "$(grep -c "'first' is ignored" err)" -eq 1 ]
}

tap_case test_twice script
tap_case test_twice report --stdio
tap_case test_twice evlist
tap_case test_subcommand
tap_done
