#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Take the faults of sampling by timer from the selftests' logs. Lines are "QUESTION<tab>ANSWER".

kselftest perf_period:spacing_test -r loop.task_1000.of_one_period 2>&1 |
	sed -n 's/.*by period, phases of 20% read /Five equal phases of a loop of 1 ms, at 1 kHz\t/p'

kselftest perf_period:steal_test -r steal.task_freq.is_in_no_period 2>&1 | sed -nE '
	s/.*:([0-9]+) samples of ([0-9]+),.*/Samples at 1 kHz on a crowded host, of those due\t\1 of \2/p
	s/.*by period, code that took (.*) reads (.*)/The weight there of code that really took\t\2 for \1/p'
