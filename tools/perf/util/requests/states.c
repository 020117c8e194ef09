// SPDX-License-Identifier: GPL-2.0
/*
 * Whether each thread was running, runnable or blocked, from the records of
 * --switch-events or from the scheduler's tracepoints.
 *
 * A span is believed only once the record that ends it fits: a thread that is
 * switched out twice in a row has run at some unknown time in between.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "clock/feature.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "machine.h"
#include "requests/states.h"
#include "session.h"
#include "thread.h"
#include "time/origin.h"
#include "time/owning-map.h"

/* The bits of sched_switch's prev_state that mean a sleep. Preemption is a higher one. */
#define TASK_STATE_MASK	0xff

/**
 * struct followed - a thread.
 * @span: its present state and since when, or zeroes before its first record.
 * @next_cause: that of the wait which it is about to begin.
 * @exited: the switches that end its exit are of no interest.
 */
struct followed {
	struct state_span	span;
	void			*next_cause;
	bool			exited;
};

void thread_states__init(struct thread_states *states, struct perf_session *session)
{
	*states = (struct thread_states){ .session = session };
	owning_map__init(&states->threads);
}

void thread_states__exit(struct thread_states *states)
{
	owning_map__exit(&states->threads);
}

static bool has_switch_records(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.context_switch)
			return true;
	}
	return false;
}

static bool is_tracepoint(struct evsel *evsel, const char *name)
{
	return evsel->core.attr.type == PERF_TYPE_TRACEPOINT && evsel__name_is(evsel, name);
}

/* Return: the value of a tracepoint's field, or -1 if it cannot be read. */
static s64 field_of(struct evsel *evsel __maybe_unused, struct perf_sample *sample __maybe_unused,
		    const char *name __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	struct tep_format_field *field = evsel__field(evsel, name);

	if (field && sample->raw_data)
		return format_field__intval(field, sample, evsel->needs_swap);
#endif
	return -1;
}

bool thread_states__are_recorded(struct perf_session *session)
{
	struct evsel *evsel;

	if (!(__evlist__combined_sample_type(session->evlist) & PERF_SAMPLE_TIME))
		return false;

	evlist__for_each_entry(session->evlist, evsel) {
		if (is_tracepoint(evsel, "sched:sched_switch"))
			return true;
	}
	return has_switch_records(session);
}

/* The switches that the --time of inject or merge has dropped look like one long run or wait. */
bool perf_env__is_excerpt(const struct perf_env *env)
{
	bool copied = false, cut = false;

	for (int i = 0; i < env->nr_cmdline; i++) {
		copied |= !strcmp(env->cmdline_argv[i], "inject") ||
			  !strcmp(env->cmdline_argv[i], "merge");
		cut |= copied && strstarts(env->cmdline_argv[i], "--time");
	}
	return cut;
}

/* Are its samples taken as a thread leaves the CPU? */
bool evsel__samples_switches(struct evsel *evsel)
{
	return is_tracepoint(evsel, "sched:sched_switch") ||
	       evsel__match(evsel, SOFTWARE, SW_CONTEXT_SWITCHES);
}

static struct followed *follow(struct thread_states *states, s32 tid)
{
	struct followed *thread;

	if (hashmap__find(&states->threads, tid, &thread))
		return thread;

	thread = zalloc(sizeof(*thread));
	if (!thread || hashmap__add(&states->threads, tid, thread)) {
		free(thread);
		return NULL;
	}

	thread->span.who = (struct range_scope){ RANGE_ANY, tid, RANGE_ANY };
	thread->span.state = RUN_STATE_UNKNOWN;
	return thread;
}

static int end_span(struct thread_states *states, struct followed *thread, u64 time)
{
	struct state_span *span = &thread->span;

	if (span->state == RUN_STATE_UNKNOWN || time <= span->time.start ||
	    states->lost > span->time.start)
		return 0;

	/* A tracepoint names only the thread that it wakes, or switches to. */
	if (span->who.pid == RANGE_ANY) {
		struct thread *known = machine__find_thread(&states->session->machines.host, -1,
							    span->who.tid);

		span->who.pid = known ? thread__pid(known) : RANGE_ANY;
		thread__put(known);
	}

	span->time.end = time;
	return states->emit(states, span);
}

/* What a record says has happened to a thread. */
enum change {
	CHANGE_SEEN,		/* it is running now, and may have been before */
	CHANGE_BORN,
	CHANGE_WOKEN,
	CHANGE_IN,
	CHANGE_PREEMPTED,
	CHANGE_BLOCKED,
	CHANGE_EXITED,
};

static const enum run_state state_after[] = {
	[CHANGE_SEEN]		= RUN_STATE_RUNNING,
	[CHANGE_BORN]		= RUN_STATE_RUNNABLE,
	[CHANGE_WOKEN]		= RUN_STATE_RUNNABLE,
	[CHANGE_IN]		= RUN_STATE_RUNNING,
	[CHANGE_PREEMPTED]	= RUN_STATE_RUNNABLE,
	[CHANGE_BLOCKED]	= RUN_STATE_BLOCKED,
	[CHANGE_EXITED]		= RUN_STATE_UNKNOWN,
};

static int apply(struct thread_states *states, struct range_scope who, u64 time, enum change change)
{
	struct followed *thread;
	struct state_span *span;
	bool was_running, leaves = change >= CHANGE_PREEMPTED;
	int err = 0;

	/* Each CPU has an idle task, and all of them are thread 0. */
	if (who.tid <= 0 || !time_is_stamp(time))
		return 0;

	thread = follow(states, who.tid);
	if (!thread)
		return -ENOMEM;

	span = &thread->span;
	was_running = span->state == RUN_STATE_RUNNING;

	/* Around a switch, samples and wakeups can come from either side of its record. */
	if ((thread->exited && change != CHANGE_BORN) ||
	    (change == CHANGE_SEEN && span->time.start) ||
	    (change == CHANGE_WOKEN && span->state < RUN_STATE_BLOCKED))
		return 0;

	if (who.pid != RANGE_ANY)
		span->who.pid = who.pid;
	if (change != CHANGE_BORN && was_running == leaves)
		err = end_span(states, thread, time);

	if (who.cpu != RANGE_ANY)
		span->who.cpu = who.cpu;
	if (change != CHANGE_WOKEN) {
		span->cause = leaves ? thread->next_cause : NULL;
		thread->next_cause = change == CHANGE_SEEN ? thread->next_cause : NULL;
	}
	span->state = state_after[change];
	span->time.start = time;

	thread->exited = change == CHANGE_EXITED;
	states->woken |= change == CHANGE_WOKEN;
	return err;
}

static int apply_to_tid(struct thread_states *states, s32 tid, s32 cpu, u64 time,
			enum change change)
{
	return apply(states, (struct range_scope){ RANGE_ANY, tid, cpu }, time, change);
}

/* For a record that is not a sample. Return: 0 or a negative errno. */
int thread_states__add_record(struct thread_states *states, const union perf_event *event,
			      struct perf_sample *sample)
{
	struct range_scope who = perf_sample__scope(sample);
	u16 misc = event->header.misc;

	time_range__widen(&states->times, sample->time);

	switch (event->header.type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
			return apply(states, who, sample->time, CHANGE_IN);
		if (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
			return apply(states, who, sample->time, CHANGE_PREEMPTED);
		return apply(states, who, sample->time, CHANGE_BLOCKED);
	case PERF_RECORD_COMM:
		return apply(states, who, sample->time, CHANGE_SEEN);
	case PERF_RECORD_FORK:
		who = (struct range_scope){ event->fork.pid, event->fork.tid, RANGE_ANY };
		return apply(states, who, sample->time, CHANGE_BORN);
	case PERF_RECORD_EXIT:
		return apply_to_tid(states, event->fork.tid, who.cpu, sample->time, CHANGE_EXITED);
	case PERF_RECORD_LOST:
		states->lost = sample->time;
		return 0;
	default:
		return 0;
	}
}

/* Return: 0 or a negative errno. */
int thread_states__add_sample(struct thread_states *states, struct evsel *evsel,
			      struct perf_sample *sample)
{
	struct range_scope who = perf_sample__scope(sample);
	u64 time = sample->time;

	time_range__widen(&states->times, time);

	if (is_tracepoint(evsel, "sched:sched_waking") ||
	    is_tracepoint(evsel, "sched:sched_wakeup") ||
	    is_tracepoint(evsel, "sched:sched_wakeup_new"))
		return apply_to_tid(states, field_of(evsel, sample, "pid"), RANGE_ANY, time,
				    CHANGE_WOKEN);

	/* The records are the better source: they also show a task's own switch in. */
	if (is_tracepoint(evsel, "sched:sched_switch") && !has_switch_records(states->session)) {
		bool sleeps = field_of(evsel, sample, "prev_state") & TASK_STATE_MASK;

		/* One switch in many says nothing about the time between them. */
		if (sample->period > 1)
			return 0;

		states->complete |= who.tid == 0;
		return apply(states, who, time, sleeps ? CHANGE_BLOCKED : CHANGE_PREEMPTED) ?:
		       apply_to_tid(states, field_of(evsel, sample, "next_pid"), who.cpu, time,
				    CHANGE_IN);
	}

	/* Tracepoints and BPF programs can speak for a thread that is not running. */
	if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT || evsel__is_bpf_output(evsel))
		return 0;
	return apply(states, who, time, CHANGE_SEEN);
}

/* Name the wait that the thread of @sample is about to begin. Return: 0 or -ENOMEM. */
int thread_states__set_cause(struct thread_states *states, const struct perf_sample *sample,
			     void *cause)
{
	struct followed *thread = follow(states, sample->tid);

	if (!thread)
		return -ENOMEM;

	thread->next_cause = cause;
	return 0;
}

/* perf record takes its last clock snapshot as it stops. */
static u64 end_of_recording(struct thread_states *states)
{
	const struct clock_map *map = perf_session__clock_map(states->session);

	return max(states->times.end, map ? map->snapshots[map->nr - 1].time : 0);
}

/* End the spans that lasted as long as the recording. Return: 0 or a negative errno. */
int thread_states__finish(struct thread_states *states)
{
	struct hashmap *threads = &states->threads;
	struct hashmap_entry *entry;
	size_t bucket;
	int err = 0;

	/* A task's own sched_switch shows it leave the CPU, but never come back. */
	if (!states->complete && !has_switch_records(states->session))
		return 0;

	hashmap__for_each_entry(threads, entry, bucket) {
		struct followed *thread = entry->pvalue;

		if (thread->span.state != RUN_STATE_UNKNOWN)
			states->times.end = end_of_recording(states);
		err = err ?: end_span(states, thread, states->times.end);
	}
	return err;
}
