/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --time and --clock. A command has a zeroed struct time_view, puts
 * OPTS_TIME_VIEW() among its options, and opens its recording with
 * time_view__open(). The session takes care of the view from then on.
 *
 * Every time that is passed to a view is a record time.
 */
#ifndef __PERF_TIME_VIEW_H
#define __PERF_TIME_VIEW_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "time/option.h"
#include "time/selection.h"

struct evsel;
struct perf_data;
struct perf_sample;
struct perf_session;
struct perf_time_interval;
struct perf_tool;
struct time_state;
union perf_event;

/**
 * struct time_view - which records of a session are wanted, and in what clock.
 * @opts: the request, which outlives the session.
 * @session: the session, while it is open.
 * @state: private. It is NULL if all is wanted, and shown as it is.
 * @err: the failure that the user has been told of, or 0. Once it is set, nothing is wanted.
 */
struct time_view {
	struct time_opts	opts;
	struct perf_session	*session;
	struct time_state	*state;
	int			err;
};

/**
 * struct time_part - what is wanted of an interval.
 * @span: from its first moment that is in a range to its last.
 * @length: for how long it is inside the ranges.
 */
struct time_part {
	struct time_range	span;
	u64			length;
};

#define OPTS_TIME_VIEW(view)								\
	OPT_CALLBACK(0, "time", &(view)->opts, "str",					\
		     "Time span of interest (start,stop), or @file with one on each line", \
		     time_opts__parse_time),						\
	OPTS_TIME_VIEW_CLOCK(view)

#define OPTS_TIME_VIEW_CLOCK(view)							\
	OPT_TIME_WIDEN(&(view)->opts),							\
	OPT_CALLBACK(0, "clock", &(view)->opts.clock, "clock",				\
		     "Clock for times and --time: mono, raw, boot, real, tai, local or counter", \
		     time_clock__parse)

struct perf_session *time_view__open(struct time_view *view, struct perf_data *data,
				     struct perf_tool *tool);
int time_view__attach(struct time_view *view, struct perf_session *session);
int time_view__attach_versus(struct time_view *other, struct time_view *view,
			     const struct time_opts *versus);

/* Is it wanted? Everything that selects is built on these two. */
bool time_view__has_point(struct time_view *view, const struct range_scope *who, u64 time,
			  enum time_use use);
bool time_view__has_interval(struct time_view *view, const struct range_scope *who,
			     struct time_range interval, struct time_part *part, enum time_use use);

/* The same for a sample. Each passes here, so without options it is spared the call. */
bool __time_view__selects(struct time_view *view, struct perf_sample *sample);
bool time_view__selects_since(struct time_view *view, const struct perf_sample *sample, u64 *start,
			      u64 *end);

static inline bool time_view__selects(struct time_view *view, struct perf_sample *sample)
{
	return !view->state || __time_view__selects(view, sample);
}

/* The ranges, and what has come of them. */
struct time_selection *time_view__selection(struct time_view *view);
const struct time_clock *time_view__range_clock(const struct time_view *view);
u32 time_view__nr_ranges(struct time_view *view);
int time_view__hull(struct time_view *view, struct perf_time_interval *hull);
struct evsel *time_view__off_cpu(struct time_view *view);
struct time_range time_view__wait(const struct time_view *view);
struct time_range time_view__missed(const struct time_view *view);
bool time_view__is_empty(const struct time_view *view);

/* Showing times. */
const struct time_clock *time_view__clock(const struct time_view *view);
const char *time_view__clock_name(const struct time_view *view);
const char *time_view__clock_arg(const struct time_view *view);
u64 __time_view__show(struct time_view *view, u64 time);
int time_view__scnprintf_usec(struct time_view *view, u64 time, char *buf, size_t size);
int time_view__fprintf_signed(const struct time_view *view, s64 time, FILE *fp);

/* Return: @time in the clock that the user wants to see. */
static inline u64 time_view__show(struct time_view *view, u64 time)
{
	return view->state ? __time_view__show(view, time) : time;
}

/* Does time_view__show() give the value of a counter, and not nanoseconds? */
static inline bool time_view__in_cycles(const struct time_view *view)
{
	return time_clock__is_counter(&view->opts.clock);
}

/* For the session, whose view can be NULL. */
int time_view__start(struct time_view *view);
int time_view__finish(struct time_view *view, int err);
void time_view__close(struct time_view *view);
bool time_view__drops_total(struct time_view *view, const union perf_event *event);
bool __time_view__drops(struct time_view *view, union perf_event *event);

static inline bool time_view__drops(struct time_view *view, union perf_event *event)
{
	return view && view->opts.drop && __time_view__drops(view, event);
}

#endif /* __PERF_TIME_VIEW_H */
