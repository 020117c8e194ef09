/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_SPEC_H
#define __PERF_TIME_SPEC_H

#include <stdbool.h>
#include <linux/types.h>

#define TIME_SPEC_MAX_LEN	4096
#define TIME_SPEC_MAX_RANGES	64
#define TIME_SPEC_OPEN_END	(~(u64)0)

/**
 * struct time_spec - the argument of --time, parsed.
 * @dates: the ranges were dates, and count from the epoch in CLOCK_REALTIME.
 *	Otherwise they were seconds, of whatever clock the caller shows.
 * @nr: the number of ranges.
 * @range: in nanoseconds, both ends included, ascending and disjoint. A start
 *	that was left out is 0, and such an end is TIME_SPEC_OPEN_END.
 * @error: after a failure, its cause as a sentence without the full stop.
 */
struct time_spec {
	bool dates;
	int nr;
	struct {
		u64 start, end;
	} range[TIME_SPEC_MAX_RANGES];
	char error[256];
};

int time_spec__parse(struct time_spec *spec, const char *str, u64 first, u64 last);

#endif /* __PERF_TIME_SPEC_H */
