/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_SET_H
#define __PERF_MULTI_SET_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "data.h"
#include "multi/recording.h"
#include "tool.h"

struct notes;
struct perf_session;
struct strbuf;
struct task_table;

/**
 * struct recording_set - files of one boot with the same events, which read as one.
 * @files: in the order in which they began.
 * @nr: their number.
 * @nr_alloc: room in @files.
 * @model: the file whose header gives the host and the events of all.
 * @map: the snapshots of all, or NULL.
 * @session: has their joined header, once the set is open. It is never processed.
 * @data: for @session.
 * @tool: likewise.
 * @path: likewise.
 */
struct recording_set {
	struct recording	**files;
	size_t			nr;
	size_t			nr_alloc;
	struct recording	*model;
	struct clock_map	*map;
	struct perf_session	*session;
	struct perf_data	data;
	struct perf_tool	tool;
	char			path[32];
};

/**
 * struct recordings - the files of a command line. It starts out zeroed.
 * @files: those that have records.
 * @nr: their number.
 * @sets: each of those is in one of these, or has been left out with a warning.
 * @nr_sets: their number.
 */
struct recordings {
	struct recording	*files;
	size_t			nr;
	struct recording_set	*sets;
	size_t			nr_sets;
};

/**
 * struct recording_filter - the part of a set that is wanted.
 * @meets: is anything wanted in the record times @times; of @who, unless that is NULL?
 * @arg: for @meets.
 */
struct recording_filter {
	bool	(*meets)(void *arg, const struct range_scope *who, struct time_range times);
	void	*arg;
};

/**
 * struct joined_file - a file that is being made of a set.
 * @path: its name.
 * @fp: the file.
 * @samples: the times of the first and the last sample in it.
 * @command: words to add to the command line in its header, ending in NULL.
 */
struct joined_file {
	const char		*path;
	FILE			*fp;
	struct time_range	samples;
	const char * const	*command;
};

/* set.c: which files belong together. */
int recordings__init(struct recordings *all, int argc, const char **argv, bool force, bool one_set);
void recordings__exit(struct recordings *all);

/* open.c: their session. */
int recording_set__open(struct recording_set *set);
void recording_set__close(struct recording_set *set);

/* choice.c: which of them have to be read. */
int recording_set__choose(struct recording_set *set, const struct recording_filter *filter);

/* set-notes.c: when their switches were recorded, and who their tasks were. */
int recording_set__notes(struct recording_set *set, struct notes *notes);
int recording_set__list_tasks(struct recording_set *set, struct task_table *table);

/* build-ids.c: the build ids of those. */
int recording_set__join_build_ids(const struct recording_set *set, struct strbuf *table);
int recording_set__load_build_ids(struct recording_set *set);

/* output.c: their joined header. */
void recording_set__begin_file(const struct recording_set *set, struct joined_file *out);
int recording_set__end_file(const struct recording_set *set, struct joined_file *out);

#endif /* __PERF_MULTI_SET_H */
