// SPDX-License-Identifier: GPL-2.0
/* Add up time by the shape of its chain, so that hundreds of requests share a few causes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "requests/causes.h"
#include "requests/profile.h"
#include "requests/stacks.h"
#include "requests/states.h"
#include "time/owning-map.h"
#include "time/tasks.h"
#include "util.h"

struct cause_part {
	struct cause	*cause;
	double		time;
};

static size_t key_hash(long key, void *ctx __maybe_unused)
{
	return *(const u64 *)key;
}

static bool key_equal(long a, long b, void *ctx __maybe_unused)
{
	return *(const u64 *)a == *(const u64 *)b;
}

/* Return: a new value of @size bytes in @map, which begins with its @key; or NULL. */
static void *add_value(struct hashmap *map, u64 key, size_t size)
{
	u64 *value = calloc(1, size);

	if (!value)
		return NULL;

	*value = key;
	if (!hashmap__add(map, value, value))
		return value;

	free(value);
	return NULL;
}

void causes__init(struct causes *causes)
{
	hashmap__init(&causes->all, key_hash, key_equal, NULL);
	hashmap__init(&causes->spots, key_hash, key_equal, NULL);
}

void causes__exit(struct causes *causes)
{
	owning_map__exit(&causes->all);
	owning_map__exit(&causes->spots);
}

static u64 shape_of(const struct causes *causes, const struct chain *chain)
{
	u64 hash = chain->nr;

	for (const struct step *step = chain->steps; step < chain->steps + chain->nr; step++) {
		const struct task_life *life;

		hash = hash__mix(hash, (u64)step->family << 32 | step->kind);
		if (step->kind == STEP_BLOCKED || causes->by_stack)
			hash = hash__mix(hash, step->stack);

		life = step->kind == STEP_QUOTA ? task__life(step->task, causes->tasks) : NULL;
		if (life && life->cgroup)
			hash = hash__mix(hash, str_hash(life->cgroup));
	}
	return hash;
}

/* Return: the cause of @chain, or NULL if memory has run out. */
struct cause *causes__find(struct causes *causes, const struct chain *chain)
{
	u64 key = shape_of(causes, chain);
	struct cause **recent = &causes->recent[key % ARRAY_SIZE(causes->recent)], *cause;

	if ((*recent && (*recent)->key == key) || hashmap__find(&causes->all, &key, recent))
		return *recent;

	cause = add_value(&causes->all, key, sizeof(*cause) + chain->nr * sizeof(*cause->steps));
	for (u32 i = 0; cause && i < chain->nr; i++)
		cause->steps[cause->nr_steps++].step = chain->steps[i];
	return cause;
}

/*
 * The threads of @steps took @time of @cause. A majority vote finds the one to name.
 * The other side has a say only if the first has none.
 */
void cause__credit(struct cause *cause, const struct step *steps, int side, double time)
{
	for (u32 i = 0; i < cause->nr_steps; i++) {
		struct shared_step *shared = &cause->steps[i];
		const struct task *named = shared->step.task, *task = steps[i].task;

		if (named != task && shared->lead) {
			shared->has_others |= !side || shared->lead < 0;
			shared->has_other_names |= !named || !task ||
						   strcmp(task__name(named), task__name(task));
		}

		if (side) {
			shared->lead = shared->lead ?: -1;
		} else if (shared->lead < 0) {
			shared->step.task = task;
			shared->lead = time;
			shared->has_others = false;
		} else if (named == task) {
			shared->lead += time;
		} else if (shared->lead > time) {
			shared->lead -= time;
		} else {
			shared->step.task = task;
			shared->lead = time - shared->lead + 1;
		}
	}
}

/* Return: 0 or -ENOMEM. */
int causes__add_sample(struct causes *causes, struct cause *cause, int side,
		       const struct profile_sample *sample, double weight)
{
	u64 key = hash__mix(cause->key, sample->stack);
	struct hot_spot *spot;

	if (!hashmap__find(&causes->spots, &key, &spot)) {
		spot = add_value(&causes->spots, key, sizeof(*spot));
		if (!spot)
			return -ENOMEM;

		spot->stack = sample->stack;
		spot->next = cause->spots;
		cause->spots = spot;
	}

	spot->weights[side] += weight;
	cause->weights[side] += weight;
	if (!side && sample->time > cause->sampled) {
		cause->sampled = sample->time;
		cause->nr_samples++;
	}
	return 0;
}

/* Leave one part for each cause. */
static void compact(struct cause_unit *unit)
{
	size_t nr = 0;

	for (size_t i = 0; i < unit->nr; i++) {
		struct cause_part part = unit->parts[i];

		if (part.cause->slot) {
			unit->parts[part.cause->slot - 1].time += part.time;
		} else {
			unit->parts[nr++] = part;
			part.cause->slot = nr;
		}
	}

	unit->nr = nr;
	for (size_t i = 0; i < nr; i++)
		unit->parts[i].cause->slot = 0;
}

/* Return: 0 or -ENOMEM. */
int cause_unit__add(struct cause_unit *unit, struct cause *cause, double time)
{
	if (unit->nr == unit->nr_alloc) {
		compact(unit);
		if (realloc_array_as_needed(unit->parts, unit->nr_alloc, 2 * unit->nr, NULL))
			return -ENOMEM;
	}

	unit->parts[unit->nr++] = (struct cause_part){ cause, time };
	return 0;
}

/* Add @unit to a side, and empty it. */
void causes__end_unit(struct causes *causes, struct cause_unit *unit, int side)
{
	double size = 0;

	compact(unit);
	if (!unit->nr || (causes->compares && unit->nr == 1 && !unit->parts->cause->nr_steps)) {
		unit->nr = 0;
		return;
	}

	for (size_t i = 0; i < unit->nr; i++)
		size += unit->parts[i].time;
	causes->units[side].nr++;
	causes->units[side].size += size;
	causes->units[side].size_squares += size * size;

	while (unit->nr) {
		const struct cause_part *part = &unit->parts[--unit->nr];
		struct spread *spread = &part->cause->spreads[side];

		spread->sum += part->time;
		spread->squares += part->time * part->time;
		spread->products += part->time * size;
	}
}

/* Return: the factor from a sum to one range. For the rest, that is as long as one of side 0. */
double causes__scale(const struct causes *causes, int side)
{
	if (side && causes->with_rest)
		return causes__scale(causes, 0) * causes->units[0].size /
		       (causes->units[1].size ?: 1);
	return 1.0 / (causes->nr_ranges[side] ?: 1);
}
