// SPDX-License-Identifier: GPL-2.0
/*
 * A table of clock snapshots, its form in HEADER_CLOCK_DATA, and the piecewise
 * linear conversion between record times and POSIX clocks that it defines.
 *
 * This file needs nothing but libc, so that a fuzzer can link it alone.
 */
#include <byteswap.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "clock-map.h"

#define CLOCK_DATA_VERSION	1
#define SNAPSHOTS_MAGIC		0x50414e53	/* "SNAP" in little endian */

/* All that a reader which knows no snapshots looks at. */
struct section_head {
	u32	version;
	u32	clockid;
	u64	tod;
	u64	time;
};

struct snapshots_head {
	u32	magic;
	u32	size;
	u64	nr;
};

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

static const clockid_t snapshot_clockids[SNAPSHOT_NR_CLOCKS] = {
	[SNAPSHOT_MONO]	= CLOCK_MONOTONIC,
	[SNAPSHOT_RAW]	= CLOCK_MONOTONIC_RAW,
	[SNAPSHOT_BOOT]	= CLOCK_BOOTTIME,
	[SNAPSHOT_REAL]	= CLOCK_REALTIME,
	[SNAPSHOT_TAI]	= CLOCK_TAI,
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

/* Every time in a map is at most INT64_MAX, so differences are exact. */
static s64 delta(u64 from, u64 to)
{
	return (s64)to - (s64)from;
}

static s64 mono_elapsed(const struct clock_snapshot *from, const struct clock_snapshot *to)
{
	return delta(from->clock[SNAPSHOT_MONO], to->clock[SNAPSHOT_MONO]);
}

/* adjtimex() can change a rate by a tenth, and a clock may count in jiffies. */
static bool keeps_pace(u64 from, u64 to, s64 elapsed)
{
	s64 slack = elapsed / 4 + 50 * NSEC_PER_MSEC, moved = delta(from, to);

	return moved >= elapsed - slack && moved - slack <= elapsed;
}

/* Can the clocks have got from @prev to @next without a step? */
bool clock_snapshot__continues(const struct clock_snapshot *prev,
			       const struct clock_snapshot *next)
{
	s64 elapsed = mono_elapsed(prev, next);

	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++) {
		if (!keeps_pace(prev->clock[i], next->clock[i], elapsed))
			return false;
	}
	return keeps_pace(prev->time, next->time, elapsed);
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

/*
 * Return what @clock reads at record time @time, if it passes through @anchor
 * at the rate it had between @from and @to. Those may be the same snapshot,
 * for the rate of the record clock.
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

struct clock_map *clock_map__new(clockid_t clockid)
{
	struct clock_map *map = calloc(1, sizeof(*map));

	if (map)
		map->clockid = clockid;
	return map;
}

void clock_map__delete(struct clock_map *map)
{
	if (!map)
		return;

	free(map->snapshots);
	free(map->pieces);
	free(map);
}

static int clock_map__reserve(struct clock_map *map, u32 nr)
{
	void *mem;

	if (nr <= map->nr_alloc)
		return 0;

	nr = max(nr, 2 * map->nr_alloc);

	mem = realloc(map->snapshots, nr * sizeof(*map->snapshots));
	if (!mem)
		return -ENOMEM;
	map->snapshots = mem;

	mem = realloc(map->pieces, 2 * nr * sizeof(*map->pieces));
	if (!mem)
		return -ENOMEM;
	map->pieces = mem;

	map->nr_alloc = nr;
	return 0;
}

static void clock_map__add_piece(struct clock_map *map, u64 start, u64 end, u32 anchor)
{
	struct clock_piece piece = { start, end, anchor, map->rate };

	if (start < end)
		map->pieces[map->nr_pieces++] = piece;
}

/* Add the pieces for the interval that snapshot @i ends. */
static void clock_map__add_interval(struct clock_map *map, u32 i)
{
	const struct clock_snapshot *prev = &map->snapshots[i - 1], *next = prev + 1;
	s64 elapsed = mono_elapsed(prev, next), passed = delta(prev->time, next->time);
	u64 old_end, new_start;
	bool slept;

	if (!(next->flags & SNAPSHOT_F_STEP)) {
		if (passed > 0)
			map->rate = i;
		clock_map__add_piece(map, prev->time, next->time, i - 1);
		return;
	}

	/*
	 * If the record clock itself jumped, a record's time shows on which
	 * side of the step it lies. Otherwise that is a guess. Setting a clock
	 * wakes the recorder, so such a step is close to @next. Around a sleep
	 * the recorder is frozen for a while on both sides.
	 */
	old_end = prev->time + elapsed;
	new_start = next->time - min_t(u64, next->time, elapsed);
	slept = delta(prev->clock[SNAPSHOT_BOOT], next->clock[SNAPSHOT_BOOT]) > elapsed;

	if (passed > 0) {
		old_end = min(old_end, slept ? prev->time + passed / 2 : next->time);
		new_start = max(new_start, old_end);
	}

	clock_map__add_piece(map, prev->time, old_end, i - 1);
	clock_map__add_piece(map, new_start, next->time, i);
}

static int piece_cmp(const void *a, const void *b)
{
	const struct clock_piece *pa = a, *pb = b;

	if (pa->start != pb->start)
		return pa->start < pb->start ? -1 : 1;
	return (int)pa->anchor - (int)pb->anchor;
}

/* A record clock that was set back names some times twice. Keep one meaning. */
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

/* Extend the pieces over the snapshots from @first on. */
static void clock_map__index(struct clock_map *map, u32 first)
{
	u32 first_piece = map->nr_pieces;

	for (u32 i = first ?: 1; i < map->nr; i++)
		clock_map__add_interval(map, i);

	for (u32 i = first_piece ?: 1; i < map->nr_pieces; i++) {
		if (map->pieces[i].start < map->pieces[i - 1].end) {
			clock_map__sort_pieces(map);
			break;
		}
	}
}

static bool snapshot_is_valid(const struct clock_snapshot *prev, const struct clock_snapshot *snap)
{
	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++) {
		if (snap->clock[i] > INT64_MAX)
			return false;
	}
	if (snap->time > INT64_MAX || !snap->clock[SNAPSHOT_MONO])
		return false;
	if (!prev)
		return true;
	if (mono_elapsed(prev, snap) <= 0)
		return false;

	return (snap->flags & SNAPSHOT_F_STEP) || clock_snapshot__continues(prev, snap);
}

/**
 * clock_map__add - Append snapshots to a map
 * @map:	The map
 * @snapshots:	In strictly increasing order of CLOCK_MONOTONIC
 * @nr:		Their number
 *
 * Leading snapshots that are no newer than the map's last are skipped: a file
 * can hold them both in its header and among its records.
 *
 * Return: 0, or with the map unchanged -EINVAL if they are out of order or jump
 * without SNAPSHOT_F_STEP, -E2BIG past CLOCK_MAP_MAX_SNAPSHOTS, or -ENOMEM.
 */
int clock_map__add(struct clock_map *map, const struct clock_snapshot *snapshots, u32 nr)
{
	u32 first = map->pair_only ? 0 : map->nr;
	const struct clock_snapshot *last = first ? &map->snapshots[first - 1] : NULL;

	for (u32 i = 0; i < nr; i++) {
		if (!snapshot_is_valid(i ? &snapshots[i - 1] : NULL, &snapshots[i]))
			return -EINVAL;
	}

	for (; nr && last && mono_elapsed(last, snapshots) <= 0; nr--)
		snapshots++;

	if (!nr)
		return 0;
	if (!snapshot_is_valid(last, snapshots))
		return -EINVAL;
	if (nr > CLOCK_MAP_MAX_SNAPSHOTS - first)
		return -E2BIG;
	if (clock_map__reserve(map, first + nr))
		return -ENOMEM;

	memcpy(&map->snapshots[first], snapshots, nr * sizeof(*snapshots));
	map->nr = first + nr;
	map->pair_only = false;
	if (!first) {
		map->ref_time = snapshots->time;
		map->ref_tod = snapshots->clock[SNAPSHOT_REAL];
	}

	clock_map__index(map, first);
	return 0;
}

/* Drop the oldest @nr snapshots, which must not be all of them. */
void clock_map__forget(struct clock_map *map, u32 nr)
{
	map->nr -= nr;
	memmove(map->snapshots, map->snapshots + nr, map->nr * sizeof(*map->snapshots));

	map->ref_time = map->snapshots->time;
	map->ref_tod = map->snapshots->clock[SNAPSHOT_REAL];
	map->nr_pieces = 0;
	map->rate = 0;
	clock_map__index(map, 0);
}

static int clock_map__set_pair(struct clock_map *map, const struct section_head *head)
{
	int own = snapshot_clock__of(head->clockid);

	if (clock_map__reserve(map, 1))
		return -ENOMEM;

	map->snapshots[0] = (struct clock_snapshot){ .time = head->time };
	map->snapshots[0].clock[SNAPSHOT_REAL] = head->tod;
	if (own >= 0)
		map->snapshots[0].clock[own] = head->time;

	map->clockid = head->clockid;
	map->ref_time = head->time;
	map->ref_tod = head->tod;
	map->pair_only = true;
	map->nr = 1;
	return 0;
}

static void snapshot_swap(struct clock_snapshot *snap)
{
	snap->time = bswap_64(snap->time);
	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++)
		snap->clock[i] = bswap_64(snap->clock[i]);
	snap->error = bswap_32(snap->error);
	snap->flags = bswap_32(snap->flags);
}

static int refuse(const char **why, const char *reason, int err)
{
	*why = err == -ENOMEM ? "out of memory" : reason;
	return err;
}

static int clock_map__parse_snapshots(struct clock_map *map, const char *buf, size_t size,
				      bool swap, const char **why)
{
	struct clock_snapshot *snapshots;
	struct snapshots_head head;
	int err;

	if (size < sizeof(head))
		return refuse(why, "its snapshots are cut short", -EINVAL);

	memcpy(&head, buf, sizeof(head));
	buf += sizeof(head);
	size -= sizeof(head);
	if (swap) {
		head.magic = bswap_32(head.magic);
		head.size = bswap_32(head.size);
		head.nr = bswap_64(head.nr);
	}

	if (head.magic != SNAPSHOTS_MAGIC)
		return refuse(why, "unknown data follows its reference time", -EINVAL);
	if (head.nr > CLOCK_MAP_MAX_SNAPSHOTS)
		return refuse(why, "it has more than 262144 snapshots", -E2BIG);
	if (!head.nr || head.size < sizeof(*snapshots))
		return refuse(why, "its snapshots have an invalid number or size", -EINVAL);
	if (head.nr * head.size > size)
		return refuse(why, "its snapshots are cut short", -EINVAL);

	snapshots = calloc(head.nr, sizeof(*snapshots));
	if (!snapshots)
		return refuse(why, NULL, -ENOMEM);

	for (u32 i = 0; i < head.nr; i++, buf += head.size) {
		memcpy(&snapshots[i], buf, sizeof(*snapshots));
		if (swap)
			snapshot_swap(&snapshots[i]);
	}

	err = clock_map__add(map, snapshots, head.nr);
	free(snapshots);

	if (err == -E2BIG)
		return refuse(why, "it has more than 262144 snapshots", err);
	return err ? refuse(why, "its snapshots contradict each other", err) : 0;
}

/**
 * clock_map__parse - Add the contents of a HEADER_CLOCK_DATA section to a map
 * @map:	A new map, or one that holds the earlier sections of a pipe
 * @buf:	The section, at any alignment
 * @size:	Its size. Past CLOCK_MAP_MAX_SIZE, @buf is not looked at.
 * @swap:	It is in the other byte order
 * @why:	Set on failure to a phrase that says what is wrong
 *
 * After a failure the map keeps what it had, and gains the section's reference
 * pair if it had nothing and the pair is sound. It is usable if @map->nr is
 * not 0.
 *
 * Return: 0, -EINVAL, -E2BIG or -ENOMEM.
 */
int clock_map__parse(struct clock_map *map, const void *buf, size_t size, bool swap,
		     const char **why)
{
	struct section_head head;

	if (size > CLOCK_MAP_MAX_SIZE)
		return refuse(why, "it is larger than 32 MiB", -E2BIG);
	if (size < sizeof(head))
		return refuse(why, "it is too short", -EINVAL);

	memcpy(&head, buf, sizeof(head));
	if (swap) {
		head.version = bswap_32(head.version);
		head.clockid = bswap_32(head.clockid);
		head.tod = bswap_64(head.tod);
		head.time = bswap_64(head.time);
	}

	if (head.version != CLOCK_DATA_VERSION)
		return refuse(why, "its version is not 1", -EINVAL);
	if (!head.tod || head.tod > INT64_MAX || !head.time || head.time > INT64_MAX)
		return refuse(why, "its reference time is invalid", -EINVAL);
	if (map->nr && map->clockid != (clockid_t)head.clockid)
		return refuse(why, "it names two different clocks", -EINVAL);
	if (!map->nr && clock_map__set_pair(map, &head))
		return refuse(why, NULL, -ENOMEM);

	if (size == sizeof(head))
		return 0;

	return clock_map__parse_snapshots(map, (const char *)buf + sizeof(head),
					  size - sizeof(head), swap, why);
}

/* Return: the size of a section that holds @nr of the map's snapshots. */
size_t clock_map__section_size(const struct clock_map *map, u32 nr)
{
	size_t size = sizeof(struct section_head);

	if (nr && !map->pair_only)
		size += sizeof(struct snapshots_head) + nr * sizeof(struct clock_snapshot);
	return size;
}

/* Fill @buf with a section that holds @nr snapshots, from @first on. */
void clock_map__write_section(const struct clock_map *map, u32 first, u32 nr, void *buf)
{
	struct snapshots_head snapshots = { SNAPSHOTS_MAGIC, sizeof(struct clock_snapshot), nr };
	struct section_head head = {
		.version	= CLOCK_DATA_VERSION,
		.clockid	= map->clockid,
		.tod		= map->ref_tod,
		.time		= map->ref_time,
	};
	char *pos = buf;

	memcpy(pos, &head, sizeof(head));
	if (!nr || map->pair_only)
		return;

	pos += sizeof(head);
	memcpy(pos, &snapshots, sizeof(snapshots));
	pos += sizeof(snapshots);
	memcpy(pos, &map->snapshots[first], nr * sizeof(*map->snapshots));
}

/* Can @map, which may be NULL, convert to @clockid? */
bool clock_map__has(const struct clock_map *map, clockid_t clockid)
{
	if (!map || !map->nr || snapshot_clock__of(clockid) < 0)
		return false;

	return !map->pair_only || clockid == CLOCK_REALTIME || clockid == map->clockid;
}

/*
 * Return the line that converts @time, and in its @end the first later time
 * that may need another; UINT64_MAX if there is none. Times that no piece
 * covers are extrapolated.
 */
static struct clock_piece clock_map__find(const struct clock_map *map, u64 time)
{
	struct clock_piece line = { .anchor = map->nr - 1, .rate = map->rate };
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
		line = map->pieces[lo ? lo - 1 : 0];

	line.end = lo < map->nr_pieces ? map->pieces[lo].start : UINT64_MAX;
	if (time < map->snapshots[map->nr - 1].time)
		line.end = min(line.end, map->snapshots[map->nr - 1].time);

	return line;
}

static u64 clock_map__follow(const struct clock_map *map, const struct clock_piece *line,
			     enum snapshot_clock clock, u64 time)
{
	const struct clock_snapshot *to = &map->snapshots[line->rate];

	return clock_snapshot__project(&map->snapshots[line->anchor], line->rate ? to - 1 : to, to,
				       clock, time);
}

/**
 * clock_map__convert - Convert a record time to a POSIX clock
 * @map:	The map
 * @clockid:	A clock for which clock_map__has() is true
 * @time:	The record time
 *
 * Return: the time in @clockid, limited to [0, INT64_MAX].
 */
u64 clock_map__convert(const struct clock_map *map, clockid_t clockid, u64 time)
{
	struct clock_piece line = clock_map__find(map, time);

	return clock_map__follow(map, &line, snapshot_clock__of(clockid), time);
}

/* Return the first time in [lo, hi] that converts to @value or more; hi must. */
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

/* Shrink @range, which lies on @line, to what converts into [start, end]. */
static bool clock_map__clip(const struct clock_map *map, const struct clock_piece *line,
			    enum snapshot_clock clock, u64 start, u64 end,
			    struct clock_range *range)
{
	u64 low = clock_map__follow(map, line, clock, range->start);
	u64 high = clock_map__follow(map, line, clock, range->end);
	u64 first = range->start;

	if (high < start || low > end)
		return false;

	if (low < start)
		range->start = clock_map__reach(map, line, clock, first, range->end, start);
	if (high > end)
		range->end = clock_map__reach(map, line, clock, first, range->end, end + 1) - 1;

	return range->start <= range->end;
}

/**
 * clock_map__ranges - Find the record times that convert into a range
 * @map:	The map
 * @clockid:	A clock for which clock_map__has() is true
 * @start:	The first time of the range, in @clockid
 * @end:	The last; UINT64_MAX leaves the range open
 * @ranges:	Set to an array of sorted, disjoint ranges, for the caller to free
 *
 * This is the inverse of clock_map__convert(). There are several ranges if the
 * clock was set back and passed these times again, and none if it skipped them.
 * It visits the whole map, and its result is stale once @map->nr has changed.
 *
 * Return: the number of @ranges, or -ENOMEM.
 */
int clock_map__ranges(const struct clock_map *map, clockid_t clockid, u64 start, u64 end,
		      struct clock_range **ranges)
{
	/* Each piece, a gap before each and after the last, and one gap split. */
	struct clock_range *found = calloc(2 * map->nr_pieces + 2, sizeof(*found));
	int clock = snapshot_clock__of(clockid), nr = 0;
	u64 time = 0;

	if (!found)
		return -ENOMEM;

	while (time != UINT64_MAX) {
		struct clock_piece line = clock_map__find(map, time);
		struct clock_range range = { time, line.end };

		if (line.end != UINT64_MAX)
			range.end--;

		time = line.end;
		if (!clock_map__clip(map, &line, clock, start, end, &range))
			continue;

		if (nr && found[nr - 1].end + 1 == range.start)
			found[nr - 1].end = range.end;
		else
			found[nr++] = range;
	}

	*ranges = found;
	return nr;
}

/**
 * clock_map__from_monotonic - Convert a CLOCK_MONOTONIC time to a record time
 * @map:	A map for which clock_map__has() is true of CLOCK_MONOTONIC
 * @mono:	The time
 *
 * That clock never steps, so there is always exactly one answer.
 *
 * Return: the record time.
 */
u64 clock_map__from_monotonic(const struct clock_map *map, u64 mono)
{
	const struct clock_snapshot *anchor, *to;
	u32 lo = 0, hi = map->nr - 1;
	s64 offset;

	while (lo < hi) {
		u32 mid = hi - (hi - lo) / 2;

		if (map->snapshots[mid].clock[SNAPSHOT_MONO] <= mono)
			lo = mid;
		else
			hi = mid - 1;
	}

	anchor = &map->snapshots[lo];
	offset = delta(anchor->clock[SNAPSHOT_MONO], min_t(u64, mono, INT64_MAX));
	to = lo + 1 < map->nr ? anchor + 1 : &map->snapshots[map->rate];

	if (to == map->snapshots || (to->flags & SNAPSHOT_F_STEP))
		return follow_line(anchor->time, offset, 0, 0);

	return follow_line(anchor->time, offset, delta(to[-1].time, to->time),
			   mono_elapsed(to - 1, to));
}
