# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Compare sample times with the log of "perf test -w clock_brackets". For use
# in the cases of lib/tap.sh.

# To test a perf that lacks the workload, name one that has it.
clock_brackets=("${PERF_TEST_WORKLOAD_PERF:-perf}" test -w clock_brackets)

# Skip the case unless it may step and slew the system clock, which only a
# disposable machine should allow. The slew is taken off when the case ends.
need_set_clock() {
	need_own_machine
	trap 'set_clock slew=0' EXIT
}

# set_clock [step=SECONDS] [slew=PPM]
set_clock() {
	tap_run "${clock_brackets[@]}" "$@"
}

# in_time_namespace COMMAND...: run it with MONOTONIC and BOOTTIME far ahead.
in_time_namespace() {
	tap_run "${clock_brackets[@]}" timens=1 || tap_skip "cannot create a time namespace"
	# The workload would turn any failure of the command into a status of 1.
	"${clock_brackets[@]}" timens=5000 "run=$(printf "'%s' " "$@"); echo \$? >status"
	tap_status "$(<status)"
}

# record_brackets file|pipe [RECORD-OPTION...] -- [ACTION...]
#
# Record the workload into ./perf.data and its log into ./log.
record_brackets() {
	local mode=$1 cmd=(perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 -d)

	shift
	while [ "$1" != -- ]; do
		cmd+=("$1")
		shift
	done
	shift

	# In pipe mode, the workload's output goes to standard error.
	if [ "${mode}" = pipe ]; then
		"${cmd[@]}" -o - -- "${clock_brackets[@]}" "$@" >perf.data 2>log
	else
		"${cmd[@]}" -o perf.data -- "${clock_brackets[@]}" "$@" >log
	fi
}

# check_brackets LOG mono|raw|boot|real|tai <SAMPLES
#
# Fail unless every fault in LOG has a sample whose time is inside its bracket.
# SAMPLES is the output of "perf script --ns -F pid,time,addr", or with TZ=UTC
# that of "perf script --ns -F pid,tod,addr".
check_brackets() {
	awk -v clock="$2" '
	# A double cannot hold a date in nanoseconds, so subtract by parts.
	function minus(a, b,  x, y) {
		split(a, x, ".")
		split(b, y, ".")
		return (x[1] - y[1]) * 1e9 + (("1" x[2]) - ("1" y[2]))
	}
	function epoch(date, time,  d, t, y, days) {
		split(date, d, "-")
		split(time, t, /[:.]/)
		y = d[1] - (d[2] + 0 <= 2)
		days = 365 * y + int(y / 4) - int(y / 100) + int(y / 400) - 719469
		days += int((153 * ((d[2] + 9) % 12) + 2) / 5) + d[3]
		return sprintf("%.0f.%s", ((days * 24 + t[1]) * 60 + t[2]) * 60 + t[3], t[4])
	}
	BEGIN {
		split("mono raw boot real tai", names)
		for (i in names)
			if (names[i] == clock)
				column = 1 + 2 * i
	}
	FILENAME != "-" {
		if (NF == 12) {
			before[$1, $2] = $column
			after[$1, $2] = $(column + 1)
			faults++
		}
		next
	}
	($1, $NF) in before {
		time = NF == 4 ? epoch($2, $3) : substr($2, 1, length($2) - 1)
		early = minus(before[$1, $NF], time)
		late = minus(time, after[$1, $NF])
		if (early <= 0 && late <= 0)
			inside++
		else if (outside++ < 3)
			printf "%s: %s is %.0f ns %s\n", $NF, time,
			       (early > 0 ? early : late), (early > 0 ? "early" : "late")
		delete before[$1, $NF]
	}
	END {
		printf "%s: %d of %d samples inside their brackets\n", clock, inside, faults
		exit !(faults && inside == faults)
	}' "$1" -
}
