#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""quick.py PERF OLD-PERF SHELL-TESTS: run the tests of perf that the guests list, on this machine."""

import configparser
import glob
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from machines import SCRIPTS, Target, load_guests
from verdict import Expectation, Verdict, judge

LEFT_OUT = "left out"   # what tap.sh says of the cases in PERF_TEST_SKIP


def list_tests(target: Target) -> list[str]:
    """Only the names are taken: the rest of a guest's command can load a module."""
    commands = "\n".join(line for guest in load_guests(target, "test", []) for line in guest.lines("run"))
    return list(dict.fromkeys(shlex.split(words)[0]
                              for words in re.findall(r"\bperf-(?:unit|shell)-test (.*)", commands)))


def listed_skips(test: str) -> list[tuple[str, str, str]]:
    """Each case of quick.ini, with what it says when it skips and with the reason."""
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.read(SCRIPTS / "test/quick.ini")
    return [(case, section.get("says", LEFT_OUT), reason) for reason, section in parser.items()
            for case in section.get(test, "").splitlines() if case]


def run_test(test: str, logs: Path, shell: str, env: dict[str, str]) -> tuple[list[Verdict], float]:
    listed = listed_skips(test)
    left_out = "\n".join(case for case, says, _ in listed if says == LEFT_OUT)
    command = (["bash", f"{shell}/{test}"] if test.endswith(".sh") else
               [f"{SCRIPTS}/qemu/rootfs/perf-unit-test", test])
    log = logs / f"quick-{test.removesuffix('.sh').replace(' ', '-')}.tap"
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as home, log.open("w") as file:
        status = subprocess.call(["timeout", "-k", "5", "300", *command], cwd=home,
                                 env=env | {"HOME": home, "PERF_TEST_SKIP": left_out},
                                 stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    text = log.read_text(errors="replace")
    skips = {name: reason for name, said in re.findall(r"^ok \d+ (.*?) # SKIP *(.*)", text, re.M)
             for case, says, reason in listed if fnmatchcase(name, case) and fnmatchcase(said, says)}
    expect = Expectation(fixes_fail=False, guards=[], skips=[glob.escape(name) for name in skips])
    # A test exits with 2 if all of its cases skipped.
    verdicts = judge([test], [(text, 0 if status == 2 and skips else status)], None, expect)
    for verdict in verdicts:
        verdict.note = skips.get(verdict.case, verdict.note)
    return verdicts, time.monotonic() - start


def may_record(perf: str) -> bool:
    return not subprocess.run([perf, "record", "-BN", "--no-bpf-event", "-e", "page-faults:u", "-o", "-",
                               "true"], capture_output=True).returncode


def main() -> int:
    perf, old_perf, shell = sys.argv[1:]
    target = Target.current()
    tests = list_tests(target)
    if not tests:
        sys.exit("error: these topics have no test of perf; 'make test' runs the kernel's")
    # The tests get nothing else. Above all not PERF_TEST_SET_CLOCK, as this machine is not theirs.
    env = {"PATH": f"{Path(perf).parent}:{os.environ['PATH']}", "PERF_TEST_OLD_PERF": old_perf,
           "PERF_CONFIG_NOSYSTEM": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    barred = [] if may_record(old_perf) else [test for test in tests if test.endswith(".sh")]
    tests = [test for test in tests if test not in barred]

    passed = failed = 0
    print(f"==> run {len(tests)} tests on this machine ({target.base}); logs in {target.logs}", flush=True)
    with ThreadPoolExecutor(target.jobs) as pool:
        results = pool.map(lambda test: run_test(test, target.logs, shell, env), tests)
        for test, (verdicts, seconds) in zip(tests, results):
            for verdict in verdicts:
                print(verdict.format(test))
            passed += sum(verdict.good and verdict.ran for verdict in verdicts)
            failed += sum(not verdict.good for verdict in verdicts)
            print(f"      {test} took {seconds:.0f} s", flush=True)
    if barred:
        failed += 1
        print(f"FAIL  {len(barred)} shell tests did not run, as perf may not record even its own child.",
              "That takes root or a kernel.perf_event_paranoid of at most 2, and in a container",
              "permission for perf_event_open(). 'make test' needs neither.", sep="\n      ")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
