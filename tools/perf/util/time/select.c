// SPDX-License-Identifier: GPL-2.0
/* Which records a view wants. */
#include <linux/kernel.h>

#include "evlist.h"
#include "session.h"
#include "time-utils.h"
#include "time/origin.h"
#include "time/state.h"
#include "time/tasks.h"

/* Return: the ranges; or NULL if there are none, or after an error in @view->err. */
struct time_selection *time_view__selection(struct time_view *view)
{
	return time_view__prepare(view) || !view->state ? NULL : view->state->selection;
}

/* An open end does not ask for the sums of --off-cpu, whose stamps are far in the future. */
static bool is_unwanted_summary(const struct time_selection *selection, u64 time)
{
	const struct time_ranges *ranges;

	if (!time_is_summary(time))
		return false;

	ranges = &time_selection__spec(selection)->ranges;
	return ranges->span[ranges->nr_spans - 1].start < TIME_SPEC_SUMMARY - NSEC_PER_SEC;
}

/**
 * time_view__has_point - decide whether a record is wanted.
 * @view: the view.
 * @who: where the record comes from, or NULL if it is no thread's.
 * @time: its stamp. A record that is stamped 0 is always wanted.
 * @use: TIME_TAKE if it is a sample.
 *
 * Return: true if it is. If not, stop if @view->err is set.
 */
bool time_view__has_point(struct time_view *view, const struct range_scope *who, u64 time,
			  enum time_use use)
{
	struct time_state *state = view->state;
	bool wanted = true;

	if (!state)
		return true;

	/* A record without a time can come before the clocks of a pipe. */
	if (time && time_view__prepare(view))
		return false;

	if (time && state->selection) {
		u64 value = time_clock__convert(&state->range_clock, time);

		if (use == TIME_TAKE && is_unwanted_summary(state->selection, time)) {
			state->nr_summaries++;
			return false;
		}
		wanted = time_selection__meets(state->selection, who,
					       (struct time_range){ value, value }, use);
	}
	if (use == TIME_LOOK)
		return wanted;

	if (time_is_summary(time))
		state->nr_summaries += !wanted || state->shown.set;
	if (wanted)
		state->selected = true;
	else
		time_range__widen(&state->missed, time);
	return wanted;
}

/* The ranges of one thread, in record time. */
struct own_ranges {
	const struct time_inverse	*inverse;
	struct time_ranges		times;
};

static int add_own(u32 number __maybe_unused, const struct time_range *range, void *arg)
{
	struct own_ranges *own = arg;

	return time_inverse__add(own->inverse, range, &own->times);
}

/* Shrink @part to the ranges of @who. @converted is its span in their clock. */
static int cut(struct time_state *state, const struct range_scope *who, struct time_range converted,
	       struct time_part *part)
{
	struct own_ranges own = { .inverse = &state->inverse };
	int err;

	if (!who ||
	    !time_selection__any_names(state->selection, RANGE_PID | RANGE_TID | RANGE_CPU)) {
		part->length = time_ranges__cut(&state->inverse.spans, &part->span);
		return 0;
	}

	err = time_selection__walk(state->selection, who, converted, add_own, &own) ?:
	      time_ranges__index(&own.times);
	part->length = err ? 0 : time_ranges__cut(&own.times, &part->span);
	time_ranges__exit(&own.times);
	return err;
}

/**
 * time_view__has_interval - decide whether any of an interval is wanted.
 * @view: a view that has --time.
 * @who: the thread that it is about, or NULL if it is no thread's.
 * @interval: the interval.
 * @part: is set to what is wanted of it, which then has to have a length.
 *	If this is NULL, it is enough that @interval touches a range.
 * @use: TIME_TAKE if it counts as a sample, which needs @part.
 *
 * Return: true if it is. If not, stop if @view->err is set.
 */
bool time_view__has_interval(struct time_view *view, const struct range_scope *who,
			     struct time_range interval, struct time_part *part, enum time_use use)
{
	struct time_state *state = view->state;
	struct time_range converted;

	if (part)
		*part = (struct time_part){ .span = interval };
	if (!time_view__selection(view))
		return false;

	converted = time_clock__convert_range(&state->range_clock, interval);
	if (!part && who)
		return time_selection__meets(state->selection, who, converted, TIME_LOOK);

	view->err = time_inverse__update(&state->inverse);
	if (!part)
		return !view->err && time_ranges__meet(&state->inverse.spans, interval);

	view->err = view->err ?: cut(state, who, converted, part);
	if (use == TIME_TAKE && part->length) {
		time_selection__meets(state->selection, who, converted, TIME_TAKE);
		state->selected = true;
	} else if (use == TIME_TAKE) {
		time_range__widen(&state->missed, interval.end);
	}
	return part->length;
}

/* An off-CPU sample is taken when a wait ends, and its period is the length of the wait. */
static bool is_wait(struct time_view *view, const struct perf_sample *sample)
{
	struct evsel *off_cpu = view->state->off_cpu;

	return off_cpu && time_is_stamp(sample->time) && sample->period &&
	       evlist__id2evsel(view->session->evlist, sample->id) == off_cpu;
}

/**
 * __time_view__selects - decide whether a sample is wanted.
 * @view: the view.
 * @sample: if it stands for a wait, its period and time are cut to the ranges.
 *
 * Return: true if it is. If not, stop if @view->err is set.
 */
bool __time_view__selects(struct time_view *view, struct perf_sample *sample)
{
	struct range_scope who = perf_sample__scope(sample);
	struct time_range *wait = &view->state->wait;
	struct time_part part;

	if (time_view__prepare(view))
		return false;

	*wait = (struct time_range){};
	if (!is_wait(view, sample))
		return time_view__has_point(view, &who, sample->time, TIME_TAKE);

	wait->start = sample->time - min(sample->period, sample->time);
	wait->end = sample->time;
	time_view__has_interval(view, &who, *wait, &part, TIME_TAKE);
	if (part.length) {
		sample->period = part.length;
		sample->time = part.span.end;
	}
	return part.length;
}

/**
 * time_view__selects_since - decide about something that a sample is the end of.
 * @view: the view.
 * @sample: names the thread.
 * @start: when it began, or 0 if that is not known.
 * @end: when it ended.
 *
 * Return: true if any of it is wanted. @end is then the last moment that is,
 * and @start lies as far before that as it was inside the ranges.
 */
bool time_view__selects_since(struct time_view *view, const struct perf_sample *sample, u64 *start,
			      u64 *end)
{
	struct range_scope who = perf_sample__scope(sample);
	struct time_part part;

	if (!time_view__selection(view) || !*start || *start >= *end)
		return !view->err && time_view__has_point(view, &who, *end, TIME_TAKE);

	if (!time_view__has_interval(view, &who, (struct time_range){ *start, *end }, &part,
				     TIME_TAKE) &&
	    !time_view__has_point(view, &who, *end, TIME_TAKE))
		return false;

	*end = part.span.end;
	*start = *end - part.length;
	return true;
}

/* Is @event about the whole recording, and so false of the part that --time selects? */
bool time_view__drops_total(struct time_view *view, const union perf_event *event)
{
	bool total = perf_event__updates_total(event) &&
		     event->event_update.type != PERF_EVENT_UPDATE__TASK;

	view->state->dropped_totals |= total;
	return total;
}

/* Should the session act as if @event were not in the recording? */
bool __time_view__drops(struct time_view *view, union perf_event *event)
{
	enum time_use use = event->header.type == PERF_RECORD_SAMPLE ? TIME_TAKE : TIME_LOOK;
	struct event_origin origin;

	if (!view->opts.time_str)
		return view->opts.tasks_only &&
		       (use == TIME_TAKE || event->header.type == PERF_RECORD_SWITCH ||
			event->header.type == PERF_RECORD_SWITCH_CPU_WIDE);

	if (time_view__drops_total(view, event))
		return true;

	origin = perf_session__origin(view->session, event);
	return origin.time && !time_view__has_point(view, &origin.who, *origin.time, use);
}

u32 time_view__nr_ranges(struct time_view *view)
{
	const struct time_selection *selection = time_view__selection(view);

	return selection ? time_selection__spec(selection)->ranges.nr : 0;
}

/* The record times from the first range to the last. Return: 0 or a negative errno. */
int time_view__hull(struct time_view *view, struct perf_time_interval *hull)
{
	const struct time_ranges *spans;
	u64 end;
	int err;

	/* An interval is open where it has 0. */
	*hull = (struct perf_time_interval){};
	if (!time_view__selection(view))
		return view->err;

	spans = &view->state->inverse.spans;
	err = time_inverse__update(&view->state->inverse);
	if (err || !spans->nr_spans) {
		/* A step has skipped all ranges. */
		*hull = (struct perf_time_interval){ 1, 1 };
		return err;
	}

	end = spans->span[spans->nr_spans - 1].end;
	hull->start = spans->span[0].start;
	hull->end = end == TIME_RANGE_OPEN_END ? 0 : end ?: 1;
	return 0;
}

/* Return: with --time, the event of --off-cpu; or NULL. */
struct evsel *time_view__off_cpu(struct time_view *view)
{
	return time_view__selection(view) ? view->state->off_cpu : NULL;
}

/* Return: all of the wait that time_view__selects() was last asked about, or zeroes. */
struct time_range time_view__wait(const struct time_view *view)
{
	return view->state ? view->state->wait : (struct time_range){};
}

/* Return: the times of the first and the last sample that were turned down, or zeroes. */
struct time_range time_view__missed(const struct time_view *view)
{
	return view->state ? view->state->missed : (struct time_range){};
}

/* Has --time selected no sample? The user has then been told why. */
bool time_view__is_empty(const struct time_view *view)
{
	return view->opts.time_str && view->state && !view->state->selected;
}
