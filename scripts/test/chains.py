#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""chains.py PERF: hold the causes that perf gives for made-up schedules against the true ones."""

import json
import os
import random
import re
import struct
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from made_up import MS, START
from schedule import CPUS, IDLE, Event, Schedule, State, Thread
from schedule_data import HARDIRQ, SOFTIRQ, Taping, Way
from truth import CLOCK, SWITCH, WAKING, Wrong, run, seconds

US = 1000
TRACEPOINTS = Way((CLOCK, SWITCH, WAKING), all_cpus=True)
REQUESTS = Way((CLOCK, SWITCH, WAKING), switch_events=True, requests=True)


class Script(Schedule):
    """A schedule that is written step by step. Each thread is a process, and asleep at first."""

    def __init__(self, names: list[str]) -> None:
        self.threads = [Thread(tid, tid, State.BLOCKED, name=name) for tid, name in enumerate(names, 100)]
        self.first = [replace(thread) for thread in self.threads]
        self.events, self.on, self.time = [], [IDLE] * CPUS, START
        # A CPU without switches would be one that was not recorded.
        for cpu in range(CPUS):
            self.wake(cpu, self.threads[0])
            self.put(cpu, self.threads[0])
            self.put(cpu, IDLE)

    def at(self, milliseconds: float) -> None:
        self.time = START + round(milliseconds * 1000) * US - US

    def wake(self, cpu: int, thread: Thread, flags: int = 0) -> None:
        self.log(cpu, "wake", thread)
        self.events[-1] = replace(self.events[-1], flags=flags)
        thread.state = State.WOKEN

    def put(self, cpu: int, thread: Thread, state: State = State.BLOCKED) -> None:
        """The thread that had the CPU leaves it in that state."""
        if self.on[cpu] is not IDLE:
            self.on[cpu].state = state
        self.log(cpu, "switch", thread)
        self.on[cpu] = thread
        if thread is not IDLE:
            thread.state = State.RUNNING

    def start(self, cpu: int, thread: Thread, state: State = State.BLOCKED) -> None:
        self.wake(cpu, thread)
        self.put(cpu, thread, state)

    def save(self, way: Way, ranges: list[str], mishap: str = "nothing") -> None:
        Path("file").write_bytes(Taping(self, way, mishap, True, 1).as_file())
        Path("slow").write_text("".join(ranges))


def between(start: float, end: float, scope: str) -> str:
    return f"{seconds(START + round(start * MS))},{seconds(START + round(end * MS))} {scope}\n"


def folded(perf: str, options: str = "") -> Counter[str]:
    """The names and the marks of each stack, with its microseconds."""
    sums: Counter[str] = Counter()
    for line in run(perf, f"report --breakdown --time @slow --folded {options}", "file").splitlines():
        stack, microseconds = line.rsplit(" ", 1)
        frames = [frame for frame in stack.split(";") if not re.fullmatch(r"\[(.*\.\d|no sample)\]", frame)]
        sums[";".join(frames)] += int(microseconds)
    return sums


def rows(perf: str, options: str) -> list[list[str]]:
    return [line.split("|") for line in run(perf, f"report --breakdown -q -t| --time @slow {options}",
                                            "file").splitlines()]


def expect(got: object, wanted: object) -> None:
    if got != wanted:
        raise Wrong(f"got {got}\nnot {wanted}")


def expect_about(got: Counter[str], wanted: dict[str, int], slack: int) -> None:
    wrong = {key: (got[key], wanted.get(key)) for key in {*got, *wanted}
             if abs(got[key] - wanted.get(key, 0)) > slack}
    expect(wrong, {})


class Doing(NamedTuple):
    """What a thread does after an event. It waits for the waker or for the CPU, if it has one."""

    state: State
    waker: int = 0
    cpu: int = -1


def true_doings(events: list[Event]) -> Iterator[dict[int, Doing]]:
    def later(at: int, kind: str, tid: int) -> Event | None:
        return next((event for event in events[at:] if event.kind == kind and event.other.tid == tid), None)

    doings: dict[int, Doing] = {}
    for at, event in enumerate(events):
        own, other = event.thread, event.other
        if event.kind == "wake":
            comes = later(at, "switch", other.tid)
            doings[other.tid] = Doing(State.WOKEN, cpu=comes.cpu if comes else -1)
        elif event.kind == "switch":
            wake = later(at, "wake", own.tid)
            doings[own.tid] = (Doing(State.PREEMPTED, cpu=event.cpu) if own.state == State.PREEMPTED else
                               Doing(State.BLOCKED, -1 if not wake else 0 if wake.flags else wake.thread.tid))
            doings[other.tid] = Doing(State.RUNNING, cpu=event.cpu)
        yield doings


def true_chain(doings: dict[int, Doing], names: dict[int, str], tid: int) -> list[str]:
    doing = doings[tid]
    if doing.state == State.RUNNING:
        return [names[tid]]
    if doing.state == State.BLOCKED:
        return [names[tid], "[blocked]"] + (true_chain(doings, names, doing.waker) if doing.waker > 0 else
                                            ["[timer or interrupt]"] * (doing.waker == 0))
    holders = [names[other] for other, does in doings.items()
               if other and does.state == State.RUNNING and does.cpu == doing.cpu]
    return [names[tid], "[runnable]"] + (holders or ["[idle CPU]"] * (doing.cpu >= 0))


def random_script(dice: random.Random) -> Script:
    script = Script(list("abcdefg"))
    for thread in script.threads:
        script.start(0, thread)
    while script.time < START + 200 * MS:
        script.time += dice.choice([0, dice.randrange(900)]) * US
        cpu, thread = dice.randrange(CPUS), dice.choice(script.threads)
        if thread.state == State.BLOCKED:
            script.wake(cpu, thread, dice.choice([0, 0, 0, HARDIRQ, SOFTIRQ]))
        elif thread.state != State.RUNNING:
            script.put(cpu, thread, dice.choice([State.BLOCKED, State.PREEMPTED]))
        elif script.on[cpu] is not IDLE and dice.random() < .7:
            script.put(cpu, IDLE)
        elif script.on[cpu] is not IDLE:
            script.log(cpu, "run")
    return script


def test_random(seed: int, perf: str) -> None:
    """Each microsecond of some ranges, which overlap, goes to its true chain."""
    dice = random.Random(seed)
    script = random_script(dice)
    names = {thread.tid: thread.name for thread in script.threads}
    starts = [dice.randrange(1000, 150_000) for _ in range(12)]
    ranges = [(start, start + dice.randrange(30_000), dice.choice(list(names))) for start in starts]
    script.save(TRACEPOINTS, [between(start / 1000, end / 1000, f"tid={tid}") for start, end, tid in ranges])

    truth: Counter[str] = Counter()
    times = [(event.time - START) // US for event in script.events]
    for since, until, doings in zip(times, times[1:], true_doings(script.events)):
        for start, end, tid in ranges:
            if min(until, end) > max(since, start):
                truth[";".join(true_chain(doings, names, tid))] += min(until, end) - max(since, start)
    # Each stack of a thread that runs is rounded on its own.
    expect_about(folded(perf), truth, 1)

    wall = sum(end - start for start, end, _ in ranges) / len(ranges) / 1000
    causes = rows(perf, "--sort cause")
    if abs(sum(float(row[0]) for row in causes) - wall) > len(causes) * .0005:
        raise Wrong(f"the causes do not add up to {wall} ms")


def queue(names: list[str]) -> Script:
    """The first thread runs until 100 ms. Then each wakes the next."""
    script = Script(names)
    for thread in reversed(script.threads):
        script.start(0, thread)
    script.at(100)
    for thread in script.threads[1:]:
        script.start(0, thread)
    script.put(0, IDLE)
    return script


def test_queue(perf: str) -> None:
    """Threads that queue in one place are one step."""
    script = queue(["holder"] + [f"w-{number}" for number in range(1, 201)])
    script.save(TRACEPOINTS, [between(10, 90, "tid=300")])
    expect([re.sub(r" in \S+", "", row[2]) for row in rows(perf, "--sort cause")],
           ["w-200 300 blocked <- waiting for w-1 101, blocked <- waiting for holder 100, running"])


def test_long_queue(perf: str) -> None:
    script = queue(["holder"] + ["w"] * 2000)
    script.save(TRACEPOINTS, [between(10, 90, f"tid={tid}") for tid in range(101, 2101)])
    expect(folded(perf), {"w;[blocked];holder": 80_000, "w;[blocked];w;[blocked];holder": 1999 * 80_000})


def test_loop(perf: str) -> None:
    """A chain that goes to and fro between two places is cut after 256 threads."""
    script = queue(["holder"] + ["a", "b"] * 1000)
    script.save(TRACEPOINTS, [between(10, 90, f"tid={tid}") for tid in (355, 356, 2100)])
    expect(folded(perf), {"a;[blocked];b;[blocked];a;[blocked];holder": 80_000,
                          "b;[blocked];a;[blocked];[and so on]": 2 * 80_000})


def test_busy_holder(perf: str) -> None:
    """After its first changes, a wait is judged at evenly spaced moments."""
    script, dice = Script(["waiter", "holder", "helper"]), random.Random(1)
    waiter, holder, helper = script.threads
    script.start(0, waiter)
    script.start(0, holder)
    ran = 0
    while script.time < START + 200 * MS:
        script.time += (turn := dice.randrange(120)) * US
        script.start(0, helper)
        script.time += dice.randrange(30) * US
        script.start(0, holder)
        ran += turn + 1
    script.wake(0, waiter)
    script.put(0, IDLE)
    script.save(TRACEPOINTS, [between(1, 200, "tid=100")])
    got = folded(perf)
    expect(sum(got.values()), 199_000)
    if abs(got["waiter;[blocked];holder"] - ran) > 0.05 * 199_000:
        raise Wrong(f"the holder ran for {ran} us, and not {got}")


def test_quota(perf: str) -> None:
    """A thread that can run gives way to an idle CPU."""
    script = Script(["server"])
    script.start(0, script.threads[0])
    script.at(10)
    script.put(0, IDLE, State.PREEMPTED)
    script.at(90)
    script.put(0, script.threads[0])
    script.put(0, IDLE)
    script.save(REQUESTS, [between(5, 85, "tid=100")])
    expect_about(folded(perf), {"server": 5000, "server;[runnable];[CPU quota]": 75_000}, 1)


def test_unrecorded_neighbour(perf: str) -> None:
    """A recorded thread takes the CPU for a moment, and leaves it to one that is not recorded."""
    script = Script(["server", "blip", "hog"])
    server, blip, hog = script.threads
    script.start(0, server)
    script.at(10)
    script.start(0, blip, State.PREEMPTED)
    script.at(11)
    script.start(0, hog)
    script.at(50)
    script.put(0, server, State.PREEMPTED)
    script.put(0, IDLE)
    script.first.pop()
    taping = Taping(script, REQUESTS, "nothing", True, 1)
    own_ids = struct.pack("<II", hog.pid, hog.tid)
    taping.records = [made for made in taping.records if own_ids not in made.data]
    Path("file").write_bytes(taping.as_file())
    Path("slow").write_text(between(10.5, 40, "tid=100"))
    expect_about(folded(perf), {"server;[runnable];blip": 500,
                                "server;[runnable];hog;[not recorded]": 29_000}, 1)


def test_retries(perf: str) -> None:
    """A wait that times out shares the waker of the next only if that is at once, at the same futex."""
    for second, pause, cause in (1, .01, ";holder"), (2, .01, ""), (1, 1, ""):
        script = Script(["futex", "holder"])
        waiter, holder = script.threads
        script.start(1, holder)
        for futex, start in (1, 1), (second, 50):
            waiter.futex = futex
            script.at(start)
            script.start(0, waiter)
            script.at(start + pause)
            script.put(0, IDLE)
        script.at(90)
        script.wake(1, waiter)
        script.put(1, waiter)
        script.put(1, IDLE)
        script.save(REQUESTS, [between(10, 40, "tid=100")])
        expect(folded(perf), {f"futex;[blocked]{cause}": 30_000})


def test_unborn_waker(perf: str) -> None:
    script = Script(["server", "parent"])
    server, parent = script.threads
    script.start(0, server)
    script.start(0, parent)
    script.at(50)
    child = Thread(200, 200, State.WOKEN, name="parent")
    script.log(0, "fork", child)
    script.put(0, child)
    script.at(60)
    script.start(0, server)
    script.put(0, IDLE)
    script.save(TRACEPOINTS, [between(10, 40, "tid=100")])
    expect([row[2].split(" <- ")[1:] for row in rows(perf, "--sort cause")],
           [["waiting for parent 101, running"]])


def test_unrecorded_waker(perf: str) -> None:
    """Without -a, the wakeup by a timer on an idle CPU has no sample."""
    script = Script(["server"])
    script.start(0, script.threads[0])
    script.put(0, IDLE)
    script.at(50)
    script.start(0, script.threads[0])
    script.put(0, IDLE)
    script.save(REQUESTS, [between(10, 40, "tid=100")])
    expect(rows(perf, "--sort cause")[0][2].split(" <- ")[1:], ["no wakeup was recorded"])


def test_waker_across_a_gap(perf: str) -> None:
    """The wakeup after a pause may have ended another wait than the one before it."""
    script = queue(["holder", "waiter"])
    taping = Taping(script, TRACEPOINTS, "nothing", True, 1)
    taping.mishap, taping.gaps = "pause", [(-1, START + 40 * MS, START + 60 * MS)]
    Path("file").write_bytes(taping.as_file())
    Path("slow").write_text(between(10, 90, "tid=101"))
    expect_about(folded(perf), {"waiter;[blocked]": 30_000, "[not recorded]": 20_000,
                                "waiter;[blocked];holder": 30_000}, 1)


def requests(delay: Callable[[int], float]) -> None:
    """Each of 60 requests waits for the holder. Every tenth is called slow."""
    script = Script(["server", "holder"])
    server, holder = script.threads
    script.start(1, holder)
    ranges = []
    for number in range(60):
        script.at(1 + 3.5 * number)
        script.start(0, server)
        start = (script.time - START) / MS
        script.put(0, IDLE)
        script.at(start + delay(number))
        script.wake(1, server)
        script.put(0, server)
        script.put(0, IDLE)
        ranges.append(between(start, (script.time - START) / MS, f"tid=100 label=/{number % 10 > 0:d}"))
    script.put(1, IDLE)
    script.save(TRACEPOINTS, ranges[::10])
    Path("fast").write_text("".join(line for line in ranges if "/1" in line))
    Path("all").write_text("".join(ranges))


def test_versus(perf: str) -> None:
    requests(lambda number: 1 if number % 10 else 3)
    first, *others = rows(perf, "--versus @fast")
    expect(first[:4], ["+2.000", "2.999", "0.999", "more"])
    expect(({row[3] for row in others}, "waiting for holder 101" in first[4]), ({"noise"}, True))
    first = rows(perf, "--versus rest")[0]
    expect((first[3], "waiting for holder 101" in first[4]), ("more", True))
    expect([line.split()[-2:] for line in run(perf, "report --breakdown --time @slow --versus @fast --folded",
                                              "file").splitlines() if "holder" in line], [["5994", "17994"]])


def test_large_loss(perf: str) -> None:
    """The screen has the largest differences of either sign, however many small ones there are."""
    script = Script(["server", *"abcdefghijkl"])
    server, *wakers = script.threads
    ranges: list[list[str]] = [[], []]
    for number, waker in enumerate(wakers * 2):
        script.at(1 + 8 * number)
        script.start(0, server)
        start = (script.time - START) / MS
        script.at(start + (5 if number >= len(wakers) else 0.01))
        script.start(0, waker if number < len(wakers) else wakers[0])
        script.at((script.time - START) / MS + 0.01)
        script.start(0, server)
        script.put(0, IDLE)
        ranges[number >= len(wakers)].append(between(start, (script.time - START) / MS, "tid=100"))
    script.save(TRACEPOINTS, ranges[0])
    Path("fast").write_text("".join(ranges[1]))
    last = run(perf, "report --breakdown -q --time @slow --versus @fast", "file").splitlines()[-1]
    expect(last.split()[3:], ["less", "server", "100", "running"])


def test_equal_sides(perf: str) -> None:
    """Of 40 comparisons without a difference, 5% may mark a row."""
    alarms = 0
    for seed in range(40):
        dice = random.Random(seed)
        requests(lambda _: min(3, .01 + dice.expovariate(1)))
        alarms += any(row[3] != "noise" for row in rows(perf, "--versus @fast"))
    if alarms > 2:
        raise Wrong(f"{alarms} tables have a verdict")


def test_labels(perf: str) -> None:
    requests(lambda number: 0.05 * (number + 1) - .002)
    expect([row[5:] for row in rows(perf, "--sort range --time @all")],
           [["54", "1.550", "3.000", "/1"], ["6", "1.300", "2.550", "/0"],
            ["60", "1.525", "3.000", "[total]"]])


def test_arrows(perf: str) -> None:
    script = queue(["holder", "waiter"])
    script.save(TRACEPOINTS, [between(10, 110, "tid=101")])
    events = json.loads(run(perf, "data timeline --time @slow --trace-event -", "file"))["traceEvents"]
    expect([(event["ph"], event["tid"] % 1000, event["ts"]) for event in events if event["name"] == "wakes"],
           [("i", 100, 100_000), ("s", 100, 100_000), ("f", 101, 100_000)])
    expect({event["args"]["stack"] for event in events if event["name"] == "blocked" and "args" in event},
           {"[waiter.0]"})


def main() -> int:
    perf = os.path.abspath(sys.argv[1])
    first = int(os.environ.get("SEED") or 1)
    tests = {name[5:]: test for name, test in globals().items() if name.startswith("test_")}
    tests |= {f"schedule {seed}": partial(tests["random"], seed) for seed in range(first, first + 8)}
    del tests["random"]
    failed = 0
    for name, test in tests.items():
        with tempfile.TemporaryDirectory(prefix="chains-") as folder:
            os.chdir(folder)
            try:
                test(perf)
                print(f"ok    chains: {name}")
            except Wrong as wrong:
                print(f"FAIL  chains: {name}", *str(wrong).splitlines(), sep="\n      ")
                failed += 1
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
