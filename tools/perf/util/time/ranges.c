// SPDX-License-Identifier: GPL-2.0
/* A set of time ranges, in which a time is found in logarithmic time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "time/ranges.h"

/* Return: 0, -E2BIG past TIME_RANGES_MAX, or -ENOMEM. */
int time_ranges__add(struct time_ranges *ranges, u64 start, u64 end)
{
	if (ranges->nr == TIME_RANGES_MAX)
		return -E2BIG;

	if (ranges->nr == ranges->nr_alloc) {
		u32 nr = 2 * ranges->nr_alloc ?: 4;
		void *mem = realloc(ranges->range, nr * sizeof(*ranges->range));

		if (!mem)
			return -ENOMEM;
		ranges->range = mem;
		ranges->nr_alloc = nr;
	}

	ranges->range[ranges->nr++] = (struct time_range){ start, end };
	return 0;
}

static int range_cmp(const void *a, const void *b)
{
	const struct time_range *ra = a, *rb = b;

	return COMPARE(ra->start, rb->start);
}

/* Make the ranges that have been added searchable. Return: 0 or -ENOMEM. */
int time_ranges__index(struct time_ranges *ranges)
{
	struct time_range *span;
	u32 nr = 0;

	ranges->nr_spans = 0;
	if (!ranges->nr)
		return 0;

	span = realloc(ranges->span, ranges->nr * sizeof(*span));
	if (!span)
		return -ENOMEM;

	memcpy(span, ranges->range, ranges->nr * sizeof(*span));
	qsort(span, ranges->nr, sizeof(*span), range_cmp);
	for (u32 i = 0; i < ranges->nr; i++) {
		if (nr && span[i].start <= span[nr - 1].end)
			span[nr - 1].end = max(span[nr - 1].end, span[i].end);
		else
			span[nr++] = span[i];
	}

	ranges->span = span;
	ranges->nr_spans = nr;
	return 0;
}

void time_ranges__exit(struct time_ranges *ranges)
{
	free(ranges->range);
	free(ranges->span);
	memset(ranges, 0, sizeof(*ranges));
}

/* The index of the first span that ends at @time or later. */
static u32 first_span(const struct time_ranges *ranges, u64 time)
{
	u32 lo = 0, hi = ranges->nr_spans;

	while (lo < hi) {
		u32 mid = lo + (hi - lo) / 2;

		if (ranges->span[mid].end < time)
			lo = mid + 1;
		else
			hi = mid;
	}
	return lo;
}

bool time_ranges__contain(const struct time_ranges *ranges, u64 time)
{
	u32 i = first_span(ranges, time);

	return i < ranges->nr_spans && ranges->span[i].start <= time;
}

/* Is @time in the ranges? Set @around to all next to it of which the same is true. */
bool time_ranges__stretch(const struct time_ranges *ranges, u64 time, struct time_range *around)
{
	u32 i = first_span(ranges, time);

	if (i < ranges->nr_spans && ranges->span[i].start <= time) {
		*around = ranges->span[i];
		return true;
	}

	around->start = i ? ranges->span[i - 1].end + 1 : 0;
	around->end = i < ranges->nr_spans ? ranges->span[i].start - 1 : TIME_RANGE_OPEN_END;
	return false;
}

/*
 * Return for how long @interval is inside the ranges. Unless that is 0, shrink
 * it to the first and the last time that are.
 */
u64 time_ranges__cut(const struct time_ranges *ranges, struct time_range *interval)
{
	const struct time_range whole = *interval;
	u64 length = 0;

	for (u32 i = first_span(ranges, whole.start);
	     i < ranges->nr_spans && ranges->span[i].start <= whole.end; i++) {
		u64 start = max(ranges->span[i].start, whole.start);
		u64 end = min(ranges->span[i].end, whole.end);

		if (start == end)
			continue;
		if (!length)
			interval->start = start;
		interval->end = end;
		length += end - start;
	}
	return length;
}

/* Is any moment of @interval in the ranges? */
bool time_ranges__meet(const struct time_ranges *ranges, struct time_range interval)
{
	u32 i = first_span(ranges, interval.start);

	return i < ranges->nr_spans && ranges->span[i].start <= interval.end;
}
