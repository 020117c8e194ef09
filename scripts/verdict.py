# SPDX-License-Identifier: GPL-2.0
"""Judge the TAP that a guest's commands printed."""

import re
import textwrap
from dataclasses import dataclass
from fnmatch import fnmatchcase

RESULT = re.compile(r"(not )?ok \d+ (?:- )?(.*?)(?: *# *(SKIP|XFAIL|XPASS|TODO)\b.*)?")


@dataclass
class Expectation:
    fixes_fail: bool    # the code under test is unpatched
    guards: list[str]   # cases that claim no fix, and pass there too
    skips: list[str]    # cases that cannot run in this guest


@dataclass
class Verdict:
    good: bool
    case: str
    note: str = ""
    output: str = ""
    ran: bool = True

    def format(self, guest: str) -> str:
        word = "FAIL" if not self.good else "ok" if self.ran else "skip"
        line = f"{word:5} {guest}: {self.case}" + (f" ({self.note})" if self.note else "")
        if self.good or not self.output:
            return line
        tail = "\n".join(self.output.splitlines()[-60:])
        return line + "\n" + textwrap.indent(tail, "      | ")


def matches(case: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(case, pattern) for pattern in patterns)


def judge_case(case: str, failed: bool, skipped: bool, output: str, expect: Expectation) -> Verdict:
    if skipped:
        good = matches(case, expect.skips)
        return Verdict(good, case, "" if good else "unexpected skip", output, ran=False)
    if expect.fixes_fail and not matches(case, expect.guards):
        return Verdict(failed, case,
                       "fails unpatched" if failed else "claims a fix, but passes unpatched", output)
    return Verdict(not failed, case, "", output)


def judge_command(command: str, text: str, status: int, expect: Expectation) -> list[Verdict]:
    verdicts = []
    any_failed = False
    output = ""
    for line in text.splitlines():
        result = RESULT.fullmatch(line)
        if not result:
            output += line + "\n"
            continue
        any_failed |= bool(result[1])
        verdicts.append(judge_case(result[2], bool(result[1]), bool(result[3]), output + line, expect))
        output = ""

    plan = re.search(r"^1\.\.(\d+)", text, re.M)
    if not verdicts or not plan or int(plan[1]) != len(verdicts):
        planned = plan[1] if plan else "none"
        verdicts.append(Verdict(False, command, f"{len(verdicts)} cases ran, {planned} planned", text))
    elif status and not any_failed:
        verdicts.append(Verdict(False, command, f"exit status {status}", text))
    return verdicts


def judge(commands: list[str], outputs: list[tuple[str, int]], unfinished: str | None,
          expect: Expectation) -> list[Verdict]:
    """outputs has the text and status of each command that ended; unfinished, the next's text."""
    verdicts = [verdict for command, (text, status) in zip(commands, outputs)
                for verdict in judge_command(command, text, status, expect)]
    left = commands[len(outputs):]
    if unfinished is not None:
        verdicts.append(Verdict(False, left.pop(0), "did not finish", unfinished))
    return verdicts + [Verdict(False, command, "did not start") for command in left]
