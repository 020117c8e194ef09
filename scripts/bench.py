#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Print what perf events cost on the patched kernel against the unpatched one.

With no arguments, boot both and count instructions. With two, compare the
outputs of measure/cost.c from a real machine.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from machines import SCRIPTS, Target

Costs = dict[str, float]

# What is measured, the case of cost.c, and the ratio that it must not exceed.
ROWS = (("Page-fault sample", "sample", 1.01),
        ("Switch pair, one mapped event", "switch-mapped", 1.02),
        ("Switch pair, one counting event", "switch-counted", 1.02),
        ("Switch pair, mapped cpu-clock", "switch-cpu-clock", 1.02),
        ("Page fault, no event", "fault", 1.0),
        ("Switch pair, no event", "switch", 1.0),
        ("Tick, no event", "tick", 1.0),
        ("Tick, 1 mapped event", "tick-1", None),
        ("Tick, 100 mapped events", "tick-100", None),
        ("Tick, 1,000 mapped events", "tick-1000", None))
# QEMU's name for the registers of each slow clocksource.
DEVICES = {"hpet": "hpet", "acpi_pm": "acpi-tmr"}
READ_ROWS = (*ROWS[:4], ROWS[5])
READ_OPERATIONS = 4096


def boot(tree: str, commands: str, qemu: str = "", append: str = "") -> str:
    if tree != "stock":
        commands = f"grep -x 1 /proc/sys/kernel/perf_sample_time_clk_id || exit\n{commands}"
    env = os.environ | {"TREE": tree, "FLAVOUR": "bench", "CPUS": "1", "APPEND": append,
                        "QEMU_ARGS": f"-icount shift=0,sleep=off {qemu}"}
    guest = subprocess.run([SCRIPTS / "boot.sh", commands], env=env, text=True,
                           stdout=subprocess.PIPE)
    if guest.returncode:
        sys.exit(f"{guest.stdout}error: the benchmark failed on the {tree} kernel")
    return guest.stdout


def with_sample(costs: Costs) -> Costs:
    return costs | {"sample": costs["fault-sampled"] - costs["fault"]}


def parse(text: str, source: str) -> Costs:
    costs = {case: float(ns) for case, ns in re.findall(r"^(\S+) (\d+\.\d+)\s*$", text, re.M)}
    missing = {"fault-sampled", *(case for _, case, _ in ROWS[1:])} - costs.keys()
    if missing:
        sys.exit(f"error: {source} has no result for {', '.join(sorted(missing))}")
    return with_sample(costs)


def device_reads(tree: str, clocksource: str) -> Costs:
    """QEMU logs each read of a register, and each "@" that is printed between two cases."""
    cases = ["fault", "fault-sampled", *(case for _, case, _ in READ_ROWS[1:])]
    commands = f"grep -x {clocksource} /sys/devices/system/clocksource/*/current_* || exit\n"
    commands += "".join(f"echo @; /measure/cost {case} {READ_OPERATIONS} || exit\n" for case in cases)
    with tempfile.NamedTemporaryFile("r", dir=SCRIPTS.parent / "build") as log:
        boot(tree, commands + "echo @",
             f"-trace memory_region_ops_read -trace serial_write -D {log.name}",
             f"clocksource={clocksource}")
        parts = log.read().split("write addr 0x00 val 0x40")[-len(cases) - 1:-1]
    return with_sample({case: part.count(f"name '{DEVICES[clocksource]}'") / READ_OPERATIONS
                        for case, part in zip(cases, parts, strict=True)})


def print_costs(unit: str, stock: Costs, patched: Costs, judge: bool) -> bool:
    good = True
    print(f"{unit:34}{'unpatched':>10}{'patched':>10}{'ratio':>8}" + f"{'limit':>8}" * judge)
    for name, case, limit in ROWS:
        ratio = patched[case] / stock[case]
        line = f"{name:34}{stock[case]:10.0f}{patched[case]:10.0f}{ratio:8.3f}"
        if judge and limit:
            # The ticks that fall into a round move its mean by a fraction of an instruction.
            within = patched[case] < limit * stock[case] + 0.5
            line += f"{limit:8.3f}" + "  EXCEEDED" * (not within)
            good &= within
        print(line)
    return good


def main() -> int:
    if sys.argv[1:]:
        stock, patched = (parse(Path(path).read_text(errors="replace"), path)
                          for path in sys.argv[1:])
        print_costs("Nanoseconds", stock, patched, judge=False)
        return 0

    target = Target.current()
    trees = ("stock", target.tree)
    print(f"==> boot both kernels ({target.base}, {target.arch})", flush=True)
    with ThreadPoolExecutor(target.jobs) as pool:
        stock, patched = pool.map(lambda tree: parse(boot(tree, "/measure/cost"), tree), trees)
        good = print_costs("Instructions, which are not cycles", stock, patched, judge=True)
        for clocksource in DEVICES if target.arch == "x86_64" else ():
            stock, patched = pool.map(device_reads, trees, [clocksource] * 2)
            if patched["sample"] < 0.5:
                sys.exit(f"error: QEMU's log shows no reads of {clocksource}")
            print(f"\n{'Device reads, ' + clocksource:34}{'unpatched':>10}{'patched':>10}")
            for name, case, _ in READ_ROWS:
                print(f"{name:34}{abs(stock[case]):10.1f}{abs(patched[case]):10.1f}")
    return not good


if __name__ == "__main__":
    sys.exit(main())
