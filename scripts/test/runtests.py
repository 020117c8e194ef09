#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Boot the guests of the suite SUITE and give a verdict for each case.

Arguments are patterns that select guests. After --builds, only say what those guests need
built: a tree and a part for build.sh on each line.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from machines import Guest, Target, load_guests
from verdict import Expectation, Verdict, judge


def run_guest(guest: Guest, target: Target) -> tuple[list[Verdict], float]:
    boot = guest.boot(target)
    # A guest made for the stock kernel claims no fix: it must simply pass.
    fixes_fail = target.tree == "stock" and guest.lines("kernel") != ["stock"]
    expect = Expectation(fixes_fail, guest.lines("guards"), guest.lines("skips"), guest.lines("crashes"))
    verdicts = judge(guest.lines("run"), boot.outputs, boot.unfinished, expect)
    if boot.error:
        verdicts.append(Verdict(False, "boot", "the guest failed", boot.error))
    return verdicts, boot.seconds


def run_guests(guests: list[Guest], target: Target,
               run: Callable[[Guest, Target], tuple[list[Verdict], float]] = run_guest) -> int:
    """Print each verdict and the totals, and return an exit status."""
    passed = failed = 0
    print(f"==> boot {len(guests)} guests ({target.base}, {target.tree}, {target.arch});",
          f"logs in {target.logs}", flush=True)
    with ThreadPoolExecutor(target.jobs) as pool:
        for guest, (verdicts, seconds) in zip(guests, pool.map(lambda guest: run(guest, target), guests)):
            for verdict in verdicts:
                print(verdict.format(guest.name))
            passed += sum(verdict.good and verdict.ran for verdict in verdicts)
            failed += sum(not verdict.good for verdict in verdicts)
            print(f"      {guest.name} took {seconds:.0f} s", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


def main() -> int:
    target = Target.current()
    suite = os.environ.get("SUITE", "test")
    if sys.argv[1:2] != ["--builds"]:
        return run_guests(load_guests(target, suite, sys.argv[1:]), target)

    guests = load_guests(target, suite, sys.argv[2:])
    for build in dict.fromkeys(build for guest in guests for build in guest.builds(target)):
        print(*build)
    return 0


if __name__ == "__main__":
    sys.exit(main())
