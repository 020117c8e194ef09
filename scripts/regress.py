#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run the tree's own tests unpatched and patched: what passed before must pass.

Arguments are patterns that select guests.
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from machines import Boot, Target, load_guests
from verdict import RESULT, Verdict


def outcomes(boot: Boot) -> dict[str, str]:
    results = (RESULT.fullmatch(line) for text, _ in boot.outputs for line in text.splitlines())
    seen: Counter[str] = Counter()
    found = {}
    for result in filter(None, results):
        seen[result[2]] += 1
        name = result[2] + f", run {seen[result[2]]}" * (seen[result[2]] > 1)
        found[name] = "skipped" if result[3] else "failed" if result[1] else "passed"
    return found


def compare(stock: Boot, patched: Boot) -> list[Verdict]:
    after = outcomes(patched)
    verdicts = [Verdict(False, "boot", "the guest failed", boot.error)
                for boot in (stock, patched) if boot.error]
    for case, before in outcomes(stock).items():
        now = after.get(case, "missing")
        if before == "passed":
            verdicts.append(Verdict(now == "passed", case, "" if now == "passed" else now))
        else:
            verdicts.append(Verdict(True, case, f"{before} unpatched, {now} patched", ran=False))
    if not any(verdict.ran for verdict in verdicts):
        verdicts.append(Verdict(False, "all", "nothing passed unpatched"))
    return verdicts


def main() -> int:
    stock, patched = Target.current("stock"), Target.current()
    guests = load_guests(patched, "upstream", sys.argv[1:])
    passed = failed = 0
    print(f"==> boot {len(guests)} guests on both kernels; logs in {stock.logs} and {patched.logs}",
          flush=True)
    with ThreadPoolExecutor(patched.jobs) as pool:
        boots = [[pool.submit(guest.boot, target) for target in (stock, patched)]
                 for guest in guests]
        for guest, (before, after) in zip(guests, boots):
            for verdict in compare(before.result(), after.result()):
                print(verdict.format(guest.name), flush=True)
                passed += verdict.good and verdict.ran
                failed += not verdict.good
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
