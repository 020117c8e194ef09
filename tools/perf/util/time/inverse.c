// SPDX-License-Identifier: GPL-2.0
/*
 * Ranges in record time. A single time is converted to the clock of the ranges
 * instead, but that would not give the length of an interval.
 */
#include <stdlib.h>
#include <linux/kernel.h>

#include "time/inverse.h"

/* Call this once the map is whole. Return: 0 or a negative errno. */
int time_inverse__find_steps(struct time_inverse *inverse)
{
	const struct clock_map *map = inverse->clock->map;
	int clock = snapshot_clock__of(inverse->clock->id), err = 0;

	for (u32 i = 1; !err && inverse->clock->set && i < map->nr; i++) {
		const struct clock_snapshot *snap = &map->snapshots[i];
		u64 low = min(snap[-1].clock[clock], snap->clock[clock]);
		u64 high = max(snap[-1].clock[clock], snap->clock[clock]);
		/* The step can be anywhere between the two, and the clock can be slewed. */
		u64 margin = 2 * clock_snapshot__elapsed(snap - 1, snap);

		if (snap->flags & SNAPSHOT_F_STEP)
			err = time_ranges__add(&inverse->steps, low - min(low, margin),
					       high + margin);
	}
	return err ?: time_ranges__index(&inverse->steps);
}

/* If not, the clock passed @range at most once, and clock_map__time_of() finds where. */
bool time_inverse__near_step(const struct time_inverse *inverse, const struct time_range *range)
{
	return time_ranges__meet(&inverse->steps, *range);
}

/* Near a step, the clock can have passed through @range several times, or never. */
static int add_passes(const struct time_inverse *inverse, const struct time_range *range,
		      struct time_ranges *times)
{
	const struct time_clock *clock = inverse->clock;
	u64 last = clock->map->snapshots[clock->map->nr - 1].time;
	u64 then = time_clock__convert(clock, last);
	struct clock_range *passes;
	int nr, err = 0;

	nr = clock_map__ranges(clock->map, clock->id, range->start, range->end, &passes);
	if (nr < 0)
		return nr;

	/* A pass ends before it starts if the record clock was set back. Use the range as it is. */
	for (int i = 0; !err && i < nr; i++) {
		err = passes[i].start <= passes[i].end ?
		      time_ranges__add(times, passes[i].start, passes[i].end) :
		      time_ranges__add(times, range->start, range->end);
	}
	free(passes);

	/* The records of a pipe can be ahead of its snapshots. */
	if (!err && range->end > then && inverse->pipe) {
		err = time_ranges__add(times, time__later(last, max(range->start, then) - then),
				       time__later(last, range->end - then));
	}
	return err;
}

static u64 time_of(const struct time_clock *clock, u64 value)
{
	if (!clock->set || !time_is_stamp(value))
		return value;
	return clock_map__time_of(clock->map, clock->id, value);
}

/* Add the record times of @range to @times, after an update. Return: 0 or a negative errno. */
int time_inverse__add(const struct time_inverse *inverse, const struct time_range *range,
		      struct time_ranges *times)
{
	if (inverse->pipe ? inverse->stepped : time_inverse__near_step(inverse, range))
		return add_passes(inverse, range, times);
	return time_ranges__add(times, time_of(inverse->clock, range->start),
				time_of(inverse->clock, range->end));
}

/* Bring @inverse->spans up to date. Return: 0 or a negative errno. */
int time_inverse__update(struct time_inverse *inverse)
{
	const struct time_clock *clock = inverse->clock;
	u32 nr = clock->set ? clock->map->nr : 1;
	int err = 0;

	if (inverse->nr_snapshots == nr)
		return 0;

	inverse->nr_snapshots = nr;
	inverse->stepped = clock->set && clock_map__has_steps(clock->map);
	time_ranges__exit(&inverse->spans);

	for (u32 i = 0; !err && i < inverse->ranges->nr_spans; i++)
		err = time_inverse__add(inverse, &inverse->ranges->span[i], &inverse->spans);
	return err ?: time_ranges__index(&inverse->spans);
}

void time_inverse__exit(struct time_inverse *inverse)
{
	time_ranges__exit(&inverse->spans);
	time_ranges__exit(&inverse->steps);
}
