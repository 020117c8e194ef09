// SPDX-License-Identifier: GPL-2.0
/*
 * perf report --breakdown: the wall time of each range, by the state of its threads.
 *
 * A span of a thread is known only when it ends, so spans arrive out of order.
 * The ends of those that meet a range are kept, and sorted with the ends of the
 * ranges. One sweep then gives every range its times, however they overlap.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "data.h"
#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "hist.h"
#include "requests/breakdown.h"
#include "requests/stacks.h"
#include "requests/states.h"
#include "sample.h"
#include "session.h"
#include "time/view.h"

/**
 * struct edge - where a span or a range begins or ends.
 * @time: in the clock of the ranges.
 * @group: the group of ranges that it is about, as the selection numbers them.
 * @what: for a span, its state; for a range, NR_RUN_STATES plus its number.
 * @opens: it is a beginning.
 */
struct edge {
	u64	time;
	u32	group;
	u32	what:31;
	u32	opens:1;
};

struct state_times {
	u64	in[NR_RUN_STATES];
};

struct breakdown {
	struct time_view	*view;
	struct thread_states	states;
	struct wait_stacks	stacks;
	struct edge		*edges;
	size_t			nr_edges;
	size_t			nr_alloc;
};

static int add_edges(struct breakdown *breakdown, u32 group, u32 what, struct time_range time)
{
	if (breakdown->nr_edges == breakdown->nr_alloc) {
		size_t nr = 2 * breakdown->nr_alloc ?: 64;
		void *mem = realloc(breakdown->edges, nr * sizeof(*breakdown->edges));

		if (!mem)
			return -ENOMEM;
		breakdown->edges = mem;
		breakdown->nr_alloc = nr;
	}

	breakdown->edges[breakdown->nr_edges++] = (struct edge){ time.start, group, what, true };
	breakdown->edges[breakdown->nr_edges++] = (struct edge){ time.end, group, what, false };
	return 0;
}

static int charge_stack(struct breakdown *breakdown, const struct state_span *span)
{
	struct wait_stack *stack = span->cause;
	struct time_part part;

	time_view__has_interval(breakdown->view, &span->who, span->time, &part, TIME_LOOK);
	*(span->state == RUN_STATE_BLOCKED ? &stack->blocked : &stack->runnable) += part.length;
	return breakdown->view->err;
}

static int add_span(struct thread_states *states, const struct state_span *span)
{
	struct breakdown *breakdown = container_of(states, struct breakdown, states);
	const struct time_selection *selection = time_view__selection(breakdown->view);
	u32 groups[RANGE_NR_KINDS];
	struct time_range time;
	int nr, err = 0;

	if (!selection)
		return breakdown->view->err;

	time = time_clock__convert_range(time_view__range_clock(breakdown->view), span->time);
	nr = time_selection__groups(selection, &span->who, time, groups);
	for (int i = 0; !err && i < nr; i++)
		err = add_edges(breakdown, groups[i], span->state, time);
	return err ?: nr && span->cause ? charge_stack(breakdown, span) : 0;
}

static bool can_break_down(struct time_view *view)
{
	if (thread_states__are_recorded(view->session))
		return true;

	ui__error("--breakdown needs to know when threads were switched, and %s does not say.\n"
		  "Record with:            perf record --switch-events ...\n"
		  "For stacks and wakeups: perf record -a -g -e sched:sched_switch,sched:sched_waking ...\n",
		  view->session->data->path);
	return false;
}

/* Return: NULL after a failure, which has been reported. */
struct breakdown *breakdown__new(struct time_view *view)
{
	struct breakdown *breakdown;

	if (!view->opts.time_str || time_view__in_cycles(view)) {
		ui__error("--breakdown needs --time, in another clock than the counter. For the whole recording, use '--time ,'.\n");
		return NULL;
	}

	/* The events of a pipe are yet to come. */
	if (!perf_data__is_pipe(view->session->data) && !can_break_down(view))
		return NULL;

	breakdown = zalloc(sizeof(*breakdown));
	if (!breakdown) {
		ui__error("Not enough memory.\n");
		return NULL;
	}

	view->opts.no_samples = true;
	view->opts.skip = false;
	breakdown->view = view;
	thread_states__init(&breakdown->states, view->session);
	breakdown->states.emit = add_span;
	wait_stacks__init(&breakdown->stacks);
	return breakdown;
}

void breakdown__delete(struct breakdown *breakdown)
{
	if (!breakdown)
		return;

	thread_states__exit(&breakdown->states);
	wait_stacks__exit(&breakdown->stacks);
	free(breakdown->edges);
	free(breakdown);
}

int breakdown__add_record(struct breakdown *breakdown, const union perf_event *event,
			  struct perf_sample *sample)
{
	return thread_states__add_record(&breakdown->states, event, sample);
}

/* For every sample, as a wait that reaches into a range can begin long before it. */
int breakdown__add_sample(struct breakdown *breakdown, struct hist_entry_iter *iter,
			  struct machine *machine, int max_stack)
{
	struct perf_sample *sample = iter->sample;
	struct evsel *evsel = evlist__id2evsel(breakdown->view->session->evlist, sample->id);
	struct wait_stack *stack;
	int err = 0;

	if (evsel__samples_switches(evsel) && (s32)sample->tid > 0) {
		err = wait_stacks__find(&breakdown->stacks, iter, machine, max_stack, &stack);
		if (!err && stack)
			err = thread_states__set_cause(&breakdown->states, sample, stack);
	}
	return err ?: thread_states__add_sample(&breakdown->states, evsel, sample);
}

/* An open end is that of the recording. */
static int add_ranges(struct breakdown *breakdown)
{
	const struct time_selection *selection = time_view__selection(breakdown->view);
	const struct time_ranges *ranges = &time_selection__spec(selection)->ranges;
	const struct time_clock *clock = time_view__range_clock(breakdown->view);
	struct time_range recording = time_clock__convert_range(clock, breakdown->states.times);
	int err = 0;

	for (u32 i = 0; !err && i < ranges->nr; i++) {
		struct time_range time = ranges->range[i];

		if (!time.start)
			time.start = min(recording.start, time.end);
		if (time.end == TIME_RANGE_OPEN_END)
			time.end = max(recording.end, time.start);
		err = add_edges(breakdown, time_selection__group_of(selection, i),
				NR_RUN_STATES + i, time);
	}
	return err;
}

static int edge_cmp(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	return (a->time > b->time) - (a->time < b->time);
}

/* @total counts a moment once for each group that has a range open in it. */
static void sweep(struct breakdown *breakdown, struct state_times *ranges,
		  struct state_times *total)
{
	int threads[NR_RUN_STATES] = {}, open = 0;
	struct state_times so_far = {};

	qsort(breakdown->edges, breakdown->nr_edges, sizeof(*breakdown->edges), edge_cmp);

	for (size_t i = 0; i < breakdown->nr_edges; i++) {
		const struct edge *edge = &breakdown->edges[i];
		int sign = edge->opens ? 1 : -1, state = 0;

		while (state < RUN_STATE_UNKNOWN && threads[state] <= 0)
			state++;
		if (open > 0)
			so_far.in[state] += edge->time - edge[-1].time;

		if (edge->what < NR_RUN_STATES) {
			threads[edge->what] += sign;
			continue;
		}

		open += sign;
		for (state = 0; state < NR_RUN_STATES; state++)
			ranges[edge->what - NR_RUN_STATES].in[state] -= sign * so_far.in[state];
	}
	*total = so_far;
}

static u64 wall_time(const struct state_times *times)
{
	u64 sum = 0;

	for (int state = 0; state < NR_RUN_STATES; state++)
		sum += times->in[state];
	return sum;
}

static void print_row(const struct state_times *times, const char *label, FILE *fp)
{
	u64 wall = wall_time(times);

	fprintf(fp, "%12.3f", (double)wall / NSEC_PER_MSEC);
	for (int state = 0; state < NR_RUN_STATES; state++)
		fprintf(fp, "  %7.1f%%", wall ? 100.0 * times->in[state] / wall : 0);
	fprintf(fp, "  %s\n", label);
}

static void print_notes(const struct breakdown *breakdown, const struct state_times *total,
			int nr_stacks, FILE *fp)
{
	bool several = hashmap__size(&breakdown->states.threads) > 1 &&
		       !time_selection__all_name(time_view__selection(breakdown->view), RANGE_TID);

	fputc('\n', fp);
	if (several)
		fprintf(fp, "# A range without tid= runs while any of its threads does, and is blocked while all are.\n");
	if (total->in[RUN_STATE_BLOCKED] && !breakdown->states.woken)
		fprintf(fp, "# Blocked includes the wait for a CPU after a wakeup. To part them, record sched:sched_waking with -a.\n");
	if (total->in[RUN_STATE_BLOCKED] && !nr_stacks)
		fprintf(fp, "# To see where threads blocked, also record sched:sched_switch with -g.\n");
	if (total->in[RUN_STATE_UNKNOWN] && breakdown->states.lost)
		fprintf(fp, "# Records were lost, and the time around them is unknown. Record with a larger -m.\n");
	if (total->in[RUN_STATE_UNKNOWN] > wall_time(total) / 100)
		fprintf(fp, "# Time is unknown outside the recording, and for a thread whose switches it lacks.\n"
			"# Check pid= and tid=. sched:sched_switch needs -a or --switch-events beside it.\n");
}

/* Return: 0 or a negative errno. */
int breakdown__fprintf(struct breakdown *breakdown, FILE *fp)
{
	struct time_view *view = breakdown->view;
	u32 nr = time_view__nr_ranges(view);
	struct state_times *ranges, total;
	int err, nr_stacks;

	if (!can_break_down(view))
		return -EINVAL;

	err = thread_states__finish(&breakdown->states) ?: add_ranges(breakdown);
	ranges = err ? NULL : calloc(nr, sizeof(*ranges));
	if (!ranges)
		return err ?: -ENOMEM;

	if (perf_env__is_excerpt(&view->session->header.env))
		ui__warning("This file is a part of a recording. The breakdown is right only inside the ranges that it was cut to.\n");
	sweep(breakdown, ranges, &total);

	if (!quiet)
		fputs("#    Wall ms   Running  Runnable   Blocked   Unknown  Range\n", fp);
	for (u32 i = 0; i < nr; i++)
		print_row(&ranges[i], time_selection__label(time_view__selection(view), i), fp);
	print_row(&total, "[total]", fp);

	nr_stacks = wait_stacks__fprintf(&breakdown->stacks, fp);
	if (!quiet)
		print_notes(breakdown, &total, nr_stacks, fp);

	free(ranges);
	return 0;
}
