// SPDX-License-Identifier: GPL-2.0
/*
 * Put together the lives of threads from their forks, names and exits, and from
 * the notes that perf record takes in /proc. After its type and an id of 0, the
 * record of a note has a word of 1, which shows its byte order, and then:
 *
 *	time,  pid | tid << 32,  inner pid | inner tid << 32,  pidns | has_quota << 32
 *
 * The cgroup follows, as a string.
 */
#include <byteswap.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "event.h"
#include "time/owning-map.h"
#include "time/tasks.h"
#include "util.h"

struct note_record {
	struct perf_event_header	header;
	u64				type;
	u64				id;
	u64				one;
	u64				words[4];
	char				cgroup[PATH_MAX];
};

#define HEAD_SIZE	offsetof(struct note_record, cgroup)

/* In the order in which those of one moment apply. */
enum fact_kind { FACT_FORK, FACT_NAME, FACT_NOTE, FACT_EXIT };

struct task_fact {
	struct task_life	says;
	enum fact_kind		kind;
	s32			parent;
	size_t			order;
};

/* If @event is a note, fill in @note, whose cgroup is inside @event, and return true. */
bool task_note__read(struct task_life *note, const union perf_event *event)
{
	const struct note_record *record = (const void *)event;
	u64 word[ARRAY_SIZE(record->words)];

	if (event->header.type != PERF_RECORD_EVENT_UPDATE || event->header.size <= HEAD_SIZE ||
	    record->type != PERF_EVENT_UPDATE__TASK ||
	    ((const char *)event)[event->header.size - 1])
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(word); i++)
		word[i] = record->one == 1 ? record->words[i] : bswap_64(record->words[i]);

	*note = (struct task_life){
		.time.start	= word[0],
		.pid		= word[1],
		.tid		= word[1] >> 32,
		.inner_pid	= word[2],
		.inner_tid	= word[2] >> 32,
		.pidns		= word[3],
		.has_quota	= word[3] >> 32 & 1,
		.cgroup		= *record->cgroup ? record->cgroup : NULL,
	};
	return true;
}

/* Give @write the record that holds @note. */
int task_note__write(const struct task_life *note, int (*write)(void *arg, union perf_event *event),
		     void *arg)
{
	struct note_record record = {
		.header.type	= PERF_RECORD_EVENT_UPDATE,
		.type		= PERF_EVENT_UPDATE__TASK,
		.one		= 1,
		.words		= {
			note->time.start, (u32)note->pid | (u64)note->tid << 32,
			(u32)note->inner_pid | (u64)note->inner_tid << 32,
			note->pidns | (u64)note->has_quota << 32
		},
	};
	int length = scnprintf(record.cgroup, sizeof(record.cgroup), "%s", note->cgroup ?: "");

	record.header.size = HEAD_SIZE + PERF_ALIGN(length + 1, sizeof(u64));
	return write(arg, (union perf_event *)&record);
}

void task_note__restamp(union perf_event *event, u64 time)
{
	struct note_record *record = (void *)event;

	record->words[0] = record->one == 1 ? time : bswap_64(time);
}

/* For each record, in any order. @time is its stamp, if it has one. Return: 0 or -ENOMEM. */
int task_table__add(struct task_table *table, const union perf_event *event, u64 time)
{
	u32 type = event->header.type;
	struct task_fact fact;

	if (type == PERF_RECORD_EXIT ||
	    (type == PERF_RECORD_FORK && !(event->header.misc & PERF_RECORD_MISC_FORK_EXEC))) {
		fact = (struct task_fact){
			{ .pid = event->fork.pid, .tid = event->fork.tid },
			type == PERF_RECORD_EXIT ? FACT_EXIT : FACT_FORK, .parent = event->fork.ptid
		};
	} else if (type == PERF_RECORD_COMM && strncmp(event->comm.comm, "perf-exec", 16)) {
		/* perf record gives its command that name, even if it records something else. */
		fact = (struct task_fact){
			{ .pid = event->comm.pid, .tid = event->comm.tid }, .kind = FACT_NAME
		};
		snprintf(fact.says.comm, sizeof(fact.says.comm), "%.15s", event->comm.comm);
	} else if (task_note__read(&fact.says, event)) {
		fact.kind = FACT_NOTE;
		time = fact.says.time.start;
	} else {
		return 0;
	}

	if (fact.says.tid <= 0)
		return 0;
	if (realloc_array_as_needed(table->facts, table->nr_alloc, table->nr_facts, NULL))
		return -ENOMEM;
	if (fact.says.cgroup) {
		fact.says.cgroup = strdup(fact.says.cgroup);
		if (!fact.says.cgroup)
			return -ENOMEM;
	}

	time = time_is_stamp(time) ? time : 0;
	fact.says.time.start = time && table->convert ? table->convert(table->arg, time) : time;
	fact.order = table->nr_facts;
	table->facts[table->nr_facts++] = fact;
	return 0;
}

static int fact_cmp(const void *left, const void *right)
{
	const struct task_fact *a = left, *b = right;

	return COMPARE(a->says.time.start, b->says.time.start) ?: COMPARE(a->kind, b->kind) ?:
	       COMPARE(a->order, b->order);
}

static int life_cmp(const void *left, const void *right)
{
	const struct task_life *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->time.start, b->time.start);
}

/* @latest has the latest life with each thread id. */
static int apply(struct task_table *table, struct hashmap *latest, const struct task_fact *fact)
{
	const struct task_life *says = &fact->says;
	struct task_life *life = NULL, *parent;

	hashmap__find(latest, says->tid, &life);
	if (!life || fact->kind == FACT_FORK || life->time.end < says->time.start) {
		u64 start = life || fact->kind == FACT_FORK ? says->time.start : 0;

		if (life)
			life->time.end = min(life->time.end, start);
		life = &table->lives[table->nr++];
		*life = (struct task_life){
			{ start, TIME_RANGE_OPEN_END }, .pid = says->pid, .tid = says->tid
		};
		if (hashmap__set(latest, says->tid, life, NULL, NULL))
			return -ENOMEM;
	}

	if (fact->kind == FACT_FORK && hashmap__find(latest, fact->parent, &parent)) {
		memmove(life->comm, parent->comm, sizeof(life->comm));
		life->cgroup = parent->cgroup;
		life->has_quota = parent->has_quota;
	} else if (fact->kind == FACT_NAME) {
		strcpy(life->comm, says->comm);
	} else if (fact->kind == FACT_NOTE) {
		life->inner_pid = says->inner_pid;
		life->inner_tid = says->inner_tid;
		life->pidns = says->pidns;
		life->cgroup = says->cgroup;
		life->has_quota = says->has_quota;
	} else if (fact->kind == FACT_EXIT && says->time.start) {
		life->time.end = says->time.start;
	}
	return 0;
}

/* After the last record. Return: 0 or -ENOMEM. */
int task_table__finish(struct task_table *table)
{
	struct hashmap latest;
	int err = 0;

	if (!table->nr_facts)
		return 0;

	table->lives = calloc(table->nr_facts, sizeof(*table->lives));
	if (!table->lives)
		return -ENOMEM;

	qsort(table->facts, table->nr_facts, sizeof(*table->facts), fact_cmp);
	owning_map__init(&latest);
	for (size_t i = 0; !err && i < table->nr_facts; i++)
		err = apply(table, &latest, &table->facts[i]);
	hashmap__clear(&latest);

	qsort(table->lives, table->nr, sizeof(*table->lives), life_cmp);
	return err;
}

/* Return: the thread that had the id @tid last, up to @time; or NULL. */
const struct task_life *task_table__find(const struct task_table *table, s32 tid, u64 time)
{
	const struct task_life key = { .time.start = time, .tid = tid };
	size_t lo = 0, hi = table->nr;

	while (lo < hi) {
		size_t mid = lo + (hi - lo) / 2;

		if (life_cmp(&table->lives[mid], &key) <= 0)
			lo = mid + 1;
		else
			hi = mid;
	}
	return lo && table->lives[lo - 1].tid == tid ? &table->lives[lo - 1] : NULL;
}

void task_table__exit(struct task_table *table)
{
	for (size_t i = 0; i < table->nr_facts; i++)
		free((char *)table->facts[i].says.cgroup);
	free(table->facts);
	free(table->lives);
}
