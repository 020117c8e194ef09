#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Print what perf events cost on the patched kernel against the unpatched one.

With no arguments, boot both and count instructions. With two, compare the
outputs of measure/cost.c and turns.c from a real machine.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Sequence

from machines import SCRIPTS, Target

Costs = dict[str, float]
Row = tuple[str, str, float | None, float | None]

# What is measured, the case of cost.c, and the ratios that it must not exceed with the
# monotonic default and with perf_clock=local.
ROWS = (("Page-fault sample", "sample", 0.85, 0.85),
        ("The same, with a call chain", "sample-chained", 1.0, 1.0),
        ("Tracepoint sample", "sample-traced", 1.0, 1.0),
        ("Cycles sample, Intel's driver", "sample-intel", 0.90, 1.0),
        ("Cycles sample, AMD's driver", "sample-amd", 0.90, 1.0),
        ("Cycles sample", "sample-cycles", None, None),
        ("cpu-clock sample", "sample-clock", 0.95, 1.0),
        ("Switch pair, one mapped event", "switch-mapped", 0.95, 1.0),
        ("Switch pair, one counting event", "switch-counted", 0.95, 1.0),
        ("Switch pair, mapped cpu-clock", "switch-cpu-clock", 0.95, 1.0),
        ("Page fault, no event", "fault", 1.0, 1.0),
        ("Switch pair, no event", "switch", 1.0, 1.0),
        ("Tick, no event", "tick", 1.0, 1.0),
        ("Tick, 1 mapped event", "tick-1", 1.2, 1.02),
        ("Tick, 100 mapped events", "tick-100", 1.2, 1.02),
        ("Tick, 1,000 mapped events", "tick-1000", 1.2, 1.02),
        ("  the longest interrupt", "tick-1000-worst", None, None),
        ("The same, a new rate each second", "tick-steered", 1.2, 1.02),
        ("  the longest interrupt", "tick-steered-worst", None, None),
        ("  other tasks, in that second", "tick-steered-other", None, None),
        ("Tick, 100 mapped in the raw clock", "tick-raw", None, None))
# The cases of turns.c, and the most writes to the timer device that a sample may take.
# None may take more than on the unpatched kernel.
TURNS = (("2 processes, 10 us each", "turns-2", 6),
         ("16 processes", "turns-16", None),
         ("2 at a fixed period", "turns-fixed", None),
         ("2 at 99 Hz", "turns-slow", None),
         ("2, one of them sampled", "turns-half", None),
         ("The same, 50 us each", "turns-long", None),
         ("1 that sleeps for 10 us", "turns-idle", None),
         ("1 that sleeps for 0 to 300 us", "turns-random", None),
         ("1 that sleeps for 1 ms", "turns-rare", None))
# QEMU's trace events for a write to the timer and to the console, and how the first is logged.
TIMERS = {"x86_64": ("apic_mem_writel", "serial_write", "apic_mem_writel 0x380 "),
          "arm64": ("arm_gt_?val_write", "pl011_write", "val_write: ")}
# QEMU's name for the registers of each slow clocksource.
DEVICES = {"hpet": "hpet", "acpi_pm": "acpi-tmr"}
READ_ROWS = [row for row in ROWS if row[1] == "sample" or row[1].startswith("switch")]
# No interrupt that renews pages may take longer than this many ordinary ticks.
WORST_TICK = 3
# A sample costs what a sampled operation costs more than a plain one.
SAMPLES = {"sample": ("fault-sampled", "fault"), "sample-chained": ("fault-chained", "fault"),
           "sample-traced": ("rename-traced", "rename")}
CYCLES = {"sample-intel", "sample-amd", "sample-cycles"}
READ_OPERATIONS = 4096
CLOCK_OPERATIONS = 2_000_000
LOCAL = "perf_clock=local"


def boot(tree: str, commands: str, qemu: str = "", append: str = "", pmu: str = "") -> str:
    if tree != "stock":
        clock = -1 if append == LOCAL else 1
        commands = f"grep -xe {clock} /proc/sys/kernel/perf_sample_time_clk_id || exit\n{commands}"
    env = os.environ | {"TREE": tree, "FLAVOUR": "bench", "CPUS": "1", "APPEND": append, "PMU": pmu,
                        "QEMU_ARGS": f"-icount shift=0,sleep=off {qemu}"}
    guest = subprocess.run([SCRIPTS / "qemu/boot.sh", commands], env=env, text=True,
                           stdout=subprocess.PIPE)
    if guest.returncode:
        sys.exit(f"{guest.stdout}error: the benchmark failed on the {tree} kernel")
    return guest.stdout


def with_sample(costs: Costs) -> Costs:
    return costs | {case: costs[sampled] - costs[plain]
                    for case, (sampled, plain) in SAMPLES.items() if {sampled, plain} <= costs.keys()}


def parse(text: str, source: str, rows: Sequence[Row] = ROWS) -> Costs:
    costs = with_sample({case: float(ns) for case, ns in re.findall(r"^(\S+) (\d+\.\d+)\s*$", text, re.M)})
    missing = {case for _, case, *_ in rows} - costs.keys()
    if missing:
        sys.exit(f"error: {source} has no result for {', '.join(sorted(missing))}")
    return costs


def measure(tree: str, append: str, pmus: Sequence[str]) -> Costs:
    """Each model of x86's counters takes a boot of its own."""
    text = boot(tree, "/measure/cost", append=append)
    for pmu in pmus:
        text += boot(tree, "/measure/cost sample-cycles", append=append, pmu=pmu).replace("cycles", pmu)
    absent = CYCLES - {f"sample-{pmu}" for pmu in pmus}
    return parse(text, tree, [row for row in ROWS if row[1] not in absent])


def traced(tree: str, commands: Sequence[str], events: str, append: str = "") -> tuple[str, list[str]]:
    """The output of the commands, and for each the trace that QEMU logs between two "@" on the console."""
    mark = "echo @ >/dev/console; sleep 0.01\n"
    with tempfile.NamedTemporaryFile("r", dir=SCRIPTS.parent / "build") as log:
        text = boot(tree, "".join(f"{mark}{command} || exit\n" for command in commands) + mark,
                    "".join(f"-trace {event} " for event in events.split()) + f"-D {log.name}", append)
        return text, re.split(r"addr 0x0+ val(?:ue)? 0x0*40\b", log.read())[-len(commands) - 1:-1]


def device_reads(tree: str, clocksource: str) -> Costs:
    cases = ["fault", "fault-sampled", *(case for _, case, *_ in READ_ROWS[1:])]
    text, parts = traced(tree, [f"grep -x {clocksource} /sys/devices/system/clocksource/*/current_*",
                                *(f"/measure/cost {case} {READ_OPERATIONS}" for case in cases),
                                f"/measure/cost sample-clock {CLOCK_OPERATIONS}",
                                f"/measure/cost spin {CLOCK_OPERATIONS}"],
                         "memory_region_ops_read serial_write", f"clocksource={clocksource}")
    *reads, sampled, plain = (part.count(f"name '{DEVICES[clocksource]}'") for part in parts[1:])
    return with_sample({case: count / READ_OPERATIONS for case, count in zip(cases, reads, strict=True)}
                       | {"clock": (sampled - plain) / parse(text, tree, ())["sample-clock-samples"]})


def timer_writes(tree: str, arch: str) -> Costs:
    *events, write = TIMERS[arch]
    cases = [*(case for _, case, _ in TURNS), "turns-left"]
    text, parts = traced(tree, [f"/measure/turns {case}" for case in cases], " ".join(events))
    return parse(text, tree, ()) | {f"{case}-writes": part.count(write)
                                    for case, part in zip(cases, parts, strict=True)}


def print_timer(stock: Costs, patched: Costs) -> bool:
    left = patched["turns-left"]
    good = left <= 1
    print(f"\n{'Timer, for each task-clock sample':34}{'writes':>27}{'interrupts':>27}{'instructions':>27}\n"
          f"{'':34}" + f"{'unpatched':>10}{'patched':>9}{'ratio':>8}" * 3)
    for name, case, limit in TURNS:
        writes, interrupts = ([run[f"{case}-{what}"] / run[f"{case}-samples"] for run in (stock, patched)]
                              for what in ("writes", "interrupts"))
        within = 0 < writes[1] <= min(writes[0], limit or writes[0])
        counts = "".join(f"{old:10.1f}{new:9.1f}{new / old:8.2f}" for old, new in (writes, interrupts))
        print(f"{name:34}{counts}{stock[case]:10.0f}{patched[case]:9.0f}{patched[case] / stock[case]:8.2f}"
              + "  EXCEEDED" * (not within))
        good &= within
    print(f"Instructions are for each turn. Interrupts after the sampled task has left: {left:.0f};",
          "the limit is 1" + "  EXCEEDED" * (left > 1))
    return good


def print_costs(unit: str, stock: Costs, boots: dict[str, Costs], judge: bool,
                rows: Sequence[Row] = ROWS) -> bool:
    good = True
    print(f"{unit:34}{'unpatched':>10}"
          + "".join(f"{title:>10}{'ratio':>8}" + f"{'limit':>7}" * judge for title in boots))
    for name, case, *limits in rows:
        if any(case not in costs for costs in (stock, *boots.values())):
            continue
        line, within = f"{name:34}{stock[case]:10.0f}", True
        for costs, limit in zip(boots.values(), limits):
            line += f"{costs[case]:10.0f}" + (f"{costs[case] / stock[case]:8.3f}" if stock[case] else " " * 8)
            if judge:
                line += f"{limit:7.2f}" if limit else " " * 7
                # The ticks that fall into a round move its mean by a fraction of an instruction.
                within &= not limit or costs[case] < limit * stock[case] + 0.5
        print(line.rstrip() + "  EXCEEDED" * (not within))
        good &= within
    return good


def main() -> int:
    if sys.argv[1:]:
        # A real machine leaves out the cases that set its clock, and may have no tracefs.
        stock, patched = (parse(Path(path).read_text(errors="replace"), path, ROWS[:1])
                          for path in sys.argv[1:])
        print_costs("Nanoseconds", stock, {"patched": patched}, judge=False)
        print()
        turns = [(name, case, None, None) for name, case, _ in (("Not sampled", "turns-plain", 0), *TURNS)]
        print_costs("A turn, beyond its work", stock, {"patched": patched}, judge=False, rows=turns)
        return 0

    target = Target.current()
    trees = ("stock", target.tree)
    print(f"==> boot both kernels ({target.base}, {target.arch})", flush=True)
    with ThreadPoolExecutor(target.jobs) as pool:
        pmus = ("intel", "amd") if target.arch == "x86_64" else ()
        stock, patched, local = pool.map(measure, (*trees, target.tree), ("", "", LOCAL), [pmus] * 3)
        good = print_costs("Instructions, which are not cycles", stock,
                           {"patched": patched, "local": local}, judge=True)
        worst = patched["tick-steered-worst"] / patched["tick-1000"]
        good &= worst <= WORST_TICK
        print(f"\nThe longest interrupt after a new rate is {worst:.2f} ordinary ticks; the limit is",
              f"{WORST_TICK}" + "  EXCEEDED" * (worst > WORST_TICK))
        good &= print_timer(*pool.map(timer_writes, trees, [target.arch] * 2))
        for clocksource in DEVICES if target.arch == "x86_64" else ():
            stock, patched = pool.map(device_reads, trees, [clocksource] * 2)
            if patched["sample"] < 0.5:
                sys.exit(f"error: QEMU's log shows no reads of {clocksource}")
            print(f"\n{'Device reads, ' + clocksource:34}{'unpatched':>10}{'patched':>10}")
            for name, case, *_ in READ_ROWS:
                print(f"{name:34}{abs(stock[case]):10.1f}{abs(patched[case]):10.1f}")
            # Opening the event adds a few hundredths of a read to each sample, on either kernel.
            within = patched["clock"] < stock["clock"] + 0.1
            print(f"{'cpu-clock sample':34}{stock['clock']:10.1f}{patched['clock']:10.1f}"
                  + "  EXCEEDED" * (not within))
            good &= within
    return not good


if __name__ == "__main__":
    sys.exit(main())
