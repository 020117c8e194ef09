# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Run each case of a shell test on its own and print a TAP line for it, so
# that one failure does not hide the rest:
#
#	. "$(dirname "$0")"/lib/tap.sh
#	test_header() { perf record -o f true; ... || tap_fail "no header"; }
#	tap_case test_header file
#	tap_case test_header pipe
#	tap_done
#
# A case runs in a subshell under "set -e -o pipefail", in an empty directory of
# its own. So the right side of a pipe must read all of its input: no "grep -q",
# "head" or "exit" in awk.
#
# A case fails if perf crashes anywhere in it, even after "!" or inside "$(...)".
# Its result is then preceded by the line "# crashed: status N".
#
# PERF_TEST_SKIP may name cases to leave out, one on each line.

tap_count=0
tap_failed=0
tap_skipped=0
tap_dir=$(mktemp -d /tmp/__perf_test.tap.XXXXXX)
trap 'rm -rf "${tap_dir}"' EXIT

# Cases change directory, and "perf test" may have put a relative one in PATH.
PATH=$(cd "$(dirname "$(command -v perf)")" && pwd):${PATH}

tap_fail() {
	echo "$*" >&2
	exit 1
}

tap_skip() {
	echo "$*" >"${tap_dir}/skip"
	exit 0
}

# Skip the case unless the machine is the test's own, like a disposable guest.
# Only there may a case record all CPUs, change a sysctl or set the clock.
need_own_machine() {
	[ "${PERF_TEST_SET_CLOCK}" = 1 ] ||
		tap_skip "needs the whole machine, set PERF_TEST_SET_CLOCK=1 to allow that"
}

# need_tracepoint SYSTEM:NAME. perf mounts tracefs if nothing has yet.
need_tracepoint() {
	[ "${EUID}" -eq 0 ] || tap_skip "needs root"
	perf check feature -q libtraceevent || tap_skip "needs libtraceevent"
	perf record --dry-run -e "$1" 2>/dev/null || tap_skip "needs $1"
}

# tap_is_crash STATUS: the command could not be run, or died of a signal. Not all
# of those above 128 are signals: perf exits with 129 after its usage message,
# and with 256 - errno.
tap_is_crash() {
	(($1 == 126 || $1 == 127 || ($1 > 129 && $1 < 160)))
}

# tap_status STATUS: return it, and remember a crash until the case ends. SIGPIPE
# is left to pipefail, as it is also what a failure further down a pipe causes.
tap_status() {
	if tap_is_crash "$1" && [ "$1" -ne 141 ]; then
		echo "$1" >"${tap_dir}/crash"
	fi
	return "$1"
}

# tap_run PROGRAM [ARG...]: its crash fails the case, whatever becomes of its status.
tap_run() {
	command "$@" || tap_status $?
}

perf() {
	tap_run perf "$@"
}

# tap_case FUNCTION [ARG...]: the case is named by its words, less "test_".
tap_case() {
	local name="${*}" status

	name=${name#test_}
	tap_count=$((tap_count + 1))
	mkdir "${tap_dir}/case"
	set +e
	(
		set -e -o pipefail
		shopt -s inherit_errexit
		cd "${tap_dir}/case"
		[[ $'\n'${PERF_TEST_SKIP}$'\n' != *$'\n'"${name}"$'\n'* ]] || tap_skip "left out"
		"$@"
	) >"${tap_dir}/log" 2>&1
	status=$?
	[ ! -e "${tap_dir}/crash" ] || status=$(<"${tap_dir}/crash")
	sed 's/^/# /' "${tap_dir}/log"
	[ -z "$(tail -c 1 "${tap_dir}/log")" ] || echo
	if [ "${status}" -ne 0 ]; then
		! tap_is_crash "${status}" || echo "# crashed: status ${status}"
		echo "not ok ${tap_count} ${name}"
		tap_failed=$((tap_failed + 1))
	elif [ -e "${tap_dir}/skip" ]; then
		echo "ok ${tap_count} ${name} # SKIP $(cat "${tap_dir}/skip")"
		tap_skipped=$((tap_skipped + 1))
	else
		echo "ok ${tap_count} ${name}"
	fi
	rm -rf "${tap_dir}"/{case,skip,crash}
}

# Exit as "perf test" expects: 1 for a failure, 2 if nothing could run.
tap_done() {
	echo "1..${tap_count}"
	[ ${tap_failed} -eq 0 ] || exit 1
	[ ${tap_skipped} -lt ${tap_count} ] || exit 2
	exit 0
}
