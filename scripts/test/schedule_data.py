# SPDX-License-Identifier: GPL-2.0
"""Write a made-up schedule as the perf.data that some way of recording it would give."""

import random
import struct
from dataclasses import dataclass
from typing import Iterator, NamedTuple

from made_up import ATTR_SIZE, MAGIC, MS, START, TEXT, Feature, Kind, file_of
from schedule import CPUS, IDLE, SLOTS, Event, Schedule, State, Thread

END = START + SLOTS * MS
ROUND = 20 * MS
# What a pid namespace takes off the ids.
HOST_OFFSET = 4000
SWITCH, SWITCH_CPU_WIDE, LOST_SAMPLES = 14, 15, 13
OUT, PREEMPT, EXEC, USER = 1 << 13, 1 << 14, 1 << 13, 2
HARDIRQ, SOFTIRQ = 0x08, 0x10
TRACING_DATA, EVENT_DESC = 1, 12
IP, TID, TIME, CALLCHAIN, CPU, PERIOD, RAW, IDENTIFIER = (1 << bit for bit in (0, 1, 2, 5, 7, 8, 10, 16))
REGS_USER = 1 << 12
NOTES = int.from_bytes(b"SWITCHES", "little")
WATCHED, BRIDGE, GAP = range(3)
DOUBTS = {"pause": 3, "overwrite": 4, "loss": 5, "late loss": 5, "one CPU less": 6, "filter": 7}
OTHER_CPUS = 0x7fff
FIELDS = {
    "sched:sched_switch": [("char prev_comm[16]", 16), ("pid_t prev_pid", 4), ("int prev_prio", 4),
                           ("long prev_state", 8), ("char next_comm[16]", 16), ("pid_t next_pid", 4),
                           ("int next_prio", 4)],
    "sched:sched_waking": [("char comm[16]", 16), ("pid_t pid", 4), ("int prio", 4), ("int target_cpu", 4)],
}
COMMON = [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
          ("unsigned char common_preempt_count", 1), ("int common_pid", 4)]


@dataclass(frozen=True)
class Way:
    """The options of perf record."""

    events: tuple[str, ...]
    switch_events: bool = False
    all_cpus: bool = False
    in_namespace: bool = False
    requests: bool = False  # all records have their CPU, and tracepoints a register

    def __str__(self) -> str:
        words = [f"-e {','.join(self.events)}", "--switch-events" * self.switch_events, "-a" * self.all_cpus,
                 "in a namespace" * self.in_namespace]
        return " ".join(filter(None, words))


class Record(NamedTuple):
    time: int
    cpu: int
    data: bytes


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def string(text: str) -> bytes:
    return struct.pack("<I64s", 64, text.encode())


def name_of(thread: Thread) -> bytes:
    return (thread.name or f"p{thread.image or thread.pid}").encode() if thread.tid else b"swapper"


def tracing_data() -> bytes:
    def sized(text: str) -> bytes:
        return struct.pack("<Q", len(text)) + text.encode()

    def listed(fields: list[tuple[str, int]]) -> str:
        offsets = [sum(size for _, size in fields[:at]) for at in range(len(fields))]
        return "".join(f"\tfield:{name};\toffset:{offset};\tsize:{size};\tsigned:1;\n"
                       + "\n" * (name == "int common_pid") for (name, size), offset in zip(fields, offsets))

    page = listed([("u64 timestamp", 8), ("local_t commit", 8), ("char overwrite", 1), ("char data", 4079)])
    formats = [sized(f"name: {name[6:]}\nID: {number}\nformat:\n{listed(COMMON + fields)}\n"
                     f"print fmt: \"pid=%d\", REC->{fields[1][0].split()[1]}\n")
               for number, (name, fields) in enumerate(FIELDS.items(), 1)]
    return b"".join([b"\x17\x08Dtracing0.6\0\0\x08", struct.pack("<I", 4096), b"header_page\0", sized(page),
                     b"header_event\0", sized(""), struct.pack("<II", 0, 1), b"sched\0",
                     struct.pack("<I", len(formats)), *formats, bytes(16)])


class Taping:
    """One run of perf record. With "noted" it is today's, which says when it was watching."""

    def __init__(self, schedule: Schedule, way: Way, mishap: str, noted: bool, seed: int) -> None:
        self.schedule, self.way, self.mishap, self.noted = schedule, way, mishap, noted
        self.random = random.Random(seed)
        self.cpus = CPUS - (mishap == "one CPU less")
        self.gaps: list[tuple[int, int, int]] = []
        self.totals = b""
        self.records = self.damage([made for event in schedule.events if event.cpu < self.cpus
                                    for made in self.records_of(event)])

    def sample_type(self, name: str) -> int:
        return (IP | TID | TIME | PERIOD | IDENTIFIER * (len(self.way.events) > 1)
                | CPU * (self.way.all_cpus or self.way.requests or name in FIELDS)
                | (RAW | CALLCHAIN | REGS_USER * self.way.requests) * (name in FIELDS))

    def ids(self, name: str) -> range:
        first = 1 + CPUS * self.way.events.index(name)
        return range(first, first + self.cpus)

    def attr(self, name: str) -> bytes:
        tracking = name == self.way.events[0]
        bits = 1 << 18 | (not self.way.all_cpus) << 1 | (tracking and self.way.switch_events) << 26
        bits |= (self.mishap == "overwrite") << 27
        kind, config, period = ((2, list(FIELDS).index(name) + 1, 1) if name in FIELDS else
                                (1, 0, MS) if name == "cpu-clock" else (1, 9, 1))
        return struct.pack("<IIQQQQQ32xQ", kind, ATTR_SIZE, config, period, self.sample_type(name), 0,
                           bits, self.way.requests).ljust(ATTR_SIZE, b"\0")

    def origin(self, name: str, time: int, cpu: int, thread: Thread) -> tuple[bytes, bytes]:
        """The identifier, and the fields that samples share with the end of every other record."""
        sample_type = self.sample_type(name)
        return (struct.pack("<Q", self.ids(name)[cpu]) * bool(sample_type & IDENTIFIER),
                struct.pack("<IIQ", thread.pid, thread.tid, time)
                + struct.pack("<Q", cpu) * bool(sample_type & CPU))

    def sideband(self, kind: int, body: bytes, time: int, cpu: int, thread: Thread, misc: int = 0) -> Record:
        identifier, origin = self.origin(self.way.events[0], time, cpu, thread)
        return Record(time, cpu, record(kind, body + origin + identifier, misc))

    def host_id(self, thread: Thread) -> int:
        return thread.tid and thread.tid + HOST_OFFSET * self.way.in_namespace

    def sample(self, name: str, event: Event, fields: bytes = b"") -> Iterator[Record]:
        if name not in self.way.events or not (event.thread.tid or self.way.all_cpus):
            return
        identifier, origin = self.origin(name, event.time, event.cpu, event.thread)
        address = struct.pack("<Q", TEXT + 0x1000 * (0 if event.thread.name else event.thread.tid % 4))
        body = identifier + address + origin + struct.pack("<Q", 1 if fields else MS)
        if fields:
            raw = struct.pack("<HBxi", list(FIELDS).index(name) + 1, event.flags,
                              self.host_id(event.thread)) + fields
            raw += bytes(-(len(raw) + 4) % 8)
            body += struct.pack("<Qq", 2, -512) + address + struct.pack("<I", len(raw)) + raw
            body += struct.pack("<QQ", 2, event.thread.futex) * self.way.requests
        yield Record(event.time, event.cpu, record(Kind.SAMPLE, body, USER))

    def switches(self, event: Event) -> Iterator[Record]:
        prev, following = event.thread, event.other
        sleeps = prev.state != State.PREEMPTED
        yield from self.sample("sched:sched_switch", event, struct.pack(
            "<16siiq16sii", name_of(prev), self.host_id(prev), 120, 1 if sleeps else 0x100,
            name_of(following), self.host_id(following), 120))
        out = OUT | PREEMPT * (not sleeps)
        for delay, own, other, misc in (100, prev, following, out), (200, following, prev, 0):
            if self.way.switch_events and self.way.all_cpus:
                yield self.sideband(SWITCH_CPU_WIDE, struct.pack("<II", other.pid, other.tid),
                                    event.time + delay, event.cpu, own, misc)
            elif self.way.switch_events and own.tid and own.state != State.DEAD:
                yield self.sideband(SWITCH, b"", event.time + delay, event.cpu, own, misc)

    def description(self, time: int, cpu: int, thread: Thread, misc: int) -> Iterator[Record]:
        ids = struct.pack("<II", thread.pid, thread.tid)
        yield self.sideband(Kind.COMM, ids + name_of(thread).ljust(8, b"\0"), time, cpu, thread, misc)
        for number in range(4 * (thread.tid == thread.pid)):
            path = b"/%s.%d" % (name_of(thread).partition(b"-")[0], number)
            body = ids + struct.pack("<QQQ16s", TEXT + 0x1000 * number, 0x1000, 0, path)
            yield self.sideband(Kind.MMAP, body, time, cpu, thread, USER)

    def records_of(self, event: Event) -> Iterator[Record]:
        own, other = event.thread, event.other
        if event.kind == "switch":
            yield from self.switches(event)
        elif event.kind == "wake":
            yield from self.sample("sched:sched_waking", event,
                                   struct.pack("<16siii", name_of(other), self.host_id(other), 120, 0))
        elif event.kind == "run":
            yield from self.sample("cpu-clock", event)
        elif event.kind == "exec":
            yield from self.description(event.time, event.cpu, own, EXEC)
        else:
            kind, child = (Kind.FORK, other) if event.kind == "fork" else (Kind.EXIT, own)
            body = struct.pack("<IIIIQ", child.pid, own.pid, child.tid, own.tid, event.time)
            yield self.sideband(kind, body, event.time, event.cpu, own)

    def lose(self, records: list[Record], cpu: int, start: int, end: int) -> list[Record]:
        """As the kernel does, tell of the loss with the next record of that CPU, if there is one."""
        own = [made for made in records if made.cpu == cpu]
        lost = [made for made in own if start <= made.time < end]
        if not lost:
            return records
        before = max((made.time for made in own if made.time < start), default=0)
        after = min((made.time for made in own if made.time >= end), default=END)
        kept = [made for made in records if made not in lost]
        self.gaps.append((cpu, before, after))
        if self.mishap == "overwrite":
            return kept
        self.totals += self.sideband(LOST_SAMPLES, struct.pack("<Q", len(lost)), 0, cpu, IDLE).data
        notice = self.sideband(Kind.LOST, struct.pack("<QQ", cpu + 1, len(lost)), after, cpu, IDLE)
        return sorted([notice] * (after < END) + kept, key=lambda made: made.time)

    def damage(self, records: list[Record]) -> list[Record]:
        cpu, start = self.random.randrange(self.cpus), self.random.randrange(START + 5 * MS, END - 90 * MS)
        end = start + self.random.randrange(30 * MS)
        if self.mishap == "loss":
            records = self.lose(records, cpu, start, end)
            return self.lose(records, (cpu + 1) % CPUS, end + 20 * MS, end + 25 * MS)
        if self.mishap == "late loss":
            return self.lose(records, cpu, start + 80 * MS, END)
        if self.mishap == "overwrite":
            return self.lose(self.lose(records, cpu, 0, end), (cpu + 1) % CPUS, 0, start)
        if self.mishap == "pause":
            self.gaps.append((-1, start, end))
            return [made for made in records if not start <= made.time < end]
        if self.mishap == "one CPU less":
            self.gaps.append((OTHER_CPUS, START, END))
        if self.mishap == "filter":
            self.gaps.append((-1, START, END))
            hidden = {event.time for event in self.schedule.events if event.kind == "switch"
                      and 10 not in (event.thread.tid, event.other.tid)}
            return [made for made in records if made.time not in hidden]
        return records

    def notes(self, start: int, end: int, previous: int) -> bytes:
        def note(kind: int, start: int, end: int, doubt: int = 0, cpu: int = -1) -> bytes:
            return struct.pack("<BBBxiiiQQ", kind, 3, doubt, cpu, -1, -1, start, end)

        notes = [note(GAP, first, min(last, end), DOUBTS[self.mishap], cpu) for cpu, first, last in self.gaps
                 if first < end and last > start]
        notes += [note(BRIDGE, previous, start)] * bool(previous) + [note(WATCHED, start, end)]
        return record(Kind.EVENT_UPDATE, struct.pack("<QQQ", NOTES, 0, 1) + b"".join(notes))

    def data(self, start: int, end: int) -> Iterator[bytes]:
        threads = self.schedule.truth[(start - START) // MS - 1] if start > START else self.schedule.first
        for thread in threads:
            yield from (made.data for made in self.description(0, 0, thread, 0))
        for first in range(start, end, ROUND):
            inside = [made for made in self.records if first <= made.time < min(first + ROUND, end)]
            yield from (made.data for made in sorted(inside, key=lambda made: made.cpu))
            yield record(Kind.ROUND)
        yield self.totals * (end == END)
        yield self.notes(start + 100 * (start > START), end, start * (start > START)) * self.noted

    def features(self) -> dict[int, bytes]:
        words = ["perf", "record"] + ["--control=fifo:ctl"] * (self.mishap == "pause")
        words += ["-e", "sched:sched_switch", "--filter"] * (self.mishap == "filter")
        events = [self.attr(name) + struct.pack("<I", self.cpus) + string(name)
                  + struct.pack(f"<{self.cpus}Q", *self.ids(name)) for name in self.way.events]
        return {TRACING_DATA: tracing_data(), Feature.HOSTNAME: string("made-up"),
                Feature.ARCH: string("x86_64"), Feature.NRCPUS: struct.pack("<II", CPUS, CPUS),
                Feature.CMDLINE: struct.pack("<I", len(words)) + b"".join(map(string, words)),
                EVENT_DESC: struct.pack("<II", len(events), ATTR_SIZE) + b"".join(events)}

    def as_file(self, start: int = START, end: int = END) -> bytes:
        """With other times than those of the schedule, it is one file of --switch-output."""
        events = [(self.attr(name), struct.pack(f"<{self.cpus}Q", *self.ids(name)))
                  for name in self.way.events]
        return file_of("<", events, b"".join(self.data(start, end)), self.features())

    def as_pipe(self) -> bytes:
        features = self.features()
        formats = features.pop(TRACING_DATA)
        formats += bytes(-len(formats) % 8)
        parts = [struct.pack("<QQ", MAGIC, 16)]
        parts += [record(Kind.ATTR, self.attr(name) + struct.pack(f"<{self.cpus}Q", *self.ids(name)))
                  for name in self.way.events]
        parts += [record(Kind.FEATURE, struct.pack("<Q", feature) + body + bytes(-len(body) % 8))
                  for feature, body in features.items()]
        parts.append(record(Kind.TRACING_DATA, struct.pack("<Q", len(formats))) + formats)
        return b"".join([*parts, *self.data(START, END)])
