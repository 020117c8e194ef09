# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of sample periods. MODE is "file" or "pipe". Recordings go to
# ./data, and what perf record printed to ./log.

# Three processes that take a few hundred page faults each.
fault="dd if=/dev/zero of=/dev/null bs=1M count=1 2>/dev/null"
faults="${fault}; ${fault} & ${fault}; wait"
export faults

# record MODE ARG...
record() {
	local mode=$1 args=(--no-buildid --no-bpf-event --synth=no)

	# Otherwise perf falls back to events of user space, with other names and counts.
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 1)) ||
		tap_skip "needs root, or a perf_event_paranoid of at most 1"
	shift
	if [ "${mode}" = pipe ]; then
		perf record "${args[@]}" -o - "$@" >data 2>log
	else
		perf record "${args[@]}" -o data "$@" 2>log
	fi || tap_fail "perf record failed: $(cat log)"
}

# replay MODE COMMAND ARG...
replay() {
	if [ "$1" = pipe ]; then
		perf "${@:2}" -i - <data
	else
		perf "${@:2}" -i data
	fi
}

# expect WHAT VALUE PATTERN
expect() {
	# shellcheck disable=SC2053 # the pattern is a glob
	[[ $2 == $3 ]] || tap_fail "$1 is '$2', expected '$3'"
}

# expect_within WHAT VALUE LOW [HIGH]
expect_within() {
	[[ -n $2 && $2 -ge $3 && $2 -le ${4:-$2} ]] ||
		tap_fail "$1 is '$2', expected $3 to ${4:-any}"
}
