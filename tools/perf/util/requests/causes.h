/* SPDX-License-Identifier: GPL-2.0 */
/* The causes of wall time. Side 0 has the ranges of --time, and side 1 those of --versus. */
#ifndef __PERF_REQUESTS_CAUSES_H
#define __PERF_REQUESTS_CAUSES_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "hashmap.h"
#include "requests/chance.h"
#include "requests/scene.h"

struct profile_sample;
struct stacks;

/**
 * struct shared_step - a step that threads of one family took.
 * @step: has the one that took most of its time, if any did; and else one of them.
 * @lead: for that choice.
 * @has_others: there were more.
 * @has_other_names: and those had other digits in their names.
 */
struct shared_step {
	struct step	step;
	double		lead;
	bool		has_others;
	bool		has_other_names;
};

/* For a cause that ends in a thread that runs, the @weights of the samples with one @stack. */
struct hot_spot {
	u64		key;
	u32		stack;
	double		weights[2];
	struct hot_spot	*next;
};

/**
 * struct cause - all chains of one shape. That without steps is the time that is unknown.
 * @key: a hash of the shape.
 * @spreads: its nanoseconds on each side.
 * @spots: a list.
 * @weights: the sums of theirs.
 * @nr_samples: at least so many different samples of side 0 are behind those.
 * @sampled: the time of the latest of them.
 * @slot: while a unit is added up, its place there plus 1.
 * @nr_steps: the number of @steps.
 * @steps: from the thread of the range on.
 */
struct cause {
	u64			key;
	struct spread		spreads[2];
	struct hot_spot		*spots;
	double			weights[2];
	u64			nr_samples;
	u64			sampled;
	size_t			slot;
	u32			nr_steps;
	struct shared_step	steps[];
};

/* What one range, or one block of the rest, has of each cause. It starts out zeroed. */
struct cause_unit {
	struct cause_part	*parts;
	size_t			nr;
	size_t			nr_alloc;
};

/**
 * struct causes - all of them.
 * @stacks: name their stacks.
 * @tasks: knows more about their threads.
 * @by_stack: it matters at which stack a thread lost its CPU.
 * @compares: there are two sides, and a unit of which nothing is known is on neither.
 * @with_rest: the second is the time between the ranges of the first.
 * @all: each struct cause.
 * @recent: some of those, by the low bits of the key, to spare a search.
 * @spots: each struct hot_spot.
 * @units: the number and the sizes of those of each side.
 * @nr_ranges: of each side, those that count.
 */
struct causes {
	const struct stacks	*stacks;
	const struct task_table	*tasks;
	bool			by_stack;
	bool			compares;
	bool			with_rest;
	struct hashmap		all;
	struct cause		*recent[256];
	struct hashmap		spots;
	struct spread		units[2];
	u32			nr_ranges[2];
};

void causes__init(struct causes *causes);
void causes__exit(struct causes *causes);

struct cause *causes__find(struct causes *causes, const struct chain *chain);
void cause__credit(struct cause *cause, const struct step *steps, int side, double time);
int causes__add_sample(struct causes *causes, struct cause *cause, int side,
		       const struct profile_sample *sample, double weight);
int cause_unit__add(struct cause_unit *unit, struct cause *cause, double time);
void causes__end_unit(struct causes *causes, struct cause_unit *unit, int side);

double causes__scale(const struct causes *causes, int side);

/* cause-list.c and folded.c */
int causes__fprintf(const struct causes *causes, bool all, FILE *fp);
int causes__fprintf_folded(const struct causes *causes, FILE *fp);

#endif /* __PERF_REQUESTS_CAUSES_H */
