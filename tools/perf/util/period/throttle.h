/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PERIOD_THROTTLE_H
#define __PERF_PERIOD_THROTTLE_H

#include <stdio.h>
#include <linux/types.h>

struct event_count;
struct evlist;
struct evsel;
struct hashmap;
struct machine;
struct perf_record_throttle;
struct perf_sample;
struct perf_tool;
struct strbuf;
union perf_event;

/**
 * struct throttles - the time that events spent throttled; starts out zeroed
 * @open:	the streams that are throttled now, by stream id
 * @events:	the finished throttles, by evsel index
 * @nr_events:	the size of @events
 * @latest:	the latest time in any record
 */
struct throttles {
	struct hashmap		*open;
	struct throttle_spans	*events;
	size_t			nr_events;
	u64			latest;
};

int throttles__add(struct throttles *throttles, struct evlist *evlist,
		   const struct perf_record_throttle *record);
u64 throttles__nr(const struct throttles *throttles, const struct evsel *evsel);
bool evsel__may_stop_counting(struct evsel *evsel);
u64 throttles__running(const struct throttles *throttles, struct evsel *evsel,
		       const struct event_count *count);
u64 throttles__time(const struct throttles *throttles, const struct evsel *evsel,
		    const struct event_count *count);
void throttles__describe(const struct throttles *throttles, struct evsel *evsel,
			 const struct event_count *count, u64 elapsed, struct strbuf *sb);
void throttles__exit(struct throttles *throttles);

#define DURATION_SIZE	32
const char *duration_str(u64 ns, char buf[DURATION_SIZE]);

size_t perf_event__fprintf_throttle(union perf_event *event, FILE *fp);
int perf_event__process_throttle(const struct perf_tool *tool, union perf_event *event,
				 struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_PERIOD_THROTTLE_H */
