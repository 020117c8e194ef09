// SPDX-License-Identifier: GPL-2.0
/*
 * Which records go into a part of a recording: the samples of the ranges, and
 * the other records that are needed to understand them.
 *
 * That depends on what comes later, so a file is surveyed first. A pipe cannot
 * be, and keeps the names and maps of all its tasks.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "compress.h"
#include "data.h"
#include "event.h"
#include "session.h"
#include "time-utils.h"
#include "time/excerpt.h"
#include "time/origin.h"
#include "time/owning-map.h"
#include "time/view.h"
#include "tool.h"

/* What is needed of a process. Each includes the one before. */
enum need {
	NEED_NOTHING,
	NEED_NAMES,
	NEED_MAPS,
};

/**
 * struct task - what the survey has found out about a thread.
 * @need: for the first thread of a process, what is needed of the process.
 * @parent: likewise, the process that it has its first name and maps from, or 0.
 * @who: the thread, as its latest switch names it.
 * @switched: the time of that switch, or 0.
 */
struct task {
	enum need		need;
	s32			parent;
	struct range_scope	who;
	u64			switched;
};

/**
 * struct excerpt - the state of the choice.
 * @view: the ranges.
 * @tasks: each struct task, by thread id.
 * @switches: the times outside the ranges at which a run or a wait in them begins or ends.
 * @all_switches: there were too many of those to keep track of.
 * @surveyed: @tasks and @switches are complete.
 * @end: the last record time that is needed.
 * @filled: a record was kept since the last end of a round.
 */
struct excerpt {
	struct time_view	*view;
	struct hashmap		tasks;
	struct time_ranges	switches;
	bool			all_switches;
	bool			surveyed;
	u64			end;
	bool			filled;
};

static struct task *task_of(struct excerpt *excerpt, s32 tid)
{
	return owning_map__get(&excerpt->tasks, tid, sizeof(struct task));
}

static int add_need(struct excerpt *excerpt, s32 pid, enum need need)
{
	for (struct task *task; pid > 0; pid = task->parent) {
		task = task_of(excerpt, pid);
		if (!task)
			return -ENOMEM;
		if (task->need >= need)
			break;
		task->need = need;
	}
	return 0;
}

static bool is_needed(struct excerpt *excerpt, s32 pid, enum need need)
{
	struct task *task;

	return !excerpt->surveyed || pid <= 0 ||
	       (hashmap__find(&excerpt->tasks, pid, &task) && task->need >= need);
}

/* The record times that a sample stands for: its moment, or an off-CPU wait. */
static struct time_range times_of(struct time_view *view, const struct event_origin *origin)
{
	u64 time = *origin->time;
	bool is_wait = time_is_stamp(time) && origin->evsel == time_view__off_cpu(view);
	u64 wait = is_wait ? origin->period : 0;

	return (struct time_range){ time - min(wait, time), time };
}

static bool meets(struct time_view *view, struct range_scope who, struct time_range times)
{
	return time_view__has_interval(view, &who, times, NULL, TIME_LOOK);
}

static int survey_fork(struct excerpt *excerpt, const struct perf_record_fork *fork)
{
	struct task *task = task_of(excerpt, fork->pid);

	if (!task)
		return -ENOMEM;
	if (fork->pid != fork->ppid)
		task->parent = fork->ppid;

	/* Its id may have been used before. */
	return add_need(excerpt, task->parent, task->need);
}

static void keep_switch(struct excerpt *excerpt, struct range_scope who, u64 time)
{
	if (!time_view__has_point(excerpt->view, &who, time, TIME_LOOK))
		excerpt->all_switches |= time_ranges__add(&excerpt->switches, time, time) != 0;
	excerpt->end = max(excerpt->end, time);
}

/* With the switches on both sides of a range, --breakdown knows all of it. */
static int survey_switch(struct excerpt *excerpt, struct range_scope who, u64 time)
{
	struct task *task = task_of(excerpt, who.tid), was;

	if (!task)
		return -ENOMEM;

	was = *task;
	task->who = who;
	task->switched = time;
	if (who.tid <= 0 || !was.switched ||
	    !meets(excerpt->view, was.who, (struct time_range){ was.switched, time }))
		return 0;

	keep_switch(excerpt, was.who, was.switched);
	keep_switch(excerpt, who, time);
	return add_need(excerpt, who.pid, NEED_NAMES);
}

/* The records must come in the order of their times. Return: 0 or -ENOMEM. */
int excerpt__survey(struct excerpt *excerpt, union perf_event *event)
{
	struct event_origin origin = perf_session__origin(excerpt->view->session, event);

	switch (origin.time ? event->header.type : 0) {
	case PERF_RECORD_SAMPLE:
		if (!meets(excerpt->view, origin.who, times_of(excerpt->view, &origin)))
			return 0;
		excerpt->end = max(excerpt->end, *origin.time);
		return add_need(excerpt, origin.who.pid, NEED_MAPS);
	case PERF_RECORD_FORK:
		return survey_fork(excerpt, &event->fork);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return survey_switch(excerpt, origin.who, *origin.time);
	default:
		return 0;
	}
}

/* Return: 0 or a negative errno. */
int excerpt__end_survey(struct excerpt *excerpt)
{
	excerpt->surveyed = true;
	return time_ranges__index(&excerpt->switches);
}

static int survey_record(struct ordered_events *queue, struct ordered_event *queued)
{
	return excerpt__survey(queue->data, queued->event);
}

/* Read the file in a session of its own, whose sorted records all come here. */
static int survey(struct excerpt *excerpt)
{
	const struct perf_data *input = excerpt->view->session->data;
	struct perf_data data = { .path = input->path, .mode = input->mode, .force = input->force };
	struct perf_session *session;
	struct perf_tool tool;
	int err;

	perf_tool__init(&tool, /*ordered_events=*/true);
	tool.ordering_requires_timestamps = true;
	tool.no_warn = true;

	session = perf_session__new(&data, &tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	session->ordered_events.deliver = survey_record;
	session->ordered_events.data = excerpt;
	zstd_init(&session->zstd_data, 0);

	err = perf_session__process_events(session);

	zstd_fini(&session->zstd_data);
	perf_session__delete(session);

	err = err ?: excerpt__end_survey(excerpt);
	excerpt->surveyed = tool.ordered_events;
	return err;
}

static struct excerpt *alloc_excerpt(struct time_view *view, u64 end)
{
	struct excerpt *excerpt = zalloc(sizeof(*excerpt));

	if (!excerpt)
		return ERR_PTR(-ENOMEM);

	excerpt->view = view;
	excerpt->end = end ?: TIME_RANGE_OPEN_END;
	owning_map__init(&excerpt->tasks);
	return excerpt;
}

/* Like excerpt__new(), for a caller that reads the records itself, and surveys them first. */
struct excerpt *excerpt__begin_survey(struct time_view *view)
{
	struct perf_time_interval hull;
	int err = time_view__hull(view, &hull);

	return err ? ERR_PTR(err) : alloc_excerpt(view, hull.end);
}

/* @view has ranges, and its session is yet to be processed. Return: an ERR_PTR() on failure. */
struct excerpt *excerpt__new(struct time_view *view)
{
	struct excerpt *excerpt;
	int err;

	/* Standard input cannot be opened again, even if it is a file. */
	if (perf_data__is_pipe(view->session->data) || !strcmp(view->session->data->path, "-"))
		return alloc_excerpt(view, 0);

	excerpt = excerpt__begin_survey(view);
	if (IS_ERR(excerpt))
		return excerpt;

	err = survey(excerpt);
	if (!err)
		return excerpt;

	excerpt__delete(excerpt);
	return ERR_PTR(err);
}

void excerpt__delete(struct excerpt *excerpt)
{
	if (!excerpt)
		return;

	owning_map__exit(&excerpt->tasks);
	time_ranges__exit(&excerpt->switches);
	free(excerpt);
}

/* No record with a later time is kept. */
u64 excerpt__end(const struct excerpt *excerpt)
{
	return excerpt ? excerpt->end : TIME_RANGE_OPEN_END;
}

static bool keeps_sample(struct time_view *view, const struct event_origin *origin)
{
	struct time_range times;
	struct time_part part;

	if (!origin->time || !time_view__selection(view))
		return false;

	times = times_of(view, origin);
	if (times.start < times.end)
		return time_view__has_interval(view, &origin->who, times, &part, TIME_TAKE);
	return time_view__has_point(view, &origin->who, times.end, TIME_TAKE);
}

static bool keeps_kernel_record(struct excerpt *excerpt, union perf_event *event)
{
	struct event_origin origin = perf_session__origin(excerpt->view->session, event);
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u64 time = origin.time ? *origin.time : 0;

	if (event->header.type == PERF_RECORD_SAMPLE)
		return keeps_sample(excerpt->view, &origin);
	if (time_is_stamp(time) && time > excerpt->end)
		return false;

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return cpumode != PERF_RECORD_MISC_USER ||
		       is_needed(excerpt, event->mmap.pid, NEED_MAPS);
	case PERF_RECORD_COMM:
		return is_needed(excerpt, event->comm.pid, NEED_NAMES);
	case PERF_RECORD_NAMESPACES:
		return is_needed(excerpt, event->namespaces.pid, NEED_NAMES);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return is_needed(excerpt, event->fork.pid, NEED_NAMES);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return excerpt->all_switches || time_ranges__contain(&excerpt->switches, time) ||
		       time_view__has_point(excerpt->view, &origin.who, time, TIME_LOOK);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return time_view__has_point(excerpt->view, NULL, time, TIME_LOOK);
	case PERF_RECORD_READ:
	case PERF_RECORD_LOST_SAMPLES:
		/* Without a time, these are totals of the whole recording. */
		return time && time_view__has_point(excerpt->view, &origin.who, time, TIME_LOOK);
	default:
		return true;
	}
}

/* Is @event, which is next in the output, wanted? If not, stop if the view has an error. */
bool excerpt__keeps(struct excerpt *excerpt, union perf_event *event)
{
	bool filled = excerpt->filled;

	if (event->header.type == PERF_RECORD_FINISHED_ROUND) {
		excerpt->filled = false;
		return filled;
	}

	if (time_view__drops_total(excerpt->view, event) ||
	    (event->header.type < PERF_RECORD_USER_TYPE_START &&
	     !keeps_kernel_record(excerpt, event)))
		return false;

	excerpt->filled = true;
	return true;
}
