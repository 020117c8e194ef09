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

# stat_line EVENT LABEL: find that line of the event's section in ./stats. Set
# $line to its text, and ${num[@]} to the whole parts of the numbers in it.
stat_line() {
	local text inside=

	line=
	while read -r text; do
		case ${text} in
		"$1 sampling:")	inside=1 ;;
		*" sampling:")	inside= ;;
		"$2: "*)	[ -z "${inside}" ] || line=${text#*: } ;;
		esac
	done <stats

	num=()
	text=${line}
	while [[ ${text} =~ ([0-9]+)(\.[0-9]+)?(.*) ]]; do
		num+=("${BASH_REMATCH[1]}")
		text=${BASH_REMATCH[3]}
	done
}

# count_records TYPE: set $nr to their number in ./stats.
# shellcheck disable=SC2034 # it is for the caller
count_records() {
	local type

	while read -r type _ nr _; do
		[ "${type}" != "$1" ] || return 0
	done <stats
	nr=0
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

# expect_line EVENT LABEL PATTERN
expect_line() {
	stat_line "$1" "$2"
	expect "'$2' of $1" "${line}" "$3"
}

# expect_number EVENT LABEL INDEX LOW [HIGH]
expect_number() {
	stat_line "$1" "$2"
	expect_within "number $3 in '$2: ${line}'" "${num[$3]}" "${@:4}"
}

need_root() {
	[ "${EUID}" -eq 0 ] || tap_skip "needs root"
}

need_tracepoint() {
	need_root
	perf check feature -q libtraceevent || tap_skip "needs libtraceevent"
	[ -d "/sys/kernel/tracing/events/${1/://}" ] || tap_skip "needs $1"
}
