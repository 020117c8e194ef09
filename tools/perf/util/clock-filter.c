// SPDX-License-Identifier: GPL-2.0
/*
 * The clocks are read often, to catch changes, but most readings say nothing
 * new. Keep one only if it differs from what a reader would extrapolate from
 * those kept before. That serves a pipe, whose reader has nothing else to go
 * by, as well as a file, whose reader interpolates.
 */
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "clock-filter.h"

/* A deviation that goes unrecorded, on top of the error of the readings. */
#define TOLERANCE_NS	100

/* Keep a reading this often in any case. */
#define REFRESH_NS	(60ULL * NSEC_PER_SEC)

/*
 * However restless the clocks are, keep only a burst of 1024 readings and then
 * one in 12 seconds. That is 921 kB a day in a pipe, at 112 bytes each. Steps
 * are kept regardless.
 */
#define COST_NS		(12ULL * NSEC_PER_SEC)
#define BUDGET_NS	(1024 * COST_NS)

static s64 mono_elapsed(const struct clock_snapshot *from, const struct clock_snapshot *to)
{
	return to->clock[SNAPSHOT_MONO] - from->clock[SNAPSHOT_MONO];
}

static bool stepped(const struct clock_snapshot *prev, const struct clock_snapshot *next)
{
	static const enum snapshot_clock in_lockstep[] = {
		SNAPSHOT_BOOT, SNAPSHOT_REAL, SNAPSHOT_TAI
	};

	for (size_t i = 0; i < ARRAY_SIZE(in_lockstep); i++) {
		enum snapshot_clock clock = in_lockstep[i];

		if ((s64)(next->clock[clock] - prev->clock[clock]) != mono_elapsed(prev, next))
			return true;
	}
	return !clock_snapshot__continues(prev, next);
}

static u64 clock_filter__deviation(const struct clock_filter *filter,
				   const struct clock_snapshot *reading)
{
	u64 worst = 0;

	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++) {
		u64 expected = clock_snapshot__project(&filter->kept, &filter->from, &filter->to,
						       i, reading->time);

		worst = max_t(u64, worst, llabs((s64)(reading->clock[i] - expected)));
	}
	return worst;
}

static u64 clock_filter__tolerance(const struct clock_filter *filter,
				   const struct clock_snapshot *reading)
{
	return TOLERANCE_NS + (u64)filter->kept.error + reading->error;
}

/* Is @deviation more than the errors in the rate that we knew can explain? */
static bool clock_filter__rate_changed(const struct clock_filter *filter,
				       const struct clock_snapshot *reading, u64 deviation)
{
	double span = mono_elapsed(&filter->from, &filter->to);
	double reach = mono_elapsed(&filter->kept, reading);

	return span && deviation > clock_filter__tolerance(filter, reading) * (2 + reach / span);
}

static struct clock_snapshot clock_filter__keep(struct clock_filter *filter,
						const struct clock_snapshot *reading, bool step)
{
	struct clock_snapshot snap = *reading;
	u64 error = max(filter->kept.error, reading->error);

	if (step) {
		snap.flags = SNAPSHOT_F_STEP;
	} else if (filter->kept.clock[SNAPSHOT_MONO]) {
		u64 deviation = clock_filter__deviation(filter, reading);

		if (clock_filter__rate_changed(filter, reading, deviation))
			snap.flags = SNAPSHOT_F_RATE;

		/* Without a rate to deviate from, the deviation is the rate. */
		if (filter->to.clock[SNAPSHOT_MONO])
			error += filter->strayed + deviation;

		if (reading->time > filter->kept.time) {
			filter->from = filter->kept;
			filter->to = *reading;
		}
	}

	snap.error = min_t(u64, error, UINT32_MAX);
	filter->kept = *reading;
	filter->strayed = 0;
	filter->spent += COST_NS;
	return snap;
}

/**
 * clock_filter__feed - Decide what to keep after a new reading
 * @filter:	The filter
 * @reading:	The reading
 * @force:	Keep it in any case
 * @keep:	Set to the snapshots to store, with their final error and flags
 *
 * After a sudden change the previous reading is kept too. That confines the
 * doubt to the time between the two.
 *
 * Return: the number of snapshots in @keep.
 */
int clock_filter__feed(struct clock_filter *filter, const struct clock_snapshot *reading,
		       bool force, struct clock_snapshot keep[2])
{
	s64 elapsed = mono_elapsed(&filter->last, reading);
	bool first = !filter->last.clock[SNAPSHOT_MONO];
	bool dropped = mono_elapsed(&filter->kept, &filter->last);
	bool step, may_keep;
	u64 deviation;
	int nr = 0;

	/* A coarse clock has not moved yet. */
	if (elapsed <= 0)
		return 0;

	filter->spent -= min_t(u64, filter->spent, elapsed);

	step = !first && (stepped(&filter->last, reading) ||
			  !clock_snapshot__continues(&filter->kept, reading));
	force |= first || step || !filter->to.clock[SNAPSHOT_MONO];
	may_keep = force || filter->spent + 2 * COST_NS <= BUDGET_NS;
	deviation = clock_filter__deviation(filter, reading);

	if (dropped && may_keep &&
	    (step || deviation > 2 * clock_filter__tolerance(filter, reading))) {
		keep[nr++] = clock_filter__keep(filter, &filter->last, false);
		step = step && stepped(&filter->last, reading);
		deviation = clock_filter__deviation(filter, reading);
	}

	if (force || (may_keep && (deviation > clock_filter__tolerance(filter, reading) ||
				   (u64)mono_elapsed(&filter->kept, reading) >= REFRESH_NS)))
		keep[nr++] = clock_filter__keep(filter, reading, step);
	else
		filter->strayed = max(filter->strayed, deviation);

	filter->last = *reading;
	return nr;
}
