// SPDX-License-Identifier: GPL-2.0
/* Find out whether the kernel has refused an event because of its clock. */
#include <errno.h>
#include <time.h>
#include <unistd.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>

#include "clock/probe.h"
#include "evsel.h"
#include "perf-sys.h"

static bool opens_with_clock(struct evsel *evsel, clockid_t clockid)
{
	struct perf_event_attr attr = evsel->core.attr;
	int fd;

	attr.clockid = clockid;
	attr.disabled = 1;
	if (evsel->precise_max)
		attr.precise_ip = 0;

	fd = sys_perf_event_open(&attr, perf_thread_map__pid(evsel->core.threads, 0),
				 perf_cpu_map__cpu(evsel->core.cpus, 0).cpu, -1,
				 PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/*
 * Did @evsel fail to open because of its clock? The kernel says only EINVAL, so
 * try the clock that every event accepts. Preserves errno.
 */
bool evsel__refuses_clock(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	bool refuses;

	if (errno != EINVAL || !attr->use_clockid)
		return false;

	refuses = !opens_with_clock(evsel, attr->clockid) &&
		  opens_with_clock(evsel, CLOCK_MONOTONIC);
	errno = EINVAL;
	return refuses;
}
