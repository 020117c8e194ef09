#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bench-requests.py PERF SHOP: what perf record --requests costs a server, and how --breakdown scales.

PostgreSQL runs in the folder PGHOST, with pgbench's tables. SHOP is the program of
demo/shop.c. This needs root, for the scheduler's tracepoints.
"""

import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

from usage import usage_of

SECONDS = 2
ROUNDS = 9
TARGET = 0.85
PGBENCH = ["pgbench", "-nS", "-c", "4", "-j", "2", "-T", str(SECONDS)]
STATES = "--switch-events --sample-cpu -e "
PROFILE = STATES + "cpu-clock/freq=49/ -g"
WAKEUPS = PROFILE + " -e sched:sched_waking/call-graph=no/"
# The first few add up to --requests.
WAYS = {
    "switches alone": STATES + "dummy",
    "and the profile": PROFILE,
    "and wakeups": WAKEUPS,
    "and sched_switch": WAKEUPS + " -e sched:sched_switch/call-graph=no/",
    "--requests": "--requests",
    "--requests -F 99": "--requests -F 99",
    "--requests -F 999": "--requests -F 999",
    "with --user-callchains": "--requests --user-callchains",
    "4 kHz with wait stacks": STATES + "cpu-clock -e sched:sched_switch -g --user-callchains",
}
# Ten times the work may take this many times as long, and as much memory.
GROWTH_LIMIT = 15
# Threads, requests of each, and ranges of each request.
GROWTH = [((200, 50, 1), (2000, 50, 1)), ((2000, 50, 1), (2000, 500, 1)), ((20, 500, 10), (20, 500, 100))]


def throughput(recorder: list[str]) -> float:
    Path("perf.data").unlink(missing_ok=True)
    output = subprocess.check_output(recorder + PGBENCH, text=True)
    return float(re.findall(r"^tps = ([\d.]+)", output, re.M)[0])


def measure_cost(perf: str) -> bool:
    """The speed of a shared machine drifts, so each run is held against the plain ones around it."""
    server = Path(os.environ["PGHOST"], "data/postmaster.pid").read_text().split()[0]
    ratios: dict[str, list[float]] = {name: [] for name in WAYS}
    sizes, plain = {}, [throughput([])]
    for _ in range(ROUNDS):
        for name, options in WAYS.items():
            recorded = throughput([perf, "record", "-qNo", "perf.data", *options.split(), "-p", server, "--"])
            sizes[name] = os.path.getsize("perf.data") / SECONDS
            plain.append(throughput([]))
            ratios[name].append(recorded / statistics.mean(plain[-2:]))

    print(f"\n{' '.join(PGBENCH)}, at {statistics.median(plain):,.0f} transactions a second without perf")
    print(f"{'Throughput':24}{'median':>7}{'least':>7}{'most':>7}{'MB/s':>7}")
    for name, own in ratios.items():
        missed = name == "--requests" and statistics.median(own) < TARGET
        print(f"{name:24}{statistics.median(own):7.2f}{min(own):7.2f}{max(own):7.2f}{sizes[name] / 1e6:7.1f}"
              + f"  BELOW {TARGET}" * missed)
    return statistics.median(ratios["--requests"]) >= TARGET


def record_shop(perf: str, shop: str, workers: int, requests: int, parts: int) -> int:
    """Each request is so many ranges. Return their number."""
    log = subprocess.check_output([perf, "record", "-qNo", "perf.data", "-m", "64M", "--requests", shop,
                                   str(workers), str(requests)], text=True).splitlines()
    with open("ranges", "w") as ranges:
        for line in log:
            end, length, tid, _ = line.split()
            ranges.writelines(f"-{float(length) * (part + 1) / parts:.9f}s,{end} tid={tid}\n"
                              for part in range(parts))
    return len(log) * parts


def measure_growth(perf: str, shop: str) -> bool:
    print(f"\n{'--breakdown --versus rest':34}{'ranges':>10}{'MB':>7}{'CPU s':>8}{'peak MiB':>10}")
    good = True
    for pair in GROWTH:
        usages = []
        for workers, requests, parts in pair:
            ranges = record_shop(perf, shop, workers, requests, parts)
            usages.append(usage_of([perf, "report", "--breakdown", "--time", "@ranges", "--versus", "rest"]))
            grew = len(usages) > 1 and any(new > GROWTH_LIMIT * old for old, new in zip(*usages))
            good &= not grew
            print(f"{f'{workers:,} threads, {requests} requests each':34}{ranges:10,}"
                  f"{os.path.getsize('perf.data') / 1e6:7.0f}{usages[-1].seconds:8.2f}"
                  f"{usages[-1].peak_kib // 1024:10}" + "  EXCEEDED" * grew, flush=True)
    return good


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    return 0 if all([measure_growth(*sys.argv[1:]), measure_cost(sys.argv[1])]) else 1


if __name__ == "__main__":
    sys.exit(main())
