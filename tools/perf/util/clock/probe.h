/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_PROBE_H
#define __PERF_CLOCK_PROBE_H

#include <stdbool.h>

struct evsel;

bool evsel__refuses_clock(struct evsel *evsel);

#endif /* __PERF_CLOCK_PROBE_H */
