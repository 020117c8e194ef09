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
# A case runs in a subshell under "set -e", in an empty directory of its own.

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

# tap_case FUNCTION [ARG...]: the case is named by its words, less "test_".
tap_case() {
	local name="${*}" status

	name=${name#test_}
	tap_count=$((tap_count + 1))
	mkdir "${tap_dir}/case"
	set +e
	(set -e; cd "${tap_dir}/case"; "$@") >"${tap_dir}/log" 2>&1
	status=$?
	sed 's/^/# /' "${tap_dir}/log"
	[ -z "$(tail -c 1 "${tap_dir}/log")" ] || echo
	if [ -e "${tap_dir}/skip" ]; then
		echo "ok ${tap_count} ${name} # SKIP $(cat "${tap_dir}/skip")"
		tap_skipped=$((tap_skipped + 1))
	elif [ ${status} -eq 0 ]; then
		echo "ok ${tap_count} ${name}"
	else
		echo "not ok ${tap_count} ${name}"
		tap_failed=$((tap_failed + 1))
	fi
	rm -rf "${tap_dir}/case" "${tap_dir}/skip"
}

# Exit as "perf test" expects: 1 for a failure, 2 if nothing could run.
tap_done() {
	echo "1..${tap_count}"
	[ ${tap_failed} -eq 0 ] || exit 1
	[ ${tap_skipped} -lt ${tap_count} ] || exit 2
	exit 0
}
