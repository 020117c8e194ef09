// SPDX-License-Identifier: GPL-2.0
/* A table of clock snapshots, and the rules that they must keep. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "clock/map.h"

/* adjtimex() can change a rate by a tenth, and a clock may count in jiffies. */
static bool keeps_pace(u64 from, u64 to, s64 elapsed)
{
	s64 slack = elapsed / 4 + 50 * NSEC_PER_MSEC, moved = (s64)to - (s64)from;

	return moved >= elapsed - slack && moved - slack <= elapsed;
}

/* Can the clocks have got from @prev to @next without a step? */
bool clock_snapshot__continues(const struct clock_snapshot *prev,
			       const struct clock_snapshot *next)
{
	s64 elapsed = clock_snapshot__elapsed(prev, next);

	for (int i = 0; i < SNAPSHOT_NR_POSIX; i++) {
		if (!keeps_pace(prev->clock[i], next->clock[i], elapsed))
			return false;
	}
	return keeps_pace(prev->time, next->time, elapsed);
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

	if (clock_map__reserve_index(map, nr))
		return -ENOMEM;

	map->nr_alloc = nr;
	return 0;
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
	if (clock_snapshot__elapsed(prev, snap) <= 0)
		return false;

	for (int i = SNAPSHOT_NR_POSIX; i < SNAPSHOT_NR_CLOCKS; i++) {
		if (!prev->clock[i] != !snap->clock[i])
			return false;
	}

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
 * Return: 0, or with the map unchanged -EINVAL if they are out of order, jump
 * without SNAPSHOT_F_STEP or differ in the clocks that they have, -E2BIG past
 * CLOCK_MAP_MAX_SNAPSHOTS, or -ENOMEM.
 */
int clock_map__add(struct clock_map *map, const struct clock_snapshot *snapshots, u32 nr)
{
	u32 first = map->pair_only ? 0 : map->nr;
	const struct clock_snapshot *last = first ? &map->snapshots[first - 1] : NULL;

	for (u32 i = 0; i < nr; i++) {
		if (!snapshot_is_valid(i ? &snapshots[i - 1] : NULL, &snapshots[i]))
			return -EINVAL;
	}

	for (; nr && last && clock_snapshot__elapsed(last, snapshots) <= 0; nr--)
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
	clock_map__index(map, 0);
}

/* Give an empty map one record time and its time of day. Return: 0 or -ENOMEM. */
int clock_map__set_pair(struct clock_map *map, clockid_t clockid, u64 time, u64 tod)
{
	int own = snapshot_clock__of(clockid);

	if (clock_map__reserve(map, 1))
		return -ENOMEM;

	map->snapshots[0] = (struct clock_snapshot){ .time = time };
	map->snapshots[0].clock[SNAPSHOT_REAL] = tod;
	if (own >= 0)
		map->snapshots[0].clock[own] = time;

	map->clockid = clockid;
	map->ref_time = time;
	map->ref_tod = tod;
	map->pair_only = true;
	map->nr = 1;
	return 0;
}

/**
 * clock_map__lacks - Say why a recording cannot be converted to a clock
 * @map:	Its map, or NULL
 * @clockid:	A POSIX clock, CLOCKID_LOCAL or CLOCKID_COUNTER
 *
 * Return: words that complete "the recording has no", or NULL if it can be.
 */
const char *clock_map__lacks(const struct clock_map *map, clockid_t clockid)
{
	int clock = snapshot_clock__of(clockid);

	if (!map || !map->nr)
		return "usable clock data";
	if (clock < 0)
		return "such clock";

	if (map->pair_only) {
		if (clock == SNAPSHOT_REAL || (clockid == map->clockid && clock <= SNAPSHOT_LOCAL))
			return NULL;
		return "clock snapshots, only a time of day";
	}

	if (clock < SNAPSHOT_NR_POSIX ||
	    (map->snapshots->clock[clock] && (clock == SNAPSHOT_LOCAL || map->host.counter_hz)))
		return NULL;

	return map->posix_only ? "readings of it, as it was made by an older perf" :
				 "readings of it, as the kernel offered no way to take them";
}

/* Can @map, which may be NULL, convert to @clockid? */
bool clock_map__has(const struct clock_map *map, clockid_t clockid)
{
	return !clock_map__lacks(map, clockid);
}

/* Was a clock set during the recording, or did the machine sleep? */
bool clock_map__has_steps(const struct clock_map *map)
{
	for (u32 i = 1; i < map->nr; i++) {
		if (map->snapshots[i].flags & SNAPSHOT_F_STEP)
			return true;
	}
	return false;
}
