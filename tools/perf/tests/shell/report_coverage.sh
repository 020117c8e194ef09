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
count_records() {
	local type

	while read -r type _ nr _; do
		[ "${type}" != "$1" ] || return 0
	done <stats
	nr=0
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

# expect_decimal WHAT VALUE LOW HIGH: all three have the same number of decimals.
expect_decimal() {
	[[ $2 =~ ^[0-9]+\.[0-9]+$ ]] && ((10#${2/./} >= 10#${3/./} && 10#${2/./} <= 10#${4/./})) ||
		tap_fail "$1 is '$2', expected $3 to $4"
}

# Until the end of the case.
limit_rate() {
	need_own_machine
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

# Each hit counts the nanoseconds that it reports.
test_weighted_tracepoint() {
	local event=sched:sched_stat_runtime

	need_tracepoint "${event}"
	record file -e "${event}"/period=1/ -- sh -c "${faults}"
	replay file report --stats >stats
	expect_number "${event}" 'period range' 1 1000
	expect_line "${event}" coverage "100.0% *"
}

# Only the id index tells that these streams are one for each CPU.
test_changes() {
	need_own_machine
	record "$1" -e page-faults -F 1000 -a -- sh -c "${faults}"
	replay "$1" script -F period --show-period-changes >shown
	grep -v 'period change' shown | tr -d ' ' | sort -n >periods
	replay "$1" report --stats >stats
	expect_number page-faults 'period changes' 0 1
	expect_line page-faults 'period changes' "$(grep -c 'period change' shown)"
	expect_line page-faults 'period range' "$(head -n 1 periods) .. $(tail -n 1 periods)"
}

test_unknown_weights() {
	record "$1" -e page-faults -F 1000 --no-period -- true
	replay "$1" report --stats >stats
	expect_line page-faults 'period range' "unknown*"
	expect_line page-faults coverage "unknown (no periods*"
}

# inject FROM TO
test_inject() {
	record "$1" -e page-faults -c 1 -- sh -c "${faults}"
	if [ "$2" = pipe ]; then
		replay "$1" inject -b -o - >injected
	else
		replay "$1" inject -o injected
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

# throttled_recording MODE [OPTION...]: ask for ten times the limit. The cases share
# each recording, with its ./dump and the ./warning that came with that.
throttled_recording() {
	local shared="${tap_dir}/throttled $*"

	if [ ! -d "${shared}" ]; then
		limit_rate 1000
		record "$1" -e task-clock -c 100000 "${@:2}" -- sh -c "${spin}"
		replay "$1" report -D >dump 2>warning
		mkdir "${shared}"
		mv data log dump warning "${shared}"
	fi
	cp -R "${shared}"/* .
}

# Work out the figures of a clock from the raw records in ./dump, as "NAME VALUE".
# The load on the machine changes the records, but not what must follow from them.
#
# A throttle counts for a tick at most. perf may take that to the next whole
# millisecond, so NAME_low and NAME_high differ if HZ does not divide 1000.
derive_figures() {
	awk '
	function min(a, b) { return a < b ? a : b }
	function field(name,  i) {
		for (i = 1; i < NF; i++)
			if ($i == name)
				return $(i + 1) + 0
	}
	function throttled(name, limit,  i, ns) {
		for (i = 0; i < spans; i++)
			ns += min(span[i], limit)
		ns = min(ns, running)
		printf "seconds_%s %.3f\n", name, ns / 1e9
		printf "of_running_%s %.1f\n", name, 100 * ns / running
		printf "of_count_%s %.1f\n", name, 100 * min(ns, count - weight) / count
	}
	BEGIN { spans = 0 }
	/PERF_RECORD_SAMPLE/ { samples++; weight += field("period:") }
	/PERF_RECORD_(UN)?THROTTLE: / { now = field("time"); latest = now > latest ? now : latest }
	/PERF_RECORD_THROTTLE: / { throttles++; since[$NF] = now }
	/PERF_RECORD_UNTHROTTLE: / && ($NF in since) {
		span[spans++] = now - since[$NF]
		delete since[$NF]
	}
	/^\.\.\. count: / {
		count = field("count:")
		running = field("running")
		tick = field("tick")
	}
	END {
		if (!count || !running || !tick) {
			print "the dump has no final count" >"/dev/stderr"
			exit 1
		}
		for (stream in since)
			span[spans++] = latest - since[stream]
		throttled("low", tick)
		throttled("high", int((tick + 999999) / 1e6) * 1e6)
		printf "throttles %d\n", throttles
		printf "rate %.1f Hz (%d samples in %.3f s of running time)\n",
		       samples / (running / 1e9), samples, running / 1e9
		printf "coverage %.1f%% (%.0f of %.0f)\n", 100 * weight / count, weight, count
		if (10 * count < 9 * running || 10 * count > 11 * running)
			printf "miscount %.0f%%\n", 100 * count / running
	}' dump
}

test_throttled() {
	local name value share
	local -A want

	throttled_recording "$@"
	expect warning "$(<log)" \
		"*task-clock was throttled*higher -c*perf_event_max_sample_rate (now 1000)*"
	derive_figures >figures
	while read -r name value; do
		want[${name}]=${value}
	done <figures

	replay "$1" report --stats >stats
	expect_number task-clock 'achieved rate' 0 1 2000
	expect_line task-clock 'achieved rate' "${want[rate]}"
	expect_number task-clock coverage 0 0 90
	expect_line task-clock coverage "${want[coverage]}"
	echo "coverage ${line}"

	count_records THROTTLE
	expect throttles "${nr}" "${want[throttles]}"
	expect_number task-clock 'time throttled' 1 "${nr}" "${nr}"
	expect_number task-clock 'time throttled' 2 10 100
	share=${line##*, } share=${share%%\%*}
	expect_decimal "time throttled" "${line%% *}" "${want[seconds_low]}" "${want[seconds_high]}"
	expect_decimal "its share" "${share}" "${want[of_running_low]}" "${want[of_running_high]}"
	expect "share in the warning" "$(<log)" "*, ${share}% of its running time*"

	# The count is in nanoseconds, and should be the running time.
	if [ -n "${want[miscount]}" ]; then
		expect_line task-clock note \
			"the kernel miscounted: the count is ${want[miscount]} of the running time"
		expect_line task-clock 'while throttled' ""
	else
		expect_line task-clock note ""
		expect_number task-clock 'while throttled' 0 10 100
		expect_decimal "while throttled" "${line%\%}" \
			"${want[of_count_low]}" "${want[of_count_high]}"
	fi
}

test_decoded() {
	local fields='THROTTLE: time [1-9][0-9]*, id [1-9][0-9]*, stream id [1-9][0-9]*$'

	throttled_recording "$@"
	grep -o "PERF_RECORD_[UN]*${fields}" dump >dumped || tap_fail "nothing was decoded"
	expect records "$(wc -l <dumped)" \
		"$(awk '$1 ~ /^(UN)?THROTTLE$/ { n += $3 } END { print n }' dump)"
	expect warning "$(<warning)" "*task-clock was throttled*--stats*"
	replay "$1" script -F time --show-throttle-events | grep -o 'PERF_RECORD.*' | diff dumped -
}

tap_case test_inherited file
tap_case test_group_read pipe
tap_case test_throttled file --threads
# A ring small enough for records to wrap around its end.
tap_case test_throttled pipe -m 1
tap_case test_decoded file --threads
tap_case test_tracepoint pipe
tap_case test_weighted_tracepoint
tap_case test_changes file
tap_case test_unknown_weights pipe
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
