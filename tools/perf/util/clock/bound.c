// SPDX-License-Identifier: GPL-2.0
/* How far the dates of a recording can be trusted. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/timex.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "clock/bound.h"
#include "clock/map.h"

/*
 * The kernel adds this to its maximum error every second. A snapshot is taken when
 * the error has grown by more, so this covers an interval whose peak is not known.
 */
#define GROWTH_NS	(500 * NSEC_PER_USEC)

static enum date_trust trust_of(const struct clock_snapshot *snap)
{
	if (!(snap->sync.status & CLOCK_SYNC_KNOWN))
		return DATE_UNKNOWN;
	return snap->sync.status & STA_UNSYNC ? DATE_UNSYNCHRONIZED : DATE_SYNCHRONIZED;
}

static u64 jump(const struct clock_snapshot *prev, const struct clock_snapshot *next, int clock)
{
	return llabs((s64)(next->clock[clock] - prev->clock[clock] -
			   clock_snapshot__elapsed(prev, next)));
}

static struct date_bound bound_between(const struct clock_snapshot *prev,
				       const struct clock_snapshot *next, u64 time)
{
	u64 seconds = (time - min(time, prev->time)) / NSEC_PER_SEC + 1;
	struct date_bound bound = {
		.trust		= max(trust_of(prev), trust_of(next)),
		.clock		= (u64)prev->sync.max_error * NSEC_PER_USEC + seconds * GROWTH_NS,
		.conversion	= next->error,
	};

	if (prev != next && (next->sync.status & CLOCK_SYNC_PEAK))
		bound.clock = 0;
	bound.clock = max(bound.clock, (u64)next->sync.max_error * NSEC_PER_USEC);

	/* A record may lie on either side of a step. A leap second leaves TAI alone. */
	if (prev != next && (next->flags & SNAPSHOT_F_STEP))
		bound.conversion += min(jump(prev, next, SNAPSHOT_REAL),
					jump(prev, next, SNAPSHOT_TAI));
	return bound;
}

/* Return: the bound for the date of record time @time. */
struct date_bound clock_map__bound(const struct clock_map *map, u64 time)
{
	const struct clock_snapshot *snaps = map->snapshots;
	u32 lo = 0, hi = map->nr - 1;

	while (lo + 1 < hi) {
		u32 mid = lo + (hi - lo) / 2;

		if (snaps[mid].time <= time)
			lo = mid;
		else
			hi = mid;
	}

	/* Nobody has watched the clocks here, so only a snapshot close by counts. */
	if (time < snaps[lo].time || time >= snaps[hi].time || (snaps[hi].flags & SNAPSHOT_F_GAP)) {
		const struct clock_snapshot *near = &snaps[lo];

		if (time > near->time + NSEC_PER_SEC || time >= snaps[hi].time)
			near = &snaps[hi];
		if (llabs((s64)(time - near->time)) > NSEC_PER_SEC)
			return (struct date_bound){ DATE_UNKNOWN, 0, UINT64_MAX };
		return bound_between(near, near, time);
	}
	return bound_between(&snaps[lo], &snaps[hi], time);
}

/* Sum up a whole recording, as a line of its header. */
void clock_map__fprintf_bound(const struct clock_map *map, FILE *fp)
{
	u32 nr[NR_DATE_TRUSTS] = {};
	u64 widest = 0;

	for (u32 i = map->nr > 1; i < map->nr; i++) {
		const struct clock_snapshot *next = &map->snapshots[i];
		struct date_bound bound = bound_between(i ? next - 1 : next, next, next->time);

		if (next->flags & SNAPSHOT_F_GAP)
			continue;

		nr[bound.trust]++;
		if (bound.trust == DATE_SYNCHRONIZED)
			widest = max(widest, bound.clock + bound.conversion);
	}

	if (nr[DATE_SYNCHRONIZED]) {
		fprintf(fp, "# dates: synchronized %s within %" PRIu64 " us\n",
			nr[DATE_UNSYNCHRONIZED] || nr[DATE_UNKNOWN] ? "in part, and then" :
								      "throughout,",
			(u64)DIV_ROUND_UP(widest, NSEC_PER_USEC));
	} else {
		fprintf(fp, "# dates: not %ssynchronized\n",
			nr[DATE_UNSYNCHRONIZED] ? "" : "known to be ");
	}
}
