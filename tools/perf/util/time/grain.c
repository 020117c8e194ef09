// SPDX-License-Identifier: GPL-2.0
/*
 * A log cuts its stamps off after some digit, so 12:00:07 stands for any moment
 * of that second. Keep track of how much that leaves open for each range.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "time/grain.h"
#include "time/ranges.h"

/* So many stamps all end in a zero by chance once in a million times. */
#define STAMPS_FOR_PADDING	6

/* A grain is coarse above this share of its range. */
#define COARSE_SHARE		10

/* Some logs pad their stamps with zeroes, which only the values give away. */
void time_grains__see(struct time_grains *grains, u64 stamp)
{
	grains->round = grains->round ?: NSEC_PER_SEC;
	while (stamp % grains->round)
		grains->round /= 10;

	grains->nr_stamps += stamp != grains->last;
	grains->last = stamp;
}

/* Note the grain of the range that was added to @ranges last. Return: 0 or -ENOMEM. */
int time_grains__add(struct time_grains *grains, const struct time_ranges *ranges,
		     struct time_grain grain)
{
	if (grains->nr_alloc < ranges->nr) {
		void *mem = realloc(grains->of, ranges->nr_alloc * sizeof(*grains->of));

		if (!mem)
			return -ENOMEM;
		grains->of = mem;
		grains->nr_alloc = ranges->nr_alloc;
	}
	grains->of[ranges->nr - 1] = grain;
	return 0;
}

void time_grains__exit(struct time_grains *grains)
{
	free(grains->of);
	*grains = (struct time_grains){};
}

static u64 unpadded(const struct time_grains *grains, u64 grain)
{
	return grains->nr_stamps < STAMPS_FOR_PADDING ? grain : max(grain, grains->round);
}

/* Count the ranges whose grain is large beside them, and raise @coarsest to the largest. */
u32 time_grains__nr_coarse(const struct time_grains *grains, const struct time_ranges *ranges,
			   u64 *coarsest)
{
	u32 nr = 0;

	for (u32 i = 0; grains->of && i < ranges->nr; i++) {
		u64 grain = unpadded(grains, max(grains->of[i].start, grains->of[i].end));

		if (grain > 1 &&
		    grain > (ranges->range[i].end - ranges->range[i].start) / COARSE_SHARE) {
			*coarsest = max(*coarsest, grain);
			nr++;
		}
	}
	return nr;
}

/* A stamp is never later than its moment, so only the ends have to move. */
void time_grains__widen(const struct time_grains *grains, struct time_ranges *ranges)
{
	for (u32 i = 0; grains->of && i < ranges->nr; i++) {
		u64 grain = unpadded(grains, grains->of[i].end) ?: 1;
		u64 *end = &ranges->range[i].end;

		*end += min(grain - 1, TIME_RANGE_OPEN_END - *end);
	}
}
