// SPDX-License-Identifier: GPL-2.0
/* What the samples in a file tell about their periods */
#include "period/streams.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <internal/xyarray.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "sample.h"
#include "symbol_conf.h"
#include "util/hashmap.h"

/* Fields that play no part in telling an event's streams apart are -1. */
struct stream_key {
	u64	id;
	u32	idx;
	u32	cpu;
	u32	tid;
};

struct stream {
	struct stream_key	key;
	u64			id;
	u64			time;
	u64			period;
	bool			seen;
};

/*
 * In frequency mode the kernel picks the periods, so only the samples can
 * tell them: directly, or as the difference between two counter values.
 */
bool evsel__weights_unknown(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return attr->freq && !(attr->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ));
}

/* For output that other programs parse, where the period has to stay a number. */
void evsel__warn_unknown_weights(struct evsel *evsel)
{
	static bool warned;

	if (warned || !evsel__weights_unknown(evsel))
		return;

	warned = true;
	pr_warning("No periods were recorded for %s, so each sample is shown with a period of 1.\n",
		   evsel__name(evsel));
}

/* The text for @sum, the total weight of @evsel or of the group shown with it. */
const char *evsel__event_count_str(struct evsel *evsel, u64 sum, char *buf, size_t size)
{
	bool unknown = evsel__weights_unknown(evsel);
	struct evsel *member;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel)
			unknown |= evsel__weights_unknown(member);
	}
	if (unknown)
		return "unknown (no periods were recorded, each sample weighs 1)";

	scnprintf(buf, size, "%" PRIu64, sum);
	return buf;
}

/* The mean period of a clock's samples that are on time, or 0 for any other event. */
u64 evsel__clock_period(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 period = attr->sample_period;

	if (!period || !evsel__is_clock(evsel))
		return 0;

	/* The kernel takes no shorter one. */
	return max_t(u64, attr->freq ? NSEC_PER_SEC / period : period, 10 * NSEC_PER_USEC);
}

/* Whether a clock's sample includes periods that it missed. Its own is below twice the mean. */
bool evsel__came_late(const struct evsel *evsel, u64 charged)
{
	u64 period = evsel__clock_period(evsel);

	return period && charged / 2 >= period;
}

static bool period_changed(const struct evsel *evsel, u64 old, u64 period)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!attr->freq || !(attr->sample_type & PERF_SAMPLE_PERIOD) || period == old)
		return false;

	/* The random spacing of a clock's samples is no change. */
	return !evsel__is_clock(evsel) || evsel__came_late(evsel, max(old, period));
}

static size_t stream_key__hash(long key, void *ctx __maybe_unused)
{
	const struct stream_key *k = (const void *)key;

	return ((k->id * 8191 + k->idx) * 8191 + k->cpu) * 4194319 + k->tid;
}

static bool stream_key__equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct stream_key *a = (const void *)key1, *b = (const void *)key2;

	return a->id == b->id && a->idx == b->idx && a->cpu == b->cpu && a->tid == b->tid;
}

/* A reader keeps the ids of an event in one row. evlist__id2sid() is slow if there are many. */
static struct perf_sample_id *evsel__sid(struct evsel *evsel, u32 i)
{
	return i < evsel->core.ids ? xyarray__entry(evsel->core.sample_id, 0, i) : NULL;
}

/*
 * Without an id index, the thread of each id is left at 0. The thread map still
 * tells whether the events were CPU-wide, so take the first thread from there.
 */
void evlist__note_thread_map(struct evlist *evlist, const union perf_event *event)
{
	const struct perf_record_thread_map *map = &event->thread_map;
	struct evsel *evsel;

	if (!evlist || event->header.size < sizeof(*map) + sizeof(map->entries[0]))
		return;

	evlist__for_each_entry(evlist, evsel) {
		struct perf_sample_id *sid = evsel__sid(evsel, 0);

		if (sid && !sid->tid)
			sid->tid = map->entries[0].pid;
	}
}

/*
 * A file with neither leaves only the attr to go by. perf record asks for the
 * CPU of CPU-wide samples, and starts those events itself instead of at exec.
 */
bool evsel__guessed_cpu_wide(struct evsel *evsel)
{
	const struct perf_sample_id *sid = evsel__sid(evsel, 0);
	u64 type = evsel->core.attr.sample_type;

	if ((sid && sid->tid) || (type & PERF_SAMPLE_STREAM_ID) || !(type & PERF_SAMPLE_CPU))
		return false;

	return !evsel->core.attr.enable_on_exec &&
	       !evlist__first(evsel->evlist)->core.attr.enable_on_exec;
}

/*
 * The kernel keeps a period for each descriptor that was opened and for each
 * inherited copy of it. Only the stream id names that exactly, and it is seldom
 * recorded, so get as close as the fields of the sample allow.
 */
static struct stream_key stream_key(struct evsel *evsel, const struct perf_sample *sample)
{
	struct stream_key key = { .id = -1, .idx = evsel->core.idx, .cpu = -1, .tid = -1 };
	u64 type = evsel->core.attr.sample_type;
	const struct perf_sample_id *sid;

	if (type & PERF_SAMPLE_STREAM_ID) {
		key.id = sample->stream_id;
		return key;
	}

	sid = evsel__sid(evsel, 0);
	if (type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
		key.id = sample->id;
	else if (!sid || sid->cpu.cpu != -1)
		key.cpu = sample->cpu;

	/* A CPU-wide event keeps its period from one thread to the next. */
	if ((!sid || sid->tid != -1) && !evsel__guessed_cpu_wide(evsel))
		key.tid = sample->tid;
	return key;
}

/* A new entry is zeroed but for its key. */
static struct stream *stream__findnew(struct hashmap **map, const struct stream_key *key)
{
	struct stream *stream;

	if (!*map) {
		struct hashmap *new = hashmap__new(stream_key__hash, stream_key__equal, NULL);

		if (IS_ERR(new))
			return NULL;
		*map = new;
	}
	if (hashmap__find(*map, key, &stream))
		return stream;

	stream = zalloc(sizeof(*stream));
	if (!stream)
		return NULL;

	stream->key = *key;
	if (hashmap__add(*map, &stream->key, stream))
		zfree(&stream);
	return stream;
}

/* Enter each id of @evsel with and without its CPU and its thread. The first one stays. */
static int index_ids(struct hashmap **ids, struct evsel *evsel)
{
	for (u32 i = 0; i < evsel->core.ids; i++) {
		const struct perf_sample_id *sid = evsel__sid(evsel, i);

		for (int known = 0; sid && known < 4; known++) {
			struct stream_key key = {
				.id = -1,
				.idx = evsel->core.idx,
				.cpu = known & 1 ? sid->cpu.cpu : -1,
				.tid = known & 2 ? sid->tid : -1,
			};
			struct stream *entry = stream__findnew(ids, &key);

			if (!entry)
				return -ENOMEM;
			entry->id = entry->id ?: sid->id;
		}
	}
	return 0;
}

static struct stream *find_id(struct hashmap *ids, const struct evsel *evsel, u32 cpu, u32 tid)
{
	struct stream_key key = { .id = -1, .idx = evsel->core.idx, .cpu = cpu, .tid = tid };
	struct stream *entry;

	return ids && hashmap__find(ids, &key, &entry) ? entry : NULL;
}

/* The id to show for a stream: its own, or else the best match in the id index. */
static int stream__set_id(struct stream *stream, struct hashmap **ids, struct evsel *evsel)
{
	const struct stream_key *key = &stream->key;
	const struct stream *entry;

	if (key->id != -1ULL) {
		stream->id = key->id;
		return 0;
	}
	if (!find_id(*ids, evsel, -1, -1) && index_ids(ids, evsel))
		return -ENOMEM;

	entry = find_id(*ids, evsel, key->cpu, key->tid) ?: find_id(*ids, evsel, key->cpu, -1);
	stream->id = entry ? entry->id : 0;
	return 0;
}

/* With PERF_SAMPLE_READ, sample->period has been replaced by a difference of counts. */
static u64 kernel_period(struct evsel *evsel, union perf_event *event,
			 const struct perf_sample *sample)
{
	const u64 ahead = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			  PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
			  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	u64 type = evsel->core.attr.sample_type;

	if ((type & PERF_SAMPLE_READ) && (type & PERF_SAMPLE_PERIOD))
		return event->sample.array[hweight64(type & ahead)];
	return sample->period;
}

/* Describe @sample in @step. The samples of a stream must be added in order. */
int period_streams__add(struct period_streams *streams, struct evsel *evsel,
			union perf_event *event, const struct perf_sample *sample,
			struct period_step *step)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct stream_key key = stream_key(evsel, sample);
	struct stream *stream;

	memset(step, 0, sizeof(*step));
	if (attr->sample_type & PERF_SAMPLE_TIME)
		step->time = sample->time;

	if ((attr->sample_type & PERF_SAMPLE_READ) &&
	    evlist__event2evsel(evsel->evlist, event) != evsel)
		return 0;

	step->overflow = true;
	step->period = kernel_period(evsel, event, sample);

	stream = stream__findnew(&streams->map, &key);
	if (!stream)
		return -ENOMEM;

	if (stream->seen) {
		step->old = stream->period;
		step->changed = period_changed(evsel, step->old, step->period);
		if (step->time > stream->time)
			step->gap = step->time - stream->time;
		step->backward = step->time < stream->time;
	} else if (stream__set_id(stream, &streams->ids, evsel)) {
		return -ENOMEM;
	}

	step->id = stream->id;
	stream->seen = true;
	stream->time = step->time;
	stream->period = step->period;
	return 0;
}

static void streams__delete(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!map)
		return;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__free(map);
}

void period_streams__exit(struct period_streams *streams)
{
	streams__delete(streams->map);
	streams__delete(streams->ids);
	memset(streams, 0, sizeof(*streams));
}

size_t period_step__fprintf(const struct period_step *step, FILE *fp)
{
	return fprintf(fp, "period change: time %" PRIu64 ", id %" PRIu64 ", %" PRIu64
		       " -> %" PRIu64 "\n", step->time, step->id, step->old, step->period);
}
