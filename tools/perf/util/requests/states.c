// SPDX-License-Identifier: GPL-2.0
/*
 * Cut the life of each thread into spans, at the records that change its state.
 * This only collects what the records say. replay.c decides what to believe.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "clock/feature.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "requests/retries.h"
#include "requests/states.h"
#include "session.h"
#include "time/clock.h"
#include "time/owning-map.h"
#include "util.h"

#ifdef HAVE_LIBTRACEEVENT
#include "trace-event.h"
#endif

/* The bits of sched_switch's prev_state that mean a sleep. Preemption is a higher one. */
#define TASK_STATE_MASK	0xff

/* The bits of a tracepoint's common_flags that mean a hard or a soft interrupt, or an NMI. */
#define IN_INTERRUPT	0x58

/* Ask whether times are wanted this far ahead, and not for each record. */
#define ASK_AHEAD_NS	NSEC_PER_MSEC

/* A wakeup can overtake a thread on its way off the CPU, which takes less than this. */
#define LEAVING_NS	NSEC_PER_MSEC

enum change {
	CHANGE_BORN,
	CHANGE_WOKEN,
	CHANGE_IN,
	CHANGE_PREEMPTED,
	CHANGE_BLOCKED,
	CHANGE_EXITED,
};

static const struct {
	enum span_end	before;
	enum run_state	after;
} changes[] = {
	[CHANGE_BORN]		= { END_BORN,	RUN_STATE_RUNNABLE },
	[CHANGE_WOKEN]		= { END_WOKEN,	RUN_STATE_RUNNABLE },
	[CHANGE_IN]		= { END_CAME,	RUN_STATE_RUNNING },
	[CHANGE_PREEMPTED]	= { END_LEFT,	RUN_STATE_RUNNABLE },
	[CHANGE_BLOCKED]	= { END_LEFT,	RUN_STATE_BLOCKED },
	[CHANGE_EXITED]		= { END_LEFT,	RUN_STATE_RUNNING },
};

void thread_states__init(struct thread_states *states, struct perf_session *session)
{
	*states = (struct thread_states){ .session = session };
	owning_map__init(&states->by_tid);
	owning_map__init(&states->by_host_tid);
	owning_map__init(&states->threaded);
	INIT_LIST_HEAD(&states->unlogged);
}

void thread_states__exit(struct thread_states *states)
{
	for (u32 i = 0; i < states->nr_tasks; i++) {
		free(states->tasks[i]->retries);
		free(states->tasks[i]);
	}

	free(states->tasks);
	free(states->cpus);
	free(states->readers);
	hashmap__clear(&states->by_tid);
	hashmap__clear(&states->by_host_tid);
	hashmap__clear(&states->threaded);
	notes__exit(&states->notes);
	notes__exit(&states->breaks);
	gap_finder__exit(&states->finder);
	span_log__exit(&states->log);
}

static int log_span(struct thread_states *states, struct task *task)
{
	int err = span_log__reserve(&states->log, task->span.time.start);

	task->logged = states->log.nr;
	if (err || !task->span.last)
		return err;
	return span_log__set(&states->log, task->logged - 1, &task->span);
}

static int log_waiting_spans(struct thread_states *states)
{
	struct task *task, *next;
	int err = 0;

	list_for_each_entry_safe(task, next, &states->unlogged, unlogged) {
		list_del_init(&task->unlogged);
		err = err ?: log_span(states, task);
	}
	return err;
}

/* Before the first change at a wanted time, log the span that each thread is in. */
static int advance(struct thread_states *states, u64 time)
{
	struct time_range times = { states->asked, time + ASK_AHEAD_NS };

	states->now = max(states->now, time);
	if (time <= states->asked)
		return 0;

	states->asked = times.end;
	states->logging = !states->wants || states->wants(states, times);
	return states->logging ? log_waiting_spans(states) : 0;
}

static int save(struct thread_states *states, struct task *task, const struct span *span,
		u64 logged)
{
	if (!span->time.start)
		task->first = *span;
	return logged ? span_log__set(&states->log, logged - 1, span) : 0;
}

static int end_span(struct thread_states *states, struct task *task, u64 time, enum span_end ending)
{
	u64 logged = task->logged;
	int err = 0;

	/* It ran without being switched in, so it may not have slept before that wakeup. */
	if (task->sleep.ending && (ending == END_LEFT || task->span.seen)) {
		task->sleep.ending = END_STIRRED;
		task->woken = task->sleep.time.end;
		zfree(&task->retries);
		err = save(states, task, &task->sleep, task->sleep_logged);
	}

	task->span.time.end = time;
	task->span.ending = ending;
	task->logged = 0;
	task->sleep = ending == END_WOKEN ? task->span : (struct span){};
	task->sleep_logged = logged;
	if (!err && (task->futex || task->retries))
		err = retries__follow(&task->retries, &states->log, &task->span, logged,
				      task->futex);
	return err ?: save(states, task, &task->span, logged);
}

/* From now on no record is about @task. */
static int retire(struct thread_states *states, struct task *task, u64 time, enum span_end ending)
{
	if (task->span.last)
		return 0;

	task->span.last = true;
	return end_span(states, task, time, ending);
}

static void link_span(struct span *span, enum span_link link, u32 other)
{
	span->link = link;
	span->other = other;
}

/* A thread that can run loses its CPU to another. If the CPU goes idle, a quota has taken it. */
static void explain_preemption(struct span *span, const struct next_wait *next)
{
	if (next->can_run && next->to_idle)
		link_span(span, LINK_QUOTA, 0);
	else if (next->successor)
		link_span(span, next->stack.in_task_work ? LINK_TASK_WORK : LINK_SUCCESSOR,
			  next->successor - 1);
}

static int apply(struct thread_states *states, struct task *task, s32 cpu, enum change change)
{
	struct span *span = &task->span;
	u64 now = states->now;
	u32 stack = change == CHANGE_WOKEN ? span->stack : task->next.stack.number;
	bool has_cpu = cpu >= 0 && cpu < GAP_OTHER_CPUS;
	int err;

	/* A thread that has had a sample is running, even if no switch has said so yet. */
	if (change == CHANGE_WOKEN && span->state != RUN_STATE_BLOCKED &&
	    (span->time.start || span->seen)) {
		span->woken_within = true;
		task->woken = span->state == RUN_STATE_RUNNABLE ? task->woken : now;
		return 0;
	}

	if (span->state == RUN_STATE_RUNNING && span->cpu == cpu && task->next.successor)
		link_span(span, LINK_MADE_WAY, task->next.successor - 1);
	else if (has_cpu && !span->link)
		link_span(span, LINK_CPU, cpu);

	err = end_span(states, task, now, changes[change].before);
	task->exited = task->exited ?: change == CHANGE_EXITED ? now : 0;
	task->came = change == CHANGE_IN ? now : task->came;
	task->futex = change == CHANGE_BLOCKED ? task->next.stack.futex : 0;
	*span = (struct span){
		.time		= { now, TIME_RANGE_OPEN_END },
		.task		= task->number,
		.stack		= changes[change].after == RUN_STATE_RUNNING ? 0 : stack,
		.cpu		= has_cpu ? cpu : span->cpu,
		.state		= changes[change].after,
		.woken_before	= task->woken && now - task->woken < LEAVING_NS,
		.exited		= task->exited,
	};
	if (change == CHANGE_PREEMPTED)
		explain_preemption(span, &task->next);
	task->next = (struct next_wait){};

	if (states->logging)
		return err ?: log_span(states, task);

	list_move_tail(&task->unlogged, &states->unlogged);
	return err;
}

static struct task *new_task(struct thread_states *states, struct hashmap *map, s32 id)
{
	struct task *task = zalloc(sizeof(*task));

	if (!task ||
	    realloc_array_as_needed(states->tasks, states->nr_alloc, states->nr_tasks, NULL) ||
	    hashmap__set(map, id, task, NULL, &task->earlier)) {
		free(task);
		return NULL;
	}

	/* No range names a negative id, and it still tells one nameless task from another. */
	task->who = (struct range_scope){ RANGE_ANY, RANGE_ANY - id, RANGE_ANY };
	task->number = states->nr_tasks;
	task->span = (struct span){
		.time.end	= TIME_RANGE_OPEN_END,
		.task		= task->number,
		.cpu		= RANGE_ANY,
		.state		= RUN_STATE_UNKNOWN,
	};
	INIT_LIST_HEAD(&task->unlogged);
	states->tasks[states->nr_tasks++] = task;
	return task;
}

static int join_process(struct thread_states *states, struct task *task, s32 pid)
{
	bool is_new = task->who.pid == RANGE_ANY && pid != task->who.tid;

	task->who.pid = pid;
	return is_new ? hashmap__set(&states->threaded, pid, task, NULL, &task->sibling) : 0;
}

/*
 * Set @task to the thread @who, or to NULL if that is none: each CPU has an idle
 * task with the id 0. With @anew, or in another process, the id has been reused.
 */
static int find_task(struct thread_states *states, struct range_scope who, bool anew,
		     struct task **task)
{
	struct task **recent = &states->recent[(u32)who.tid % ARRAY_SIZE(states->recent)];
	int err = 0;

	*task = NULL;
	if (who.tid <= 0)
		return 0;

	if (*recent && (*recent)->who.tid == who.tid && !(*recent)->span.last)
		*task = *recent;
	else
		hashmap__find(&states->by_tid, who.tid, task);

	if (*task && (*task)->span.time.start &&
	    (anew || (who.pid > 0 && (*task)->who.pid > 0 && who.pid != (*task)->who.pid))) {
		err = retire(states, *task, states->now, END_BORN);
		*task = NULL;
	}

	if (!*task || (*task)->span.last)
		*task = new_task(states, &states->by_tid, who.tid);
	if (!*task)
		return -ENOMEM;

	*recent = *task;
	(*task)->who.tid = who.tid;
	if (who.pid > 0) {
		err = err ?: join_process(states, *task, who.pid);
		(*task)->confirmed = states->now;
	}
	return err;
}

/* The same for an id in a tracepoint. In a namespace, its task can be without a name. */
static int find_host_task(struct thread_states *states, s32 tid, struct task **task)
{
	struct range_scope who = { RANGE_ANY, tid, RANGE_ANY };

	if (!states->in_namespace || tid <= 0)
		return find_task(states, who, false, task);

	if (hashmap__find(&states->by_host_tid, tid, task) && !(*task)->span.last)
		return 0;

	*task = states->has_records ? NULL : new_task(states, &states->by_host_tid, tid);
	return *task || states->has_records ? 0 : -ENOMEM;
}

/* The tasks that only tracepoints have named so far are not those with the same id here. */
static int enter_namespace(struct thread_states *states)
{
	int err = 0;

	states->in_namespace = true;
	for (u32 i = 0; !err && i < states->nr_tasks; i++) {
		struct task *task = states->tasks[i];

		/* As in add_fork(). */
		if (!states->has_records && task->who.pid != RANGE_ANY &&
		    task->span.state == RUN_STATE_RUNNABLE)
			task->span.state = RUN_STATE_UNKNOWN;
		if (task->who.pid != RANGE_ANY)
			continue;

		hashmap__delete(&states->by_tid, task->who.tid, NULL, NULL);
		err = states->has_records ? retire(states, task, task->span.time.start, END_BORN) :
					    hashmap__add(&states->by_host_tid, task->who.tid, task);
		task->who.tid = RANGE_ANY - task->who.tid;
	}
	return err;
}

/* In a namespace, @who has turned out to be the thread that tracepoints call @tid. */
static int identify(struct thread_states *states, s32 tid, struct range_scope who)
{
	struct task *named, *nameless;
	int err = find_task(states, who, false, &named);
	enum span_end ending = END_BORN;

	if (err || !named)
		return err;
	if (!hashmap__find(&states->by_host_tid, tid, &nameless) || nameless->who.tid > 0)
		return hashmap__set(&states->by_host_tid, tid, named, NULL, NULL);

	if (named->span.state != RUN_STATE_UNKNOWN)
		return retire(states, nameless, states->now, END_GONE) ?:
		       hashmap__set(&states->by_host_tid, tid, named, NULL, NULL);

	/* The one task has its birth, if that was recorded, and the other all since. */
	nameless->who.tid = named->who.tid;
	nameless->confirmed = named->confirmed;
	nameless->earlier = named->earlier;
	nameless->next = named->next;
	strcpy(nameless->comm, named->comm);
	if (named->span.time.start) {
		named->span.state = RUN_STATE_RUNNABLE;
		ending = nameless->first.ending;
		nameless->first.ending = END_BORN;
		if (!nameless->sleep.time.start)
			nameless->sleep.ending = END_NONE;
	}
	return retire(states, named, max(nameless->first.time.end, named->span.time.start),
		      ending) ?:
	       (who.pid > 0 ? join_process(states, nameless, who.pid) : 0) ?:
	       hashmap__set(&states->by_tid, who.tid, nameless, NULL, NULL);
}

static struct cpu_switches *switch_on(struct thread_states *states, s32 cpu)
{
	if (cpu < 0 || cpu >= GAP_OTHER_CPUS ||
	    realloc_array_as_needed(states->cpus, states->nr_cpus, (size_t)cpu, NULL))
		return NULL;
	return &states->cpus[cpu];
}

/* A short thread can run and end before any tracepoint has both of its ids. Its CPU has. */
static int find_running_task(struct thread_states *states, struct range_scope who,
			     struct task **task)
{
	struct cpu_switches *switches = states->in_namespace ? switch_on(states, who.cpu) : NULL;
	int err = 0;

	if (switches && hashmap__find(&states->by_host_tid, switches->next, task) &&
	    (*task)->who.tid < 0 && !(*task)->span.last)
		err = identify(states, switches->next, who);
	return err ?: find_task(states, who, false, task);
}

static struct tep_format_field *field_of(struct evsel *evsel __maybe_unused,
					 const char *name __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	return evsel__field(evsel, name) ?: evsel__common_field(evsel, name);
#else
	return NULL;
#endif
}

/* Return: the value of a tracepoint's field, or -1 if it cannot be read. */
static s64 value_of(struct tep_format_field *field __maybe_unused,
		    struct evsel *evsel __maybe_unused, struct perf_sample *sample __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	if (field && (u64)field->offset + field->size <= sample->raw_size)
		return format_field__intval(field, sample, evsel->needs_swap);
#endif
	return -1;
}

static void hear_name(struct task *task __maybe_unused,
		      struct tep_format_field *field __maybe_unused,
		      const struct perf_sample *sample __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	if (!*task->comm && field && field->size == sizeof(task->heard_as) &&
	    (u64)field->offset + field->size <= sample->raw_size)
		memcpy(task->heard_as, sample->raw_data + field->offset, field->size - 1);
#endif
}

static const struct event_reader *reader_of(struct thread_states *states, struct evsel *evsel)
{
	struct event_reader *reader;

	if (realloc_array_as_needed(states->readers, states->nr_readers, (size_t)evsel->core.idx,
				    NULL))
		return NULL;

	reader = &states->readers[evsel->core.idx];
	if (reader->role)
		return reader;

	reader->role = evsel__sample_role(evsel);
	if (reader->role == ROLE_SWITCH || reader->role == ROLE_WAKEUP) {
		struct evsel *source = evlist__switch_event(states->session->evlist);

		states->has_records = source && source->core.attr.context_switch;
		reader->self = field_of(evsel,
					reader->role == ROLE_SWITCH ? "prev_pid" : "common_pid");
		reader->other = field_of(evsel, reader->role == ROLE_SWITCH ? "next_pid" : "pid");
		reader->other_name = field_of(evsel, "next_comm");
		reader->state = field_of(evsel, "prev_state");
		reader->flags = field_of(evsel, "common_flags");
	}
	return reader;
}

/* A quicker evsel__sample_role(). */
enum sample_role thread_states__role(struct thread_states *states, struct evsel *evsel)
{
	const struct event_reader *reader = reader_of(states, evsel);

	return reader ? reader->role : ROLE_NONE;
}

/* A filter, a cgroup or a recording of only some tasks leaves switches out without a trace. */
static int check_sequence(struct thread_states *states, s32 cpu, s32 prev, s32 next)
{
	struct cpu_switches *switches = switch_on(states, cpu);
	struct note gap = note__gap(DOUBT_MISSING, cpu, 0, states->now);

	if (switches) {
		bool follows = !switches->times.end || switches->next == prev ||
			       switches->next == RANGE_ANY;

		gap.time.start = switches->times.end;
		time_range__widen(&switches->times, states->now);
		switches->next = next;
		if (follows && prev >= 0)
			return 0;
	}
	return notes__add_gap(&states->breaks, gap);
}

/* The task that an interrupt happened to find on the CPU is not the waker. */
static int add_wakeup(struct thread_states *states, const struct task *waker, bool by_idle,
		      s64 flags)
{
	struct span *span = &states->named->span;

	if (span->state == RUN_STATE_BLOCKED || !(span->time.start || span->seen)) {
		if (by_idle || (flags >= 0 && (flags & IN_INTERRUPT)))
			link_span(span, LINK_INTERRUPT, 0);
		else if (flags >= 0 && waker && waker != states->named)
			link_span(span, LINK_WAKER, waker->number);
	}
	return apply(states, states->named, RANGE_ANY, CHANGE_WOKEN);
}

static int add_tracepoint(struct thread_states *states, const struct event_reader *reader,
			  struct evsel *evsel, struct perf_sample *sample)
{
	struct range_scope who = perf_sample__scope(sample);
	s32 self = value_of(reader->self, evsel, sample);
	s32 other = value_of(reader->other, evsel, sample);
	struct task *task;
	int err;

	/* A task outside the namespace has the id 0 in it, and one that is dying has -1. */
	err = !states->in_namespace && self > 0 && who.tid >= 0 && self != who.tid ?
	      enter_namespace(states) : 0;
	err = err ?: states->in_namespace ? identify(states, self, who) :
					    find_task(states, who, false, &task);
	err = err ?: find_host_task(states, other, &states->named);
	err = err ?: find_host_task(states, self, &task);
	if (err)
		return err;
	if (reader->role == ROLE_WAKEUP)
		return !states->named ? 0 :
		       add_wakeup(states, task, !self, value_of(reader->flags, evsel, sample));

	if (states->named)
		hear_name(states->named, reader->other_name, sample);
	if (task) {
		task->next.successor = states->named ? states->named->number + 1 : 0;
		task->next.can_run = !(value_of(reader->state, evsel, sample) & TASK_STATE_MASK);
		task->next.to_idle = !other;
	}
	if (states->has_records)
		return 0;

	err = check_sequence(states, who.cpu, self, other);
	if (!err && task)
		err = apply(states, task, who.cpu,
			    task->next.can_run ? CHANGE_PREEMPTED : CHANGE_BLOCKED);
	return err ?: states->named ? apply(states, states->named, who.cpu, CHANGE_IN) : 0;
}

static int add_sample(struct thread_states *states, union perf_event *event,
		      const struct event_origin *origin)
{
	const struct event_reader *reader = reader_of(states, origin->evsel);
	struct perf_sample sample;
	struct task *task;
	int err = reader ? 0 : -ENOMEM;

	if (!err && reader->role == ROLE_RUNNING) {
		err = find_running_task(states, origin->who, &task);
		if (!err && task) {
			task->span.seen = states->now;
			task->followed = true;
		}
	} else if (!err && (reader->role == ROLE_SWITCH || reader->role == ROLE_WAKEUP)) {
		perf_sample__init(&sample, /*all=*/false);
		err = evsel__parse_sample(origin->evsel, event, &sample) ?:
		      add_tracepoint(states, reader, origin->evsel, &sample);
		perf_sample__exit(&sample);
	}
	return err;
}

static int add_switch(struct thread_states *states, const union perf_event *event,
		      struct range_scope who)
{
	struct cpu_switches *switches = switch_on(states, who.cpu);
	u16 misc = event->header.misc;
	struct task *task;
	int err = find_task(states, who, false, &task);

	states->has_records = true;
	states->per_thread |= event->header.type == PERF_RECORD_SWITCH;
	if (switches)
		time_range__widen(&switches->times, states->now);
	if (err || !task)
		return err;

	task->followed = true;
	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		return apply(states, task, who.cpu, CHANGE_IN);
	if (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		return apply(states, task, who.cpu, CHANGE_PREEMPTED);
	return apply(states, task, who.cpu, CHANGE_BLOCKED);
}

/*
 * A thread that calls exec() ends the others, and takes the id of the first.
 * It has no exit, and its switches just before can be under either id.
 */
static int add_exec(struct thread_states *states, struct range_scope who)
{
	struct cpu_switches *switches = switch_on(states, who.cpu);
	struct task *leader, *task = NULL;
	int err = find_task(states, who, false, &leader);
	bool by_other = !err && leader && leader->exited;

	if (err || !leader)
		return err;

	for (hashmap__delete(&states->threaded, who.pid, NULL, &task); !err && task;
	     task = task->sibling) {
		if (task->who.pid != who.pid || task == leader || task->exited || task->span.last)
			continue;

		if (leader->came > task->span.time.start && leader->came > leader->exited)
			task->span.state = RUN_STATE_UNKNOWN;
		task->exited = states->now;
		err = retire(states, task, states->now, END_GONE);
		by_other = true;
	}
	if (err || !by_other)
		return err;

	if (switches)
		switches->next = RANGE_ANY;
	err = retire(states, leader, states->now, END_BORN) ?:
	      find_task(states, who, false, &task) ?: apply(states, task, who.cpu, CHANGE_IN);
	if (!err) {
		task->first.ending = END_BORN;
		task->followed = true;
	}
	return err;
}

/* perf record also names the threads that were there before, ahead of their records. */
static int add_name(struct thread_states *states, const struct perf_record_comm *comm, s32 cpu)
{
	struct range_scope who = { comm->pid, comm->tid, cpu };
	bool is_exec = comm->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	int err = is_exec ? add_exec(states, who) : 0;
	struct task *task = NULL;

	/* It names its command too, even if -p has it follow something else. */
	if (!strncmp(comm->comm, "perf-exec", sizeof(task->comm)))
		return err;

	if (!err && (is_exec || !hashmap__find(&states->by_tid, who.tid, &task)))
		err = find_task(states, who, false, &task);
	if (err || !task)
		return err;

	snprintf(task->comm, sizeof(task->comm), "%.15s", comm->comm);
	task->span.seen = is_exec ? states->now : task->span.seen;
	return 0;
}

static int add_exit(struct thread_states *states, const struct perf_record_fork *exit, s32 cpu)
{
	struct range_scope who = { exit->pid, exit->tid, cpu };
	struct task *task;
	int err = find_running_task(states, who, &task);

	return err ?: task ? apply(states, task, cpu, CHANGE_EXITED) : 0;
}

static int add_fork(struct thread_states *states, const struct perf_record_fork *fork,
		    struct evsel *evsel)
{
	struct range_scope who = { fork->pid, fork->tid, RANGE_ANY };
	struct task *task, *parent;
	int err = find_task(states, who, true, &task);

	if (err || !task)
		return err;

	if (hashmap__find(&states->by_tid, (s32)fork->ptid, &parent) && parent != task) {
		strcpy(task->comm, parent->comm);
		task->creator = parent;
	}

	task->followed |= evsel->core.attr.inherit;
	task->escaped = !evsel->core.attr.inherit && who.pid != who.tid;
	err = apply(states, task, RANGE_ANY, CHANGE_BORN);

	/* Until identify() knows its other id, it can be switched in unnoticed. */
	if (states->in_namespace && !states->has_records)
		task->span.state = RUN_STATE_UNKNOWN;
	return err;
}

/* Records must come in the order of their times. Return: 0 or a negative errno. */
int thread_states__add(struct thread_states *states, union perf_event *event,
		       const struct event_origin *origin)
{
	bool timed = origin->time && time_is_stamp(*origin->time);
	int err = 0;

	states->named = NULL;
	if (!states->notes.nr)
		err = gap_finder__add(&states->finder, states->session, event, origin);

	if (!err && timed)
		err = advance(states, *origin->time);
	if (!err && event->header.type == PERF_RECORD_COMM)
		return add_name(states, &event->comm, origin->who.cpu);

	switch (err || !timed ? 0 : event->header.type) {
	case PERF_RECORD_SAMPLE:
		return add_sample(states, event, origin);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return add_switch(states, event, origin->who);
	case PERF_RECORD_FORK:
		return event->header.misc & PERF_RECORD_MISC_FORK_EXEC ? 0 :
		       add_fork(states, &event->fork, origin->evsel);
	case PERF_RECORD_EXIT:
		return add_exit(states, &event->fork, origin->who.cpu);
	default:
		return err;
	}
}

/* Set @task to the present thread @who, or to NULL. Return: 0 or a negative errno. */
int thread_states__find(struct thread_states *states, struct range_scope who, struct task **task)
{
	return find_task(states, who, false, task);
}

/* Name the wait that @who is about to begin. Return: 0 or a negative errno. */
int thread_states__set_stack(struct thread_states *states, struct range_scope who,
			     struct found_stack stack)
{
	struct task *task;
	int err = find_task(states, who, false, &task);

	if (task)
		task->next.stack = stack;
	return err;
}

/* Name the wait that @task is about to end, if it has no stack. Return: 0 or a negative errno. */
int thread_states__set_last_stack(struct thread_states *states, struct task *task, u32 stack)
{
	if (task->span.state != RUN_STATE_RUNNING && !task->span.stack)
		task->span.stack = stack;
	if (!task->sleep.ending || task->sleep.stack)
		return 0;

	task->sleep.stack = stack;
	return save(states, task, &task->sleep, task->sleep_logged);
}

/* If some switches are missing, nothing vouches for a CPU before its first and after its last. */
static int add_breaks(struct thread_states *states)
{
	struct notes *breaks = &states->breaks;
	bool broken = breaks->nr;
	int nr_seen = 0, err = 0;

	for (size_t cpu = 0; cpu < states->nr_cpus; cpu++) {
		struct time_range times = states->cpus[cpu].times;

		broken |= times.end && times.start == times.end;
		nr_seen += times.end != 0;
	}

	for (size_t cpu = 0; broken && !err && cpu < states->nr_cpus; cpu++) {
		struct time_range times = states->cpus[cpu].times;

		if (times.end)
			err = notes__add(breaks, note__gap(DOUBT_MISSING, cpu, 0, times.start)) ?:
			      notes__add(breaks, note__gap(DOUBT_MISSING, cpu, times.end,
							   TIME_RANGE_OPEN_END));
	}
	if (!err && (!nr_seen || (broken && nr_seen < states->session->header.env.nr_cpus_online)))
		err = notes__add(breaks, note__gap(DOUBT_MISSING, GAP_OTHER_CPUS, 0,
						   TIME_RANGE_OPEN_END));
	return err;
}

/* After the last record. Return: 0 or a negative errno. */
int thread_states__finish(struct thread_states *states)
{
	struct perf_session *session = states->session;
	struct evsel *evsel = evlist__switch_event(session->evlist);
	int err = log_waiting_spans(states);

	for (u32 i = 0; !err && i < states->nr_tasks; i++)
		err = retire(states, states->tasks[i], TIME_RANGE_OPEN_END, END_NONE);

	states->has_records = evsel && evsel->core.attr.context_switch;
	if (!err && evsel && !states->has_records)
		err = add_breaks(states);
	if (!err && !states->notes.nr)
		err = gap_finder__finish(&states->finder, session,
					 time_clock__bounds((struct time_clock){}, session),
					 perf_session__clock_map(session),
					 evsel ? evsel->core.ids : 0, &states->notes);
	return err;
}
