/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_LEAP_SECOND_H
#define __PERF_MULTI_LEAP_SECOND_H

#include <stddef.h>
#include <stdint.h>
#include <linux/types.h>

struct clock_map;

/**
 * struct leap_second - turns Unix time into a time that does not jump, and back.
 * @midnight: the Unix time, in nanoseconds, at which the day after it began.
 * @length: a second if it was inserted, minus one if it was left out, or 0 for none.
 *
 * Before the leap second, the two times are the same.
 */
struct leap_second {
	u64	midnight;
	s64	length;
};

u64 leap_second__find(struct leap_second *leap, const struct clock_map *map);
int leap_second__scnprintf(const struct leap_second *leap, u64 steady, char *buf, size_t size);

static inline u64 leap_second__steady(const struct leap_second *leap, u64 date)
{
	return date >= leap->midnight && date <= INT64_MAX ? date + leap->length : date;
}

#endif /* __PERF_MULTI_LEAP_SECOND_H */
