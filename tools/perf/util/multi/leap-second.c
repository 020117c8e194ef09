// SPDX-License-Identifier: GPL-2.0
/* Find a leap second among the steps of a recording, and write dates around it. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "clock/map.h"
#include "multi/leap-second.h"
#include "time/calendar.h"

#define SECOND		((s64)NSEC_PER_SEC)
#define NSEC_PER_DAY	((u64)SEC_PER_DAY * NSEC_PER_SEC)

static bool jumps_by(const struct clock_snapshot *next, int clock, s64 length)
{
	s64 jump = next->clock[clock] - next[-1].clock[clock] -
		   clock_snapshot__elapsed(next - 1, next);

	return llabs(jump - length) < NSEC_PER_MSEC;
}

/**
 * leap_second__find - look for a step of a second at midnight that left TAI alone.
 * @leap: if it is set already, only that one is looked for; otherwise it is set.
 * @map: the snapshots of a recording.
 *
 * Return: the first record time whose date is from after the step, or 0.
 */
u64 leap_second__find(struct leap_second *leap, const struct clock_map *map)
{
	for (u32 i = 1; i < map->nr; i++) {
		const struct clock_snapshot *next = &map->snapshots[i];
		u64 midnight = (next->clock[SNAPSHOT_REAL] + SECOND) / NSEC_PER_DAY * NSEC_PER_DAY;
		s64 length = jumps_by(next, SNAPSHOT_REAL, SECOND) ? -SECOND : SECOND;

		if (!(next->flags & SNAPSHOT_F_STEP) || !jumps_by(next, SNAPSHOT_REAL, -length) ||
		    !jumps_by(next, SNAPSHOT_TAI, 0) ||
		    next[-1].clock[SNAPSHOT_REAL] > midnight + SECOND ||
		    (leap->length && leap->midnight != midnight))
			continue;

		*leap = (struct leap_second){ midnight, length };
		return next->time;
	}
	return 0;
}

/* Print a time that does not jump as an RFC 3339 date in UTC, with a second 60 if need be. */
int leap_second__scnprintf(const struct leap_second *leap, u64 steady, char *buf, size_t size)
{
	bool after = steady >= leap->midnight + leap->length;
	bool during = !after && steady >= leap->midnight;
	time_t seconds = (steady - (after || during ? leap->length : 0)) / NSEC_PER_SEC;
	char date[32];
	struct tm tm;

	gmtime_r(&seconds, &tm);
	tm.tm_sec += during;
	strftime(date, sizeof(date), "%FT%T", &tm);
	return scnprintf(buf, size, "%s.%09" PRIu64 "Z", date, (u64)(steady % NSEC_PER_SEC));
}
