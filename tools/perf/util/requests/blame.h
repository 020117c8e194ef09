/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_BLAME_H
#define __PERF_REQUESTS_BLAME_H

#include <stdbool.h>
#include <linux/types.h>

struct blames;
struct causes;
struct phase;
struct profile;
struct thread_states;

/**
 * struct suspect - whom the time of a group of ranges goes to.
 * @weight: how many times it counts, which can be 0.
 * @is_rest: it lies between the ranges.
 * @is_known: if not, the next two say nothing.
 * @task: the number of the thread.
 * @end: that of its phase.
 * @horizon: the time at which the group next stops counting, or begins to.
 */
struct suspect {
	u32	weight;
	bool	is_rest;
	bool	is_known;
	u32	task;
	u64	end;
	u64	horizon;
};

struct blames *blames__new(struct causes *causes, int side, const struct thread_states *states,
			   const struct profile *profile, u32 nr_groups, u32 nr_ranges);
int blames__enter(struct blames *blames, const struct phase *phase, u64 now, u64 end,
		  bool sees_all);
int blames__accuse(struct blames *blames, u32 group, u64 now, const struct suspect *suspect);
int blames__end_unit(struct blames *blames, u32 group, u64 now);
void blames__delete(struct blames *blames);

#endif /* __PERF_REQUESTS_BLAME_H */
