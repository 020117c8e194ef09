// SPDX-License-Identifier: GPL-2.0
/* What the samples in a file tell about their periods */
#include "period.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/kernel.h>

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

static size_t stream_key__hash(long key, void *ctx __maybe_unused)
{
	const struct stream_key *k = (const void *)key;

	return ((k->id * 8191 + k->idx) * 8191 + k->cpu) * 8191 + k->tid;
}

static bool stream_key__equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct stream_key *a = (const void *)key1, *b = (const void *)key2;

	return a->id == b->id && a->idx == b->idx && a->cpu == b->cpu && a->tid == b->tid;
}

static struct perf_sample_id *evsel__sid(struct evsel *evsel, u32 i)
{
	return i < evsel->core.ids ? evlist__id2sid(evsel->evlist, evsel->core.id[i]) : NULL;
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
	if (!sid || sid->tid != -1)
		key.tid = sample->tid;
	return key;
}

/* The id to show for a stream: its own, or else the best match in the id index. */
static u64 stream_key__id(const struct stream_key *key, struct evsel *evsel)
{
	u64 id = 0;

	if (key->id != -1ULL)
		return key->id;

	for (u32 i = 0; i < evsel->core.ids; i++) {
		const struct perf_sample_id *sid = evsel__sid(evsel, i);

		if (!sid || (key->cpu != -1U && key->cpu != (u32)sid->cpu.cpu))
			continue;
		if (key->tid == (u32)sid->tid)
			return sid->id;
		if (!id)
			id = sid->id;
	}
	return id;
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

	if (!streams->map) {
		struct hashmap *map = hashmap__new(stream_key__hash, stream_key__equal, NULL);

		if (IS_ERR(map))
			return PTR_ERR(map);
		streams->map = map;
	}

	if (hashmap__find(streams->map, &key, &stream)) {
		step->old = stream->period;
		step->changed = attr->freq && (attr->sample_type & PERF_SAMPLE_PERIOD) &&
				step->period != step->old;
		if (step->time > stream->time)
			step->gap = step->time - stream->time;
	} else {
		stream = malloc(sizeof(*stream));
		if (!stream)
			return -ENOMEM;

		stream->key = key;
		stream->id = stream_key__id(&key, evsel);
		if (hashmap__add(streams->map, &stream->key, stream)) {
			free(stream);
			return -ENOMEM;
		}
	}

	step->id = stream->id;
	stream->time = step->time;
	stream->period = step->period;
	return 0;
}

void period_streams__exit(struct period_streams *streams)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!streams->map)
		return;

	hashmap__for_each_entry(streams->map, entry, bucket)
		free(entry->pvalue);
	hashmap__free(streams->map);
	streams->map = NULL;
}

size_t period_step__fprintf(const struct period_step *step, FILE *fp)
{
	return fprintf(fp, "period change: time %" PRIu64 ", id %" PRIu64 ", %" PRIu64
		       " -> %" PRIu64 "\n", step->time, step->id, step->old, step->period);
}
