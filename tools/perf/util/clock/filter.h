/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_FILTER_H
#define __PERF_CLOCK_FILTER_H

#include "clock/map.h"

/**
 * struct clock_filter - Picks the readings that are worth storing
 * @kept:	The last reading that was kept
 * @from:	The start of the latest kept interval without a step
 * @to:		Its end
 * @last:	The latest reading, whether kept or not
 * @strayed:	The largest deviation among the readings dropped since @kept
 * @local_strayed: The same for the local clock
 * @peak_error:	The highest that the kernel's maximum error can have been since @kept
 * @spent:	How much of the budget is used up, as the time it takes to refill
 *
 * All zeroes is the initial state.
 */
struct clock_filter {
	struct clock_snapshot	kept;
	struct clock_snapshot	from;
	struct clock_snapshot	to;
	struct clock_snapshot	last;
	u64			strayed;
	u64			local_strayed;
	u32			peak_error;
	u64			spent;
};

int clock_filter__feed(struct clock_filter *filter, const struct clock_snapshot *reading,
		       bool force, struct clock_snapshot keep[2]);

#endif /* __PERF_CLOCK_FILTER_H */
