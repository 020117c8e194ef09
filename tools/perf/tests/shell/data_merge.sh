#!/bin/bash
# perf data merge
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

samples() {
	old_perf script -i "$1" --ns -F tid,time,addr,ip
}

# count FILE: the final count of its event.
count() {
	perf report -i "$1" --stats |
		sed -n -e 's/^ *coverage: .* of \([0-9]*\))$/\1/p' -e 's/.*the count is 0.*/0/p'
}

# expect_symbols FILE: each fault in it has its command and its function.
expect_symbols() {
	old_perf script -i "$1" -F comm,addr,ip,sym | awk '
	FILENAME != "-" { logged[$2]; next }
	$2 in logged { seen++; wrong += $1 != "perf" || $NF !~ /fault/ }
	END { exit wrong || !seen }' log -
}

test_rotated() {
	local file sum=0

	record_rotated child "$@"
	perf data merge -o all.data "${files[@]:3}" "${files[@]::3}" 2>err
	! grep WARNING err || tap_fail "a warning"

	for file in "${files[@]}"; do
		samples "${file}" >>expected
		sum=$((sum + $(count "${file}")))
	done
	samples all.data >out 2>err
	diff <(sort expected) <(sort out)
	[ ! -s err ] || tap_fail "$(<err)"
	[ "${sum}" -ge 30 ]
	[ "$(count all.data)" = "${sum}" ]

	! expect_symbols "${files[3]}" || tap_fail "a later file has the maps of a child by itself"
	expect_symbols all.data
	perf script -i all.data --clock real --ns -F pid,time,addr | check_brackets log real
}

# test_time KIND FILES-NEEDED [RECORD-OPTION...]
# A child is described only where it began. So is the workload, if its maps are not synthesized.
test_time() {
	record_rotated "$1" "${@:3}"
	perf data merge -o part.data --time "$(faults 18 22)" "${files[@]}" 2>err
	old_perf script -i part.data -F addr | expect_faults 18 22
	expect_symbols part.data
	sed -n 18,22p log >part
	perf script -i part.data --clock real --ns -F pid,time,addr | check_brackets part real

	perf data merge -o one.data --time "$(faults 22 24)" "${files[@]}" 2>err
	expect_text err "from $2 of 7 files"

	perf data merge -o none.data --time 2001-01-01T00:00:00Z,+1s "${files[@]}" 2>err
	expect_text err "--time selects nothing"
}

test_repeated() {
	record_rotated direct
	perf data merge -o all.data "${files[@]}"
	cp "${files[2]}" copy
	perf data merge -o again.data all.data copy "${files[@]}" "${files[0]}" 2>err
	expect_text err "are in more than one file"
	samples all.data >expected
	samples again.data | diff expected -
	[ "$(count again.data)" = "$(count all.data)" ]
}

# Each run has ids of its own, and neither saw the clock being set.
test_two_runs() {
	need_set_clock
	record_brackets file -e minor-faults:u -- faults=5
	mv perf.data first
	mv log first.log
	set_clock step=100
	record_brackets file -e minor-faults:u -- faults=5
	set_clock step=-100

	perf data merge -o all.data perf.data first
	old_perf script -i first -F event,tid,addr >expected
	old_perf script -F event,tid,addr >>expected
	old_perf script -i all.data -F event,tid,addr | diff expected -
	cat first.log >>log
	perf script -i all.data --clock real --ns -F pid,time,addr | check_brackets log real
	perf report -i all.data --header-only >out
	expect_text out "clock step between"
}

test_across_upgrade() {
	old_perf record -q -B -N --no-bpf-event -k mono -e page-faults:u -c 1 -o old true
	perf record -q -B -N --no-bpf-event -k mono -e page-faults:u -c 1 -o new true
	perf data merge -o all.data old new
}

# Other programs take the ids from the description of the events, and want records in order.
test_for_other_readers() {
	local run

	for run in first second; do
		perf record -q -B -N --no-bpf-event -e page-faults:u,minor-faults:u -c 1 \
			-o ${run} true
		old_perf report -i ${run} --header-only | sed -n 's/.* id = { \([^}]*\) }.*/\1/p' |
			tr ', ' '\n' | grep . >>expected
	done
	perf data merge -o all.data first second
	old_perf report -i all.data --header-only | sed -n 's/.* id = { \([^}]*\) }.*/\1/p' |
		tr ', ' '\n' | grep . | sort | diff <(sort expected) -

	record_rotated direct
	perf data merge -f -o all.data "${files[@]}"
	old_perf report -D --disable-order -i all.data |
		awk '$4 ~ /^PERF_RECORD_(MMAP|COMM|SAMPLE)/ { bad += $1 < last; last = $1; nr++ }
			END { exit bad || !nr }'
}

test_same_breakdown_as_injected() {
	use_faults file --switch-events
	echo "$(logged 6 real after),+1500us tid=$(fault_pid)" >ranges
	perf inject -i perf.data -o part.data --time @ranges
	perf report -q --breakdown --time @ranges >expected
	perf report -q --breakdown --time @ranges -i part.data >out
	diff expected out
	expect_text out " 0.0%  [total]"

	perf report --breakdown --time , -i part.data >out
	expect_text out "this excerpt was cut to other ranges"
}

# A shell blocks, and runs again after its recording has ended. That of another goes on.
# Each rotated file has to know the container's ids anew.
test_inner_pid() {
	local files all

	[ "${EUID}" -eq 0 ] || tap_skip "needs root"
	perf record -q -B -N --no-bpf-event --requests -F 499 --switch-output=1s -o part -- \
		unshare -p -f perf test -w noploop 3
	files=(part.*)
	perf data merge -o all.data "${files[@]}"
	all=$(perf script -i all.data -G -F comm,event | grep -c 'perf.*cpu-clock')

	echo ", pid=1" >ranges
	perf data merge --time @ranges -o cut.data "${files[@]}"
	[ "$(perf script -i cut.data -G -F comm,event | grep -c 'perf.*cpu-clock')" = "${all}" ]
	perf data timeline --time @ranges "${files[@]}" >out
	[ "$(grep -c 'perf.*cpu-clock' out)" = "${all}" ]
	perf inject -i all.data --time @ranges --clock real -o dated.data
	perf script -i dated.data -G -F event --time @ranges | grep -c cpu-clock
	perf script -i "${files[1]}" -G -F event --time @ranges | grep -c cpu-clock
}

test_runs_at_once() {
	local record=(perf record -q -B -N --no-bpf-event -e dummy:u --switch-events) shell

	mkfifo fifo
	# shellcheck disable=SC2016 # for the workload's shell
	bash -c 'exec 3<>fifo; read -ru 3; read -ru 3; start=${EPOCHREALTIME/[.,]}
		for ((i = 0; i < 2000; i++)); do :; done
		echo "${start},${EPOCHREALTIME/[.,]} tid=$$" >ranges' &
	shell=$!
	sleep 100 &
	"${record[@]}" -o outer -p $! -- bash -c "${record[*]} -o inner -p ${shell} -- \
		sh -c 'echo >fifo; sleep 0.2'; echo >fifo
		until [ -s ranges ]; do sleep 0.1; done" || true
	kill $!
	perf data merge -o all.data inner outer
	perf report -q --breakdown --time @ranges -i all.data >out
	expect_text out "100.0%  [total]"
}

test_named_for_two_inputs() {
	use_faults file
	perf evlist -i other.data -i perf.data 2>err
	expect_text err "'other.data' is ignored; 'perf data merge' joins files"
}

test_same_breakdown() {
	record_rotated direct --switch-events
	perf data merge -o all.data "${files[@]}" 2>err
	! grep WARNING err || tap_fail "a warning"

	faults 9 12 "tid=$(fault_pid)" >ranges
	perf data merge -o part.data --time @ranges "${files[@]}"
	perf report -q --breakdown --time @ranges -i all.data >expected
	perf report -q --breakdown --time @ranges -i part.data >out
	diff expected out
	expect_text out " 0.0%  [total]"

	perf data merge -o gaps.data "${files[0]}" "${files[2]}"
	faults 7 9 "tid=$(fault_pid)" | perf report -q --breakdown --time @- -i gaps.data >out
	expect_text out "100.0%  [total]"
}

# test_cut_short [RECORD-OPTION...]
test_cut_short() {
	local end

	record_rotated direct "$@"
	end=$(($(word_at "${files[1]}" 40) + $(word_at "${files[1]}" 48)))
	head -c $((end - 20)) "${files[1]}" >short
	: >empty
	perf data merge -o all.data "${files[0]}" short empty 2>err
	expect_text err "short is still being written, or was cut short"
	expect_text err "empty has no records"
	old_perf script -i all.data -F addr | expect_faults 1 10

	perf data merge -o alone.data short
	old_perf script -i alone.data -F addr | expect_faults 6 10
}

# replace_first FILE TYPE: its first record becomes an empty one of TYPE, and the end of a round.
replace_first() {
	local start size

	start=$(word_at "$1" 40)
	size=$(($(od -An -tu2 -j $((start + 6)) -N 2 "$1")))
	{ pipe_record "$2"; native 4 68; native 2 0 $((size - 8)); } | write_at "$1" "${start}"
}

# A sample that is too short is left out. Nothing can be found after a record without a size.
test_damaged() {
	record_rotated direct
	replace_first "${files[1]}" 9
	perf data merge -o all.data "${files[@]}" 2>err
	expect_text err "${files[1]} has damaged records"
	old_perf script -i all.data -F addr | expect_faults 1 30

	native 8 0 | write_at "${files[1]}" "$(word_at "${files[1]}" 40)"
	perf data merge -o part.data "${files[@]::2}" 2>err
	expect_text err "${files[1]} is damaged"
	old_perf script -i part.data -F addr | expect_faults 1 5
}

# A compressed record need not complete a block, and then it yields nothing by itself.
test_empty_compressed_record() {
	record_rotated direct -z
	replace_first "${files[1]}" 81
	perf data merge -o all.data "${files[@]}" 2>err
	! grep WARNING err || tap_fail "a warning"
	old_perf script -i all.data -F addr | expect_faults 1 30
}

# test_large [RECORD-OPTION...]: more than is mapped, or compressed, at a time.
test_large() {
	record_brackets file "$@" -- faults=20000
	perf data merge -o all.data perf.data
	samples perf.data >expected
	samples all.data | cmp expected -
	[ "$(wc -c <all.data)" -gt 600000 ]
}

test_injected_pipe() {
	use_faults pipe
	perf inject -i perf.data -o injected
	perf data merge -o all.data injected
	old_perf script -i all.data -F addr | expect_faults 1 20
}

# last_feature FILE: the bytes of the feature with the highest number, which perf writes last.
last_feature() {
	local entry=$(($(word_at "$1" 40) + $(word_at "$1" 48))) features

	for ((features = $(word_at "$1" 72); features &= features - 1; entry += 16)); do :; done
	od -An -tx1 -j "$(word_at "$1" "${entry}")" -N "$(word_at "$1" $((entry + 8)))" "$1"
}

# The last feature gets a number that no perf knows, and the event the size it had in Linux 4.1.
test_other_version() {
	local features top attr ids

	use_faults file
	features=$(word_at perf.data 72)
	for ((top = 1; features >= 2 * top; top *= 2)); do :; done
	native 8 $((features - top + (1 << 62))) | write_at perf.data 72

	attr=$(word_at perf.data 24)
	ids=$((attr + $(word_at perf.data 16) - 16))
	native 8 "$(word_at perf.data "${ids}")" "$(word_at perf.data $((ids + 8)))" >section
	write_at perf.data $((attr + 112)) <section
	native 4 112 | write_at perf.data $((attr + 4))
	native 8 128 "${attr}" 128 | write_at perf.data 16

	perf data merge -o all.data perf.data
	[ $(($(word_at all.data 72) >> 62)) = 1 ]
	diff <(last_feature perf.data) <(last_feature all.data)
	[ "$(word_at all.data 16)" = 128 ]
	old_perf script -i all.data -F addr | expect_faults 1 20
}

# There is room for neither the records nor the features, and then for all but the last bytes.
test_no_room() {
	local kib

	use_faults file
	perf data merge -o whole.data perf.data
	for kib in 1 $((($(wc -c <whole.data) - 1) / 1024)); do
		(
			trap '' XFSZ
			ulimit -f "${kib}"
			data_refuses "Cannot write all.data: File too large" \
				merge -o all.data perf.data
		)
		[ "$(echo all.data*)" = "all.data*" ]
	done
}

test_simultaneous() {
	perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 -o outer -- \
		perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 -o inner true
	perf data merge -o all.data outer inner 2>err
	expect_text err "outer and inner were recorded at the same time"
}

# test_being_written [RECORD-OPTION...]
# The file after a rotation has no header until it is finished.
test_being_written() {
	record_switching --no-buffering "$@" -- "${clock_brackets[@]}" faults=5 "${switch_output}" \
		sleep=300 faults=5 sleep=300 \
		"run=$(type -P perf) data merge -o all.data perf.data* 2>err" faults=5
	expect_text err "perf.data is still being written"
	old_perf script -i all.data -F addr | expect_faults 1 10
}

test_strangers() {
	record_brackets file -- faults=1
	cp perf.data host
	move_to_host host elsewhere
	data_refuses "is from another host than" merge -o all.data perf.data host
	cp perf.data boot
	move_to_boot boot b
	data_refuses "perf.data is from another boot than boot" merge -o all.data perf.data boot
	perf record -q -B -N --no-bpf-event -e minor-faults:u -c 1 -d -o events true
	data_refuses "events has other events" merge -o all.data perf.data events

	perf record -q -B -N --no-bpf-event -e minor-faults:u -o - true >pipe
	data_refuses "pipe was written as a pipe" merge -o all.data perf.data pipe
	data_refuses "log is not a perf.data file" merge -o all.data perf.data log
	data_refuses "missing cannot be opened" merge -o all.data perf.data missing
	[ "$(echo all.data*)" = "all.data*" ]
}

test_keeps_inputs() {
	record_brackets file -- faults=1
	cp perf.data copy
	ln perf.data link
	data_refuses "would replace the input perf.data" merge -f -o link perf.data
	data_refuses "exists" merge -o copy perf.data
	cmp perf.data copy
	perf data merge -f -o copy perf.data
	old_perf script -i copy -F addr | expect_faults 1 1
}

tap_case test_rotated
tap_case test_rotated -z --no-no-buildid -k raw
tap_case test_time direct 1
tap_case test_time child 5
tap_case test_time direct 5 --synth=task
tap_case test_repeated
tap_case test_two_runs
tap_case test_across_upgrade
tap_case test_for_other_readers
tap_case test_same_breakdown
tap_case test_same_breakdown_as_injected
tap_case test_inner_pid
tap_case test_runs_at_once
tap_case test_named_for_two_inputs
tap_case test_cut_short
tap_case test_cut_short -z
tap_case test_damaged
tap_case test_empty_compressed_record
tap_case test_large
tap_case test_large -z
tap_case test_injected_pipe
tap_case test_other_version
tap_case test_no_room
tap_case test_simultaneous
tap_case test_being_written
tap_case test_being_written -z
tap_case test_strangers
tap_case test_keeps_inputs
tap_done
