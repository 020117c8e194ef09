#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# client.sh ROUNDS ORDINARY PLANTED: a round is twenty commands, of which the tenth is PLANTED.
set -euo pipefail

get() {
	curl -qfsS --noproxy '*' --unix-socket socket "http://localhost/$1" >/dev/null
}

# sql QUERY: it must return one row.
sql() {
	echo "$1;" >&"${COPROC[1]}"
	read -ru "${COPROC[0]}"
}

# The other session takes the lock, and keeps it for 100 ms after this returns.
lock_row() {
	printf '%s\n' 'BEGIN; UPDATE accounts SET balance = 0;' '\! echo >ready; sleep 0.1' 'COMMIT;' >holder
	read -r <ready
}

# beside_backup CPU COMMAND...: six processes, each with a session of its own in case of autogroups.
beside_backup() {
	local pids=()

	for _ in {1..6}; do
		setsid taskset -c "$1" ./backup /dev/zero &
		pids+=($!)
		until [[ $(<"/proc/$!/comm") == backup ]]; do sleep 0.001; done
	done
	"${@:2}"
	kill "${pids[@]}"
	wait "${pids[@]}" || true
}

trap 'jobs -p | xargs -r kill' EXIT
if [[ -d data ]]; then
	export PGOPTIONS='-c log_min_duration_statement=0'
	coproc psql -XAtq -v ON_ERROR_STOP=1 -h "$PWD" -p 5432 -U test postgres
fi
for ((n = 1; n <= 20 * $1; n++)); do
	if ((n % 20 == 10)); then eval "$3"; else eval "$2"; fi
done
