#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""clock-cost.py PERF: what --clock adds to 'perf script' on a million samples.

Runs on this machine, which must let PERF record the page faults of a child.
Time is measured as instructions, counted by valgrind, so that the load on the
machine does not matter. Fails above 1.05 times, or if --clock needs memory.
"""

import os
import re
import subprocess
import sys
import tempfile

FAULTS_PER_PROCESS = 20_000
MAX_RATIO = 1.05
MAX_EXTRA_KIB = 1024  # a byte for each sample
CLOCK = ["--clock", "real"]


def record(perf: str, samples: int) -> int:
    loop = ('for i in $(seq "$1"); do '
            f'"$0" test -w clock_brackets faults={FAULTS_PER_PROCESS} >/dev/null; done')
    subprocess.run([perf, "record", "-q", "-B", "-N", "-m", "8M", "-e", "page-faults:u", "-c", "1",
                    "sh", "-c", loop, perf, str(samples // FAULTS_PER_PROCESS)], check=True)
    recorded = subprocess.check_output([perf, "script", "-F", "tid"]).count(b"\n")
    if recorded < samples:
        sys.exit(f"error: only {recorded} of {samples} samples were recorded")
    return recorded


def peak_kib(command: list[str]) -> int:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"error: {' '.join(command)} failed")
    return int(usage.ru_maxrss)


def instructions(command: list[str]) -> int:
    log = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", *command], check=True,
                         stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", log)[0].replace(",", ""))


def measure(perf: str) -> bool:
    script = [perf, "script"]
    good = True
    for wanted in (100_000, 1_000_000):
        samples = record(perf, wanted)
        plain, clock = peak_kib(script), peak_kib(script + CLOCK)
        print(f"{samples} samples: peak RSS {plain} KiB, {clock} KiB with --clock", flush=True)
        good &= clock - plain <= MAX_EXTRA_KIB
    plain, clock = instructions(script), instructions(script + CLOCK)
    print(f"{samples} samples: {plain} instructions, {clock} with --clock: {clock / plain:.4f} times")
    return good and clock / plain <= MAX_RATIO


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    perf = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        return 0 if measure(perf) else 1


if __name__ == "__main__":
    sys.exit(main())
