/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_STACKS_H
#define __PERF_REQUESTS_STACKS_H

#include <stdio.h>
#include <linux/types.h>
#include "hashmap.h"

struct hist_entry_iter;
struct machine;

/**
 * struct wait_stack - a call chain at which threads left the CPU.
 * @blocked: for how long they were then blocked, inside the ranges.
 * @runnable: likewise.
 * @frames: its functions, innermost first, one on each line.
 */
struct wait_stack {
	u64	blocked;
	u64	runnable;
	char	frames[];
};

/* Every struct wait_stack, by its frames. */
struct wait_stacks {
	struct hashmap	known;
};

void wait_stacks__init(struct wait_stacks *stacks);
void wait_stacks__exit(struct wait_stacks *stacks);
int wait_stacks__find(struct wait_stacks *stacks, struct hist_entry_iter *iter,
		      struct machine *machine, int max_stack, struct wait_stack **stack);
int wait_stacks__fprintf(struct wait_stacks *stacks, FILE *fp);

#endif /* __PERF_REQUESTS_STACKS_H */
