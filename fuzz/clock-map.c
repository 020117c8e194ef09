// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzz the parser of clock snapshots. Any bytes must give a reason or a map;
 * a map must survive being written, and its two conversions must agree.
 */
#include <string.h>
#include <linux/kernel.h>

#include "clock/map.h"
#include "fuzz.h"

/* The table is linked in. These two complete it. */
#include "clock/convert.c"
#include "clock/section.c"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

/* Where the record clock jumped, a time has two meanings, and conversion picks one. */
static bool names_no_time_twice(const struct clock_map *map)
{
	for (u32 i = 1; i < map->nr; i++) {
		if (map->snapshots[i].time <= map->snapshots[i - 1].time)
			return false;
	}
	return true;
}

static void check_inverse(const struct clock_map *map, clockid_t clockid, u64 time)
{
	u64 value = clock_map__convert(map, clockid, time);
	struct clock_range *ranges;
	int nr = clock_map__ranges(map, clockid, value, value, &ranges), hits = 0;

	check(value <= INT64_MAX && nr >= 0);
	if (names_no_time_twice(map)) {
		for (int i = 0; i < nr; i++) {
			check(!i || ranges[i - 1].end < ranges[i].start);
			check(clock_map__convert(map, clockid, ranges[i].start) == value);
			check(clock_map__convert(map, clockid, ranges[i].end) == value);
			hits += ranges[i].start <= time && time <= ranges[i].end;
		}
		check(hits <= 1);
		for (u32 i = 0; i < map->nr; i++)
			check(hits || time != map->snapshots[i].time);
	}
	free(ranges);
}

static void check_rewritten(const struct clock_map *map)
{
	size_t size = clock_map__section_size(map, map->nr);
	struct clock_map *copy = clock_map__new(0);
	void *section = malloc(size);
	const char *why;

	clock_map__write_section(map, 0, map->nr, section);
	/* A reference time of 0 is how a zeroed section is recognised. */
	if (map->ref_time && map->ref_tod) {
		check(!clock_map__parse(copy, section, size, false, &why));
		check(copy->nr == map->nr && copy->clockid == map->clockid);
		check(!memcmp(copy->snapshots, map->snapshots, map->nr * sizeof(*map->snapshots)));
	}
	free(section);
	clock_map__delete(copy);
}

static void check_map(const struct clock_map *map, size_t pick)
{
	clockid_t clockid = snapshot_clock__id(pick % SNAPSHOT_NR_CLOCKS);

	if (!map->nr)
		return;

	check_rewritten(map);
	if (!clock_map__has(map, clockid))
		clockid = CLOCK_REALTIME;

	for (u32 i = 0; i < min(map->nr, 8U); i++) {
		const struct clock_snapshot *snap = &map->snapshots[(pick + i) % map->nr];

		check_inverse(map, clockid, snap->time);
		check_inverse(map, clockid, snap->time - min((u64)snap->error, snap->time));
		clock_map__time_of(map, clockid, snap->clock[pick % SNAPSHOT_NR_CLOCKS]);
	}
}

static void parse(struct clock_map *map, const uint8_t *data, size_t size, bool swap)
{
	const char *why = NULL;
	u32 before = map->nr;
	int err = clock_map__parse(map, data, size, swap, &why);

	check(err ? why && *why : map->nr > 0);
	check(!err || map->nr == before || (!before && map->pair_only));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int swap = 0; swap < 2; swap++) {
		struct clock_map *map = clock_map__new(0);
		size_t used;

		/* What follows the section is read as the next one of a pipe. */
		parse(map, data, size, swap);
		used = clock_map__section_size(map, map->nr);
		if (used < size)
			parse(map, data + used, size - used, swap);

		check_map(map, size ? data[size - 1] : 0);
		clock_map__delete(map);
	}
	return 0;
}

/* Chance rarely builds snapshots that agree, so now and then start from some. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	struct clock_snapshot snap = {};
	struct clock_map *map;
	u32 nr, split;

	if (seed % 64)
		return LLVMFuzzerMutate(data, size, max_size);

	map = clock_map__new(CLOCK_MONOTONIC);
	map->host.counter_hz = rand_r(&seed);
	for (int n = 2 + rand_r(&seed) % 10; n; n--) {
		u64 elapsed = 1 + rand_r(&seed);

		snap.flags = rand_r(&seed) % 4;
		snap.error = rand_r(&seed);
		snap.time += elapsed + rand_r(&seed) % 1000;
		for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++)
			snap.clock[i] += elapsed + rand_r(&seed) % 1000;
		if (snap.flags & SNAPSHOT_F_STEP) {
			snap.clock[SNAPSHOT_BOOT + rand_r(&seed) % 3] = 8ULL * rand_r(&seed);
			if (rand_r(&seed) % 2)
				snap.time = 8ULL * rand_r(&seed);
		}
		check(!clock_map__add(map, &snap, 1));
	}

	nr = map->nr;
	split = 1 + rand_r(&seed) % (nr - 1);
	if (clock_map__section_size(map, split) + clock_map__section_size(map, nr - split) <=
	    max_size) {
		size = clock_map__section_size(map, split);
		clock_map__write_section(map, 0, split, data);
		clock_map__write_section(map, split, nr - split, data + size);
		size += clock_map__section_size(map, nr - split);
	}
	clock_map__delete(map);
	return size;
}
