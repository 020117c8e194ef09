#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Boot the guests of the suite SUITE and give a verdict for each case.

Arguments are patterns that select guests.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from machines import Guest, Target, load_guests
from verdict import Expectation, Verdict, judge


def run_guest(guest: Guest, target: Target) -> tuple[list[Verdict], float]:
    boot = guest.boot(target)
    # A guest made for the stock kernel claims no fix: it must simply pass.
    fixes_fail = target.tree == "stock" and guest.lines("kernel") != ["stock"]
    verdicts = judge(guest.lines("run"), boot.outputs, boot.unfinished,
                     Expectation(fixes_fail, guest.lines("guards"), guest.lines("skips")))
    if boot.error:
        verdicts.append(Verdict(False, "boot", "the guest failed", boot.error))
    return verdicts, boot.seconds


def main() -> int:
    target = Target.current()
    guests = load_guests(target, os.environ.get("SUITE", "test"), sys.argv[1:])

    passed = failed = 0
    print(f"==> boot {len(guests)} guests ({target.base}, {target.tree}, {target.arch});",
          f"logs in {target.logs}", flush=True)
    with ThreadPoolExecutor(target.jobs) as pool:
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
