# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Read back the ./perf.data and ./log of record_brackets, through a real pipe if
# ${mode} is "pipe". For use in the cases of lib/tap.sh.

# read_with TOOL [ARG...]
read_with() {
	if [ "${mode:-file}" = pipe ]; then
		# shellcheck disable=SC2002 # perf must not be able to seek
		cat perf.data | perf "$@" -i -
	else
		perf "$@" -i perf.data
	fi
}

# logged FAULT mono|raw|boot|real|tai before|after: a reading, by the fault's number.
logged() {
	local -A column=([mono]=2 [raw]=4 [boot]=6 [real]=8 [tai]=10 [before]=0 [after]=1)
	local lines fields

	mapfile -t lines <log
	read -ra fields <<<"${lines[$1 - 1]}"
	echo "${fields[${column[$2]} + ${column[$3]}]}"
}

# as_date SECONDS FORMAT: the format is followed by the nine decimals.
as_date() {
	date -d "@${1%.*}" "+$2${1#*.}"
}

as_ns() {
	echo $((10#${1/./}))
}

expect_text() {
	grep -qF -e "$2" "$1" || tap_fail "no '$2' in: $(head -n 8 "$1")"
}

# expect_faults FIRST LAST <ADDRESSES: of the logged faults, these and no others.
expect_faults() {
	awk -v first="$1" -v last="$2" '
	FILENAME != "-" { number[$2] = FNR; next }
	$1 in number { got = got " " number[$1] }
	END {
		for (i = first; i <= last; i++)
			want = want " " i
		if (got != want)
			print "selected faults" got " instead of" want
		exit got != want
	}' log -
}

# selects FIRST LAST [SCRIPT-OPTION...]
selects() {
	read_with script -F addr "${@:3}" >selected
	expect_faults "$1" "$2" <selected
}

# refuses MESSAGE TOOL [ARG...]: the output is left in ./out and ./err.
refuses() {
	! read_with "${@:2}" >out 2>err || tap_fail "accepted: ${*:2}"
	expect_text err "$1"
}

# json_samples FILE: a line of "timestamp period tod" for each sample, "-" if absent.
json_samples() {
	tr -d '",' <"$1" | awk '
	$1 == "timestamp:" { time = $2; period = tod = "-" }
	$1 == "period:" { period = $2 }
	$1 == "tod:" { tod = $2 }
	$1 == "callchain:" { print time, period, tod }'
}
