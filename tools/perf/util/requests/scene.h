/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_SCENE_H
#define __PERF_REQUESTS_SCENE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "requests/notes.h"

struct phase;
struct task;
struct task_life;
struct task_table;
struct thread_states;

/* A chain follows so many wakers. Those that queue in one place count as one. */
#define CHAIN_MAX_DEPTH	256

/* The first four are states of a thread. The others end a chain. */
enum step_kind {
	STEP_RUNNING	= RUN_STATE_RUNNING,
	STEP_RUNNABLE	= RUN_STATE_RUNNABLE,
	STEP_BLOCKED	= RUN_STATE_BLOCKED,
	STEP_UNKNOWN	= RUN_STATE_UNKNOWN,
	STEP_SUCCESSOR,		/* this thread took the CPU, and no more is known of it */
	STEP_QUOTA,		/* that of the thread before */
	STEP_IDLE,
	STEP_INTERRUPT,
	STEP_NO_WAKEUP,
	STEP_TOO_DEEP,
	NR_STEP_KINDS
};

/* @family is the same for names that differ only in digits, as in a pool. @task can be NULL. */
struct step {
	enum step_kind		kind;
	u32			stack;
	u32			family;
	const struct task	*task;
};

/**
 * struct chain - what a thread does at one moment, and for whom it waits.
 * @steps: from that thread on.
 * @nr: their number.
 * @until: it holds up to this time,
 * @awaits: or until a thread gets this CPU, unless that is RANGE_ANY.
 */
struct chain {
	struct step	steps[CHAIN_MAX_DEPTH + 1];
	u32		nr;
	u64		until;
	s32		awaits;
};

/**
 * struct scene - the present phase of every thread. It starts out zeroed.
 * @actors: by the numbers of their tasks.
 * @nr_actors: room in @actors.
 * @holders: for each CPU, the thread that got it last.
 * @nr_holders: room in @holders.
 * @nr_vague: how many threads may be running, on any CPU.
 * @sees_all: every task of the machine is an actor.
 */
struct scene {
	struct actor	*actors;
	size_t		nr_actors;
	struct holder	*holders;
	size_t		nr_holders;
	u32		nr_vague;
	bool		sees_all;
};

const struct task_life *task__life(const struct task *task, const struct task_table *lives);

int scene__init(struct scene *scene, const struct thread_states *states,
		const struct task_table *lives);
int scene__enter(struct scene *scene, const struct phase *phase, struct time_range time,
		 s32 *taken);
bool scene__stands_alone(const struct scene *scene, u32 number);
void scene__explain(struct scene *scene, u32 number, u64 now, struct chain *chain);
void scene__exit(struct scene *scene);

#endif /* __PERF_REQUESTS_SCENE_H */
