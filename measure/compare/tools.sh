#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Measure the faults of suspend and of perf, in a guest. Lines are "QUESTION<tab>ANSWER".

# says QUESTION PATTERN COMMAND...: whether the command prints the pattern.
says() {
	"${@:3}" 2>&1 | grep -qE "$2" && answer=yes || answer=no
	printf '%s\t%s\n' "$1" "$answer"
}

for clocksource in tsc hpet; do
	kselftest perf_clock:suspend_test -v $clocksource 2>&1 | awk -v name=$clocksource '
		/a step back of/ && $(NF - 1) > most { most = $(NF - 1) }
		/^(not )?ok 1 / && !/SKIP/ {
			printf "Step back in monotonic stamps across S3, on %s\t%.1f s\n", name, most / 1e9
		}'
done

perf record -q -e cpu-clock -F 500 /demo/server >log 2>&1
says "A plain recording names its clock" "clockid: monotonic" perf report --header-only
says "It has the time of day" "^20[0-9-]* [0-9:.]* *$" perf script -F tod

all=$(perf script -F ip,sym | grep -c handle_search)
# The columns of the log are a date, CLOCK_MONOTONIC, start or end, and the request.
for clock in 2:"monotonic times" 1:dates; do
	range=$(awk -v column="${clock%:*}" '$4 == "/search" { print $column }' log | paste -sd,)
	perf script -F ip,sym --time "$range" 2>/dev/null | awk -v what="${clock#*:}" -v all="$all" '
		/handle_/ { /handle_search/ ? own++ : other++ }
		END {
			printf "Samples of a request, and of others, by its logged %s\t", what
			printf "%d of %d, and %d\n", own, all, other
		}'
done

perf data convert --to-json json >/dev/null 2>&1
says "JSON has the periods" '"period"' cat json
says "-k 1junk is refused" "^refused" bash -c 'perf record -k 1junk -e cpu-clock true || echo refused'

# shellcheck disable=SC2016 # for the inner shell
perf record -q -e task-clock -F 99 \
	bash -c 'for i in {1..500}; do /bin/busybox date >/dev/null; done; times >used' >/dev/null 2>&1
perf script -F comm,period | awk -v cpu="$(tr -s 'ms \n' ' ' <used)" '
	{ all++; sum += $2 / 1e9; short += $1 != "bash" }
	END {
		split(cpu, t, " ")
		printf "A shell loop of 500 short commands at 99 Hz: samples, and those in the commands\t"
		printf "%d, and %d\n", all, short
		printf "The share of its CPU time that they cover\t"
		printf "%.0f%%\n", 100 * sum / (60 * (t[1] + t[3] + t[5] + t[7]) + t[2] + t[4] + t[6] + t[8])
	}'

echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate
perf record -q -e task-clock -c 100000 /demo/server >/dev/null 2>&1
says "perf report --stats shows what throttling cost" "time throttled" perf report --stats
