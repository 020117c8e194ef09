#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build both perfs as "make perf" does, and compare them on this machine.
. "$(dirname "$0")/../lib.sh"

for tree in stock "$ours"; do
	TREE=$tree "$scripts/build/package.sh" perf
done
mkdir -p "$build/here"
make -sC "$top/measure" "O=$build/here" "$build/here/faults"
status=0
"$scripts/measure/bench-perf.py" "$build/$BASE"/{stock,"$ours"}/"$ARCH/host-perf/perf" "$build/here/faults" ||
	status=1
"$scripts/measure/bench-requests.sh" "$build/$BASE/$ours/$ARCH/host-perf/perf" || status=1
exit $status
