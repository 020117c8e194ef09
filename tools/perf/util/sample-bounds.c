// SPDX-License-Identifier: GPL-2.0
/* Find the first and the last sample of an output without reading it again. */
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include "evlist.h"
#include "mmap.h"
#include "sample-bounds.h"

/* The header, and the fields of a sample up to its time and its id. */
#define SAMPLE_HEAD_WORDS	7

/* Records are aligned to 8 bytes, so the end of the ring cuts no word in two. */
static const void *ring_word(const struct mmap *map, u64 pos)
{
	return map->core.base + page_size + (pos & map->core.mask);
}

/* Return: the time of the sample at @pos, or 0 if it has none. */
static u64 sample_time(const struct mmap *map, u64 pos)
{
	u64 head[SAMPLE_HEAD_WORDS], time;

	for (size_t i = 0; i < ARRAY_SIZE(head); i++)
		head[i] = *(const u64 *)ring_word(map, pos + i * sizeof(u64));

	return evlist__parse_sample_timestamp(map->bounds->evlist, (void *)head, &time) ? 0 : time;
}

/* Have perf_mmap__push() widen @bounds by the samples that it takes from @map. */
void sample_bounds__watch(struct sample_bounds *bounds, struct evlist *evlist, struct mmap *map)
{
	bounds->evlist = evlist;
	map->bounds = bounds;
}

/* Look at the records that perf_mmap__read_init() has found, if @map is watched. */
void sample_bounds__scan(struct mmap *map)
{
	struct sample_bounds *bounds = map->bounds;
	u64 pos = map->core.start, left = map->core.end - pos;

	while (bounds && left) {
		const struct perf_event_header *header = ring_word(map, pos);
		u64 time;

		if (header->size < sizeof(*header) || header->size > left)
			break;

		time = header->type == PERF_RECORD_SAMPLE ? sample_time(map, pos) : 0;
		if (time) {
			bounds->first = min(bounds->first ?: time, time);
			bounds->last = max(bounds->last, time);
		}
		pos += header->size;
		left -= header->size;
	}
}
