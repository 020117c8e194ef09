// SPDX-License-Identifier: GPL-2.0
/* PERF_RECORD_THROTTLE and PERF_RECORD_UNTHROTTLE */
#include "period/throttle.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "period/count.h"
#include "strbuf.h"
#include "util.h"
#include "util/hashmap.h"

/*
 * A task that sleeps while throttled is unthrottled only when it runs again, so
 * each span has to be cut to the length of a tick. That length comes at the end
 * of the file. Until then, keep the spans apart by whole milliseconds, up to the
 * tick of HZ=100.
 */
#define NR_SPAN_BUCKETS	11

/* Throttling is worth a warning above this share of the time. */
#define WARN_PERCENT	3

struct throttle_spans {
	u64	nr_throttles;
	u64	nr[NR_SPAN_BUCKETS];
	u64	ns[NR_SPAN_BUCKETS];
};

struct open_span {
	u64	stream_id;
	u64	start;
	size_t	idx;
};

size_t perf_event__fprintf_throttle(union perf_event *event, FILE *fp)
{
	return fprintf(fp, ": time %" PRI_lu64 ", id %" PRI_lu64 ", stream id %" PRI_lu64 "\n",
		       event->throttle.time, event->throttle.id, event->throttle.stream_id);
}

int perf_event__process_throttle(const struct perf_tool *tool __maybe_unused,
				 union perf_event *event,
				 struct perf_sample *sample __maybe_unused,
				 struct machine *machine __maybe_unused)
{
	if (dump_trace)
		perf_event__fprintf_throttle(event, stdout);
	return 0;
}

/* In seconds, unless that would make something look like nothing. */
const char *duration_str(u64 ns, char buf[DURATION_SIZE])
{
	if (!ns || ns >= NSEC_PER_MSEC)
		scnprintf(buf, DURATION_SIZE, "%.3f s", (double)ns / NSEC_PER_SEC);
	else if (ns >= 100 * NSEC_PER_USEC)
		scnprintf(buf, DURATION_SIZE, "%.1f ms", (double)ns / NSEC_PER_MSEC);
	else if (ns >= NSEC_PER_USEC)
		scnprintf(buf, DURATION_SIZE, "%.1f us", (double)ns / NSEC_PER_USEC);
	else
		scnprintf(buf, DURATION_SIZE, "%" PRIu64 " ns", ns);
	return buf;
}

static size_t stream_id__hash(long key, void *ctx __maybe_unused)
{
	return *(const u64 *)key;
}

static bool stream_id__equal(long key1, long key2, void *ctx __maybe_unused)
{
	return *(const u64 *)key1 == *(const u64 *)key2;
}

static void throttle_spans__add(struct throttle_spans *spans, u64 start, u64 end)
{
	u64 ns = end > start ? end - start : 0;
	size_t bucket = min_t(u64, ns / NSEC_PER_MSEC, NR_SPAN_BUCKETS - 1);

	spans->nr[bucket]++;
	spans->ns[bucket] += ns;
}

/* The records of a stream must be added in order. One whose partner was lost adds no time. */
int throttles__add(struct throttles *throttles, struct evlist *evlist,
		   const struct perf_record_throttle *record)
{
	struct open_span *span;
	struct evsel *evsel;
	u64 stream_id;
	size_t idx;

	if (record->header.size < sizeof(*record))
		return 0;

	evsel = evlist__id2evsel(evlist, record->id);
	if (!evsel)
		return 0;

	idx = evsel->core.idx;
	if (realloc_array_as_needed(throttles->events, throttles->nr_events, idx, NULL))
		return -ENOMEM;

	if (!throttles->open) {
		struct hashmap *map = hashmap__new(stream_id__hash, stream_id__equal, NULL);

		if (IS_ERR(map))
			return PTR_ERR(map);
		throttles->open = map;
	}

	throttles->latest = max_t(u64, throttles->latest, record->time);

	stream_id = record->stream_id;
	if (hashmap__delete(throttles->open, &stream_id, NULL, &span)) {
		if (record->header.type == PERF_RECORD_UNTHROTTLE)
			throttle_spans__add(&throttles->events[span->idx], span->start,
					    record->time);
		free(span);
	}
	if (record->header.type == PERF_RECORD_UNTHROTTLE)
		return 0;

	span = malloc(sizeof(*span));
	if (!span)
		return -ENOMEM;

	*span = (struct open_span) { .stream_id = stream_id, .start = record->time, .idx = idx };
	if (hashmap__add(throttles->open, &span->stream_id, span)) {
		free(span);
		return -ENOMEM;
	}
	throttles->events[idx].nr_throttles++;
	return 0;
}

u64 throttles__nr(const struct throttles *throttles, const struct evsel *evsel)
{
	size_t idx = evsel->core.idx;

	return idx < throttles->nr_events ? throttles->events[idx].nr_throttles : 0;
}

/*
 * A clock keeps counting while it is throttled, unless the kernel stops it with
 * the other events of its group, to keep the ratios between their counts true.
 */
bool evsel__may_stop_counting(struct evsel *evsel)
{
	struct evsel *pos, *leader = evsel__leader(evsel);

	if (leader->forced_leader)
		return !evsel__is_clock(evsel);

	for_each_group_evsel(pos, leader) {
		if (!evsel__is_clock(pos))
			return true;
	}
	return false;
}

/* The running time of @evsel in nanoseconds, or 0 if unknown. A clock counts just that. */
u64 throttles__running(const struct throttles *throttles, struct evsel *evsel,
		       const struct event_count *count)
{
	if (count->running || !evsel__is_clock(evsel))
		return count->running;

	return throttles__nr(throttles, evsel) && evsel__may_stop_counting(evsel) ?
	       0 : count->value;
}

/*
 * The nanoseconds of its running time that @evsel spent throttled, over all of
 * its streams. Without @count, time that a throttled task slept is included.
 */
u64 throttles__time(const struct throttles *throttles, const struct evsel *evsel,
		    const struct event_count *count)
{
	size_t idx = evsel->core.idx, bucket;
	u64 tick = count ? count->tick : 0;
	struct throttle_spans spans;
	struct hashmap_entry *entry;
	u64 ns = 0;

	if (!throttles__nr(throttles, evsel))
		return 0;

	spans = throttles->events[idx];

	/* A span can stay open because its task has gone. Only @count has the tick to limit it. */
	if (count) {
		hashmap__for_each_entry(throttles->open, entry, bucket) {
			const struct open_span *span = entry->pvalue;

			if (span->idx == idx)
				throttle_spans__add(&spans, span->start, throttles->latest);
		}
	}

	for (int i = 0; i < NR_SPAN_BUCKETS; i++)
		ns += tick ? min(spans.ns[i], spans.nr[i] * tick) : spans.ns[i];

	return count && count->running ? min(ns, count->running) : ns;
}

/*
 * Add a line to @sb if throttling cost @evsel enough to warn about. @elapsed,
 * the length of the recording, is the yardstick if the running time is unknown.
 */
void throttles__describe(const struct throttles *throttles, struct evsel *evsel,
			 const struct event_count *count, u64 elapsed, struct strbuf *sb)
{
	u64 running = count ? throttles__running(throttles, evsel, count) : 0;
	double ns = throttles__time(throttles, evsel, count);
	char buf[DURATION_SIZE];

	if (ns <= (running ?: elapsed) / 100.0 * WARN_PERCENT)
		return;

	strbuf_addf(sb, "%s was throttled for %s", evsel__name(evsel), duration_str(ns, buf));
	if (running)
		strbuf_addf(sb, ", %.1f%% of its running time", 100 * ns / running);
	strbuf_addstr(sb, ", and took no samples then.\n");
}

void throttles__exit(struct throttles *throttles)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (throttles->open) {
		hashmap__for_each_entry(throttles->open, entry, bucket)
			free(entry->pvalue);
		hashmap__free(throttles->open);
	}
	free(throttles->events);
	memset(throttles, 0, sizeof(*throttles));
}
