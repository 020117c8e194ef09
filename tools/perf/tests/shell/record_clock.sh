#!/bin/bash
# perf record: the clock of a recording
# SPDX-License-Identifier: GPL-2.0
#
# Arguments name a single case to run.
#
# PERF_TEST_OLD_PERF may name a perf that knows no clock snapshots, to check
# that each reads the other's files.

shelldir=$(dirname "$0")
# shellcheck source=lib/tap.sh
. "${shelldir}"/lib/tap.sh
# shellcheck source=lib/clock_brackets.sh
. "${shelldir}"/lib/clock_brackets.sh

export TZ=UTC
HEADER_CLOCKID=23
HEADER_CLOCK_DATA=29
record=(perf record -B -N --no-bpf-event)

default="local (-1)"
if [ "$(cat /proc/sys/kernel/perf_sample_time_clk_id 2>/dev/null)" = 1 ]; then
	default="monotonic (1)"
fi

expect() {
	grep -q -- "$1" "$2" || tap_fail "no '$1' in: $(grep -i 'clock\|warn' "$2")"
}

# check_recording FILE CLOCK: it names CLOCK, and its times of day fit ./log.
check_recording() {
	perf script -i "$1" --header --ns -F pid,tod,addr >out
	expect "^# clockid: $2$" out
	expect '^# clockid frequency: [0-9.]* [kM]*Hz$' out
	expect '^# clock uncertainty: [0-9]* ns$' out
	check_brackets log real <out
}

# Several cases share one recording of each kind, as ./perf.data and ./log.
shared_recording() {
	local dir="${tap_dir}/shared $*"

	if [ ! -s "${dir}/log" ]; then
		mkdir -p "${dir}"
		(cd "${dir}" && record_brackets "$@" -- faults=20)
	fi
	cp "${dir}"/{perf.data,log} .
}

test_default() {
	shared_recording "$1"
	check_recording perf.data "${default}"
	[ "${default}" = "monotonic (1)" ] || return 0

	perf script --ns -F pid,time,addr | check_brackets log mono
	perf evlist -v >attr
	expect 'use_clockid: 1.* clockid: 1' attr
}

# The kernel turns off large PEBS for an event that names a clock.
test_default_is_not_requested() {
	"${record[@]}" -vv -e page-faults:u true 2>out
	expect 'config.*PAGE_FAULTS' out
	! grep use_clockid out || tap_fail "opened with a clockid"
}

test_clock() {
	record_brackets file -k "$1" -- faults=20
	check_recording perf.data "$2 ($3)"
}

# The PMU is that of the perf_clock selftest. It has an AUX area and traces nothing.
test_aux() {
	[ -d /sys/bus/event_source/devices/perf_clock_aux ] || tap_skip "needs perf_clock_aux.ko"
	record_brackets "$1" -e perf_clock_aux// -- faults=20
	check_recording perf.data "local (-1)"
}

test_bad_clock() {
	local name

	for name in 1junk 99 coarse 4294967297 ""; do
		! perf record --dry-run -k "${name}" 2>out || tap_fail "accepted '${name}'"
		expect "unknown clockid '${name}'" out
		expect 'monotonic.*boottime.*realtime.*tai.*local' out
	done
}

# Some kernels refuse this clock for a tracepoint.
test_no_event_dropped() {
	local event=sched:sched_process_exec

	if "${record[@]}" -k boot -e "page-faults:u,${event},minor-faults:u" true 2>out; then
		perf evlist -v >attr
		expect "^page-faults:u: .* clockid: 7" attr
		expect "^${event}: .* clockid: 7" attr
		expect "^minor-faults:u: .* clockid: 7" attr
	elif ! grep "'${event}' with the boottime clock" out; then
		"${record[@]}" -q -e "${event}" true || tap_skip "cannot record ${event}"
		tap_fail "$(cat out)"
	fi
}

test_directory() {
	record_brackets file --threads -- faults=20
	[ -d perf.data ] || tap_fail "not a directory"
	check_recording perf.data "${default}"
}

test_time_namespace() {
	local clock=${default} cmd=("${record[@]}" -q -e page-faults:u -c 1 -d)

	if [ "$1" != default ]; then
		clock="$1 ($2)"
		cmd+=(-k "$1")
	fi
	in_time_namespace "${cmd[@]}" -- "${clock_brackets[@]}" faults=20 >log
	check_recording perf.data "${clock}"
}

# From a pipe, the attributes of the file come after its features.
test_inject_build_ids() {
	shared_recording pipe
	perf inject -b -i perf.data -o injected
	perf buildid-list -i injected >out
	expect '^[0-9a-f]\{16,\} */' out
}

test_inject() {
	shared_recording "$1"
	if [ "$2" = pipe ]; then
		perf inject -i perf.data -o - >injected
	else
		perf inject -i perf.data -o injected
	fi
	check_recording injected "${default}"
}

peek() {
	echo $(($(od -A n -t u8 -j "$1" -N 8 perf.data)))
}

overwrite() {
	dd of=perf.data bs=1 seek="$1" conv=notrunc 2>/dev/null
}

# poke OFFSET BYTES VALUE
poke() {
	local i byte bytes="" magic

	magic=$(head -c 8 perf.data)
	for ((i = 0; i < $2; i++)); do
		printf -v byte '\\x%02x' $(($3 >> 8 * i & 255))
		[ "${magic}" = PERFILE2 ] && bytes+=${byte} || bytes=${byte}${bytes}
	done
	printf '%b' "${bytes}" | overwrite "$1"
}

# Print where ./perf.data stores the offset, and then the size, of a section.
section_entry() {
	local i features entry

	features=$(peek 72)
	((features >> $1 & 1)) || tap_fail "no section $1"

	entry=$(($(peek 40) + $(peek 48)))
	for ((i = 0; i < $1; i++)); do
		entry=$((entry + 16 * (features >> i & 1)))
	done
	echo "${entry}"
}

test_frequency() {
	local entry

	shared_recording file -k mono
	entry=$(section_entry "${HEADER_CLOCKID}")
	poke "$(peek "${entry}")" 8 "$1"
	perf report --header-only >out
	expect "^# clockid frequency: $2 $3$" out
}

test_damaged() {
	local entry data size section=CLOCK_DATA why

	shared_recording file -k mono
	entry=$(section_entry "${HEADER_CLOCK_DATA}")
	data=$(peek "${entry}")
	size=$(peek $((entry + 8)))

	case $1 in
	zeroed)
		head -c "${size}" /dev/zero | overwrite "${data}"
		why="version"
		;;
	version)	poke "${data}" 4 2;			why="version" ;;
	reference)	poke $((data + 8)) 8 0;			why="reference time" ;;
	short)		poke $((entry + 8)) 8 12;		why="too short" ;;
	huge)		poke $((entry + 8)) 8 $((1 << 40));	why="larger than" ;;
	other_clock)	poke $((data + 4)) 4 4;			why="raw.*use monotonic" ;;
	count)		poke $((data + 32)) 8 $((1 << 60));	why="more than" ;;
	cut)		poke $((entry + 8)) 8 $((size - 1));	why="cut short" ;;
	snapshot)	poke $((data + 40)) 8 $((1 << 62));	why="contradict" ;;
	resolution)
		entry=$(section_entry "${HEADER_CLOCKID}")
		poke $((entry + 8)) 8 4
		section=CLOCKID why="too short"
		;;
	esac

	perf script --ns -F pid,time,addr >out 2>err || tap_fail "file refused: $(cat err)"
	expect "WARNING: .*${section} section.*${why}" err
	check_brackets log mono <out
}

need_old_perf() {
	[ -n "${PERF_TEST_OLD_PERF}" ] || tap_skip "PERF_TEST_OLD_PERF is not set"
}

test_old_perf_reads() {
	need_old_perf
	shared_recording "$1"
	"${PERF_TEST_OLD_PERF}" script --header --ns -F pid,time,addr >old 2>err
	[ ! -s err ] || tap_fail "$(cat err)"
	perf script --ns -F pid,time,addr >new
	grep -v '^#' old | cmp - new

	if [ "${default}" = "monotonic (1)" ]; then
		expect '^# clockid: monotonic (1)$' old
		check_brackets log mono <old
	else
		expect '^# reference time: ' old
	fi
}

test_reads_old_perf() {
	local old=("${PERF_TEST_OLD_PERF}" record -q -B -N --no-bpf-event -e page-faults:u -k mono)

	need_old_perf
	if [ "$1" = pipe ]; then
		"${old[@]}" -o - true >perf.data
	else
		"${old[@]}" true
	fi
	"${PERF_TEST_OLD_PERF}" script --ns -F pid,tod,time >old
	perf script --ns -F pid,tod,time >new 2>&1
	expect ' 20..-..-.. ' new
	cmp old new
}

if [ $# -gt 0 ]; then
	tap_case "test_$1" "${@:2}"
	tap_done
fi

for mode in file pipe; do
	tap_case test_default ${mode}
	tap_case test_inject ${mode} file
	tap_case test_inject ${mode} pipe
	tap_case test_aux ${mode}
	tap_case test_old_perf_reads ${mode}
	tap_case test_reads_old_perf ${mode}
done
tap_case test_inject_build_ids
tap_case test_default_is_not_requested
tap_case test_directory

tap_case test_clock CLOCK_LOCAL local -1
tap_case test_clock 0x4 monotonic_raw 4
tap_case test_clock clock_BootTime boottime 7
tap_case test_clock real realtime 0
tap_case test_clock 11 tai 11
tap_case test_bad_clock
tap_case test_no_event_dropped

tap_case test_time_namespace default
tap_case test_time_namespace local -1
tap_case test_time_namespace boottime 7

tap_case test_frequency 4000000 250 Hz
tap_case test_frequency 40 25 MHz
for damage in zeroed version reference short huge other_clock count cut snapshot resolution; do
	tap_case test_damaged ${damage}
done
tap_done
