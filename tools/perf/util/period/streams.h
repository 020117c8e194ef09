/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PERIOD_STREAMS_H
#define __PERF_PERIOD_STREAMS_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct hashmap;
struct perf_sample;
union perf_event;

/* The latest sample of each kernel counter, and the ids by CPU and thread. Starts out zeroed. */
struct period_streams {
	struct hashmap	*map;
	struct hashmap	*ids;
};

/**
 * struct period_step - a sample, compared with the previous one of its stream
 * @time:	when it was taken, or 0 if that was not recorded
 * @id:		the stream id or event id, or 0 if the file has neither
 * @gap:	time since the previous sample, or 0 if that is unknown
 * @old:	the period of the previous sample
 * @period:	the period of this one
 * @overflow:	the event took this sample, and was not just read by its group
 * @changed:	the event is in frequency mode, and @period differs from @old;
 *		for a clock, because one of the two came late
 * @backward:	its time is before that of the previous sample
 */
struct period_step {
	u64	time;
	u64	id;
	u64	gap;
	u64	old;
	u64	period;
	bool	overflow;
	bool	changed;
	bool	backward;
};

void evlist__note_thread_map(struct evlist *evlist, const union perf_event *event);
bool evsel__guessed_cpu_wide(struct evsel *evsel);

int period_streams__add(struct period_streams *streams, struct evsel *evsel,
			union perf_event *event, const struct perf_sample *sample,
			struct period_step *step);
void period_streams__exit(struct period_streams *streams);
size_t period_step__fprintf(const struct period_step *step, FILE *fp);

u64 evsel__clock_period(const struct evsel *evsel);
bool evsel__came_late(const struct evsel *evsel, u64 charged);

bool evsel__weights_unknown(const struct evsel *evsel);
void evsel__warn_unknown_weights(struct evsel *evsel);
const char *evsel__event_count_str(struct evsel *evsel, u64 sum, char *buf, size_t size);

#endif /* __PERF_PERIOD_STREAMS_H */
