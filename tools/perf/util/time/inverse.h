/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_INVERSE_H
#define __PERF_TIME_INVERSE_H

#include <stdbool.h>
#include <linux/types.h>
#include "time/clock.h"
#include "time/ranges.h"

/**
 * struct time_inverse - takes ranges from their clock back to record time.
 * @clock: that clock.
 * @ranges: the ranges.
 * @pipe: the clock's map is still growing.
 * @spans: their union in record time, as of time_inverse__update().
 * @nr_snapshots: the size of the map at that call.
 * @stepped: there was a step among those snapshots.
 * @steps: the times in @clock that a step may have skipped or repeated.
 *
 * The caller sets the first three, and zeroes the rest.
 */
struct time_inverse {
	const struct time_clock		*clock;
	const struct time_ranges	*ranges;
	bool				pipe;
	struct time_ranges		spans;
	u32				nr_snapshots;
	bool				stepped;
	struct time_ranges		steps;
};

int time_inverse__find_steps(struct time_inverse *inverse);
bool time_inverse__near_step(const struct time_inverse *inverse, const struct time_range *range);
int time_inverse__update(struct time_inverse *inverse);
int time_inverse__add(const struct time_inverse *inverse, const struct time_range *range,
		      struct time_ranges *times);
void time_inverse__exit(struct time_inverse *inverse);

#endif /* __PERF_TIME_INVERSE_H */
