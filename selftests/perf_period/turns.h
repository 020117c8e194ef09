/* SPDX-License-Identifier: GPL-2.0 */
/* Processes that take turns on the caller's CPU. The caller is the first. Failures are fatal. */
#ifndef TURNS_H
#define TURNS_H

#include <sys/types.h>

#include "../perf_common/common.h"

#define MAX_TURNS	16

struct turns {
	int nr;
	pid_t pids[MAX_TURNS];
	/* What each process does in its turn. */
	void (*work)(int index);
	int to_next, from_last;
};

void turns_start(struct turns *turns, int nr, void (*work)(int index));
/* Give each process one turn. */
void turns_round(struct turns *turns);
void turns_stop(struct turns *turns);

/* Count how often the timers of clock events expire on this CPU. */
int open_timer_expiries(void);
__u64 read_event_count(int fd);

#endif /* TURNS_H */
