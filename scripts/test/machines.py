# SPDX-License-Identifier: GPL-2.0
"""Read scripts/test/guests/*.ini, which docs/testing.md describes, and boot those guests."""

import configparser
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1]
BOOT_KEYS = {"cpus": "CPUS", "append": "APPEND", "qemu": "QEMU_ARGS", "node": "NODE",
             "python": "PYTHON", "tools": "TOOLS", "perf": "PERF", "poke": "POKE",
             "bpftrace": "BPFTRACE", "nginx": "NGINX", "chrony": "CHRONY", "peer": "PEER",
             "timesyncd": "TIMESYNCD", "pmu": "PMU", "timeout": "TIMEOUT"}
KEYS = {"suite", "arch", "base", "kernel", "flavour", "env", "run", "guards", "skips", "crashes",
        "chance_skips", "builds", "figures", *BOOT_KEYS}
# The parts of build.sh, each with what shows in a command that needs it.
PARTS = {"kernel": "", "selftests": "kselftest|stolen-test", "measure": "/measure/", "demo": "requests-test",
         "perf": r"\b(perf-shell|perf-unit|fixture|requests|stolen)-test\b"}


@dataclass
class Target:
    base: str
    arch: str
    tree: str
    logs: Path
    jobs: int
    topics: list[str]   # those whose tests are to run

    @staticmethod
    def current(tree: str = "") -> "Target":
        base, arch, tree, logs, jobs, *topics = subprocess.check_output(
            ["bash", "-c", '. "$0"; printf "%s\\n" "$BASE" "$ARCH" "$TREE" "$logs" "$JOBS"; tested_topics',
             SCRIPTS / "lib.sh"], env=os.environ | ({"TREE": tree} if tree else {}),
            text=True).splitlines()
        return Target(base, arch, tree, Path(logs), int(jobs), topics)

    @property
    def kernel(self) -> str:
        return "stock" if self.tree == "stock" else "patched"


@dataclass
class Boot:
    outputs: list[tuple[str, int]]  # the text and the exit status of each command that ended
    unfinished: str | None          # the text of a command that began and did not end
    error: str                      # empty unless the guest failed
    seconds: float


@dataclass
class Guest:
    name: str
    settings: dict[str, list[str]]

    def lines(self, key: str) -> list[str]:
        return self.settings.get(key, [])

    def words(self, key: str) -> list[str]:
        return " ".join(self.lines(key)).split()

    def runs_on(self, target: Target) -> bool:
        return all(value in (self.words(key) or [value]) for key, value in
                   (("arch", target.arch), ("base", target.base), ("kernel", target.kernel)))

    def builds(self, target: Target) -> list[tuple[str, str]]:
        """The tree and the part of build.sh for each thing that its commands use."""
        commands = "\n".join(self.lines("run"))
        return ([(target.tree, part) for part, sign in PARTS.items() if re.search(sign, commands)]
                + [("stock", "perf")] * ("with-both-perfs" in commands))

    def boot(self, target: Target) -> Boot:
        job = "".join(f"export {name}={shlex.quote(os.environ.get(name, ''))}\n"
                      for name in self.words("env"))
        job += "".join(f"echo '@@ begin'; bash -c {shlex.quote(command)}; "
                       "printf '\\n@@ end %d\\n' $?\n" for command in self.lines("run"))
        env = os.environ | {name: " ".join(self.lines(key)) for key, name in BOOT_KEYS.items()}
        env["TIMEOUT"] = env["TIMEOUT"] or os.environ.get("TIMEOUT", "")
        env |= {"TREE": target.tree, "CONSOLE_LOG": str(target.logs / f"{self.name}.console")}
        env |= {"FLAVOUR": flavour for flavour in self.words("flavour")}
        target.logs.mkdir(parents=True, exist_ok=True)
        log = target.logs / f"{self.name}.tap"
        start = time.monotonic()
        with log.open("w") as file:
            qemu = subprocess.run([SCRIPTS / "qemu/boot.sh", job], env=env, stdout=file,
                                  stderr=subprocess.PIPE, text=True, errors="replace")
        outputs = re.findall(r"^@@ begin\n(.*?)(?:^@@ end (\d+)$|\Z)",
                             log.read_text(errors="replace"), re.M | re.S)
        return Boot([(text, int(status)) for text, status in outputs if status],
                    next((text for text, status in outputs if not status), None),
                    f"{qemu.stderr}status {qemu.returncode}" if qemu.returncode else "",
                    time.monotonic() - start)


def read_settings(section: configparser.SectionProxy, words: set[str]) -> dict[str, list[str]]:
    """A key written "key@word" counts only if that is one of the words."""
    settings: dict[str, list[str]] = {}
    for qualified, value in section.items():
        key, *only = qualified.split("@")
        if key not in KEYS:
            sys.exit(f"error: guest {section.name} has an unknown key, {key}")
        if set(only) <= words:
            settings.setdefault(key, []).extend(filter(None, value.splitlines()))
    return settings


def read_guests(target: Target, paths: Iterable[Path]) -> list[Guest]:
    """A section is one guest, or one for each word of its "pmu"."""
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.read(sorted(paths))
    words = {target.arch, target.base, target.kernel, *target.topics}
    guests = []
    for name in parser.sections():
        guest = Guest(name, read_settings(parser[name], words))
        guests += [Guest(f"{name}-{pmu.replace(':', '-')}",
                         read_settings(parser[name], words | {pmu.split(":")[0]}) | {"pmu": [pmu]})
                   for pmu in guest.words("pmu")] or [guest]
    return guests


def select_guests(guests: list[Guest], target: Target, suite: str, patterns: list[str]) -> list[Guest]:
    guests = [guest for guest in guests if guest.lines("run") and guest.runs_on(target)
              and (guest.words("suite") or ["test"]) == [suite]]
    for pattern in patterns:
        if not any(fnmatchcase(guest.name, pattern.lower()) for guest in guests):
            sys.exit(f"error: no guest matches {pattern}; there are: "
                     + " ".join(guest.name for guest in guests))
    return [guest for guest in guests
            if any(fnmatchcase(guest.name, pattern.lower()) for pattern in patterns or "*")]


def load_guests(target: Target, suite: str, patterns: list[str]) -> list[Guest]:
    return select_guests(read_guests(target, SCRIPTS.glob("test/guests/*.ini")), target, suite, patterns)
