#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Boot the guests of scripts/guests/*.ini and give a verdict for each case.

Arguments are patterns that select guests. docs/testing.md describes the files.
"""

import configparser
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from verdict import Expectation, Verdict, judge

SCRIPTS = Path(__file__).resolve().parent
BOOT_KEYS = {"cpus": "CPUS", "append": "APPEND", "qemu": "QEMU_ARGS", "node": "NODE",
             "perf": "PERF", "timeout": "TIMEOUT"}
KEYS = {"arch", "base", "kernel", "run", "guards", "skips", *BOOT_KEYS}


@dataclass
class Target:
    base: str
    arch: str
    tree: str
    logs: Path


@dataclass
class Guest:
    name: str
    settings: dict[str, list[str]]

    def lines(self, key: str) -> list[str]:
        return self.settings.get(key, [])

    def runs_on(self, target: Target) -> bool:
        kernel = "stock" if target.tree == "stock" else "patched"
        return all(value in " ".join(self.lines(key) or [value]).split() for key, value in
                   (("arch", target.arch), ("base", target.base), ("kernel", kernel)))


def load_guests(target: Target) -> list[Guest]:
    """A key written "key@word" counts only for that architecture, base or tree."""
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    for path in sorted(SCRIPTS.glob("guests/*.ini")):
        parser.read(path)
    guests = []
    for name in parser.sections():
        settings: dict[str, list[str]] = {}
        for qualified, value in parser[name].items():
            key, *only = qualified.split("@")
            if key not in KEYS:
                sys.exit(f"error: guest {name} has an unknown key, {key}")
            if set(only) <= {target.arch, target.base, target.tree}:
                settings.setdefault(key, []).extend(filter(None, value.splitlines()))
        guests.append(Guest(name, settings))
    return [guest for guest in guests if guest.runs_on(target)]


def run_guest(guest: Guest, target: Target) -> tuple[list[Verdict], float]:
    commands = guest.lines("run")
    job = "".join(f"echo '@@ begin'; bash -c {shlex.quote(command)}; printf '\\n@@ end %d\\n' $?\n"
                  for command in commands)
    env = {name: value for name, value in os.environ.items() if name not in BOOT_KEYS.values()}
    env |= {name: " ".join(guest.lines(key)) for key, name in BOOT_KEYS.items()}
    env["CONSOLE_LOG"] = str(target.logs / f"{guest.name}.console")
    log = target.logs / f"{guest.name}.tap"
    start = time.monotonic()
    with log.open("w") as file:
        boot = subprocess.run([SCRIPTS / "boot.sh", job], env=env, stdout=file,
                              stderr=subprocess.PIPE, text=True, errors="replace")
    outputs = re.findall(r"^@@ begin\n(.*?)^@@ end (\d+)$", log.read_text(errors="replace"),
                         re.M | re.S)

    # A guest made for the stock kernel claims no fix: it must simply pass.
    fixes_fail = target.tree == "stock" and guest.lines("kernel") != ["stock"]
    verdicts = judge(commands, [(text, int(status)) for text, status in outputs],
                     Expectation(fixes_fail, guest.lines("guards"), guest.lines("skips")))
    if boot.returncode:
        verdicts.append(Verdict(False, "boot", "the guest failed", boot.stderr))
    return verdicts, time.monotonic() - start


def main() -> int:
    base, arch, tree, logs = subprocess.check_output(
        ["bash", "-c", '. "$0"; printf "%s\\n" "$BASE" "$ARCH" "$TREE" "$logs"',
         SCRIPTS / "lib.sh"], text=True).splitlines()
    target = Target(base, arch, tree, Path(logs))
    target.logs.mkdir(parents=True, exist_ok=True)
    guests = load_guests(target)
    for pattern in sys.argv[1:]:
        if not any(fnmatchcase(guest.name, pattern.lower()) for guest in guests):
            sys.exit(f"error: no guest matches {pattern}; there are: "
                     + " ".join(guest.name for guest in guests))
    guests = [guest for guest in guests
              if any(fnmatchcase(guest.name, pattern.lower()) for pattern in sys.argv[1:] or "*")]

    passed = failed = 0
    print(f"==> boot {len(guests)} guests ({base}, {tree}, {arch}); logs in {logs}", flush=True)
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        for guest, (verdicts, seconds) in zip(
                guests, pool.map(lambda guest: run_guest(guest, target), guests)):
            for verdict in verdicts:
                print(verdict.format(guest.name))
            passed += sum(verdict.good and verdict.ran for verdict in verdicts)
            failed += sum(not verdict.good for verdict in verdicts)
            print(f"      {guest.name} took {seconds:.0f} s", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
