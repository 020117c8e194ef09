// SPDX-License-Identifier: GPL-2.0
/* Read a recording for --breakdown: the states of its threads, their stacks and their samples. */
#include <errno.h>
#include <linux/kernel.h>

#include "event.h"
#include "evsel.h"
#include "requests/evidence.h"
#include "requests/feed.h"
#include "requests/replay.h"
#include "requests/stacks.h"
#include "session.h"
#include "time/view.h"

static bool side_wants(struct evidence *evidence, int side, struct time_range times)
{
	return evidence->views[side] &&
	       (evidence->wants_all ||
		time_view__has_interval(evidence->views[side], NULL, times, NULL, TIME_LOOK));
}

static bool wants(struct thread_states *states, struct time_range times)
{
	struct evidence *evidence = container_of(states, struct evidence, states);

	return side_wants(evidence, 0, times) || side_wants(evidence, 1, times);
}

/* The samples of two events would not stand for equal times, so only one is used. */
static int add_run(struct evidence *evidence, union perf_event *event,
		   const struct event_origin *origin)
{
	struct time_range moment = { *origin->time, *origin->time };
	struct found_stack found = {};
	struct task *task = NULL;
	int err = 0;

	if (!evidence->states.logging || !evsel__samples_running(origin->evsel))
		return 0;

	evidence->profiled = evidence->profiled ?: origin->evsel;
	if (!evsel__counts_alike(evidence->profiled, origin->evsel))
		return 0;

	for (int side = 0; !err && side < 2; side++) {
		const struct time_clock *clock;
		struct profile_sample sample;

		if (!side_wants(evidence, side, moment))
			continue;

		clock = time_view__range_clock(evidence->views[side]);
		err = stacks__find_in(evidence->stacks, origin->evsel, event, false, &found) ?:
		      thread_states__find(&evidence->states, origin->who, &task);
		if (err || !task)
			break;

		sample = (struct profile_sample){
			time_clock__convert(clock, moment.start), task->number, found.number
		};
		err = profile__add(&evidence->profiles[side], sample);
	}
	return err;
}

/* Such a sample is taken as a wait ends, and the thread that it is about is not yet running. */
static int add_off_cpu(struct evidence *evidence, struct evsel *evsel, union perf_event *event)
{
	struct thread_states *states = &evidence->states;
	struct found_stack found = {};
	struct perf_sample sample;
	struct task *task = NULL;
	struct time_range wait;
	int err;

	perf_sample__init(&sample, /*all=*/false);
	err = evsel__parse_sample(evsel, event, &sample);
	if (!err && time_is_stamp(sample.time) && sample.period)
		err = thread_states__find(states, perf_sample__scope(&sample), &task);
	if (!err && task && evidence->stacks)
		err = stacks__find(evidence->stacks, evsel, &sample, true, &found);
	perf_sample__exit(&sample);
	if (err || !task)
		return err;

	if (evlist__switch_event(states->session->evlist))
		return thread_states__set_last_stack(states, task, found.number);

	wait = (struct time_range){ sample.time - min(sample.period, sample.time), sample.time };
	return off_cpu_waits__add(&evidence->waits, task, wait, found.number);
}

static int add_sample(struct evidence *evidence, union perf_event *event,
		      const struct event_origin *origin)
{
	enum sample_role role = thread_states__role(&evidence->states, origin->evsel);
	bool has_stack = evidence->stacks && origin->who.tid > 0 && origin->time;
	int err = 0;

	if (role != ROLE_SWITCH && role != ROLE_WAKEUP &&
	    origin->evsel == time_view__off_cpu(evidence->views[0]))
		return add_off_cpu(evidence, origin->evsel, event);

	/* A wait can begin long before a range, and any thread can be in a chain. */
	if (has_stack)
		err = stacks__name_wait(evidence->stacks, &evidence->states, event, origin);
	err = err ?: thread_states__add(&evidence->states, event, origin);
	return err ?: has_stack && role == ROLE_RUNNING ? add_run(evidence, event, origin) : 0;
}

static int take_record(void *arg, union perf_event *event)
{
	struct evidence *evidence = arg;
	struct event_origin origin = perf_session__origin(evidence->states.session, event);
	u32 type = event->header.type;
	int err = 0;

	if (type == PERF_RECORD_SAMPLE && origin.evsel)
		return add_sample(evidence, event, &origin) ?: evidence->views[0]->err;

	if (type != PERF_RECORD_SWITCH && type != PERF_RECORD_SWITCH_CPU_WIDE)
		err = task_table__add(&evidence->tasks, event, origin.time ? *origin.time : 0) ?:
		      evidence->stacks ? stacks__follow_maps(evidence->stacks, event) : 0;
	return err ?: thread_states__add(&evidence->states, event, &origin) ?:
	       evidence->views[0]->err;
}

/* Process the session of the views. Return: 0 or a negative errno. */
int evidence__read(struct evidence *evidence)
{
	struct thread_states *states = &evidence->states;

	thread_states__init(states, evidence->views[0]->session);
	states->wants = wants;
	return perf_session__feed(states->session, take_record, evidence) ?:
	       thread_states__finish(states) ?: task_table__finish(&evidence->tasks) ?:
	       profile__index(&evidence->profiles[0], states->nr_tasks) ?:
	       profile__index(&evidence->profiles[1], states->nr_tasks);
}

/* Hand out the phases, as often as need be. Return: 0 or a negative errno. */
int evidence__replay(struct evidence *evidence, struct phase_reader *reader)
{
	if (evlist__switch_event(evidence->states.session->evlist))
		return thread_states__replay(&evidence->states, reader);
	return off_cpu_waits__replay(&evidence->waits, &evidence->states, reader);
}

void evidence__exit(struct evidence *evidence)
{
	stacks__delete(evidence->stacks);
	thread_states__exit(&evidence->states);
	off_cpu_waits__exit(&evidence->waits);
	profile__exit(&evidence->profiles[0]);
	profile__exit(&evidence->profiles[1]);
	task_table__exit(&evidence->tasks);
}
