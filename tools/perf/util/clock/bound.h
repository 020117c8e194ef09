/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_BOUND_H
#define __PERF_CLOCK_BOUND_H

#include <stdio.h>
#include <linux/types.h>

struct clock_map;

enum date_trust {
	DATE_SYNCHRONIZED,
	DATE_UNSYNCHRONIZED,
	DATE_UNKNOWN,
	NR_DATE_TRUSTS
};

/**
 * struct date_bound - how far the date of a record may be off, in nanoseconds.
 * @trust: what the kernel said of its time of day.
 * @clock: if that was synchronized, the most that it differed from the true time.
 * @conversion: the most that the date differs from that time of day, or UINT64_MAX.
 */
struct date_bound {
	enum date_trust	trust;
	u64		clock;
	u64		conversion;
};

struct date_bound clock_map__bound(const struct clock_map *map, u64 time);
void clock_map__fprintf_bound(const struct clock_map *map, FILE *fp);

#endif /* __PERF_CLOCK_BOUND_H */
