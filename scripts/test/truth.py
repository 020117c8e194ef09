#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""truth.py PERF [SEEDS]: hold what perf says of made-up schedules against what is true of them.

Each way of recording is tried with each mishap, on SEEDS schedules from the seed SEED on.
"""

import difflib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Iterator, NamedTuple

from made_up import MS, START
from schedule import SLOTS, Schedule, State, Thread
from schedule_data import END, ROUND, Taping, Way

CLOCK, SWITCH, WAKING = "cpu-clock", "sched:sched_switch", "sched:sched_waking"
WAYS = [
    Way((CLOCK,), switch_events=True),
    Way(("dummy",), switch_events=True),
    Way((CLOCK, SWITCH, WAKING), switch_events=True),
    Way((CLOCK, SWITCH, WAKING), switch_events=True, in_namespace=True),
    Way((CLOCK,), switch_events=True, all_cpus=True),
    Way((CLOCK, SWITCH, WAKING), switch_events=True, all_cpus=True),
    Way((SWITCH,), all_cpus=True),
    Way((SWITCH, WAKING), all_cpus=True),
    Way((CLOCK, SWITCH, WAKING), all_cpus=True, in_namespace=True),
    Way((SWITCH, WAKING)),
]
MISHAPS = ["nothing", "loss", "late loss", "overwrite", "pause", "one CPU less", "filter"]
# What the time line adds to a thread's id, for the track of its states.
TRACK_STRIDE = 10_000_000
COLUMNS = ["running", "runnable", "blocked", "unknown"]
READERS = ["report --breakdown", "report --stdio -n --sort comm,pid,dso", "script --ns --show-switch-events",
           "data timeline --trace-event -"]
SCHED_READERS = ["sched timehist", "sched latency"]


class Case(NamedTuple):
    way: Way
    mishap: str

    def applies(self) -> bool:
        return (self.mishap != "one CPU less" or self.way.all_cpus) and \
            (self.mishap != "filter" or (self.way.all_cpus and not self.way.switch_events))

    def suits_sched(self) -> bool:
        return (self.mishap == "nothing" and SWITCH in self.way.events and self.way.all_cpus
                and not self.way.in_namespace)


class Wrong(Exception):
    pass


def run(perf: str, command: str, *inputs: str) -> str:
    words = [perf, *command.split(), *(inputs if command.startswith("data") else ["-i", *inputs])]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, stdin=subprocess.DEVNULL,
                          env={"HOME": os.getcwd(), "PERF_CONFIG_NOSYSTEM": "1", "PATH": os.environ["PATH"]})
    if done.returncode:
        raise Wrong(f"perf {' '.join(words[1:])} exits with {done.returncode}: {done.stderr}")
    return done.stdout


def seconds(time: int) -> str:
    return f"{time // 10**9}.{time % 10**9:09}"


def true_states(threads: list[Thread], way: Way, start: int) -> set[str]:
    """What may be said of some threads together, by a recording that began in the slot "start".

    A thread counts as runnable once it is seen to become so, which for a wakeup takes all of them.
    """
    states = {thread.state for thread in threads}
    if State.RUNNING in states:
        return {"running"}
    seen = {State.PREEMPTED} | {State.WOKEN for _ in range(way.all_cpus and WAKING in way.events)}
    if any(thread.state in seen and thread.since >= start for thread in threads):
        return {"runnable"}
    return {"runnable" for thread in threads if thread.state != State.BLOCKED} | \
        {"blocked" for thread in threads if thread.state != State.PREEMPTED}


def check_states(perf: str, name: str, taping: Taping, slots: list[int], complete: bool,
                 start: int = 0) -> None:
    """Ask about the second half of each slot, for each thread and each process that there ever is."""
    truth = taping.schedule.truth
    scopes = sorted({(key, getattr(thread, key))
                     for threads in truth for thread in threads for key in ("pid", "tid")})
    asked = [(slot, key, number) for slot in slots for key, number in scopes]
    Path("slots").write_text("".join(f"{seconds(START + slot * MS + 600_000)},+300us {key}={number}\n"
                                     for slot, key, number in asked))
    rows = run(perf, "report -q --breakdown --time @slots", name).splitlines()
    for (slot, key, number), row in zip(asked, rows):
        said = {column for column, share in zip(COLUMNS, row.split()[1:5]) if share != "0.0%"}
        threads = [thread for thread in truth[slot] if getattr(thread, key) == number]
        allowed = true_states(threads, taping.way, start * (slot >= start - 1))
        if not (complete and allowed):
            allowed.add("unknown")
        if not said or not said <= allowed:
            raise Wrong(f"{name}: {key}={number} is {said} in slot {slot}, and not {allowed}")
    if len(rows) <= len(asked):
        raise Wrong(f"{name}: rows are missing")


def check_timeline(perf: str, taping: Taping, complete: bool) -> None:
    """Each slice of a thread's states holds in the second half of each slot that it covers."""
    begun, drawn = {}, set()
    for event in json.loads(run(perf, "data timeline --trace-event -", "file"))["traceEvents"]:
        kind, tid = divmod(event["tid"], TRACK_STRIDE)
        if kind and event["ph"] == "B":
            begun[tid] = event["ts"]
        elif kind and event["ph"] == "E":
            drawn.add(event["name"])
            for slot in range(int(begun.pop(tid) + 250) // 1000, min(int(event["ts"] + 250) // 1000, SLOTS)):
                threads = [thread for thread in taping.schedule.truth[slot] if thread.tid == tid]
                if event["name"] not in true_states(threads, taping.way, 0) | {"unknown"}:
                    raise Wrong(f"on the time line, {tid} is {event['name']} in slot {slot}")
    if (complete and "running" not in drawn) or (taping.mishap == "pause" and "unknown" not in drawn):
        raise Wrong(f"the time line has only {drawn}")


def random_ranges(dice: random.Random, schedule: Schedule) -> Iterator[str]:
    for _ in range(dice.randint(1, 5)):
        slot = dice.randrange(SLOTS - 1)
        thread = dice.choice(schedule.truth[slot])
        scope = dice.choice([f"pid={thread.pid}", f"tid={thread.tid}"] * 2 + [""])
        yield f"{seconds(START + slot * MS + dice.randrange(MS))},+{dice.randrange(1, 25_000)}us {scope}\n"


def reading(perf: str, command: str, name: str) -> list[str]:
    """An excerpt has no totals, such as the threads of a name, and its time line can end before a range.

    It lacks what other threads did, so its causes end sooner.
    """
    text = re.sub(r"(?s)# Where the wall time.*?\n\n", "", run(perf, f"{command} --time @ranges", name))
    lines = [re.sub(r":\(\d+\) +|:\d+ +(?=\|)", "", line) for line in text.splitlines()
             if not re.search('INFO:|"pid":2,| states"|"wakes"', line)]
    return sorted(line.rstrip(",") for line in lines) if command.startswith("data") else lines


def arrows(perf: str, name: str) -> set[tuple[str, int, float]]:
    events = json.loads(run(perf, "data timeline --time @ranges --trace-event -", name))["traceEvents"]
    return {(event["ph"], event["tid"], event["ts"]) for event in events if event["name"] == "wakes"}


def check_same(perf: str, case: Case, original: str, copies: list[str]) -> None:
    # An excerpt has the waker of a wait only if it has both ends of that.
    for copy in copies * (WAKING in case.way.events):
        if extra := arrows(perf, copy) - arrows(perf, original):
            raise Wrong(f"{copy} has the arrows {extra}, for\n{Path('ranges').read_text()}")
    for command in READERS + SCHED_READERS * case.suits_sched():
        expected = reading(perf, command, original)
        for copy in copies:
            got = reading(perf, command, copy)
            if got != expected:
                raise Wrong("\n".join([f"perf {command} differs on {copy}, for", Path("ranges").read_text(),
                                       *list(difflib.unified_diff(expected, got, n=1, lineterm=""))[2:24]]))


def trial(perf: str, case: Case, seed: int) -> None:
    dice = random.Random(seed)
    attached, noted = seed % 3 != 0, seed % 4 != 1
    schedule = Schedule(seed, attached)
    taping = Taping(schedule, case.way, case.mishap, noted, seed)
    Path("file").write_bytes(taping.as_file())
    Path("pipe").write_bytes(taping.as_pipe())

    # Without notes, nothing vouches for the time after the last record.
    complete = case.mishap == "nothing" and not attached and (case.way.switch_events or case.way.all_cpus)
    slots = list(range(SLOTS if noted else (taping.records[-1].time - START) // MS))
    check_states(perf, "file", taping, slots, complete)
    check_states(perf, "pipe", taping, sorted(dice.sample(slots, 12)), complete)
    check_timeline(perf, taping, complete)

    cuts = [START, *sorted(dice.sample(range(START + ROUND, END, ROUND), 2)), END]
    parts = [f"part{number}" for number in range(len(cuts) - 1)]
    for part, start, end in zip(parts, cuts, cuts[1:]):
        Path(part).write_bytes(taping.as_file(start, end))

    Path("ranges").write_text("".join(random_ranges(dice, schedule)))
    run(perf, "inject --time @ranges -o excerpt", "file")
    run(perf, "inject --time @ranges -o excerpt-of-pipe", "pipe")
    run(perf, "data merge -f -o merged", *parts)
    run(perf, "data merge -f -o merged-excerpt --time @ranges", *parts)
    run(perf, "data merge -f -o holed", parts[0], parts[2])

    # The parts describe their threads anew, which makes up for records that are missing.
    whole = case.mishap == "nothing"
    check_same(perf, case, "file", ["excerpt", "excerpt-of-pipe"] + ["merged"] * (noted and whole))
    check_same(perf, case, "merged", ["merged-excerpt"])
    # Nothing in a file without notes tells of a loss that has its notice in the next.
    starts = {"merged": START, "holed": cuts[2], parts[1]: cuts[1]} if noted or whole else {}
    for name, start in {"excerpt": START, **starts}.items():
        times = (made.time for made in taping.records if made.time >= start)
        first = start if noted else min(times, default=END)
        check_states(perf, name, taping, slots, False, (first - START) // MS + (first > START))


def check(perf: str, seeds: range, numbered: tuple[int, Case]) -> str:
    number, case = numbered
    for seed in (seed + 1000 * number + number for seed in seeds):
        with tempfile.TemporaryDirectory(prefix="truth-") as folder:
            os.chdir(folder)
            try:
                trial(perf, case, seed)
            except Wrong as wrong:
                return f"with the schedule {seed}: {wrong}"
    return ""


def main() -> int:
    first = int(os.environ.get("SEED") or 1)
    seeds = range(first, first + int((sys.argv[2:] or ["2"])[0]))
    cases = [case for way in WAYS for mishap in MISHAPS if (case := Case(way, mishap)).applies()]
    failed = 0
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(check, os.path.abspath(sys.argv[1]), seeds), enumerate(cases))
        for case, wrong in zip(cases, results):
            print(f"{'FAIL' if wrong else 'ok':6}truth: {case.way}, with {case.mishap}", flush=True)
            print("".join(f"      {line}\n" for line in wrong.splitlines()), end="")
            failed += bool(wrong)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
