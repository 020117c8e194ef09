#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest. Record a server in which one request in twenty waits for a lock,
# and let perf name the holder. Fails if the answer is wrong.
# shellcheck disable=SC2016 # the programs of awk
set -euo pipefail
cd "$(mktemp -d)"

show() {
	echo "\$ $1"
	eval "$1"
}

cp /demo/shop .
show 'perf record --requests -q -o perf.data ./shop 1 200 >access.log'
show 'awk '\''{ print "-" $2 "s," $1, "tid=" $3, "label=" $4 >($2 > 0.04 ? "slow" : "fast") }'\'' access.log'
show 'perf report --breakdown --time @slow --versus @fast | tee answer'

if ! awk '!/^#/ && ++line <= 2 { first = first $0 }
	END { exit first !~ / more +worker .*waiting for indexer [0-9]+, running in rebuild_index/ }' answer; then
	echo "error: the first cause should be the indexer, in rebuild_index"
	exit 1
fi
echo "The slow requests wait for a lock, which the indexer holds while it rebuilds the index."
