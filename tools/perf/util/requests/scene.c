// SPDX-License-Identifier: GPL-2.0
/*
 * Follow a wait to its cause. A phase knows from its start who will end it, so
 * the present phases are all that it takes. The times are in the ranges' clock.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "requests/replay.h"
#include "requests/scene.h"
#include "requests/states.h"
#include "time/tasks.h"
#include "util.h"

/* Waits that are tried again can close a circle, so no walk may go on for ever. */
#define MAX_HOPS	64

/**
 * struct actor - a thread and its phase.
 * @step: what it does.
 * @start: since when.
 * @end: until when.
 * @link: that of the phase.
 * @other: likewise.
 * @cpu: the CPU that it has or waits for, or RANGE_ANY.
 * @is_vague: it may be running, on any CPU.
 * @is_unborn: it has not been forked yet.
 * @has_quota: its cgroup has.
 * @ahead: the number of a thread that is further to the front of the same queue,
 * @ahead_until: before this time.
 */
struct actor {
	struct step	step;
	u64		start;
	u64		end;
	enum span_link	link;
	u32		other;
	s32		cpu;
	bool		is_vague;
	bool		is_unborn;
	bool		has_quota;
	u32		ahead;
	u64		ahead_until;
};

/* The task @number has a CPU up to @end, and then @successor has. Both are plus 1, or 0. */
struct holder {
	u32	number;
	u32	successor;
	u64	end;
};

/* Return: what perf record has noted of @task, which can be NULL; or NULL. */
const struct task_life *task__life(const struct task *task, const struct task_table *lives)
{
	return task ? task_table__find(lives, task->who.tid, task->first.time.end) : NULL;
}

static void cast(struct actor *actor, const struct task *task)
{
	actor->step.task = task;
	actor->step.family = 0;
	for (const char *s = task ? task__name(task) : ""; *s; s++) {
		if (!isdigit(*s))
			actor->step.family = actor->step.family * 131 + *s;
	}
}

/* Return: 0 or -ENOMEM. */
int scene__init(struct scene *scene, const struct thread_states *states,
		const struct task_table *lives)
{
	if (realloc_array_as_needed(scene->actors, scene->nr_actors, states->nr_tasks, NULL))
		return -ENOMEM;

	for (u32 i = 0; i < states->nr_tasks; i++) {
		const struct task_life *life = task__life(states->tasks[i], lives);

		cast(&scene->actors[i], states->tasks[i]);
		scene->actors[i].has_quota = life && life->has_quota;
	}
	return 0;
}

void scene__exit(struct scene *scene)
{
	free(scene->actors);
	free(scene->holders);
}

/* @phase lasts for @time. Set @taken to the CPU that it gets, or -1. Return: 0 or -ENOMEM. */
int scene__enter(struct scene *scene, const struct phase *phase, struct time_range time, s32 *taken)
{
	bool runs = phase->state == RUN_STATE_RUNNING;
	struct actor *actor;

	if (realloc_array_as_needed(scene->actors, scene->nr_actors, phase->task, NULL))
		return -ENOMEM;

	actor = &scene->actors[phase->task];
	if (actor->step.task != phase->thread)
		cast(actor, phase->thread);
	actor->step.kind = (enum step_kind)phase->state;
	actor->step.stack = phase->stack;
	actor->start = time.start;
	actor->end = time.end;
	actor->is_unborn = !phase->time.start && phase->doubt == DOUBT_NO_THREAD;
	actor->link = phase->link == LINK_RETRIED ? LINK_WAKER : phase->link;
	if (phase->link == LINK_TASK_WORK)
		actor->link = actor->has_quota ? LINK_QUOTA : LINK_SUCCESSOR;
	actor->other = phase->other;
	actor->ahead_until = 0;

	if (phase->link == LINK_CPU)
		actor->cpu = phase->other;
	else if (actor->link == LINK_SUCCESSOR || (runs && phase->span))
		actor->cpu = phase->who.cpu;
	else
		actor->cpu = RANGE_ANY;

	scene->nr_vague -= actor->is_vague;
	actor->is_vague = runs ? actor->cpu < 0 : phase->doubt && phase->doubt < DOUBT_OFF_CPU;
	scene->nr_vague += actor->is_vague;

	*taken = runs ? actor->cpu : RANGE_ANY;
	if (*taken < 0)
		return 0;
	if (realloc_array_as_needed(scene->holders, scene->nr_holders, (size_t)*taken, NULL))
		return -ENOMEM;

	scene->holders[*taken] = (struct holder){
		phase->task + 1, phase->link == LINK_MADE_WAY ? phase->other + 1 : 0, time.end
	};
	return 0;
}

static bool wait_alike(const struct step *a, const struct step *b)
{
	return a->kind == STEP_BLOCKED && b->kind == STEP_BLOCKED && a->stack == b->stack &&
	       a->family == b->family;
}

/* Does @actor wait for a thread that waits in the same place? */
static bool is_queued(struct scene *scene, struct actor *actor, u64 now)
{
	const struct actor *waker;

	if (actor->ahead_until > now)
		return true;
	if (actor->link != LINK_WAKER)
		return false;

	waker = &scene->actors[actor->other];
	if (wait_alike(&actor->step, &waker->step)) {
		actor->ahead = actor->other;
		actor->ahead_until = min(actor->end, waker->end);
	}
	return actor->ahead_until > now;
}

/* Each walk halves the way for the next, so that a queue does not cost its square. */
static struct actor *front_of_queue(struct scene *scene, struct actor *actor, u64 now, u64 *until)
{
	for (int hops = 0; hops < MAX_HOPS && is_queued(scene, actor, now); hops++) {
		struct actor *next = &scene->actors[actor->ahead];

		if (is_queued(scene, next, now)) {
			actor->ahead = next->ahead;
			actor->ahead_until = min(actor->ahead_until, next->ahead_until);
		}
		*until = min(*until, actor->ahead_until);
		actor = &scene->actors[actor->ahead];
	}
	return actor;
}

static void add_end(struct chain *chain, enum step_kind kind, const struct actor *actor)
{
	struct step *step = &chain->steps[chain->nr++];

	*step = actor ? actor->step : (struct step){};
	step->kind = kind;
	step->stack = 0;
}

/* A chain that comes back to a place is shown without the loop. */
static void add_actor(struct chain *chain, const struct actor *actor, u64 now)
{
	if (actor->end <= now) {
		add_end(chain, STEP_UNKNOWN, actor);
		return;
	}

	for (u32 i = 1; i < chain->nr; i++) {
		if (wait_alike(&chain->steps[i], &actor->step))
			chain->nr = i;
	}
	chain->steps[chain->nr++] = actor->step;
	chain->until = min(chain->until, actor->end);
}

/* Of a task that is recorded, it is known that it does not have the CPU any more. */
static void explain_runnable(const struct scene *scene, const struct actor *actor, u64 now,
			     struct chain *chain)
{
	u32 successor = actor->link == LINK_SUCCESSOR ? actor->other + 1 : 0;
	struct holder last = {};

	if ((size_t)actor->cpu < scene->nr_holders)
		last = scene->holders[actor->cpu];
	if (last.end > actor->start)
		successor = last.successor;

	if (actor->link == LINK_QUOTA) {
		add_end(chain, STEP_QUOTA, actor);
		return;
	}
	if (last.end > now && scene->actors[last.number - 1].step.kind == STEP_RUNNING) {
		add_actor(chain, &scene->actors[last.number - 1], now);
		return;
	}

	chain->awaits = actor->cpu;
	if (actor->cpu >= 0 && scene->sees_all && !scene->nr_vague)
		add_end(chain, STEP_IDLE, NULL);
	else if (successor && !scene->actors[successor - 1].step.task->followed)
		add_end(chain, STEP_SUCCESSOR, &scene->actors[successor - 1]);
}

/* Until a waker exists, the wait is for the thread that will fork it. */
static struct actor *waker_of(struct scene *scene, const struct actor *actor, u64 *until)
{
	struct actor *waker = &scene->actors[actor->other];

	for (int i = 0; i < MAX_HOPS && waker->is_unborn && waker->step.task->creator; i++) {
		*until = min(*until, waker->end);
		waker = &scene->actors[waker->step.task->creator->number];
	}
	return waker;
}

/* Is the chain of the task @number the same whatever other threads do? */
bool scene__stands_alone(const struct scene *scene, u32 number)
{
	const struct actor *actor = &scene->actors[number];

	return actor->step.kind != STEP_RUNNABLE && actor->link != LINK_WAKER;
}

/* Fill in the chain of the task @number. All phases that start by @now must have entered. */
void scene__explain(struct scene *scene, u32 number, u64 now, struct chain *chain)
{
	struct actor *actor = &scene->actors[number];

	chain->nr = 0;
	chain->until = TIME_RANGE_OPEN_END;
	chain->awaits = RANGE_ANY;

	for (int depth = 1;; depth++) {
		add_actor(chain, actor, now);
		if (chain->steps[chain->nr - 1].kind != STEP_BLOCKED ||
		    actor->link != LINK_WAKER || depth == CHAIN_MAX_DEPTH)
			break;
		actor = waker_of(scene, actor, &chain->until);
		actor = front_of_queue(scene, actor, now, &chain->until);
	}

	if (chain->steps[chain->nr - 1].kind == STEP_RUNNABLE)
		explain_runnable(scene, actor, now, chain);
	else if (chain->steps[chain->nr - 1].kind != STEP_BLOCKED)
		return;
	else if (actor->link == LINK_WAKER)
		add_end(chain, STEP_TOO_DEEP, NULL);
	else
		add_end(chain, actor->link == LINK_INTERRUPT ? STEP_INTERRUPT : STEP_NO_WAKEUP,
			NULL);
}
