// SPDX-License-Identifier: GPL-2.0
/*
 * The piecewise linear conversion from record times to other clocks that a table
 * of snapshots defines. Its inverse is a search along the same lines, so the two
 * cannot disagree.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "clock/map.h"

static const clockid_t snapshot_clockids[SNAPSHOT_NR_CLOCKS] = {
	[SNAPSHOT_MONO]		= CLOCK_MONOTONIC,
	[SNAPSHOT_RAW]		= CLOCK_MONOTONIC_RAW,
	[SNAPSHOT_BOOT]		= CLOCK_BOOTTIME,
	[SNAPSHOT_REAL]		= CLOCK_REALTIME,
	[SNAPSHOT_TAI]		= CLOCK_TAI,
	[SNAPSHOT_LOCAL]	= CLOCKID_LOCAL,
	[SNAPSHOT_COUNTER]	= CLOCKID_COUNTER,
};

/* Return: the index of @clockid in a snapshot, or -1 if it has none. */
int snapshot_clock__of(clockid_t clockid)
{
	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++) {
		if (snapshot_clockids[i] == clockid)
			return i;
	}
	return -1;
}

clockid_t snapshot_clock__id(enum snapshot_clock clock)
{
	return snapshot_clockids[clock];
}

/*
 * The record times in [start, end) convert along a line through snapshot
 * @anchor. It has the slope between snapshots @rate - 1 and @rate, or 1 if
 * @rate is 0.
 */
struct clock_piece {
	u64	start;
	u64	end;
	u32	anchor;
	u32	rate;
};

static s64 delta(u64 from, u64 to)
{
	return (s64)to - (s64)from;
}

/* About 52 days. Beyond it a double moves in jumps, and time could go back. */
#define MAX_REACH	((s64)1 << 52)

/*
 * Return @base + @offset * @rise / @run, limited to [0, INT64_MAX]. Only the
 * departure from a slope of 1 is computed in floating point, so clocks that
 * run at the same rate convert exactly.
 */
static u64 follow_line(u64 base, s64 offset, s64 rise, s64 run)
{
	s64 correction = 0, result;

	if (rise > 0 && run > 0 && rise != run) {
		double skew = (double)(rise - run) / run;
		s64 reach = max(offset, -MAX_REACH);

		reach = min(reach, MAX_REACH);
		correction = reach * max(-0.5, min(skew, 0.5));
	}

	if (__builtin_add_overflow(offset, correction, &result) ||
	    __builtin_add_overflow(result, (s64)base, &result))
		return offset < 0 ? 0 : INT64_MAX;

	return result < 0 ? 0 : result;
}

/* Return @base + @offset * @slope, limited to [0, INT64_MAX]. */
static u64 follow_slope(u64 base, s64 offset, double slope)
{
	double moved = offset * slope;

	if (moved >= (double)INT64_MAX)
		return INT64_MAX;
	if (moved <= -(double)INT64_MAX)
		return 0;

	return follow_line(base, moved, 0, 0);
}

/*
 * Return what @clock reads at record time @time, if it passes through @anchor
 * at the rate it had between @from and @to. Those may be the same snapshot,
 * for the rate of the record clock. @clock must count nanoseconds.
 */
u64 clock_snapshot__project(const struct clock_snapshot *anchor,
			    const struct clock_snapshot *from,
			    const struct clock_snapshot *to,
			    enum snapshot_clock clock, u64 time)
{
	return follow_line(anchor->clock[clock],
			   delta(anchor->time, min_t(u64, time, INT64_MAX)),
			   delta(from->clock[clock], to->clock[clock]),
			   delta(from->time, to->time));
}

/*
 * Fill @pieces for the interval that snapshot @i ends; either may be empty. @rate
 * follows the latest interval without a step.
 */
static void clock_map__split_interval(const struct clock_map *map, u32 i, u32 *rate,
				      struct clock_piece pieces[2])
{
	const struct clock_snapshot *prev = &map->snapshots[i - 1], *next = prev + 1;
	s64 elapsed = clock_snapshot__elapsed(prev, next), passed = delta(prev->time, next->time);
	u64 old_end = next->time, new_start = next->time;

	if (next->flags & SNAPSHOT_F_STEP) {
		s64 boot = delta(prev->clock[SNAPSHOT_BOOT], next->clock[SNAPSHOT_BOOT]);

		/*
		 * If the record clock itself jumped, a record's time shows on
		 * which side of the step it lies. Otherwise that is a guess.
		 * Setting a clock wakes the recorder, so such a step is close
		 * to @next. Around a sleep the recorder is frozen for a while
		 * on both sides.
		 */
		old_end = prev->time + elapsed;
		new_start = next->time - min_t(u64, next->time, elapsed);

		if (passed > 0) {
			old_end = min(old_end,
				      boot > elapsed ? prev->time + passed / 2 : next->time);
			new_start = max(new_start, old_end);
		}
	} else if (passed > 0) {
		*rate = i;
	}

	pieces[0] = (struct clock_piece){ prev->time, old_end, i - 1, *rate };
	pieces[1] = (struct clock_piece){ new_start, next->time, i, *rate };
}

static int piece_cmp(const void *a, const void *b)
{
	const struct clock_piece *pa = a, *pb = b;

	if (pa->start != pb->start)
		return pa->start < pb->start ? -1 : 1;
	return (int)pa->anchor - (int)pb->anchor;
}

/* If the record clock was set back, pieces overlap. Cut them, so that each time has one. */
static void clock_map__sort_pieces(struct clock_map *map)
{
	u64 covered = 0;
	u32 nr = 0;

	qsort(map->pieces, map->nr_pieces, sizeof(*map->pieces), piece_cmp);

	for (u32 i = 0; i < map->nr_pieces; i++) {
		struct clock_piece piece = map->pieces[i];

		if (piece.end <= covered)
			continue;

		piece.start = max(piece.start, covered);
		covered = piece.end;
		map->pieces[nr++] = piece;
	}
	map->nr_pieces = nr;
}

/* Make room for the pieces of @nr snapshots. Return: 0 or -ENOMEM. */
int clock_map__reserve_index(struct clock_map *map, u32 nr)
{
	void *mem = realloc(map->pieces, 2 * nr * sizeof(*map->pieces));

	if (!mem)
		return -ENOMEM;

	map->pieces = mem;
	return 0;
}

/* Extend the pieces over the snapshots from @first on. With 0, start afresh. */
void clock_map__index(struct clock_map *map, u32 first)
{
	bool sorted = true;

	if (!first) {
		map->nr_pieces = 0;
		map->rate = 0;
	}

	for (u32 i = first ?: 1; i < map->nr; i++) {
		struct clock_piece pieces[2];

		clock_map__split_interval(map, i, &map->rate, pieces);

		for (int j = 0; j < 2; j++) {
			if (pieces[j].start >= pieces[j].end)
				continue;
			if (map->nr_pieces && pieces[j].start < map->pieces[map->nr_pieces - 1].end)
				sorted = false;
			map->pieces[map->nr_pieces++] = pieces[j];
		}
	}

	if (!sorted)
		clock_map__sort_pieces(map);
}

/* Return the line that converts @time. Times that no piece covers are extrapolated. */
static struct clock_piece clock_map__find(const struct clock_map *map, u64 time)
{
	struct clock_piece beyond = { .anchor = map->nr - 1, .rate = map->rate };
	u32 lo = 0, hi = map->nr_pieces;

	while (lo < hi) {
		u32 mid = lo + (hi - lo) / 2;

		if (map->pieces[mid].start <= time)
			lo = mid + 1;
		else
			hi = mid;
	}

	if (lo && time < map->pieces[lo - 1].end)
		return map->pieces[lo - 1];

	if (map->nr_pieces && time < map->snapshots[map->nr - 1].time)
		return map->pieces[lo ? lo - 1 : 0];

	return beyond;
}

/* How fast did @clock run in the interval that snapshot @i ends? 0 if unknown. */
static double clock_map__slope(const struct clock_map *map, enum snapshot_clock clock, u32 i)
{
	const struct clock_snapshot *to = &map->snapshots[i];
	s64 rise, run;

	if (!i || i >= map->nr || (to->flags & SNAPSHOT_F_STEP))
		return 0;

	rise = delta(to[-1].clock[clock], to->clock[clock]);
	run = delta(to[-1].time, to->time);
	return rise > 0 && run > 0 ? (double)rise / run : 0;
}

/*
 * Follow the local clock or the counter. Where NTP changed the rate of the record
 * clock between two snapshots, a straight line is off by up to 25 us for a change
 * of 1000 ppm in 100 ms. So keep to the rate before and the rate after, and bend
 * where those two lines meet.
 */
static u64 clock_map__follow_hardware(const struct clock_map *map, const struct clock_piece *line,
				      enum snapshot_clock clock, u64 time)
{
	const struct clock_snapshot *anchor = &map->snapshots[line->anchor];
	s64 offset = delta(anchor->time, min_t(u64, time, INT64_MAX));
	double slope = clock_map__slope(map, clock, line->rate);
	u64 base = anchor->clock[clock];

	if (!slope && clock == SNAPSHOT_COUNTER)
		return follow_slope(base, offset, (double)map->host.counter_hz / NSEC_PER_SEC);

	if (slope && line->rate == line->anchor + 1 && (anchor[1].flags & SNAPSHOT_F_RATE)) {
		double before = clock_map__slope(map, clock, line->rate - 1);
		double after = clock_map__slope(map, clock, line->rate + 1);

		if (before && after && (before - slope) * (slope - after) > 0) {
			s64 span = min(delta(anchor->time, anchor[1].time), MAX_REACH);
			s64 bend = span * ((slope - after) / (before - after));

			if (offset <= bend)
				return follow_slope(base, offset, before);
			return follow_slope(follow_slope(base, bend, before), offset - bend, after);
		}
	}

	if (!slope || slope == 1)
		return follow_line(base, offset, 0, 0);
	return follow_slope(base, offset, slope);
}

static u64 clock_map__follow(const struct clock_map *map, const struct clock_piece *line,
			     enum snapshot_clock clock, u64 time)
{
	const struct clock_snapshot *to = &map->snapshots[line->rate];

	if (clock >= SNAPSHOT_NR_POSIX)
		return clock_map__follow_hardware(map, line, clock, time);

	return clock_snapshot__project(&map->snapshots[line->anchor], line->rate ? to - 1 : to, to,
				       clock, time);
}

/**
 * clock_map__convert - Convert a record time to another clock
 * @map:	The map
 * @clockid:	A clock for which clock_map__has() is true
 * @time:	The record time
 *
 * Return: the time in @clockid, or the cycles of the counter, limited to
 * [0, INT64_MAX].
 */
u64 clock_map__convert(const struct clock_map *map, clockid_t clockid, u64 time)
{
	struct clock_piece line = clock_map__find(map, time);

	return clock_map__follow(map, &line, snapshot_clock__of(clockid), time);
}

/* Return the first time in [lo, hi] that converts to @value or more, or else hi. */
static u64 clock_map__reach(const struct clock_map *map, const struct clock_piece *line,
			    enum snapshot_clock clock, u64 lo, u64 hi, u64 value)
{
	while (lo < hi) {
		u64 mid = lo + (hi - lo) / 2;

		if (clock_map__follow(map, line, clock, mid) < value)
			lo = mid + 1;
		else
			hi = mid;
	}
	return lo;
}

/* Find the part of @line that converts into [start, end]. */
static bool clock_map__clip(const struct clock_map *map, const struct clock_piece *line,
			    enum snapshot_clock clock, u64 start, u64 end,
			    struct clock_range *range)
{
	u64 from = line->start, to = line->end - 1;
	u64 low = clock_map__follow(map, line, clock, from);
	u64 high = clock_map__follow(map, line, clock, to);

	if (high < start || low > end)
		return false;

	range->start = low < start ? clock_map__reach(map, line, clock, from, to, start) : from;
	range->end = high > end ? clock_map__reach(map, line, clock, from, to, end + 1) - 1 : to;
	range->mono_start = clock_map__follow(map, line, SNAPSHOT_MONO, range->start);
	range->mono_end = clock_map__follow(map, line, SNAPSHOT_MONO, range->end);
	return range->start <= range->end;
}

/**
 * clock_map__ranges - Find the stretches of a recording in which a clock was in a range
 * @map:	The map
 * @clockid:	A clock for which clock_map__has() is true
 * @start:	The first time of the range, in @clockid
 * @end:	The last; UINT64_MAX leaves the range open
 * @ranges:	Set to the stretches in the order in which they happened, for the
 *		caller to free
 *
 * This is the inverse of clock_map__convert(), from the first snapshot to the
 * last. There are several stretches if the clock was set back and entered the
 * range again, and none if it skipped it. A step that stays inside the range
 * does not end a stretch. This visits the whole map, and its result is stale
 * once @map->nr has changed.
 *
 * Return: the number of @ranges, or -ENOMEM.
 */
int clock_map__ranges(const struct clock_map *map, clockid_t clockid, u64 start, u64 end,
		      struct clock_range **ranges)
{
	struct clock_range *found = calloc(2 * map->nr, sizeof(*found));
	int clock = snapshot_clock__of(clockid), nr = 0;
	u64 last = map->snapshots[map->nr - 1].time;
	bool inside = false;
	u32 rate = 0;

	if (!found)
		return -ENOMEM;

	for (u32 i = 1; i <= map->nr; i++) {
		/* No interval follows the last snapshot, so its piece is just its own time. */
		struct clock_piece pieces[2] = { { last, last + 1, i - 1, rate } };

		if (i < map->nr)
			clock_map__split_interval(map, i, &rate, pieces);

		for (const struct clock_piece *line = pieces; line < pieces + 2; line++) {
			struct clock_range range;

			if (line->start >= line->end)
				continue;

			if (!clock_map__clip(map, line, clock, start, end, &range)) {
				inside = false;
				continue;
			}

			if (!inside || range.start != line->start)
				found[nr++] = range;
			found[nr - 1].end = range.end;
			found[nr - 1].mono_end = range.mono_end;
			inside = range.end == line->end - 1;
		}
	}

	*ranges = found;
	return nr;
}

/**
 * clock_map__time_of - Find the record time at which a clock reached a value
 * @map:	The map
 * @clockid:	A clock for which clock_map__has() is true, and that did not go
 *		back during the recording
 * @value:	The value, which may lie outside the recording
 *
 * Such a clock passes each value once, so there is no need to visit the whole map.
 *
 * Return: the record time.
 */
u64 clock_map__time_of(const struct clock_map *map, clockid_t clockid, u64 value)
{
	int clock = snapshot_clock__of(clockid);
	u32 lo = 0, hi = map->nr - 1;
	struct clock_piece line = {};

	while (lo < hi) {
		u32 mid = hi - (hi - lo) / 2;

		if (map->snapshots[mid].clock[clock] <= value)
			lo = mid;
		else
			hi = mid - 1;
	}

	line.anchor = lo;
	line.rate = lo + 1 < map->nr ? lo + 1 : map->rate;

	/* The interval before a step has the best rate for it. */
	if (map->snapshots[line.rate].flags & SNAPSHOT_F_STEP)
		line.rate = map->snapshots[lo].flags & SNAPSHOT_F_STEP ? 0 : lo;

	return clock_map__reach(map, &line, clock, 0, INT64_MAX, value);
}
