#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""damage.py PERF [SECONDS]: damage the records of made-up recordings, and have perf copy and read them.

It must end by itself, without a signal, and leave no output if it fails. Without SECONDS
there is a fixed number of trials, from the seed SEED on. A failing input is kept.
"""

import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import count
from pathlib import Path

from schedule import Schedule
from schedule_data import Taping
from truth import WAYS

TRIALS = 200
RANGES = "5.02,5.06 pid=10\n5.1,5.13\n"
COMMANDS = ["inject -i data --time @ranges -o out", "data merge -o out data",
            "data merge --time @ranges -o out data", "data timeline --trace-event out data",
            "report -i data --breakdown --time @ranges",
            "report -i data --breakdown --time @ranges --versus rest --folded"]
# A sanitizer exits with this. Leaks at the end of a failing command are of no interest.
CAUGHT = 77
OPTIONS = f"exitcode={CAUGHT}:print_legend=0:detect_leaks=0:allocator_may_return_null=1"


@cache
def sound(way: int) -> tuple[bytes, list[int]]:
    """A file, and where its records start."""
    data = Taping(Schedule(way, attached=True), WAYS[way], "loss", noted=True, seed=way).as_file()
    at, size = struct.unpack_from("<QQ", data, 40)
    starts = [at]
    while (following := starts[-1] + struct.unpack_from("<H", data, starts[-1] + 6)[0]) < at + size:
        starts.append(following)
    return data, starts


def damaged(dice: random.Random) -> bytes:
    original, starts = sound(dice.randrange(len(WAYS)))
    data = bytearray(original)
    for _ in range(dice.randint(1, 4)):
        # The first and the last records are the unusual ones.
        start = dice.choice(dice.choice([starts, starts[:30], starts[-4:]]))
        offset, layout, value = dice.choice([
            (0, "<I", dice.randrange(90)), (4, "<H", 1 << dice.randrange(16)),
            (6, "<H", dice.choice([0, 8, 16, 24, 4096, 65528])),
            (8 * dice.randrange(1, 9), "<Q",
             dice.choice([0, 1, 2**31, 2**63, 2**64 - 1, dice.getrandbits(64)])),
            (dice.randrange(8, 96), "<B", dice.randrange(256))])
        struct.pack_into(layout, data, start + offset, value)
    return bytes(data)


def trial(perf: str, seed: int) -> str:
    data = damaged(random.Random(seed))
    with tempfile.TemporaryDirectory(prefix="damage-") as folder:
        Path(folder, "data").write_bytes(data)
        Path(folder, "ranges").write_text(RANGES)
        for command in COMMANDS:
            done = subprocess.run(["timeout", "-s", "KILL", "60", perf, *command.split()], cwd=folder,
                                  capture_output=True, text=True, errors="replace",
                                  env=os.environ | {"HOME": folder, "ASAN_OPTIONS": OPTIONS})
            left = list(Path(folder).glob("out*"))
            crashed = done.returncode < 0 or done.returncode in (CAUGHT, *range(129, 160))
            if crashed or (done.returncode and left):
                kept = Path(tempfile.gettempdir(), f"damaged-{seed}.data")
                kept.write_bytes(data)
                return f"perf {command} ends with {done.returncode} on {kept}, leaving {len(left)} files:\n" \
                       f"{done.stderr[-4000:]}"
            for path in left:
                path.unlink()
    return ""


def main() -> int:
    end = time.monotonic() + float((sys.argv[2:] or ["0"])[0])
    with ProcessPoolExecutor() as pool:
        for first in count(TRIALS * int(os.environ.get("SEED") or 1), TRIALS):
            seeds = range(first, first + TRIALS)
            failures = list(filter(None, pool.map(partial(trial, os.path.abspath(sys.argv[1])), seeds)))
            for failure in failures[:5]:
                print("FAIL  damage:", failure)
            if failures or time.monotonic() > end:
                break
    print(f"{'FAIL' if failures else 'ok':6}damage: up to the seed {seeds[-1]}")
    print("0 passed, 1 failed" if failures else "1 passed, 0 failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
