/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_PROFILE_H
#define __PERF_REQUESTS_PROFILE_H

#include <stddef.h>
#include <linux/types.h>
#include "time/ranges.h"

struct profile_sample {
	u64	time;
	u32	task;
	u32	stack;
};

/**
 * struct profile - the samples of threads that ran. It starts out zeroed.
 * @samples: after profile__index(), sorted by task and time.
 * @nr: their number.
 * @nr_alloc: room in @samples.
 * @starts: where those of each task begin, and where the last end.
 */
struct profile {
	struct profile_sample	*samples;
	size_t			nr;
	size_t			nr_alloc;
	size_t			*starts;
};

int profile__add(struct profile *profile, struct profile_sample sample);
int profile__index(struct profile *profile, u32 nr_tasks);
size_t profile__find(const struct profile *profile, u32 task, struct time_range time,
		     const struct profile_sample **first);
void profile__exit(struct profile *profile);

#endif /* __PERF_REQUESTS_PROFILE_H */
