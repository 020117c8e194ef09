// SPDX-License-Identifier: GPL-2.0
/*
 * Charge the time of each group of ranges to the chain that it has at that time.
 *
 * A chain changes whenever one of its threads does. To follow all of that would
 * cost the waiters times the changes. So after its first changes, a wait is looked
 * at only at evenly spaced moments, which favours no cause.
 *
 * All times are in the clock of the ranges, and no call has an earlier one than the last.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/zalloc.h>

#include "requests/blame.h"
#include "requests/causes.h"
#include "requests/profile.h"
#include "requests/states.h"
#include "time/heap.h"
#include "util.h"

/* The more ranges share a mean, the fewer looks each of their waits needs. */
#define ALL_LOOKS	0x80000
#define MIN_LOOKS	4
#define MAX_LOOKS	256

/**
 * struct blame - the state of a group.
 * @suspect: the present one.
 * @cause: the cause since the last look, or NULL.
 * @steps: its threads.
 * @nr_alloc: room in @steps.
 * @since: the time up to which it has been charged.
 * @due: the time of the next look, or the open end.
 * @nr_looks: how many this wait has had.
 * @grid: once those are too many, the moment from which the rest are spaced,
 * @spacing: and by how much.
 * @on_cpu: its place among those that await a CPU.
 * @unit: what has been charged since the last unit ended.
 */
struct blame {
	struct suspect		suspect;
	struct cause		*cause;
	struct step		*steps;
	size_t			nr_alloc;
	u64			since;
	u64			due;
	u32			nr_looks;
	u64			grid;
	u64			spacing;
	struct hlist_node	on_cpu;
	struct cause_unit	unit;
};

/**
 * struct blames - one pass over the phases.
 * @causes: the result.
 * @side: that of the ranges.
 * @profile: the samples.
 * @max_looks: a wait has so many changes followed, and so many more looks.
 * @scene: the threads.
 * @chain: room for a look.
 * @due: the groups, by the time of their next look. An entry can be out of date.
 * @cpus: for each CPU, the groups that await it.
 * @nr_groups: the number of @groups.
 * @groups: as the selection numbers them.
 */
struct blames {
	struct causes		*causes;
	int			side;
	const struct profile	*profile;
	u32			max_looks;
	struct scene		scene;
	struct chain		chain;
	struct time_heap	due;
	struct hlist_head	cpus[GAP_OTHER_CPUS];
	u32			nr_groups;
	struct blame		groups[];
};

struct blames *blames__new(struct causes *causes, int side, const struct thread_states *states,
			   const struct profile *profile, u32 nr_groups, u32 nr_ranges)
{
	struct blames *blames = zalloc(sizeof(*blames) + nr_groups * sizeof(*blames->groups));

	if (!blames)
		return NULL;

	blames->causes = causes;
	blames->side = side;
	blames->profile = profile;
	blames->max_looks = min_t(u32, max_t(u32, ALL_LOOKS / nr_ranges, MIN_LOOKS), MAX_LOOKS);
	blames->nr_groups = nr_groups;
	if (scene__init(&blames->scene, states, causes->tasks))
		zfree(&blames);
	return blames;
}

void blames__delete(struct blames *blames)
{
	if (!blames)
		return;

	for (u32 i = 0; i < blames->nr_groups; i++) {
		free(blames->groups[i].steps);
		free(blames->groups[i].unit.parts);
	}
	scene__exit(&blames->scene);
	time_heap__exit(&blames->due);
	free(blames);
}

static int side_of(const struct blames *blames, const struct blame *blame)
{
	return blames->side || blame->suspect.is_rest;
}

static int charge_samples(struct blames *blames, struct blame *blame, const struct task *task,
			  struct time_range time)
{
	const struct profile_sample *samples = NULL;
	size_t nr = profile__find(blames->profile, task->number, time, &samples);
	size_t taken = min_t(size_t, nr, 4 * blames->max_looks);
	int err = 0;

	for (size_t i = 0; !err && i < taken; i++)
		err = causes__add_sample(blames->causes, blame->cause, side_of(blames, blame),
					 &samples[i * nr / taken],
					 (double)blame->suspect.weight * nr / taken);
	return err;
}

static int charge(struct blames *blames, struct blame *blame, u64 now)
{
	struct time_range time = { blame->since, now };
	double amount = (double)(now - blame->since) * blame->suspect.weight;
	struct cause *cause = blame->cause;
	const struct step *last;

	blame->since = now;
	if (!cause || !amount)
		return 0;

	cause__credit(cause, blame->steps, side_of(blames, blame), amount);
	last = cause->nr_steps ? &blame->steps[cause->nr_steps - 1] : NULL;
	if (last && last->kind == STEP_RUNNING && last->task &&
	    charge_samples(blames, blame, last->task, time))
		return -ENOMEM;
	return cause_unit__add(&blame->unit, cause, amount);
}

/* The chain of @blame changes at @time. */
static int schedule(struct blames *blames, struct blame *blame, u64 time)
{
	u64 past = blame->spacing ? (time - blame->grid) % blame->spacing : 0;

	if (past)
		time = time__later(time, blame->spacing - past);
	if (time >= blame->due)
		return 0;

	blame->due = time;
	return time_heap__push(&blames->due, (struct timed){ time, blame - blames->groups, blame });
}

static int look(struct blames *blames, struct blame *blame, u64 now)
{
	const struct suspect *suspect = &blame->suspect;
	struct chain *chain = &blames->chain;

	if (charge(blames, blame, now))
		return -ENOMEM;

	chain->nr = 0;
	if (suspect->is_known)
		scene__explain(&blames->scene, suspect->task, now, chain);

	blame->due = TIME_RANGE_OPEN_END;
	hlist_del_init(&blame->on_cpu);
	blame->cause = causes__find(blames->causes, chain);
	if (!blame->cause ||
	    realloc_array_as_needed(blame->steps, blame->nr_alloc, chain->nr, NULL))
		return -ENOMEM;
	if (!chain->nr)
		return 0;

	memcpy(blame->steps, chain->steps, chain->nr * sizeof(*chain->steps));
	if (++blame->nr_looks == blames->max_looks) {
		blame->grid = now;
		blame->spacing = (max(min(suspect->end, suspect->horizon), now) - now) /
				 blames->max_looks + 1;
	}
	if (chain->awaits >= 0)
		hlist_add_head(&blame->on_cpu, &blames->cpus[chain->awaits]);
	return chain->until < suspect->end ? schedule(blames, blame, chain->until) : 0;
}

/* A look has to wait until all phases that start at its moment have entered. */
static int look_before(struct blames *blames, u64 now)
{
	int err = 0;

	while (!err && blames->due.nr && blames->due.entry->time < now) {
		struct timed due = time_heap__pop(&blames->due);
		struct blame *blame = due.item;

		if (blame->due == due.time)
			err = look(blames, blame, due.time);
	}
	return err;
}

/* @phase lasts from @now to @end. @sees_all is for the scene. Return: 0 or -ENOMEM. */
int blames__enter(struct blames *blames, const struct phase *phase, u64 now, u64 end,
		  bool sees_all)
{
	s32 cpu;
	int err;

	blames->scene.sees_all = sees_all;
	err = look_before(blames, now) ?:
	      scene__enter(&blames->scene, phase, (struct time_range){ now, end }, &cpu);
	while (!err && cpu >= 0 && blames->cpus[cpu].first) {
		struct blame *blame = hlist_entry(blames->cpus[cpu].first, struct blame, on_cpu);

		hlist_del_init(&blame->on_cpu);
		err = schedule(blames, blame, now);
	}
	return err;
}

/* From @now on, the time of @group goes to @suspect. Return: 0 or -ENOMEM. */
int blames__accuse(struct blames *blames, u32 group, u64 now, const struct suspect *suspect)
{
	struct blame *blame = &blames->groups[group];
	const struct suspect old = blame->suspect;
	bool is_same = !old.weight == !suspect->weight && old.is_rest == suspect->is_rest &&
		       old.is_known == suspect->is_known && old.task == suspect->task &&
		       old.end == suspect->end;

	if (is_same && old.weight == suspect->weight)
		return 0;
	if (look_before(blames, now) || charge(blames, blame, now))
		return -ENOMEM;

	blame->suspect = *suspect;
	if (is_same)
		return 0;

	blame->cause = NULL;
	blame->due = TIME_RANGE_OPEN_END;
	blame->nr_looks = 0;
	blame->spacing = 0;
	hlist_del_init(&blame->on_cpu);
	if (!suspect->weight)
		return 0;
	if (!suspect->is_known || scene__stands_alone(&blames->scene, suspect->task))
		return look(blames, blame, now);
	return schedule(blames, blame, now);
}

/* What @group has had up to @now is one unit of a comparison. Return: 0 or -ENOMEM. */
int blames__end_unit(struct blames *blames, u32 group, u64 now)
{
	struct blame *blame = &blames->groups[group];
	int err = look_before(blames, now) ?: charge(blames, blame, now);

	causes__end_unit(blames->causes, &blame->unit, side_of(blames, blame));
	return err;
}
