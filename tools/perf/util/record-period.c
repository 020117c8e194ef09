// SPDX-License-Identifier: GPL-2.0
/* What perf record has to ask for, so that fixed periods mean what they say */
#include "record-period.h"

#include <inttypes.h>
#include <limits.h>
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

/* A -c that was meant for another event leaves holes in a trace. */
void evlist__warn_thinned_tracepoints(struct evlist *evlist, const struct record_opts *opts)
{
	struct evsel *evsel, *first = NULL;
	int nr_events = 0, nr_thinned = 0;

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
	}
	if (!nr_thinned || nr_events == 1)
		return;

	ui__warning("-c %" PRIu64 " also applies to %s%s:\nonly one event in %" PRIu64
		    " is sampled. To record every hit, use -e %s/period=1/.\n",
		    opts->user_interval, evsel__name(first),
		    nr_thinned > 1 ? " and other tracepoints" : "", opts->user_interval,
		    evsel__name(first));
}
