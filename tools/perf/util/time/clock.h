/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_CLOCK_H
#define __PERF_TIME_CLOCK_H

#include <stdbool.h>
#include <time.h>
#include <linux/types.h>
#include "clock/map.h"
#include "time/ranges.h"

struct option;
struct perf_session;

/**
 * struct time_clock - a clock in which the times of a recording are read or shown.
 * @set: it is @id. If not, it is the clock that the records are stamped with.
 * @id: the clock.
 * @map: converts to it, after time_clock__bind().
 */
struct time_clock {
	bool			set;
	clockid_t		id;
	const struct clock_map	*map;
};

#define TIME_CLOCK_WALL	((struct time_clock){ .set = true, .id = CLOCK_REALTIME })

int time_clock__parse(const struct option *opt, const char *str, int unset);
int time_clock__bind(struct time_clock *clock, struct perf_session *session);
const char *time_clock__name(struct time_clock clock, struct perf_session *session);
struct time_range time_clock__bounds(struct time_clock clock, struct perf_session *session);
struct time_range time_clock__convert_range(const struct time_clock *clock,
					    struct time_range interval);

/* Return: the record time @time in @clock. */
static inline u64 time_clock__convert(const struct time_clock *clock, u64 time)
{
	if (!clock->set || !time_is_stamp(time))
		return time;
	return clock_map__convert(clock->map, clock->id, time) ?: 1;
}

/* Does it count cycles, and not nanoseconds? */
static inline bool time_clock__is_counter(const struct time_clock *clock)
{
	return clock->set && clock->id == CLOCKID_COUNTER;
}

#endif /* __PERF_TIME_CLOCK_H */
