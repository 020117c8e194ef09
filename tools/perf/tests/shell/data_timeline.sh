#!/bin/bash
# perf data timeline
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
# shellcheck source=lib/many_files.sh
. "$(dirname "$0")"/lib/many_files.sh

# Record two workloads side by side, in two clocks, as the hosts "web" and "db".
record_hosts() {
	local -A clock=([web]=mono [db]=raw)
	local host

	for host in web db; do
		mkdir "${host}.dir"
		(cd "${host}.dir" && record_brackets file -k "${clock[${host}]}" "$@" -- \
			"run=cd ..; : >${host}.up
			until [ -e web.up ] && [ -e db.up ]; do sleep 0.05; done" \
			pause=10 faults=20) &
	done
	wait
	for host in web db; do
		mv "${host}.dir/perf.data" "${host}"
		move_to_host "${host}" "${host}"
		move_to_boot "${host}" "${host}"
	done
	cat ./*.dir/log >log
}

# dates FILE: those of its samples, as on a time line.
dates() {
	TZ=UTC perf script -i "$1" --ns -F tod | awk '{ print $1 "T" $2 "Z" }'
}

need_sync() {
	need_set_clock
	trap 'set_clock synced=0' EXIT
	set_clock "synced=$1"
}

# The hosts, in the order in which their recordings began.
hosts_by_start() {
	for host in web db; do
		perf report -i "${host}" --header-only |
			sed -n "s/^# reference time: .* = \([0-9.]*\) (TOD).*/\1 ${host}/p"
	done | sort | cut -d ' ' -f 2
}

# Two real CPUs can take samples in one nanosecond. The host that began first then leads.
test_order() {
	record_hosts
	perf data timeline -q web db >out
	diff <(for host in $(hosts_by_start); do dates "${host}" | sed "s/$/ ${host}/"; done |
		sort -s -k 1,1) \
		<(awk '{ print $1, $4 }' out)
	[ "$(awk '$4 != last { turns++; last = $4 } END { print turns }' out)" -gt 10 ]
	grep -q ' perf .* page-faults:u: .*fault.* (/.*perf)$' out
}

test_unsynchronized() {
	need_sync 0
	record_hosts
	perf data timeline -q web db >out 2>err
	expect_text err "clock of web was not synchronized, so the order of its samples"
	expect_text err "among those of other hosts is unknown"
	awk '$2 != "unsync" || (other && $3 != "?") { exit 1 }
	NR == 1 { first = $4 }
	$4 != first { other = 1 }' out

	perf report -i web --header-only >out
	expect_text out "# dates: not synchronized"
}

# test_bound MICROSECONDS
test_bound() {
	need_sync "$1"
	record_hosts
	perf data timeline -q web db >out 2>err
	[ ! -s err ] || tap_fail "$(<err)"

	# The kernel adds 500 us a second, and the recording takes less than 20.
	awk -v low="$1" '{ us = substr($2, 3) + 0 }
	us < low || us > low + 10000 { print; exit 1 }' out
	perf report -i web --header-only >header
	expect_text header "# dates: synchronized throughout, within"

	# The marks follow from the dates and the bounds, give or take their rounding.
	awk '{ us = substr($2, 3) }
	{ t = (substr($1, 12, 2) * 3600 + substr($1, 15, 2) * 60 + substr($1, 18, 12)) * 1e6 }
	{ other = $4 == "web" ? "db" : "web"; gap = other in reach ? t - us - reach[other] : 1e9 }
	(gap > 0 && $3 != ">") || (gap < -2 && $3 != "?") { print; exit 1 }
	t + us > reach[$4] { reach[$4] = t + us }' out
	[ "$1" -lt 10000 ] || expect_text out " ? "
}

test_synchronized_in_part() {
	need_sync 0
	record_brackets file -- faults=1 sleep=300 synced=1000 sleep=600 faults=1
	perf report --header-only >out
	expect_text out "# dates: synchronized in part, and then within"
	perf data timeline -q --time "$(faults 1 1)" perf.data >out
	expect_text out " unsync "
	perf data timeline -q --time "$(faults 2 2)" perf.data >out
	expect_text out " +-"
}

# A daemon that keeps the error low makes no snapshots, and must still keep the bound low.
test_steady_daemon() {
	local actions=()

	need_sync 100
	for _ in {1..16}; do
		actions+=(synced=100 sleep=250)
	done
	record_brackets file -- "${actions[@]}" faults=1
	perf data timeline -q --time "$(faults 1 1)" perf.data >out
	awk '{ us = substr($2, 3) + 0 } END { print us; exit us < 100 || us > 1600 }' out
}

test_offset() {
	need_sync 0
	record_hosts
	data_refuses "the end of the length" timeline --offset 'db=-1h 0s' web db
	perf data timeline -q --offset DB=-1h,2ms --offset web=0,0 web db >out 2>err
	[ ! -s err ] || tap_fail "$(<err)"
	[ "$(awk '$4 != last { printf "%s ", $4; last = $4 }' out)" = "db web " ]
	diff <(TZ=UTC+1 perf script -i db --ns -F tod | awk '{ print $1 "T" $2 "Z" }') \
		<(awk '$4 == "db" { print $1 }' out)
	awk '$3 != ">" || ($4 == "db" && $2 !~ /^\+-2...us$/) { print; exit 1 }' out

	perf data timeline -q --offset db=1s web db >out 2>err
	expect_text err "clock of db was not synchronized"
	data_refuses "names no host of these files: 'cache'" timeline --offset cache=1s web db
	data_refuses "needs a unit" timeline --offset db=5 web db
	data_refuses "has one already" timeline --offset db=5s --offset db=1s web db
}

test_namesakes() {
	record_brackets file -- faults=1
	cp perf.data twin
	move_to_host perf.data box
	move_to_host twin box
	move_to_boot twin b
	perf data timeline -q perf.data twin >out
	[ "$(awk '{ print $4 }' out | sort -u | xargs)" = "box box#2" ]
}

test_time() {
	record_rotated child
	{ faults 7 8 label=early; faults 27 29 "pid=$(fault_pid)"; faults 15 16 pid=1; } >ranges
	perf data merge -o part.data --time @ranges "${files[@]}"
	perf data timeline -q --time @ranges "${files[@]}" >out 2>err
	diff <(dates part.data) <(awk '{ print $1 }' out)
	[ "$(grep -c 'fault.* (/.*perf)$' out)" = 5 ]
	expect_text err "1 of 3 ranges in ranges got no sample; the first is on line 3"

	data_refuses "takes dates" timeline --time 100,200 "${files[@]}"
	perf data timeline --time 2001-01-01T00:00:00Z,+1s "${files[@]}" 2>err
	expect_text err "--time selects nothing"
}

# Only the first file has the build id of a program that is gone, and the last gives the header.
test_build_ids() {
	local record=(perf record -q --no-bpf-event --no-buildid-mmap -e page-faults:u -c 1)

	export HOME=${PWD}
	cp "$(type -P "${clock_brackets[0]}")" program
	"${record[@]}" -o first ./program "${clock_brackets[@]:1}" faults=3 >log
	"${record[@]}" -o last true
	rm program
	perf data timeline -q first last >out
	[ "$(grep -c 'page-faults:u: .*fault.* (/.*program)$' out)" -ge 3 ]
}

test_leap_second() {
	need_sync 100
	set_clock leap=4
	# shellcheck disable=SC2016 # for the workload's shell
	record_brackets file -- 'run=until [ "$(date -u +%S)" -ge 58 ]; do sleep 0.1; done' \
		pause=100 faults=40
	perf data timeline -q perf.data >out 2>err
	[ ! -s err ] || tap_fail "$(<err)"
	sort -c out
	grep 'fault.* (/.*perf)$' out >faults
	grep -q T00:00:00 faults
	expect_text faults T23:59:60
	[ "$(grep -c T23:59:60 faults)" -le 10 ]
}

# check_json PYTHON: run it with the file ./out.json in "trace" and its events in "events".
check_json() {
	python3 -c 'import json, sys
trace = json.load(open("out.json", encoding="utf-8"))
events = trace["traceEvents"]
names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M"}
exec(sys.argv[1])' "$1"
}

need_python() {
	python3 -c 'import json' || tap_skip "needs python3"
}

test_json_hosts() {
	need_python
	record_hosts --switch-events
	printf '%s label=GET "/\\ \xff caf\xc3\xa9\n' "$(faults 3 6)" >ranges
	faults 5 8 >>ranges
	perf data timeline -q --time @ranges web db >out
	perf data timeline --time @ranges --trace-event out.json web db

	check_json '
hosts = {pid: name.split()[0] for (pid, tid), name in names.items() if not tid}
assert sorted(hosts.values()) == ["db", "ranges", "web"], hosts

def ns(date):
    minutes = int(date[11:13]) * 60 + int(date[14:16])
    return (minutes * 60 + int(date[17:19])) * 10**9 + int(date[20:29])

origin = ns(trace["otherData"]["origin"])
marks = [((origin + round(e["ts"] * 1000)) % (86400 * 10**9), hosts[e["pid"]])
         for e in events if e["ph"] == "i"]
assert marks and marks == [(ns(line), line.split()[3]) for line in open("out")]

ranges = [e for e in events if e["ph"] in "BE" and hosts[e["pid"]] == "ranges"]
assert [e["name"] for e in ranges[::2]] == ["GET \"/\\ \ufffd caf\xe9", "line 2"], ranges
assert ranges[0]["tid"] != ranges[2]["tid"]

spans = [e for e in events if names.get((e["pid"], e["tid"]), "").endswith(" states")]
assert {"running", "blocked"} <= {e["name"] for e in spans}
assert all(ranges[0]["ts"] <= e["ts"] <= ranges[3]["ts"] for e in spans if e["ph"] in "BE")'
}

test_json_stacks() {
	need_python
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 200 -g --user-callchains -- \
		"${PERF_TEST_WORKLOAD_PERF:-perf}" test -w noploop 1
	move_to_host perf.data 'a\n\x01'
	perf data timeline --trace-event out.json perf.data
	perf script -G -F ip,sym | grep -c noploop >expected

	check_json '
assert names[1, 0].startswith("a\n\x01 ")
assert not any(name.endswith(" states") for name in names.values()), "made up without switches"
tid = next(e["tid"] for e in events if e["name"] == "noploop")
stack, spent, now = [], 0, 0
for e in (e for e in events if e["ph"] in "BE" and e["tid"] == tid):
    assert e["ts"] >= now, e
    now = e["ts"]
    if e["ph"] == "B":
        stack.append(e)
    else:
        begun = stack.pop()
        assert begun["name"] == e["name"]
        spent += e["ts"] - begun["ts"] if e["name"] == "noploop" and stack else 0
samples = int(open("expected").read())
print(spent, "us in noploop, below a caller, for", samples, "samples")
assert not stack and samples and 0.75 < spent / (samples * 5000) < 1.25'

	data_refuses "would replace the input" timeline -f --trace-event perf.data perf.data
	cp perf.data copy
	move_to_host copy far
	data_refuses "25 days" timeline --offset far=1000h --trace-event far.json perf.data copy
	[ "$(echo far.json*)" = "far.json*" ]
}

test_json_dwarf() {
	need_python
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 200 --call-graph dwarf -- \
		perf test -w noploop 1
	perf script -F ip,sym >out
	grep -w cmd_test out >/dev/null || tap_skip "this perf cannot unwind its own stack"
	perf data timeline --trace-event out.json perf.data
	check_json 'assert any(e["name"] == "cmd_test" for e in events), "no callers"'
}

# A viewer takes the thread id 0 for that of the process.
test_json_idle() {
	need_own_machine
	need_python
	perf record -q -N --no-bpf-event -a -e sched:sched_switch -- sleep 0.1
	perf data timeline --trace-event out.json perf.data
	check_json '
marked = {(e["pid"], e["tid"]) for e in events if e["ph"] == "i"}
assert all(tid for pid, tid in marked) and "idle" in map(names.get, marked), marked'
}

# hosts_shown RANGE-TAGS: the hosts that have samples in a range of all times.
hosts_shown() {
	echo ", $1" | perf data timeline -q --time @- web db 2>err |
		awk '{ print $4 }' | sort -u | xargs
}

test_ids_of_one_host() {
	local pid

	record_hosts
	pid=$(awk 'NR == 1 { print $1 }' web.dir/log)
	[ "$(hosts_shown "pid=${pid}")" = "db web" ]
	[ "$(hosts_shown "pid=${pid} host=WEB.example.com")" = "db web" ]
	[ "$(hosts_shown "pid=${pid} host=db")" = web ]
	[ "$(hosts_shown pid=4194999)" = "" ]
}

test_undated() {
	old_perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 true
	old_perf script --ns -F time | tr -d ' :' >expected
	perf data timeline -q perf.data | awk '{ print $1 }' | diff expected -
	perf data timeline -q --time "$(sed -n 3p expected)," perf.data | awk '{ print $1 }' |
		diff <(sed 1,2d expected) -
}

# The samples of a thread that runs in bursts stand for as much time as any others.
test_json_split_bursts() {
	need_python
	mkfifo fifo
	# shellcheck disable=SC2016 # for the workload's shell
	perf record -q -N --no-bpf-event -e cpu-clock:uI,cpu-clock:u -F 100 --switch-events -- \
		bash -c 'exec 3<>fifo
		for i in {1..300}; do for k in {1..200}; do :; done; read -rt 0.02 -u 3; done; :'
	perf script -F event | sort | uniq -c | sort -n | awk '{ n = $1 } END { print n }' >expected
	perf data timeline --trace-event out.json perf.data
	check_json '
assert not any(e["ph"] == "i" for e in events), "samples of the second event are marks"
slices = [e for e in events if e["ph"] in "BE"
          and not names.get((e["pid"], e["tid"]), "").endswith(" states")]
spent = sum(e["ts"] * (1 if e["ph"] == "E" else -1) for e in slices)
samples = int(open("expected").read())
assert samples and spent > 0.6 * samples * 10000, (spent, samples)'
}

# Bursts of a few periods, and sleeps both shorter and longer than one.
test_json_slices_add_up() {
	need_python
	mkfifo fifo
	# shellcheck disable=SC2016 # for the workload's shell
	perf record -q -N --no-bpf-event -e task-clock:u -F 200 -- bash -c 'exec 3<>fifo
		for i in {1..150}; do
			end=$((${EPOCHREALTIME/[.,]} + 7000))
			while ((${EPOCHREALTIME/[.,]} < end)); do :; done
			read -rt 0.00$((i % 2 * 7 + 2)) -u 3
		done; :'
	perf script -F period >periods
	perf data timeline --trace-event out.json perf.data
	check_json '
spent = sum(e["ts"] * (1 if e["ph"] == "E" else -1) for e in events if e["ph"] in "BE")
periods = [int(line) / 1000 for line in open("periods")]
ran = sum(period if period < 10000 else 5000 for period in periods)
assert len(periods) > 50 and abs(spent - ran) < 15000, (spent, ran)'
}

tap_case test_order
tap_case test_unsynchronized
tap_case test_bound 10
tap_case test_bound 100000
tap_case test_synchronized_in_part
tap_case test_steady_daemon
tap_case test_offset
tap_case test_namesakes
tap_case test_time
tap_case test_build_ids
tap_case test_leap_second
tap_case test_json_hosts
tap_case test_json_stacks
tap_case test_json_split_bursts
tap_case test_json_slices_add_up
tap_case test_json_dwarf
tap_case test_json_idle
tap_case test_ids_of_one_host
tap_case test_undated
tap_done
