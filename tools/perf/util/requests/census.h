/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_CENSUS_H
#define __PERF_REQUESTS_CENSUS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>

struct perf_thread_map;
struct task_life;
union perf_event;

/**
 * struct census - what /proc says of the recorded threads.
 * @of_all: all get a note, and not only those in another pid namespace.
 * @own_pidns: the inode of perf's pid namespace.
 * @notes: those for the present file.
 * @nr: their number.
 * @nr_alloc: room in @notes.
 */
struct census {
	bool			of_all;
	u32			own_pidns;
	struct task_life	*notes;
	size_t			nr;
	size_t			nr_alloc;
};

int census__init(struct census *census, struct perf_thread_map *threads, bool of_all);
int census__note(struct census *census, pid_t tid, u64 time);
int census__write(struct census *census, int (*write)(void *arg, union perf_event *event),
		  void *arg);
int census__renew(struct census *census);
void census__exit(struct census *census);

#endif /* __PERF_REQUESTS_CENSUS_H */
