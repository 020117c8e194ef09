#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# requests.sh /export|/login: runs in the guest. Record nginx while one request in twenty
# goes to that location, and let perf say why it is slow. Fails if the answer is wrong.
# shellcheck disable=SC2016 # the programs of awk
set -euo pipefail

planted=$1
cd "$(mktemp -d)"

show() {
	echo "\$ $1"
	eval "$1" >shown
	cat shown
}

fail() {
	echo "error: $*"
	exit 1
}

record() {
	local workers=() tries=0

	seq 120000 >"export"
	nginx -p . -c /demo/nginx.conf -e error.log
	trap 'kill "$(<nginx.pid)"; while [[ -e nginx.pid ]]; do sleep 0.1; done' EXIT
	until ((${#workers[@]} == 2)); do
		((++tries < 100)) || fail "nginx did not start its workers: $(<error.log)"
		sleep 0.1
		mapfile -t workers < <(ps | awk '/nginx: [w]orker/ { print $1 }')
	done

	echo "\$ perf record --requests -F 999 -p ${workers[0]},${workers[1]}"
	perf record -q -o perf.data --requests -F 999 -p "${workers[0]},${workers[1]}" -- \
		sh -c 'for i in 1 2; do /demo/client /tmp/nginx.sock 100 "$0" & done; wait' "$planted"
	echo "access.log has $(wc -l <access.log) lines of '\$msec \$request_time \$pid \$uri', such as"
	grep -m 1 "$planted" access.log
}

record
show "awk '\$2 > 0.04 { print \"-\" \$2 \"s,\" \$1, \"pid=\" \$3, \"label=\" \$4 }' access.log >slow"
[[ $(grep -c "label=$planted" slow) == 10 ]] || fail "slow should have the 10 requests for $planted"

if [[ $planted == /export ]]; then
	show "perf diff --time @slow --versus rest perf.data | sed -n 1,7p"
	awk '!/^#/ && !seen++ { ok = $6 == "more" && $9 ~ /^libz/ } END { exit !ok }' shown ||
		fail "the compression in libz should come first"
	echo "The slow requests compress, and the others do not."
else
	show "perf report --time @slow --breakdown"
	awk '$6 == "/login" { wall += $1; blocked += $1 * $4 / 100 } END { exit !(blocked > 0.75 * wall) }' shown ||
		fail "the requests for /login should be blocked for most of their time"
	echo "The slow requests hardly run, so no profile would show them."
fi
