/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_ACCOUNT_H
#define __PERF_REQUESTS_ACCOUNT_H

#include <stdbool.h>
#include <linux/types.h>
#include "requests/notes.h"

struct causes;
struct evidence;

struct state_times {
	u64	in[NR_RUN_STATES];
};

static inline u64 state_times__sum(const struct state_times *times)
{
	u64 sum = 0;

	for (int state = 0; state < NR_RUN_STATES; state++)
		sum += times->in[state];
	return sum;
}

/* How much time is unknown for one reason, and the first moment and range of that. */
struct unknown_time {
	u64	length;
	u64	first;
	u32	range;
};

/**
 * struct account - where the wall time of some ranges went, in their clock.
 * @ranges: for each of them. The caller frees it, even after a failure.
 * @total: counts a moment once for each scope that has a range then.
 * @unknown: divides the unknown time of @total.
 * @has_wakeups: time is Blocked only until the wakeup.
 * @shared: in some range, more than one thread counted.
 */
struct account {
	struct state_times	*ranges;
	struct state_times	total;
	struct unknown_time	unknown[NR_DOUBTS];
	bool			has_wakeups;
	bool			shared;
};

int account__settle(struct account *account, struct evidence *evidence, int side,
		    struct causes *causes);

#endif /* __PERF_REQUESTS_ACCOUNT_H */
