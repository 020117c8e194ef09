#!/bin/bash
# --time and --clock in annotate, sched, kmem, kwork, timechart and trace
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/clock_brackets.sh
. "$(dirname "$0")"/lib/clock_brackets.sh
# shellcheck source=lib/time_view.sh
. "$(dirname "$0")"/lib/time_view.sh
# shellcheck source=lib/time_file.sh
. "$(dirname "$0")"/lib/time_file.sh

# record_events RECORD-OPTION...: 20 faults, with a sleep after each but the first.
record_events() {
	perf record -q -B -N --no-bpf-event -c 1 "$@" -- \
		"${clock_brackets[@]}" faults=1 sleep=10 pause=10 faults=19 >log
	{ faults 6 9 "tid=$(fault_pid)"; faults 12 15 "tid=$(fault_pid)"; } >ranges
}

# The hits of a tracepoint in the ranges, by another command's count.
hits() {
	perf script -F event --time @ranges | grep -c "$1"
}

# in_ranges <SECONDS: print how many there are, if all are dates inside the ranges.
in_ranges() {
	awk '
		FILENAME != "-" {
			split($1, r, ",")
			from[FNR] = r[1] - 2e-6
			to[FNR] = r[2] + 2e-6
		}
		FILENAME == "-" {
			n++
			bad += !($1 >= from[1] && $1 <= to[1] || $1 >= from[2] && $1 <= to[2])
		}
		END { print bad ? bad " outside" : n + 0 }' ranges -
}

test_annotate() {
	use_faults file
	faults 6 15 >ranges
	printf '#!/bin/sh\necho\n' >objdump
	chmod +x objdump
	perf annotate --stdio --objdump ./objdump --time @ranges >out 2>&1
	expect_text out "(10 samples"
	perf annotate --stdio --time 0.000001,0.000002 2>err
	expect_text err "selects nothing"
}

test_sched() {
	local pid switches

	need_own_machine
	record_events -a -e sched:sched_switch -e sched:sched_waking
	pid=$(fault_pid)
	switches=$(hits sched_switch)
	((switches >= 6))

	perf sched map --clock real --time @ranges | sed -n 's/.* \([0-9.]*\) secs.*/\1/p' |
		in_ranges >out
	expect_lines out "${switches}"

	# The last run of each range goes on beyond it, and is cut.
	perf sched timehist --clock real --time @ranges | awk '$1 + 0 > 0' >runs
	awk '{ print $1 }' runs | in_ranges >out
	expect_lines out $((switches + 2))
	! grep -v "\[${pid}\]" runs || tap_fail "showed other tasks"

	perf sched timehist --time "$(logged 15 mono after)," >expected
	perf sched timehist --time "$(logged 15 mono after)" | cmp - expected

	perf sched latency --time @ranges | grep TOTAL | tr -d ' ' >out
	expect_text out "|${switches}|"
}

test_kmem() {
	local bytes

	need_tracepoint kmem:kmalloc
	record_events -e kmem:kmalloc -e kmem:kmem_cache_alloc

	# The allocations up to the tenth, by their own times.
	perf script --ns -F trace:time | tr -d : | awk 'NR == 10 { print "," $1 }' >ranges
	bytes=$(perf script -F trace:trace --time @ranges | sed 's/.*bytes_req=//' |
		awk '{ n += $1 } END { print n + 0 }')
	((bytes > 0))
	LC_ALL=C perf kmem stat --slab --time @ranges >out
	grep -x "Total bytes requested: ${bytes}" out
}

test_kwork() {
	local steps=()

	need_own_machine
	# What a process frees when it exits takes a softirq.
	for _ in {1..20}; do
		steps+=(faults=1 "run=true" sleep=10)
	done
	perf record -q -B -N --no-bpf-event -a -e irq:softirq_raise -e irq:softirq_entry \
		-e irq:softirq_exit -- "${clock_brackets[@]}" "${steps[@]}" >log
	{ faults 2 9; faults 12 19; } >ranges
	perf kwork -k softirq timehist --clock real --time @ranges | awk '$1 + 0 > 0' >works
	[ -s works ]
	awk '{ print $1; print $2 }' works | in_ranges >out
	expect_lines out $((2 * $(hits softirq_exit)))
}

test_timechart() {
	need_own_machine
	record_events -a -e sched:sched_switch -e sched:sched_wakeup
	perf timechart -o all.svg
	perf timechart -o part.svg --time @ranges
	(($(grep -c 'class="process"' part.svg) > 0))
	(($(grep -c '<rect' part.svg) < $(grep -c '<rect' all.svg)))

	perf timechart -o none.svg --time 0.000001,0.000002 2>err
	expect_text err "selects nothing"
	[ ! -e none.svg ]
}

test_trace() {
	local middle

	need_tracepoint raw_syscalls:sys_enter
	record_events -e raw_syscalls:sys_enter -e raw_syscalls:sys_exit
	perf trace -i perf.data --time @ranges --clock real 2>&1 | grep nanosleep >calls
	awk '{ printf "%.6f\n", $1 / 1000 }' calls | in_ranges >out
	expect_lines out 6

	perf trace -i perf.data --time @ranges -s >out 2>&1
	grep -E 'nanosleep +6 ' out

	# A call is shown if any of it is in a range.
	middle=$(($(as_ns "$(logged 6 real after)") / 2 + $(as_ns "$(logged 7 real before)") / 2))
	perf trace --time "${middle},+1us" -i perf.data >out 2>&1
	[ "$(grep -c 'ms): .*nanosleep(.*= 0' out)" = 1 ]

	perf trace -T -i perf.data >before 2>&1
	perf trace --time -i perf.data >out 2>&1
	cmp before out
}

for command in annotate sched kmem kwork timechart trace; do
	tap_case test_${command}
done
tap_done
