# SPDX-License-Identifier: GPL-2.0
"""Make up what a scheduler did, in slots of a millisecond, so that the truth is known.

All changes of a slot come in its first quarter, and its samples in the middle.
"""

import random
from dataclasses import dataclass, field, replace
from enum import Enum

from made_up import MS, START

CPUS = 3
SLOTS = 240
# No thread waits longer for a CPU. One that does starve cannot be told from one that sleeps.
PATIENCE = 8


class State(Enum):
    RUNNING = "running"
    PREEMPTED = "preempted"
    WOKEN = "woken"
    BLOCKED = "blocked"
    DEAD = "dead"


@dataclass
class Thread:
    pid: int
    tid: int
    state: State
    since: int = -1  # the slot of its last change
    active: bool = True  # or else it sleeps, or spins, throughout
    image: int = 0  # the process that it has its name and maps from, if not its own
    name: str = ""  # if it has one, all of its samples are at one address
    futex: int = 0


IDLE = Thread(0, 0, State.PREEMPTED)


@dataclass(frozen=True)
class Event:
    """What "thread" did on a CPU: switch to, wake or fork "other"; or exit, exec or run."""

    time: int
    cpu: int
    kind: str
    thread: Thread
    other: Thread = field(default_factory=lambda: IDLE)
    flags: int = 0  # the common_flags of its tracepoint


class Schedule:
    def __init__(self, seed: int, attached: bool) -> None:
        """A recording that is attached finds threads in all states. Any other begins with exec()."""
        self.random = random.Random(seed)
        self.events: list[Event] = []
        self.truth: list[list[Thread]] = []
        self.threads = [Thread(10, 10, State.RUNNING)]
        self.on = [self.threads[0]] + [IDLE] * (CPUS - 1)
        self.free_ids = list(range(20, 32))
        self.time = START
        self.slot = 0
        if attached:
            self.threads += [Thread(10, 11, State.BLOCKED), Thread(10, 12, State.BLOCKED, active=False),
                             Thread(13, 13, State.PREEMPTED)]
            if seed % 2:
                self.on[-1] = Thread(13, 14, State.RUNNING, active=False)
                self.threads.append(self.on[-1])
        self.first = [replace(thread) for thread in self.threads]
        if not attached:
            self.log(0, "exec")
        for self.slot in range(SLOTS):
            self.play_slot()

    def log(self, cpu: int, kind: str, other: Thread = IDLE) -> None:
        self.time += 1000
        self.events.append(Event(self.time, cpu, kind, replace(self.on[cpu]), replace(other)))

    def change(self, thread: Thread, state: State) -> None:
        if thread is not IDLE:
            thread.state, thread.since = state, self.slot

    def waiting(self) -> list[Thread]:
        return sorted((thread for thread in self.threads if thread.state in (State.PREEMPTED, State.WOKEN)),
                      key=lambda thread: thread.since)

    def switch(self, cpu: int, state: State) -> None:
        following = (self.waiting() + [IDLE])[0]
        self.change(self.on[cpu], state)
        self.log(cpu, "switch", following)
        self.change(following, State.RUNNING)
        self.on[cpu] = following

    def fork(self, cpu: int) -> None:
        tid = self.free_ids.pop(0)
        child = Thread(self.on[cpu].pid if self.random.random() < .6 else tid, tid, State.PREEMPTED,
                       self.slot, image=self.on[cpu].image or self.on[cpu].pid)
        self.threads.append(child)
        self.log(cpu, "fork", child)

    def exit(self, cpu: int) -> None:
        thread = self.on[cpu]
        self.log(cpu, "exit")
        self.switch(cpu, State.DEAD)
        self.threads.remove(thread)
        if thread.tid != thread.pid:
            self.free_ids.append(thread.tid)

    def exec(self, cpu: int) -> None:
        """The last thread of a process, whose first has exited, takes its id."""
        thread = self.on[cpu]
        self.free_ids.append(thread.tid)
        thread.tid, thread.since, thread.image = thread.pid, self.slot, 0
        self.log(cpu, "exec")

    def act(self, cpu: int) -> None:
        thread, dice = self.on[cpu], self.random.random()
        waiting = self.waiting()
        sleepers = [other for other in self.threads if other.state == State.BLOCKED and other.active]
        if sleepers and self.random.random() < .08:
            self.log(cpu, "wake", sleeper := self.random.choice(sleepers))
            self.change(sleeper, State.WOKEN)
        if not thread.active:
            return
        if waiting and (dice < (.5 if thread is IDLE else .1) or waiting[0].since < self.slot - PATIENCE):
            self.switch(cpu, State.PREEMPTED)
        elif thread is IDLE or dice < .6:
            pass
        elif dice < .8:
            self.switch(cpu, State.BLOCKED)
        elif dice < .83:
            # The wakeup overtakes it on its way to sleep.
            self.log(cpu, "wake", thread)
            self.switch(cpu, State.BLOCKED)
            self.change(thread, State.WOKEN)
        elif dice < .9 and self.free_ids and len(self.threads) < 9:
            self.fork(cpu)
        elif dice < .96 and thread.tid not in (10, 13):
            self.exit(cpu)
        elif thread.tid != thread.pid and sum(other.pid == thread.pid for other in self.threads) == 1:
            self.exec(cpu)

    def play_slot(self) -> None:
        self.time = max(self.time, START + self.slot * MS)
        for cpu in self.random.sample(range(CPUS), CPUS):
            self.act(cpu)
        self.truth.append([replace(thread) for thread in self.threads])
        self.time = START + self.slot * MS + MS // 2
        for cpu in range(CPUS):
            if self.on[cpu] is not IDLE:
                self.log(cpu, "run")
