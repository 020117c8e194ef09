// SPDX-License-Identifier: GPL-2.0
/*
 * Decide what the spans of threads prove.
 *
 * The record that begins a span speaks for the time up to the first gap, and the
 * one that ends it for the time since the last. Without a gap they must agree.
 * Between gaps a thread was not switched, so it ran throughout or not at all.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "evlist.h"
#include "evsel.h"
#include "requests/replay.h"
#include "requests/states.h"
#include "requests/watched.h"
#include "session.h"
#include "time/heap.h"

/* An NMI can sample a thread just after the record that switches it out. */
#define LATE_SAMPLE_NS	(10 * NSEC_PER_MSEC)

/* A thread that is not run for this long, nor at any time later, is not waiting for a CPU. */
#define IDLE_NS		(50 * NSEC_PER_MSEC)

/* So that the work does not grow with threads times gaps, a span skips any gaps beyond these. */
#define MAX_PHASES	128

/**
 * struct replay - the state of a replay.
 * @states: the threads.
 * @reader: takes their phases.
 * @watched: the gaps.
 * @spans: for each task, a span that has phases left. After its last comes one without a state.
 * @nr_phases: for each task, how many that span has had.
 * @due: the tasks that have one, by the start of the next. The items are NULL,
 *	but for the states that are notes.
 * @silence: for how long a thread can run without a sample, or 0 if for any time.
 * @last_clear: where the gap starts that lasts for ever.
 * @clear: the latest time without any gap in which a span began.
 * @settled: every CPU had a switch at this time or later; or 0.
 */
struct replay {
	struct thread_states	*states;
	struct phase_reader	*reader;
	struct watched		watched;
	struct span		*spans;
	u32			*nr_phases;
	struct time_heap	due;
	u64			silence;
	u64			last_clear;
	struct time_range	clear;
	u64			settled;
};

const char *doubt__text(enum doubt doubt)
{
	static const char * const texts[NR_DOUBTS] = {
		[DOUBT_OUTSIDE]		= "the time is outside the recording",
		[DOUBT_OLD_PERF]	= "an older perf paused or cut the recording, and did not note where",
		[DOUBT_PAUSED]		= "events were disabled",
		[DOUBT_OVERWRITTEN]	= "records were overwritten",
		[DOUBT_LOST]		= "records were lost",
		[DOUBT_OTHER_CPUS]	= "the thread may have run on a CPU that was not recorded",
		[DOUBT_MISSING]		= "switches or wakeups are missing",
		[DOUBT_CUT]		= "this excerpt was cut to other ranges",
		[DOUBT_SILENT]		= "a thread was not switched, and nothing shows whether it ran",
		[DOUBT_OFF_CPU]		= "a thread was off the CPU since a gap, either blocked or runnable",
		[DOUBT_UNFOLLOWED]	= "a thread of the process was not recorded",
		[DOUBT_IDLE]		= "the thread was not running, but its switch out is not in the recording",
		[DOUBT_NO_THREAD]	= "the recording has no such thread then",
	};

	return texts[doubt] ?: "";
}

static void doubt_it(struct phase *phase, enum doubt doubt)
{
	phase->state = RUN_STATE_UNKNOWN;
	phase->doubt = doubt;
	phase->stack = 0;
	phase->link = LINK_NONE;
	phase->span = NULL;
}

/* @is_first and @is_last say which of the two records of @span speak for @phase. */
static void take_link(const struct span *span, bool is_first, bool is_last, struct phase *phase)
{
	bool of_start = span->link == LINK_SUCCESSOR || span->link == LINK_TASK_WORK ||
			span->link == LINK_QUOTA;

	if (of_start ? is_first : is_last) {
		phase->link = span->link;
		phase->other = span->other;
	}
}

/* Judge by the record that begins @span. If @whole, no gap parts it from the one that ends it. */
static void look_forward(const struct replay *replay, const struct span *span, bool whole,
			 struct phase *phase)
{
	bool all_wakeups = replay->reader->has_wakeups;
	bool blocks = span->state == RUN_STATE_BLOCKED;
	bool fits;

	if (span->ending == END_LEFT || span->ending == END_GONE)
		fits = span->state == RUN_STATE_RUNNING;
	else if (span->ending == END_CAME)
		fits = span->state == RUN_STATE_RUNNABLE || (blocks && !all_wakeups);
	else
		fits = blocks && (span->ending == END_WOKEN || span->ending == END_STIRRED);

	phase->state = span->state;
	phase->stack = span->stack;
	phase->span = span;
	take_link(span, true, whole, phase);

	if (blocks && all_wakeups && span->woken_before && (!whole || span->ending == END_CAME)) {
		if (whole)
			phase->state = RUN_STATE_RUNNABLE;
		else if (span->ending != END_NONE || phase->time.end - phase->time.start < IDLE_NS)
			doubt_it(phase, DOUBT_OFF_CPU);
	} else if (span->state == RUN_STATE_UNKNOWN || (whole && !fits)) {
		doubt_it(phase, DOUBT_MISSING);
	}

	/* An exit ends with a switch that looks like any other. */
	if (span->exited && (blocks || span->ending == END_NONE))
		doubt_it(phase, DOUBT_MISSING);

	if (span->state != RUN_STATE_RUNNING && span->seen > span->time.start + LATE_SAMPLE_NS &&
	    span->seen < phase->time.end)
		doubt_it(phase, DOUBT_MISSING);
}

/* Judge the stretch @clear by the record that ends @span. */
static void look_back(const struct replay *replay, const struct span *span, struct stretch clear,
		      struct phase *phase)
{
	take_link(span, false, true, phase);

	/* A tracepoint has no process id, so its record may have gone to the id's last owner. */
	if (!span->time.start && phase->thread->earlier)
		doubt_it(phase, DOUBT_MISSING);
	else if (span->ending == END_LEFT)
		phase->state = RUN_STATE_RUNNING;
	else if (span->ending == END_BORN)
		doubt_it(phase, DOUBT_NO_THREAD);
	else if (span->ending == END_WOKEN)
		phase->state = RUN_STATE_BLOCKED;
	else if (span->ending == END_STIRRED || span->ending == END_GONE)
		doubt_it(phase, DOUBT_SILENT);
	else if (replay->reader->has_wakeups && !span->woken_within)
		phase->state = RUN_STATE_RUNNABLE;
	else if (!span->time.start &&
		 watched__at(&replay->watched, clear.start - 1).doubt == DOUBT_OUTSIDE)
		doubt_it(phase, DOUBT_IDLE);
	else
		doubt_it(phase, DOUBT_OFF_CPU);
}

/* Judge a stretch in which the thread has no record, except perhaps samples. */
static void look_around(const struct replay *replay, const struct span *span, struct stretch clear,
			struct phase *phase)
{
	bool is_last = clear.end >= replay->last_clear;
	u64 length = clear.end - clear.start;

	if (span->seen >= clear.start && span->seen < clear.end)
		phase->state = RUN_STATE_RUNNING;
	else if (span->seen >= clear.start)
		doubt_it(phase, DOUBT_SILENT);
	else if ((replay->silence && length > replay->silence) ||
		 (is_last && replay->settled >= clear.start))
		doubt_it(phase, length > IDLE_NS ? DOUBT_IDLE : DOUBT_OFF_CPU);
	else
		doubt_it(phase, DOUBT_SILENT);
}

/* Return: until when, from the start of @phase, there is no such thread; or that start. */
static u64 absent_until(const struct replay *replay, const struct span *span,
			const struct phase *phase)
{
	const struct thread_states *states = replay->states;
	const struct task *task = states->tasks[span->task];
	u64 gap;

	if (span->state == NR_RUN_STATES || (!span->time.start && span->ending == END_BORN))
		return span->time.end;

	/* The recording has only heard of it, from a fork or a tracepoint. */
	if (states->per_thread && !task->followed && (span->time.start || !*task->comm) &&
	    !time_ranges__contain(&replay->watched.excerpt, span->time.start))
		return span->time.end;
	if (!span->exited)
		return phase->time.start;

	/* Its id can have been used again, if a gap hides the fork. */
	gap = watched__until(&replay->watched, RANGE_ANY, task->exited);
	if ((span->ending == END_NONE || span->ending == END_BORN) && span->seen <= gap &&
	    (span->time.start <= gap || span->state == RUN_STATE_BLOCKED))
		return span->time.end;
	return max(min(gap, span->time.end), phase->time.start);
}

/* Fill in @phase, which starts within @span, and cut it short where the verdict changes. */
static void judge(struct replay *replay, const struct span *span, struct phase *phase)
{
	const struct watched *watched = &replay->watched;
	u64 time = phase->time.start, until = absent_until(replay, span, phase);
	struct stretch stretch;

	if (until > time) {
		bool escaped = phase->thread->escaped && !phase->thread->followed &&
			       span->time.start;

		phase->time.end = until;
		doubt_it(phase, escaped && replay->states->per_thread ? DOUBT_UNFOLLOWED :
									DOUBT_NO_THREAD);
		return;
	}

	/* A thread that runs cannot be switched on another CPU. One that waits can. */
	if (time == span->time.start) {
		if (time < replay->clear.start || time >= replay->clear.end)
			replay->clear = (struct time_range){
				time, watched__until(watched, RANGE_ANY, time)
			};

		until = replay->clear.end;
		if (until < span->time.end && span->state == RUN_STATE_RUNNING)
			until = watched__until(watched, span->cpu, time);
		if (until > time) {
			phase->time.end = min(phase->time.end, until);
			look_forward(replay, span, until >= span->time.end, phase);
			return;
		}
	}

	stretch = watched__at(watched, time);
	if (stretch.doubt && replay->nr_phases[span->task] > MAX_PHASES) {
		u64 end = min(span->time.end, replay->last_clear);
		struct stretch last = watched__at(watched, end - 1);

		stretch.end = max(stretch.end, last.doubt ? end : last.start);
	}

	phase->time.end = min(phase->time.end, stretch.end);
	phase->who.cpu = span->time.start ? phase->who.cpu : RANGE_ANY;
	if (stretch.doubt)
		doubt_it(phase, stretch.doubt);
	else if (span->time.end <= stretch.end)
		look_back(replay, span, stretch, phase);
	else
		look_around(replay, span, stretch, phase);
}

/* A tracepoint names only a thread id. Since a gap, that can be another process's. */
static void judge_identity(const struct replay *replay, const struct span *span,
			   struct phase *phase)
{
	u64 confirmed = phase->thread->confirmed;

	if (phase->state != RUN_STATE_UNKNOWN && confirmed && confirmed < span->time.end &&
	    span->ending != END_LEFT &&
	    (span->time.start > confirmed || span->ending == END_CAME ||
	     span->ending == END_WOKEN) &&
	    watched__until(&replay->watched, RANGE_ANY,
			   max(confirmed, replay->watched.extent.start)) < phase->time.start)
		doubt_it(phase, DOUBT_MISSING);
}

/* What the records of an excerpt seem to say is true only where it has kept them all. */
static void judge_excerpt(const struct replay *replay, struct phase *phase)
{
	struct time_range cut;
	u64 kept;

	if (!time_ranges__stretch(&replay->watched.excerpt, phase->time.start, &cut))
		return;

	kept = watched__kept_until(&replay->watched, phase->who.tid, phase->time.start);
	if (kept > phase->time.start && phase->span)
		phase->time.end = min(phase->time.end, kept);
	else
		doubt_it(phase, DOUBT_NO_THREAD);
}

/* Hand out the phase of @span that starts at @time, and have its next one wait. */
static int play(struct replay *replay, const struct span *span, u64 time)
{
	struct phase phase = {
		.who	= replay->states->tasks[span->task]->who,
		.time	= { time, span->time.end },
		.task	= span->task,
		.thread	= replay->states->tasks[span->task],
	};
	struct timed next = { .order = span->task };
	int err = 0;

	phase.who.cpu = span->cpu;
	if (time == span->time.start)
		replay->nr_phases[span->task] = 0;
	replay->nr_phases[span->task]++;

	if (time < span->time.end) {
		judge(replay, span, &phase);
		judge_identity(replay, span, &phase);
		if (replay->watched.excerpt.nr)
			judge_excerpt(replay, &phase);
		err = replay->reader->take(replay->reader, &phase);
	}

	next.time = phase.time.end;
	if (next.time < span->time.end)
		replay->spans[span->task] = *span;
	else if (span->last && next.time != TIME_RANGE_OPEN_END)
		replay->spans[span->task] = (struct span){
			.time	= { next.time, TIME_RANGE_OPEN_END },
			.task	= span->task,
			.state	= NR_RUN_STATES,
		};
	else
		return err;
	return err ?: time_heap__push(&replay->due, next);
}

static bool same_thread(const struct note *a, const struct note *b)
{
	return a->kind == b->kind && a->who.tid == b->who.tid && a->who.pid == b->who.pid;
}

/* The notes of one thread are a task of their own, which is absent between them. */
static int play_note(struct replay *replay, struct timed due)
{
	const struct notes *notes = &replay->watched.of_threads;
	const struct note *note = due.item, *next = note + 1;
	struct phase phase = {
		note->who, { due.time, note->time.end }, due.order,
		.state = note->state, .doubt = note->doubt
	};

	hashmap__find(&replay->states->by_tid, note->who.tid, &phase.thread);
	while (phase.thread && phase.thread->earlier &&
	       (phase.thread->who.pid != note->who.pid ||
		phase.thread->first.time.end >= note->time.end))
		phase.thread = phase.thread->earlier;

	if (next == notes->note + notes->nr || !same_thread(note, next))
		next = NULL;

	if (due.time >= note->time.end) {
		phase.time.end = next ? max(next->time.start, due.time) : TIME_RANGE_OPEN_END;
		doubt_it(&phase, DOUBT_NO_THREAD);
		due.item = (void *)next;
	}

	due.time = phase.time.end;
	if (due.item && time_heap__push(&replay->due, due))
		return -ENOMEM;
	return phase.time.start < phase.time.end ? replay->reader->take(replay->reader, &phase) : 0;
}

static int play_until(struct replay *replay, u64 time)
{
	int err = 0;

	while (!err && replay->due.nr && replay->due.entry->time < time) {
		struct timed due = time_heap__pop(&replay->due);

		err = due.item ? play_note(replay, due) :
				 play(replay, &replay->spans[due.order], due.time);
	}
	return err;
}

static int play_logged(void *arg, const struct span *span)
{
	return play_until(arg, span->time.start) ?: play(arg, span, span->time.start);
}

static bool is_on_all_cpus(const struct thread_states *states, struct evsel *evsel)
{
	return !evsel->core.ids ||
	       evsel->core.ids >= (u32)states->session->header.env.nr_cpus_online;
}

/* Work out what the events and the CPUs allow to be concluded. */
static void weigh_evidence(struct replay *replay)
{
	const struct thread_states *states = replay->states;
	const struct time_ranges *gaps = &replay->watched.any;
	const struct time_ranges *unsampled = &replay->watched.unsampled;
	u64 settled = TIME_RANGE_OPEN_END;
	struct evsel *evsel;
	int nr_cpus = 0;

	replay->last_clear = gaps->span[gaps->nr_spans - 1].start;
	replay->reader->has_wakeups = false;
	evlist__for_each_entry(states->session->evlist, evsel) {
		u64 silence = evsel__longest_silence(evsel);

		if (!states->per_thread && !is_on_all_cpus(states, evsel))
			continue;
		if (silence)
			replay->silence = min(replay->silence ?: silence, silence);

		/* In a namespace, a wakeup can name a thread whose other id is not yet known. */
		replay->reader->has_wakeups |= evsel__sample_role(evsel) == ROLE_WAKEUP &&
			!strstr(evsel__name(evsel), "_new") && !states->per_thread &&
			!replay->watched.filtered && !(states->in_namespace && states->has_records);
	}

	for (u32 i = 0; replay->silence && i < unsampled->nr_spans; i++)
		replay->silence = time__later(replay->silence,
					      unsampled->span[i].end - unsampled->span[i].start);

	for (size_t cpu = 0; cpu < states->nr_cpus; cpu++) {
		if (states->cpus[cpu].times.end) {
			settled = min(settled, states->cpus[cpu].times.end);
			nr_cpus++;
		}
	}
	if (!states->per_thread && nr_cpus && nr_cpus >= states->session->header.env.nr_cpus_online)
		replay->settled = settled;
}

/* The recording of a command is over when its last thread has exited. */
static struct time_range extent_of(const struct replay *replay)
{
	const struct thread_states *states = replay->states;
	struct time_range extent = replay->watched.extent;
	u64 last = extent.start;

	for (u32 i = 0; i < states->nr_tasks; i++)
		last = max(last, states->tasks[i]->exited ?: TIME_RANGE_OPEN_END);

	if (states->nr_tasks && !replay->watched.excerpt.nr)
		extent.end = min(extent.end, last);
	return extent;
}

static int schedule_first_phases(struct replay *replay)
{
	const struct thread_states *states = replay->states;
	const struct notes *notes = &replay->watched.of_threads;
	u64 number = states->nr_tasks;
	int err = 0;

	for (u32 i = 0; !err && i < states->nr_tasks; i++) {
		replay->spans[i] = states->tasks[i]->first;
		err = time_heap__push(&replay->due, (struct timed){ 0, i, NULL });
	}

	notes__for_each(notes, note) {
		if (!err && note->kind == NOTE_STATE &&
		    (note == notes->note || !same_thread(note - 1, note)))
			err = time_heap__push(&replay->due,
					      (struct timed){ note->time.start, number++, note });
	}
	return err;
}

/* After thread_states__finish(). Return: 0 or a negative errno. */
int thread_states__replay(struct thread_states *states, struct phase_reader *reader)
{
	struct replay replay = { .states = states, .reader = reader };
	int err = watched__init(&replay.watched, &states->notes, &states->breaks);

	replay.spans = calloc(states->nr_tasks + 1, sizeof(*replay.spans));
	replay.nr_phases = calloc(states->nr_tasks + 1, sizeof(*replay.nr_phases));
	if (!err && (!replay.spans || !replay.nr_phases))
		err = -ENOMEM;

	if (!err) {
		weigh_evidence(&replay);
		reader->extent = extent_of(&replay);
		err = schedule_first_phases(&replay) ?:
		      span_log__read(&states->log, play_logged, &replay) ?:
		      play_until(&replay, TIME_RANGE_OPEN_END);
	}

	watched__exit(&replay.watched);
	time_heap__exit(&replay.due);
	free(replay.spans);
	free(replay.nr_phases);
	return err;
}
