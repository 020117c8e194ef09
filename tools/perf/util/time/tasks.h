/* SPDX-License-Identifier: GPL-2.0 */
/* Who the threads of a recording were: their names, their cgroups, and their ids in a container. */
#ifndef __PERF_TIME_TASKS_H
#define __PERF_TIME_TASKS_H

#include <stdbool.h>
#include <linux/types.h>
#include "time/ranges.h"

union perf_event;

/* A type of PERF_RECORD_EVENT_UPDATE: "TASKNOTE" when stored little-endian. */
#define PERF_EVENT_UPDATE__TASK	0x45544f4e4b534154ULL

/**
 * struct task_life - one thread. A note of perf record has all but its end and its name.
 * @time: from its fork to its exit. Either end can be open.
 * @pid: its process, as perf record saw it.
 * @tid: likewise.
 * @inner_pid: as it saw that itself; or 0 if that is not known.
 * @inner_tid: likewise.
 * @pidns: the inode of its pid namespace, or 0.
 * @has_quota: its cgroup, or one above that, limits its CPU time.
 * @comm: its last name.
 * @cgroup: the path of its cgroup, or NULL.
 */
struct task_life {
	struct time_range	time;
	s32			pid;
	s32			tid;
	s32			inner_pid;
	s32			inner_tid;
	u32			pidns;
	bool			has_quota;
	char			comm[16];
	const char		*cgroup;
};

/**
 * struct task_table - all of them. It starts out zeroed.
 * @convert: if set, gives a record time in the clock of the table.
 * @arg: for @convert.
 * @facts: what the records say.
 * @nr_facts: their number.
 * @nr_alloc: room in @facts.
 * @lives: after task_table__finish(), sorted by thread id and time.
 * @nr: their number.
 */
struct task_table {
	u64			(*convert)(const void *arg, u64 time);
	const void		*arg;
	struct task_fact	*facts;
	size_t			nr_facts;
	size_t			nr_alloc;
	struct task_life	*lives;
	size_t			nr;
};

static inline bool task_life__is_contained(const struct task_life *life)
{
	return life->inner_tid && (life->inner_tid != life->tid || life->inner_pid != life->pid);
}

bool task_note__read(struct task_life *note, const union perf_event *event);
int task_note__write(const struct task_life *note, int (*write)(void *arg, union perf_event *event),
		     void *arg);
void task_note__restamp(union perf_event *event, u64 time);

int task_table__add(struct task_table *table, const union perf_event *event, u64 time);
int task_table__finish(struct task_table *table);
const struct task_life *task_table__find(const struct task_table *table, s32 tid, u64 time);
void task_table__exit(struct task_table *table);

#endif /* __PERF_TIME_TASKS_H */
