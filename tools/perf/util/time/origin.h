/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_ORIGIN_H
#define __PERF_TIME_ORIGIN_H

#include <stdbool.h>
#include <linux/types.h>
#include "sample.h"
#include "time/ranges.h"

struct evsel;
struct perf_session;
union perf_event;

/**
 * struct event_origin - when and where the kernel wrote a record.
 * @evsel: its event, if it has any of the rest.
 * @time: its stamp, inside the record; NULL if it has none.
 * @period: for a sample that has one, its period; or 0.
 * @who: the thread and the CPU, as far as it names them.
 */
struct event_origin {
	struct evsel		*evsel;
	u64			*time;
	u64			period;
	struct range_scope	who;
};

struct event_origin perf_session__origin(struct perf_session *session, union perf_event *event);
u32 evsel__stamp_offset(const struct evsel *evsel);
bool perf_event__updates_total(const union perf_event *event);

static inline struct range_scope perf_sample__scope(const struct perf_sample *sample)
{
	return (struct range_scope){ sample->pid, sample->tid, sample->cpu };
}

#endif /* __PERF_TIME_ORIGIN_H */
