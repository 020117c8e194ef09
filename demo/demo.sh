#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest: record ./server, and find the samples of one request.
set -euo pipefail
cd /demo

say() {
	printf '\n== %s\n' "$*"
}

show() {
	echo "\$ $*"
	"$@"
}

# The log and the samples, sorted together by time, with runs of samples folded.
interleave() {
	{
		awk '{ print $2, "log", $3, $4 }' log
		perf script -F time,ip,sym | awk '/ handle_(log|search)/ { sub(":", "", $1); print $1, "sample", $3 }'
	} | sort -n | awk '
		function flush() {
			if (n)
				printf "%12s      %3d samples in %s, the last at %s\n", first, n, sym, last
			n = 0
		}
		$2 == "log" { flush(); printf "%12s  %s %s\n", $1, $3, $4; next }
		$3 != sym { flush() }
		{ if (!n++) first = $1; sym = $3; last = $1 }
		END { flush() }'
}

record() {
	echo "\$ perf record $* ./server >log"
	perf record -q "$@" ./server >log
	echo "\$ perf report --header-only | grep clockid"
	perf report --header-only | grep '^# clockid'
	echo "The log and the samples, in order of their own time stamps:"
	interleave
}

say "Linux $(uname -r), after its clock was steered by 0.1 s, as NTP does over time"
adjtimex -q -t 11000
sleep 1
adjtimex -q -t 10000
show sysctl kernel.perf_sample_time_clk_id

say "The clock that perf has by default without the series: the samples miss their requests"
record -k local -F 500

say "The default now: each sample lies between the log lines of its request"
record -F 500

say "From the log's wall-clock times to the profile of one request"
show grep /search log
range=$(awk '/search/ { print $1 }' log | paste -sd,)
show perf report --stdio -q -n --sort symbol --time "$range" | grep . | tee report

inside=$(awk '/handle_search/ { print $2 }' report)
all=$(perf script -F ip,sym | grep -c handle_search)
if [[ $inside != "$all" ]] || grep -q handle_log report; then
	echo "error: the range should hold all $all samples of handle_search, and no other handler's"
	exit 1
fi
echo "That is all $all samples of handle_search, and none of another request."

say "nginx, where one request in twenty computes: what do the slow ones have in common?"
bash requests.sh /export

say "The same, where it waits: were they running?"
bash requests.sh /login

say "A server whose slow requests wait for a lock: who holds it?"
bash lock.sh
