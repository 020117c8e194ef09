/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PERIOD_COVERAGE_H
#define __PERF_PERIOD_COVERAGE_H

#include <stdio.h>
#include <linux/types.h>

#include "period/throttle.h"

struct evlist;
struct evsel;
struct perf_session;
struct period_step;
union perf_event;

/**
 * struct coverage - how the events in a file were sampled; starts out zeroed
 * @throttles:	takes the THROTTLE and UNTHROTTLE records
 * @events:	what the samples and counts add up to, by evsel index
 * @nr_events:	the size of @events
 * @first:	the time of the first sample
 * @last:	the time of the last sample
 */
struct coverage {
	struct throttles	throttles;
	struct event_coverage	*events;
	size_t			nr_events;
	u64			first;
	u64			last;
};

/* There was a sample at @time, unless that is 0. */
static inline void coverage__add_time(struct coverage *coverage, u64 time)
{
	if (time && (!coverage->first || time < coverage->first))
		coverage->first = time;
	if (time > coverage->last)
		coverage->last = time;
}

bool coverage__can_sort(struct perf_session *session);
int coverage__add_sample(struct coverage *coverage, const struct evsel *evsel, u64 weight,
			 const struct period_step *step);
int coverage__add_count(struct coverage *coverage, struct evlist *evlist,
			const union perf_event *event);
void coverage__fprintf(const struct coverage *coverage, struct evlist *evlist, FILE *fp);
void coverage__warn(const struct coverage *coverage, struct evlist *evlist);
void coverage__exit(struct coverage *coverage);

#endif /* __PERF_PERIOD_COVERAGE_H */
