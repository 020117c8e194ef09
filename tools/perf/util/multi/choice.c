// SPDX-License-Identifier: GPL-2.0
/*
 * Choose the files that a part of a recording needs: those that overlap it, and
 * earlier ones until each thread with a sample in it has its name and its maps.
 *
 * A rotated file begins by describing the threads that perf record was told to
 * follow. For a child of those, one has to go back to its fork.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "debug.h"
#include "event.h"
#include "multi/reader.h"
#include "multi/set.h"
#include "time/origin.h"
#include "time/owning-map.h"

#define KTHREADD_PID	2

/**
 * struct lineage - a thread.
 * @needed: the earliest time at which its name and maps are needed, or 0.
 * @described: the time from which the file being scanned has them, or 0.
 * @forked: the time at which that file has its fork, or 0.
 * @parents: the thread and the process that forked it.
 */
struct lineage {
	u64	needed;
	u64	described;
	u64	forked;
	s32	parents[2];
};

/**
 * struct choice - the state of the walk, from the last file to the first.
 * @session: knows the events.
 * @filter: what is wanted.
 * @threads: each struct lineage, by thread id.
 * @has_all_names: the file being scanned begins by naming every thread of the machine.
 * @has_maps: it begins with the maps of the threads that it names.
 */
struct choice {
	struct perf_session		*session;
	const struct recording_filter	*filter;
	struct hashmap			threads;
	bool				has_all_names;
	bool				has_maps;
};

static struct lineage *lineage_of(struct choice *choice, s32 tid)
{
	return owning_map__get(&choice->threads, tid, sizeof(struct lineage));
}

static void lower(u64 *earliest, u64 time)
{
	*earliest = min(*earliest ?: time, time);
}

static int need(struct choice *choice, s32 tid, u64 time)
{
	struct lineage *thread;

	if (tid <= 0)
		return 0;

	thread = lineage_of(choice, tid);
	if (!thread)
		return -ENOMEM;

	lower(&thread->needed, time);
	return 0;
}

static int describe(struct choice *choice, s32 tid, u64 time)
{
	struct lineage *thread = lineage_of(choice, tid);

	if (!thread)
		return -ENOMEM;

	lower(&thread->described, time ?: 1);
	return 0;
}

static int note_fork(struct choice *choice, const struct perf_record_fork *fork, u64 time)
{
	struct lineage *thread;

	/* A synthesized fork is enough for a kernel thread, which has no maps. */
	if (!time || (fork->header.misc & PERF_RECORD_MISC_FORK_EXEC)) {
		choice->has_all_names |= fork->pid == KTHREADD_PID && !fork->ppid;
		return fork->pid == KTHREADD_PID || fork->ppid == KTHREADD_PID ?
		       describe(choice, fork->tid, 0) : 0;
	}

	thread = lineage_of(choice, fork->tid);
	if (!thread)
		return -ENOMEM;

	if (!thread->forked || time < thread->forked) {
		thread->forked = time;
		thread->parents[0] = fork->ptid;
		thread->parents[1] = fork->ppid;
	}
	return 0;
}

static int note_record(void *arg, struct perf_session *session, union perf_event *event)
{
	struct event_origin origin = perf_session__origin(session, event);
	struct choice *choice = arg;
	const struct recording_filter *filter = choice->filter;
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u64 time = origin.time ? *origin.time : 0;

	switch (event->header.type) {
	case PERF_RECORD_FORK:
		return note_fork(choice, &event->fork, time);
	case PERF_RECORD_COMM:
		/* A process needs its maps too, which --synth can leave out. */
		if (time ? event->header.misc & PERF_RECORD_MISC_COMM_EXEC :
			   event->comm.tid != event->comm.pid)
			return describe(choice, event->comm.tid, time);
		return 0;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (time || cpumode != PERF_RECORD_MISC_USER)
			return 0;
		choice->has_maps = true;
		return describe(choice, event->mmap.pid, 0);
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!time ||
		    !filter->meets(filter->arg, &origin.who, (struct time_range){ time, time }))
			return 0;
		return need(choice, origin.who.tid, time) ?: need(choice, origin.who.pid, time);
	default:
		return 0;
	}
}

static int scan(struct choice *choice, struct recording *rec)
{
	choice->has_all_names = false;
	choice->has_maps = false;
	return recording__scan(rec, choice->session, note_record, choice);
}

/* Add to @open each thread that has to be looked for in earlier files, for the sake of @tid. */
static int trace_back(struct choice *choice, struct choice *open, s32 tid, u64 time)
{
	struct lineage *thread;
	int err = 0;

	while (!err && tid > 0 && hashmap__find(&choice->threads, tid, &thread)) {
		if (thread->described && thread->described <= time)
			return 0;
		if (!thread->forked || thread->forked > time)
			break;

		/* Its parents are traced below. Mark it, so that they are not traced twice. */
		thread->described = thread->forked;
		time = thread->forked;
		tid = thread->parents[0];
		if (thread->parents[1] != tid)
			err = trace_back(choice, open, thread->parents[1], time);
	}
	return err ?: need(open, tid, time);
}

/* After a file has been scanned, keep only the threads that it does not describe. */
static int settle(struct choice *choice)
{
	struct hashmap *threads = &choice->threads;
	struct hashmap_entry *entry;
	struct choice open = {};
	size_t bucket;
	int err = 0;

	owning_map__init(&open.threads);
	hashmap__for_each_entry(threads, entry, bucket) {
		struct lineage *thread = entry->pvalue;

		if (!err && thread->needed)
			err = trace_back(choice, &open, entry->key, thread->needed);
	}

	owning_map__exit(threads);
	*threads = open.threads;
	return err;
}

/* Two runs of perf record that saw the same hit wrote different samples, so both are kept. */
static void check_overlap(const struct recording *rec, const struct recording *later)
{
	if (later && rec->span.end > later->span.start && rec->run != later->run &&
	    !recording__has_id(rec, later->run) && !recording__has_id(later, rec->run))
		pr_warning_once("WARNING: %s and %s were recorded at the same time. What both saw counts twice.\n",
				rec->path, later->path);
}

/*
 * Mark the files of an open set as used: all of them, or those that @filter needs.
 * Return: their number, -ENOMEM, or an error that has been reported.
 */
int recording_set__choose(struct recording_set *set, const struct recording_filter *filter)
{
	struct choice choice = { .session = set->session, .filter = filter };
	struct recording *later = NULL;
	int nr = 0, err = 0;

	owning_map__init(&choice.threads);
	for (size_t i = set->nr; !err && i--;) {
		struct recording *rec = set->files[i];
		bool overlaps = !filter || filter->meets(filter->arg, NULL, rec->span);

		rec->used = overlaps || hashmap__size(&choice.threads);
		nr += rec->used;
		if (rec->used && rec->span.end) {
			check_overlap(rec, later);
			later = rec;
		}
		if (!filter || !rec->used || !i)
			continue;

		err = scan(&choice, rec) ?: settle(&choice);

		/* This file describes every live thread, so earlier ones have nothing to add. */
		if (!overlaps && choice.has_all_names && choice.has_maps)
			owning_map__exit(&choice.threads);
	}
	owning_map__exit(&choice.threads);
	return err ?: nr;
}
