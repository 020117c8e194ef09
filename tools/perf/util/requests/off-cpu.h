/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_OFF_CPU_H
#define __PERF_REQUESTS_OFF_CPU_H

#include <linux/types.h>
#include "time/ranges.h"

struct phase_reader;
struct task;
struct thread_states;

/* The waits of perf record --off-cpu. All zeroes are none. */
struct off_cpu_waits {
	struct off_cpu_wait	*wait;
	size_t			nr;
	size_t			nr_alloc;
};

int off_cpu_waits__add(struct off_cpu_waits *waits, const struct task *task, struct time_range time,
		       u32 stack);
int off_cpu_waits__replay(struct off_cpu_waits *waits, const struct thread_states *states,
			  struct phase_reader *reader);
void off_cpu_waits__exit(struct off_cpu_waits *waits);

#endif /* __PERF_REQUESTS_OFF_CPU_H */
