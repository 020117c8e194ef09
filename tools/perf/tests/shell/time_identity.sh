#!/bin/bash
# Ranges that name their tasks by a container's ids, by name or by cgroup
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317,SC2016 # the cases are called through tap_case

# shellcheck source=lib/tap.sh
. "$(dirname "$0")"/lib/tap.sh
# shellcheck source=lib/time_view.sh
. "$(dirname "$0")"/lib/time_view.sh

need_namespace() {
	[ "${EUID}" -eq 0 ] || tap_skip "needs root"
	unshare -p -f true || tap_skip "needs pid namespaces"
}

# ./spin NAME: a shell of that name spins, and writes the times to ./NAME.
make_spin() {
	cat >spin <<-'END'
		echo -n "$1" >/proc/self/comm
		start=${EPOCHREALTIME/[.,]}
		while ((${EPOCHREALTIME/[.,]} < start + 300000)); do :; done
		echo "${start},${EPOCHREALTIME/[.,]}" >"$1"
		readlink /proc/self/ns/pid | tr -dc 0-9 >"$1.ns"
	END
}

record() {
	make_spin
	perf record -q -B -N --no-bpf-event --requests -F 499 "$@"
}

# has_samples_of NAMES TAGS: those are all that a range with the tags has.
has_samples_of() {
	local got

	got=$(echo ", $2" | perf script -i perf.data -G -F comm,event --time @- |
	      sed -n 's/^ *\(.*[^ ]\)  *cpu-clock.*/\1/p' | sort -u |
	      grep -x -e 'first.*' -e 'second.*' -e third | paste -sd , || true)
	[ "${got}" = "$1" ] || tap_fail "'$2' selects '${got}', and not '$1'"
}

test_inner_pid() {
	need_namespace
	record -- bash -c 'unshare -p -f bash spin first & bash spin second; wait'
	has_samples_of first pid=1
	has_samples_of first tid=1

	echo "$(<first) pid=1" >ranges
	perf report --breakdown --time @ranges | tee out
	grep -E 'first [0-9]+ \(1 in its namespace\) running' out
}

test_attached() {
	local shell

	need_namespace
	make_spin
	mkfifo go
	unshare -p -f bash -c 'read -r self _ </proc/self/stat; echo ${self} >pid; read -r <go
		. ./spin first; read -r <go' &
	until [ -s pid ]; do sleep 0.05; done
	shell=$(<pid)
	perf record -q -B -N --no-bpf-event -e cpu-clock --switch-events -p "${shell}" -- \
		bash -c 'echo >go; until [ -e first.ns ]; do sleep 0.1; done'
	echo >go
	wait
	has_samples_of first pid=1
	has_samples_of first "pid=${shell}"
}

test_two_containers() {
	need_namespace
	record -- bash -c 'unshare -p -f bash spin first & unshare -p -f bash spin second; wait'
	echo ", pid=1" >ranges
	refuses "the id 1 can mean two tasks" script --time @ranges
	expect_text err "pidns=$(<first.ns) for first "
	expect_text err "pidns=$(<second.ns) for second "

	has_samples_of second "pid=1 pidns=$(<second.ns)"
	has_samples_of first "tid=1 comm=first"
	has_samples_of "" "pid=1 pidns=0"
}

test_names() {
	record -- bash -c 'bash spin "first one" & bash spin second-with-a-long-name &
		bash spin third & bash spin third; wait'
	has_samples_of "first one" 'comm="first one"'
	has_samples_of second-with-a-l comm=second-with-a-long-name
	has_samples_of "" comm=first
	[ "$(echo ', comm=third' | perf script -G -F tid --time @- | sort -u | wc -l)" = 2 ]
}

test_pipe() {
	need_namespace
	record -o - -- unshare -p -f bash spin first >perf.data
	has_samples_of first pid=1

	mode=pipe
	echo "$(<first) pid=1" >ranges
	read_with report --breakdown --time @ranges >out 2>err
	expect_text err "has in its namespace"
	echo ", comm=first" >ranges
	refuses "a stream cannot be searched" script --time @ranges
}

test_cgroup() {
	local group=perf-test-$$

	need_own_machine
	mkdir groups
	mount -t cgroup2 none groups
	mkdir -p "groups/${group}/below" "groups/${group}2"
	# shellcheck disable=SC2064
	trap "rmdir groups/${group}{/below,,2}; umount groups" EXIT
	echo 'echo $$ >"groups/$1/cgroup.procs"; exec bash spin "$2"' >enter
	record -- bash -c "bash enter ${group} first & bash enter ${group}/below second &
		bash enter ${group}2 third; wait"
	has_samples_of first,second "cgroup=/${group}"
	has_samples_of second "cgroup=${group}/below/"
	has_samples_of first "cgroup=/${group} comm=first"
}

test_no_cgroups() {
	perf record -q -B -N --no-bpf-event -e cpu-clock:u true
	echo ", cgroup=/" >ranges
	refuses "names no cgroups" script --time @ranges
}

# test_thread_left_out [RECORD-OPTION...]: the first thread only waits for the two that work.
test_thread_left_out() {
	local options=(-q -B -N --no-bpf-event -e cpu-clock:u --switch-events) pid

	if [ "$1" = -t ]; then
		command perf bench sched pipe -T -l 100000000 >/dev/null &
		pid=$!
		until [ "$(cd /proc/${pid}/task && echo * | wc -w)" = 3 ]; do sleep 0.1; done
		perf record "${options[@]}" -t ${pid} -- sh -c "kill -STOP ${pid}; sleep 0.1
			kill -CONT ${pid}; sleep 0.2" || true
		kill ${pid}
	else
		perf record "${options[@]}" "$@" -- perf bench sched pipe -T -l 5000
		pid=$(perf script -F pid --show-task-events | awk 'NR == 2 { print $1 }')
	fi
	echo ", pid=${pid} label=process" | perf report --breakdown --time @- | tee out
	awk '$6 == "process" { ok = $4 + 0 < 10 } END { exit !ok }' out
	expect_text out "a thread of the process was not recorded"
}

tap_case test_inner_pid
tap_case test_attached
tap_case test_two_containers
tap_case test_names
tap_case test_pipe
tap_case test_cgroup
tap_case test_no_cgroups
tap_case test_thread_left_out -t
tap_case test_thread_left_out -i
tap_done
