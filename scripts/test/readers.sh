#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Give made-up recordings to the perfs that were built.
. "$(dirname "$0")/../lib.sh"
. "$scripts/test/tally.sh"

[[ -z $cross ]] || die "test-readers runs perf on this machine, which is not $ARCH"
"$scripts/host/deps.sh" libtraceevent1 libzstd1 time
tally readers "$scripts/test/readers.py" "$build/$BASE/stock/$ARCH/out/perf" "$out/perf" \
	"$src/tools/perf/Documentation"
for suite in truth chains chances damage; do
	tally $suite "$scripts/test/$suite.py" "$out/perf"
done
tally_done
