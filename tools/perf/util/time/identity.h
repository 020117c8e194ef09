/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_IDENTITY_H
#define __PERF_TIME_IDENTITY_H

#include <stdbool.h>
#include <linux/types.h>
#include "hashmap.h"
#include "time/tasks.h"

struct evlist;
struct time_file;
struct time_selection;

/**
 * struct identity - finds the tasks that the lines of a file mean.
 * @file: the file.
 * @tasks: the caller adds the records to it, in the clock of the ranges.
 * @ids: the threads, by each id that they have; or NULL before the first use.
 * @nr_ids: their number.
 * @has_cgroups: some thread has one.
 * @sets: each struct thread_set, by its key.
 * @set_ids: the ids that those have taken.
 */
struct identity {
	const struct time_file	*file;
	struct task_table	tasks;
	struct known_id		*ids;
	size_t			nr_ids;
	bool			has_cgroups;
	struct hashmap		sets;
	struct hashmap		set_ids;
};

bool time_file__needs_tasks(const struct time_file *file, struct evlist *evlist);

void identity__init(struct identity *identity, const struct time_file *file);
int identity__resolve(struct identity *identity, u32 number, struct time_range time,
		      struct range_scope *scope);
int identity__fill_sets(struct identity *identity, struct time_selection *selection);
void identity__exit(struct identity *identity);

#endif /* __PERF_TIME_IDENTITY_H */
