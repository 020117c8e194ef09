/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_GRAIN_H
#define __PERF_TIME_GRAIN_H

#include <linux/types.h>

struct time_ranges;

/*
 * What the last digit of a range's stamps is worth, in nanoseconds. An end that
 * is a length has the grain of its start. A start that is no stamp has 0.
 */
struct time_grain {
	u64	start;
	u64	end;
};

/**
 * struct time_grains - how finely a set of ranges was written. It starts out zeroed.
 * @of: one for each range, or NULL if the ranges were not read from stamps.
 * @nr_alloc: room in @of.
 * @round: the largest power of ten, up to a second, that divides every wall-clock stamp.
 * @last: the latest of those stamps.
 * @nr_stamps: how many of them differed from the one before.
 */
struct time_grains {
	struct time_grain	*of;
	u32			nr_alloc;
	u64			round;
	u64			last;
	u32			nr_stamps;
};

void time_grains__see(struct time_grains *grains, u64 stamp);
int time_grains__add(struct time_grains *grains, const struct time_ranges *ranges,
		     struct time_grain grain);
void time_grains__exit(struct time_grains *grains);

u32 time_grains__nr_coarse(const struct time_grains *grains, const struct time_ranges *ranges,
			   u64 *coarsest);
void time_grains__widen(const struct time_grains *grains, struct time_ranges *ranges);

#endif /* __PERF_TIME_GRAIN_H */
