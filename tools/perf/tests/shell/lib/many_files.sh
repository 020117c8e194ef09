# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Rotated recordings, and ones that seem to be from elsewhere. For use in the
# cases of lib/tap.sh, after lib/clock_brackets.sh.

# An action for the workload of record_switching: go on once a file has been finished.
# shellcheck disable=SC2016 # for the workload's shell
switch_output='run=before=$(echo perf.data.*); kill -USR2 $(cat pid)
	while [ "$(echo perf.data.*)" = "$before" ]; do sleep 0.05; done'

# record_switching RECORD-ARG...
record_switching() {
	# shellcheck disable=SC2016
	sh -c 'echo $$ >pid; exec "$@"' sh perf record -q -N --no-bpf-event -e page-faults:u \
		-c 1 -d --switch-output "$@" >log
}

# record_rotated direct|child [RECORD-OPTION...]: 30 faults, 5 in each of the first six of the
# files perf.data.*, which ${files} lists. perf record runs the workload, or a shell that does.
# Cases share the recording.
record_rotated() {
	local shared=${tap_dir}/rotated-$* actions=(pause=1) shell=()

	[ "$1" = direct ] || shell=(sh -c '"$@"; true' sh)
	for _ in 1 2 3 4 5 6; do
		actions+=(faults=5 sleep=20 "${switch_output}" sleep=200)
	done
	if [ ! -d "${shared}" ]; then
		record_switching "${@:2}" -- "${shell[@]}" "${clock_brackets[@]}" "${actions[@]}"
		mkdir "${shared}"
		mv perf.data.* log "${shared}"
	fi
	cp "${shared}"/* .
	files=(perf.data.*)
	[ ${#files[@]} -eq 7 ] || tap_fail "there are ${#files[@]} files"
}

# word_at FILE OFFSET
word_at() {
	echo $(($(od -An -tu8 -j "$2" -N 8 "$1")))
}

# write_at FILE OFFSET <BYTES
write_at() {
	dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

# overwrite FILE FEATURE OFFSET TEXT: in a feature's section; from its end if negative.
overwrite() {
	local entry=$(($(word_at "$1" 40) + $(word_at "$1" 48))) features bit offset=$3

	features=$(word_at "$1" 72)
	for ((bit = 0; bit < $2; bit++)); do
		entry=$((entry + 16 * (features >> bit & 1)))
	done
	((offset >= 0)) || offset=$((offset + $(word_at "$1" $((entry + 8)))))
	offset=$((offset + $(word_at "$1" ${entry})))
	printf %b "$4" | write_at "$1" ${offset}
}

# move_to_host FILE NAME
move_to_host() {
	overwrite "$1" 3 4 "$2\\0"
}

# move_to_boot FILE LETTER
move_to_boot() {
	overwrite "$1" 29 -24 "boot $2"
}

# data_refuses MESSAGE ARG...
data_refuses() {
	! perf data "${@:2}" >out 2>err || tap_fail "accepted: ${*:2}"
	expect_text err "$1"
}
