// SPDX-License-Identifier: GPL-2.0
/*
 * Which records go into a part of a recording: the samples of the ranges, and
 * the other records that are needed to understand them.
 *
 * That depends on what comes later, so the recording is surveyed first. A stream
 * cannot be, and keeps the names, the maps and the switches of all its tasks.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "event.h"
#include "evsel.h"
#include "requests/cut.h"
#include "requests/excerpt.h"
#include "requests/replay.h"
#include "requests/sampled.h"
#include "requests/states.h"
#include "session.h"
#include "time-utils.h"
#include "time/owning-map.h"
#include "time/tasks.h"
#include "time/view.h"
#include "util.h"

/* PERF_RECORD_CALLCHAIN_DEFERRED, which not every perf knows. */
#define RECORD_USER_FRAMES	22

/* Thread ids are lower. The idle task of each CPU gets one from here on. */
#define FIRST_IDLE_ID		0x400000UL

/* Beside these two, each event has a series for its own thread, and one for any that it names. */
enum { SERIES_SWITCHES, SERIES_CPU, NR_COMMON_SERIES };

/* What is needed of a process. Each includes the one before. */
enum need {
	NEED_NOTHING,
	NEED_NAMES,
	NEED_MAPS,
};

/**
 * struct lineage - what the survey has found out about a thread id.
 * @need: what is needed of the process with that id.
 * @parent: the process that forked it, or 0.
 * @inherits: it has its first maps from that, and not from a description of its own.
 * @awaits: the thread has a sample whose user frames may be yet to come.
 */
struct lineage {
	enum need	need;
	s32		parent;
	bool		inherits;
	bool		awaits;
};

/**
 * struct neighbour - the latest of the records of one kind that concern one thread.
 * @time: its time.
 * @who: the thread.
 * @writer: the process that wrote it.
 * @need: what is needed of that, if the record is kept.
 * @step: 1 for a switch in, -1 for a switch out or an exit, and else 0; and 0 once it is kept.
 * @sign: the same, kept or not.
 * @dropped: the sum of the steps of the earlier records that are not kept.
 * @previous: the time of the record before it.
 */
struct neighbour {
	u64			time;
	struct range_scope	who;
	s32			writer;
	enum need		need;
	int			step;
	int			sign;
	int			dropped;
	u64			previous;
};

/**
 * struct excerpt - the state of the choice.
 * @view: the ranges, during the survey.
 * @states: follows the threads, during the survey.
 * @neighbours: each struct neighbour, during the survey.
 * @lineages: each struct lineage, by id.
 * @instants: the times of the records that are needed although they are in no range.
 * @nr_instants: their number.
 * @nr_alloc: room in @instants.
 * @notes: those of the excerpt.
 * @surveyed: the last five are complete.
 * @end: the last record time that is needed.
 * @filled: a record was kept since the last end of a round.
 * @copy: room to change a record in.
 */
struct excerpt {
	struct time_view	*view;
	struct thread_states	states;
	struct hashmap		neighbours;
	struct hashmap		lineages;
	u64			*instants;
	size_t			nr_instants;
	size_t			nr_alloc;
	struct notes		notes;
	bool			surveyed;
	u64			end;
	bool			filled;
	u64			copy[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

struct excerpt *excerpt__new(void)
{
	struct excerpt *excerpt = zalloc(sizeof(*excerpt));

	if (excerpt) {
		thread_states__init(&excerpt->states, NULL);
		owning_map__init(&excerpt->neighbours);
		owning_map__init(&excerpt->lineages);
	}
	return excerpt;
}

void excerpt__delete(struct excerpt *excerpt)
{
	if (!excerpt)
		return;

	thread_states__exit(&excerpt->states);
	owning_map__exit(&excerpt->neighbours);
	owning_map__exit(&excerpt->lineages);
	notes__exit(&excerpt->notes);
	free(excerpt->instants);
	free(excerpt);
}

static struct lineage *lineage_of(struct excerpt *excerpt, s32 id)
{
	return owning_map__get(&excerpt->lineages, id, sizeof(struct lineage));
}

static int add_need(struct excerpt *excerpt, s32 pid, enum need need)
{
	for (struct lineage *process; pid > 0; pid = process->parent) {
		process = lineage_of(excerpt, pid);
		if (!process)
			return -ENOMEM;
		if (process->need >= need)
			break;

		process->need = need;
		need = process->inherits ? need : NEED_NAMES;
	}
	return 0;
}

static bool is_needed(struct excerpt *excerpt, s32 pid, enum need need)
{
	struct lineage *process;

	return !excerpt->surveyed || pid <= 0 ||
	       (hashmap__find(&excerpt->lineages, pid, &process) && process->need >= need);
}

static int keep_instant(struct excerpt *excerpt, u64 time)
{
	size_t nr = excerpt->nr_instants;

	if (!time_is_stamp(time) || (nr && excerpt->instants[nr - 1] == time))
		return 0;
	if (realloc_array_as_needed(excerpt->instants, excerpt->nr_alloc, nr, NULL))
		return -ENOMEM;

	excerpt->instants[excerpt->nr_instants++] = time;
	excerpt->end = max(excerpt->end, time);
	return 0;
}

static int instant_cmp(const void *left, const void *right)
{
	const u64 *a = left, *b = right;

	return COMPARE(*a, *b);
}

static bool has_instant(const struct excerpt *excerpt, u64 time)
{
	return excerpt->nr_instants &&
	       bsearch(&time, excerpt->instants, excerpt->nr_instants, sizeof(time), instant_cmp);
}

/* The record times that a sample stands for: its moment, or an off-CPU wait. */
static struct time_range times_of(struct time_view *view, const struct event_origin *origin)
{
	u64 time = *origin->time;
	bool is_wait = time_is_stamp(time) && origin->evsel == time_view__off_cpu(view);
	u64 wait = is_wait ? origin->period : 0;

	return (struct time_range){ time - min(wait, time), time };
}

static bool meets(struct time_view *view, const struct range_scope *who, u64 start, u64 end)
{
	return time_view__has_interval(view, who, (struct time_range){ start, end }, NULL,
				       TIME_LOOK);
}

/* Commands pair the samples of these events, so a range needs those just around it too. */
static bool is_paired(struct evsel *evsel)
{
	static const char * const systems[] = {
		"sched:", "raw_syscalls:", "syscalls:", "irq:", "workqueue:", "power:",
	};

	for (size_t i = 0; evsel->core.attr.type == PERF_TYPE_TRACEPOINT && i < ARRAY_SIZE(systems);
	     i++) {
		if (strstarts(evsel__name(evsel), systems[i]))
			return true;
	}
	return evsel__match(evsel, SOFTWARE, SW_CONTEXT_SWITCHES) && !evsel->core.attr.freq &&
	       evsel->core.attr.sample_period == 1;
}

static struct neighbour *latest_of(struct excerpt *excerpt, unsigned long series,
				   struct range_scope who)
{
	unsigned long id = who.tid > 0 ? (u32)who.tid :
			   FIRST_IDLE_ID + (u32)(who.cpu - who.tid) % FIRST_IDLE_ID;

	return owning_map__get(&excerpt->neighbours, id + series * 2 * FIRST_IDLE_ID,
			       sizeof(struct neighbour));
}

/* A thread's first switch is needed if it ends a wait that a fork or a wakeup began. */
static int await_switch(struct excerpt *excerpt, struct range_scope who, u64 time)
{
	struct neighbour *last = latest_of(excerpt, SERIES_SWITCHES, who);

	if (last && !last->time)
		last->time = time;
	return last ? 0 : -ENOMEM;
}

/* perf report counts the running threads, so as many switches in as out have to be dropped. */
static int keep_neighbour(struct excerpt *excerpt, struct neighbour *record)
{
	int err = record->dropped ? keep_instant(excerpt, record->previous) : 0;

	record->step = 0;
	record->dropped = 0;
	return err ?: keep_instant(excerpt, record->time) ?:
	       add_need(excerpt, record->writer, record->need);
}

/*
 * Keep @record and the one before it in its @series if there is a range between
 * them: of their thread, or in the common series of any thread.
 */
static int pair_up(struct excerpt *excerpt, unsigned long series, struct neighbour record)
{
	bool of_any = series < NR_COMMON_SERIES;
	struct neighbour *last = latest_of(excerpt, series, record.who);
	struct time_view *view = excerpt->view;
	int err = 0;
	bool wanted;

	if (!last)
		return -ENOMEM;

	wanted = meets(view, of_any ? NULL : &record.who, record.time, record.time) ||
		 (last->time && meets(view, of_any ? NULL : &last->who, last->time, record.time));

	/* Two switches the same way, as after a loss, must not both be dropped. */
	wanted |= record.step && record.step == last->sign &&
		  meets(view, NULL, record.time, TIME_RANGE_OPEN_END);
	if (wanted)
		err = keep_neighbour(excerpt, last);

	record.dropped = last->dropped + last->step;
	record.sign = record.step;
	record.previous = last->time;
	*last = record;
	return err ?: wanted ? keep_neighbour(excerpt, last) : 0;
}

static int survey_sample(struct excerpt *excerpt, const struct event_origin *origin)
{
	struct neighbour record = { *origin->time, origin->who, origin->who.pid,
				    .need = NEED_MAPS };
	struct time_range times = times_of(excerpt->view, origin);
	const struct task *named = excerpt->states.named;
	unsigned long series = 2 * origin->evsel->core.idx + NR_COMMON_SERIES;
	struct lineage *thread;
	int err = 0;

	if (is_paired(origin->evsel))
		err = pair_up(excerpt, series, record);

	/* perf sched takes a thread to have run since the last switch on its CPU. */
	if (!err && thread_states__role(&excerpt->states, origin->evsel) == ROLE_SWITCH)
		err = pair_up(excerpt, SERIES_CPU,
			      (struct neighbour){ record.time, .who.cpu = origin->who.cpu });

	/* Of a task that wakes the thread, or makes way for it, only the name is needed. */
	if (!err && named) {
		record.who = (struct range_scope){ named->who.pid, named->who.tid,
						   origin->who.cpu };
		record.need = NEED_NAMES;
		err = pair_up(excerpt, series + 1, record);
		if (!err && excerpt->states.has_records)
			err = await_switch(excerpt, record.who, record.time);
	}

	if (err || !meets(excerpt->view, &origin->who, times.start, times.end))
		return err;

	thread = lineage_of(excerpt, origin->who.tid);
	if (!thread)
		return -ENOMEM;

	thread->awaits = true;
	excerpt->end = max(excerpt->end, *origin->time);
	return add_need(excerpt, origin->who.pid, NEED_MAPS);
}

static int survey_fork(struct excerpt *excerpt, const struct perf_record_fork *fork)
{
	struct lineage *process = lineage_of(excerpt, fork->pid);
	bool inherits = !(fork->header.misc & PERF_RECORD_MISC_FORK_EXEC);

	if (!process)
		return -ENOMEM;
	if (fork->pid == fork->ppid || (process->parent && !inherits))
		return 0;

	/* Its id may have been used before. */
	process->parent = fork->ppid;
	process->inherits = inherits;
	return add_need(excerpt, process->parent,
			inherits || !process->need ? process->need : NEED_NAMES);
}

static bool wants(struct thread_states *states, struct time_range times)
{
	return time_view__has_interval(container_of(states, struct excerpt, states)->view, NULL,
				       times, NULL, TIME_LOOK);
}

/* @notes are those of the recording, or NULL if they are among its records. */
int excerpt__begin_survey(struct excerpt *excerpt, struct time_view *view,
			  const struct notes *notes)
{
	excerpt->view = view;
	excerpt->states.session = view->session;
	excerpt->states.wants = wants;
	return notes ? notes__append(&excerpt->states.notes, notes) : 0;
}

/* For each record, in the order of their times. Return: 0 or a negative errno. */
int excerpt__survey(void *arg, union perf_event *event)
{
	struct excerpt *excerpt = arg;
	struct event_origin origin = perf_session__origin(excerpt->view->session, event);
	int err = thread_states__add(&excerpt->states, event, &origin) ?: excerpt->view->err;
	struct lineage *thread;

	if (!err && event->header.type == PERF_RECORD_FORK)
		return survey_fork(excerpt, &event->fork) ?:
		       await_switch(excerpt, (struct range_scope){ .tid = event->fork.tid },
				    origin.time ? *origin.time : 0);
	if (err || !origin.time)
		return err;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		return survey_sample(excerpt, &origin);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_EXIT:
		return pair_up(excerpt, SERIES_SWITCHES, (struct neighbour){
			*origin.time, origin.who,
			.step = event->header.type == PERF_RECORD_EXIT ||
				(event->header.misc & PERF_RECORD_MISC_SWITCH_OUT) ? -1 : 1,
		});
	case RECORD_USER_FRAMES:
		if (!hashmap__find(&excerpt->lineages, origin.who.tid, &thread) || !thread->awaits)
			return 0;
		thread->awaits = false;
		return keep_instant(excerpt, *origin.time);
	default:
		return 0;
	}
}

static int keep_phase(void *arg, const struct phase *phase)
{
	if (!phase->span)
		return add_need(arg, phase->who.pid, NEED_NAMES);
	return keep_instant(arg, phase->span->time.start) ?:
	       keep_instant(arg, phase->span->time.end) ?:
	       add_need(arg, phase->who.pid, NEED_NAMES);
}

/* Return: 0 or a negative errno. */
int excerpt__end_survey(struct excerpt *excerpt)
{
	struct hashmap *neighbours = &excerpt->neighbours;
	struct time_view *view = excerpt->view;
	struct perf_time_interval hull;
	struct hashmap_entry *entry;
	size_t bucket;
	int err = time_view__hull(view, &hull);

	hashmap__for_each_entry(neighbours, entry, bucket) {
		struct neighbour *last = entry->pvalue;
		bool of_any = (unsigned long)entry->key < NR_COMMON_SERIES * 2 * FIRST_IDLE_ID;

		if (!err &&
		    meets(view, of_any ? NULL : &last->who, last->time, TIME_RANGE_OPEN_END))
			err = keep_neighbour(excerpt, last);
	}

	err = err ?: thread_states__finish(&excerpt->states);
	if (!err && evlist__switch_event(view->session->evlist))
		err = thread_states__cut(&excerpt->states, view, &excerpt->notes, keep_phase,
					 excerpt);
	else
		err = err ?: notes__append(&excerpt->notes, &excerpt->states.notes);
	err = err ?: notes__cut_samples(&excerpt->notes, view);

	if (excerpt->nr_instants)
		qsort(excerpt->instants, excerpt->nr_instants, sizeof(u64), instant_cmp);
	excerpt->end = max(excerpt->end, hull.end ?: TIME_RANGE_OPEN_END);
	excerpt->surveyed = true;
	return err;
}

/* Return: the notes to write in place of those of the recording; or NULL without a survey. */
const struct notes *excerpt__notes(const struct excerpt *excerpt)
{
	return excerpt && excerpt->surveyed ? &excerpt->notes : NULL;
}

/* No record with a later time is kept. */
u64 excerpt__end(const struct excerpt *excerpt)
{
	return excerpt && excerpt->surveyed ? excerpt->end : TIME_RANGE_OPEN_END;
}

static bool keeps_sample(struct excerpt *excerpt, struct time_view *view,
			 const struct event_origin *origin)
{
	struct time_range times;
	struct time_part part;

	if (!origin->time || !time_view__selection(view))
		return false;

	times = times_of(view, origin);
	if (times.start < times.end)
		return time_view__has_interval(view, &origin->who, times, &part, TIME_TAKE);
	if (time_view__has_point(view, &origin->who, times.end, TIME_TAKE))
		return true;

	return (!excerpt->surveyed || has_instant(excerpt, times.end)) && is_paired(origin->evsel);
}

static bool keeps_kernel_record(struct excerpt *excerpt, struct time_view *view,
				union perf_event *event)
{
	struct event_origin origin = perf_session__origin(view->session, event);
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u64 time = origin.time ? *origin.time : 0;

	if (event->header.type == PERF_RECORD_SAMPLE)
		return keeps_sample(excerpt, view, &origin);

	/* Some commands use the last name of a thread. A new clock can change which that is. */
	if (time_is_stamp(time) && time > excerpt__end(excerpt) &&
	    (view->opts.clock.set ||
	     (event->header.type != PERF_RECORD_COMM && event->header.type != PERF_RECORD_FORK &&
	      event->header.type != PERF_RECORD_EXIT)))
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
		return is_needed(excerpt, event->fork.pid, NEED_NAMES);
	case PERF_RECORD_EXIT:
		return excerpt->states.has_records ? has_instant(excerpt, time) :
		       is_needed(excerpt, event->fork.pid, NEED_NAMES);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return !excerpt->surveyed || has_instant(excerpt, time);
	case RECORD_USER_FRAMES:
		return !excerpt->surveyed || has_instant(excerpt, time) ||
		       time_view__has_point(view, &origin.who, time, TIME_LOOK);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return time_view__has_point(view, NULL, time, TIME_LOOK);
	case PERF_RECORD_READ:
		/* Without a time, it is a total of the whole recording. */
		return time && time_view__has_point(view, &origin.who, time, TIME_LOOK);
	default:
		return true;
	}
}

/* A sample of another task is kept for its fields. Its memory is none of the excerpt's business. */
static union perf_event *without_stack(struct excerpt *excerpt, struct time_view *view,
				       union perf_event *event)
{
	struct event_origin origin = perf_session__origin(view->session, event);
	u32 groups[RANGE_MAX_GROUPS];
	struct perf_sample sample;

	if (!(origin.evsel->core.attr.sample_type & PERF_SAMPLE_STACK_USER) ||
	    time_selection__groups(time_view__selection(view), &origin.who, groups))
		return event;

	event = memcpy(excerpt->copy, event, event->header.size);
	perf_sample__init(&sample, /*all=*/false);
	if (evsel__parse_sample(origin.evsel, event, &sample))
		event = NULL;
	else if (sample.user_stack.size)
		memset(sample.user_stack.data, 0,
		       *(u64 *)((char *)event + sample.user_stack.offset));
	perf_sample__exit(&sample);
	return event;
}

/* Return: what to write for @event, which is next in the output; or NULL. @view has any error. */
union perf_event *excerpt__filter(struct excerpt *excerpt, struct time_view *view,
				  union perf_event *event)
{
	bool filled = excerpt->filled;
	struct task_life note;

	if (event->header.type == PERF_RECORD_FINISHED_ROUND) {
		excerpt->filled = false;
		return filled ? event : NULL;
	}

	if (time_view__drops_total(view, event) ||
	    (task_note__read(&note, event) && !is_needed(excerpt, note.pid, NEED_NAMES)) ||
	    (event->header.type < PERF_RECORD_USER_TYPE_START &&
	     !keeps_kernel_record(excerpt, view, event)))
		return NULL;

	excerpt->filled = true;
	if (event->header.type == PERF_RECORD_SAMPLE)
		return without_stack(excerpt, view, event);
	return event;
}
