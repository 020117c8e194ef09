// SPDX-License-Identifier: GPL-2.0
/* Make one table of the clock snapshots of several recordings of a boot. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "multi/snapshots.h"

/* Two boots of a machine begin at least this far apart. */
#define REBOOT_NS	(2 * (s64)NSEC_PER_SEC)

/* Between two recordings, the offset of a clock may differ by this much without a step. */
#define SEAM_NS		(100 * (s64)NSEC_PER_USEC)

static bool has_boot_id(const struct clock_map *map)
{
	return memchr_inv(map->host.boot_id, 0, sizeof(map->host.boot_id));
}

/* The date at which the machine booted, as far as @snap shows it. */
static s64 boot_date(const struct clock_snapshot *snap, bool pair_only)
{
	return snap->clock[SNAPSHOT_REAL] - (pair_only ? snap->time : snap->clock[SNAPSHOT_BOOT]);
}

/* Either map can be NULL. */
enum boot_match clock_map__match_boot(const struct clock_map *earlier,
				      const struct clock_map *later)
{
	bool pair_only;
	s64 apart;

	if (!earlier || !later)
		return BOOT_UNKNOWN;
	if (has_boot_id(earlier) && has_boot_id(later)) {
		return memcmp(earlier->host.boot_id, later->host.boot_id,
			      sizeof(later->host.boot_id)) ? BOOT_OTHER : BOOT_SAME;
	}

	pair_only = earlier->pair_only || later->pair_only;
	if (pair_only && (later->clockid == CLOCK_REALTIME || later->clockid == CLOCK_TAI))
		return BOOT_UNKNOWN;

	apart = boot_date(&earlier->snapshots[earlier->nr - 1], pair_only) -
		(u64)boot_date(later->snapshots, pair_only);
	return apart > -REBOOT_NS && apart < REBOOT_NS ? BOOT_SAME : BOOT_OTHER;
}

/* Nobody watched the clocks between two recordings. Did one of them jump? */
static bool jumped(const struct clock_snapshot *prev, const struct clock_snapshot *next)
{
	s64 slack = SEAM_NS + prev->error + next->error;

	for (int i = SNAPSHOT_BOOT; i <= SNAPSHOT_TAI; i++) {
		s64 jump = next->clock[i] - prev->clock[i] - clock_snapshot__elapsed(prev, next);

		if (jump < -slack || jump > slack)
			return true;
	}
	return !clock_snapshot__continues(prev, next);
}

/* A table has a clock in all of its snapshots or in none, so drop one that either side lacks. */
static void share_clocks(struct clock_map *joined, struct clock_snapshot *snap)
{
	for (int clock = SNAPSHOT_NR_POSIX; clock < SNAPSHOT_NR_CLOCKS; clock++) {
		if (!joined->snapshots->clock[clock]) {
			snap->clock[clock] = 0;
		} else if (!snap->clock[clock]) {
			for (u32 i = 0; i < joined->nr; i++)
				joined->snapshots[i].clock[clock] = 0;
		}
	}
}

/**
 * clock_map__join - add what a recording knows of the time after a table's end.
 * @joined: the table, which starts out empty.
 * @map: the snapshots of a recording that began no earlier than those joined so far.
 *
 * Return: 0, or an error as from clock_map__add().
 */
int clock_map__join(struct clock_map *joined, const struct clock_map *map)
{
	int err = 0;

	if (map->pair_only) {
		return joined->nr ? 0 : clock_map__set_pair(joined, map->clockid, map->ref_time,
							    map->ref_tod);
	}

	if (!joined->nr || joined->pair_only) {
		joined->posix_only = map->posix_only;
		joined->host = map->host;
		return clock_map__add(joined, map->snapshots, map->nr);
	}

	if (joined->posix_only && !map->posix_only) {
		joined->posix_only = false;
		joined->host = map->host;
	}

	for (u32 i = 0; !err && i < map->nr; i++) {
		const struct clock_snapshot *last = &joined->snapshots[joined->nr - 1];
		struct clock_snapshot snap = map->snapshots[i];

		if (clock_snapshot__elapsed(last, &snap) <= 0)
			continue;

		if (!i || clock_snapshot__elapsed(last, &map->snapshots[i - 1])) {
			snap.flags &= ~(SNAPSHOT_F_STEP | SNAPSHOT_F_GAP);
			snap.flags |= i ? map->snapshots[i].flags & SNAPSHOT_F_GAP : SNAPSHOT_F_GAP;
			snap.flags |= jumped(last, &snap) ? SNAPSHOT_F_STEP : 0;
		}
		share_clocks(joined, &snap);
		err = clock_map__add(joined, &snap, 1);
	}
	return err;
}

/* Does @joined give both ends of a recording the dates that its own @map does? */
bool clock_map__agrees(const struct clock_map *joined, const struct clock_map *map)
{
	const struct clock_snapshot *ends[] = { map->snapshots, &map->snapshots[map->nr - 1] };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		s64 miss = clock_map__convert(joined, CLOCK_REALTIME, ends[i]->time) -
			   ends[i]->clock[SNAPSHOT_REAL];

		if (llabs(miss) > NSEC_PER_MSEC + ends[i]->error)
			return false;
	}
	return true;
}
