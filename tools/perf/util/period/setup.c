// SPDX-License-Identifier: GPL-2.0
/* What perf record has to ask for, so that fixed periods mean what they say */
#include "period/setup.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <internal/xyarray.h>
#include <linux/string.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "evsel_config.h"
#include "record.h"

static bool has_fixed_period(const struct evsel *evsel)
{
	return !evsel->core.attr.freq && evsel->core.attr.sample_period;
}

/* These count nanoseconds rather than hits, which their format does not tell. */
static bool is_weighted_tracepoint(struct evsel *evsel)
{
	return evsel->core.attr.type == PERF_TYPE_TRACEPOINT &&
	       strstarts(evsel__name(evsel), "sched:sched_stat_");
}

/* Decide whether the samples of an event with a fixed period carry PERF_SAMPLE_PERIOD. */
void evsel__config_period_field(struct evsel *evsel, const struct record_opts *opts)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (opts->period_set || !has_fixed_period(evsel))
		return;

	if (is_weighted_tracepoint(evsel) ||
	    (evsel__is_clock(evsel) && !(attr->sample_type & PERF_SAMPLE_READ))) {
		/* One sample may stand for many periods. */
		evsel__set_sample_bit(evsel, PERIOD);
	} else if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period > 1) {
		/* It would only repeat the attr, and makes some kernels sample every hit. */
		evsel__reset_sample_bit(evsel, PERIOD);
	}
}

static bool looks_like_tracing(struct evsel *evsel)
{
	const u64 fields = PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (attr->freq || attr->sample_period <= 1 || (attr->sample_type & fields) != fields)
		return false;

	return attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && !evsel__is_clock(evsel));
}

static int evsel__confirm_period(struct evsel *evsel)
{
	struct xyarray *fds = evsel->core.fd;
	u64 period = evsel->core.attr.sample_period;

	for (int cpu = 0; fds && cpu < xyarray__max_x(fds); cpu++) {
		for (int thread = 0; thread < xyarray__max_y(fds); thread++) {
			int fd = *(int *)xyarray__entry(fds, cpu, thread);

			if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_PERIOD, &period))
				return -errno;
		}
	}
	return 0;
}

/*
 * Tracers rely on getting every hit of an event with raw data and periods in its
 * samples, whatever period they opened it with. The kernel thins such an event
 * only after PERF_EVENT_IOC_PERIOD. Call this before the events are enabled.
 */
void evlist__confirm_periods(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (looks_like_tracing(evsel) && evsel__confirm_period(evsel))
			pr_warning("Cannot set the period of %s, so every hit may be sampled: %m\n",
				   evsel__name(evsel));
	}
}

/* A -c that was meant for another event leaves holes in a trace. */
void evlist__warn_thinned_tracepoints(struct evlist *evlist, const struct record_opts *opts)
{
	struct evsel *evsel, *first = NULL;
	int nr_events = 0, nr_thinned = 0;
	bool certain = true;

	if (opts->user_interval == ULLONG_MAX || opts->user_interval <= 1)
		return;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_dummy_event(evsel))
			continue;

		nr_events++;
		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !has_fixed_period(evsel) ||
		    evsel__get_config_term(evsel, PERIOD))
			continue;

		if (!nr_thinned++)
			first = evsel;
		/* Some kernels sample every hit if the period is recorded. */
		if (evsel->core.attr.sample_type & PERF_SAMPLE_PERIOD)
			certain = false;
	}
	if (!nr_thinned || nr_events == 1)
		return;

	ui__warning("-c %" PRIu64 " also applies to %s%s:\n%sonly one event in %" PRIu64
		    " is sampled. To record every hit, use -e %s/period=1/.\n",
		    opts->user_interval, evsel__name(first),
		    nr_thinned > 1 ? " and other tracepoints" : "",
		    certain ? "" : "on kernels that honor it, ", opts->user_interval,
		    evsel__name(first));
}
