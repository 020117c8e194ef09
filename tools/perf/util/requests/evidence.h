/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_EVIDENCE_H
#define __PERF_REQUESTS_EVIDENCE_H

#include <stdbool.h>
#include "requests/off-cpu.h"
#include "requests/profile.h"
#include "requests/states.h"
#include "time/tasks.h"

struct phase_reader;
struct stacks;
struct time_view;

/**
 * struct evidence - all that --breakdown takes from a recording. The caller sets the first three.
 * @views: have the ranges of each side. The second can be NULL.
 * @wants_all: the time outside the ranges counts too.
 * @stacks: numbers the stacks. If it is NULL, no causes are wanted.
 * @states: follows the threads.
 * @waits: stand in for those if there are no switches.
 * @profiles: for each side, in the clock of its ranges.
 * @profiled: the event of their samples.
 * @tasks: who the threads were.
 */
struct evidence {
	struct time_view	*views[2];
	bool			wants_all;
	struct stacks		*stacks;
	struct thread_states	states;
	struct off_cpu_waits	waits;
	struct profile		profiles[2];
	struct evsel		*profiled;
	struct task_table	tasks;
};

int evidence__read(struct evidence *evidence);
int evidence__replay(struct evidence *evidence, struct phase_reader *reader);
void evidence__exit(struct evidence *evidence);

#endif /* __PERF_REQUESTS_EVIDENCE_H */
