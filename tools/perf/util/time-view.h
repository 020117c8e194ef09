/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_VIEW_H
#define __PERF_TIME_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>
#include <linux/types.h>
#include "time-utils.h"

struct clock_map;
struct itrace_synth_opts;
struct option;
struct perf_session;

/* A POSIX clock if @set, and otherwise the one that the records carry. */
struct view_clock {
	bool		set;
	clockid_t	id;
};

/**
 * struct time_view_opts - what the user asked for.
 * @time_str: --time, or NULL.
 * @clock: --clock, in which times are shown and the seconds of --time are read.
 * @reltime: those seconds count from the first sample.
 * @tod: show the wall clock, but leave --time as it is.
 */
struct time_view_opts {
	const char		*time_str;
	struct view_clock	clock;
	bool			reltime;
	bool			tod;
};

/**
 * struct time_view - which samples of a session are wanted, and in what clock.
 * @opts: the request.
 * @session: the session.
 * @map: its clock conversion, if it has one.
 * @shown: what time_view__show() converts to.
 * @range_clock: the clock of @ranges.
 * @ranges: --time.
 * @nr_ranges: their number; 0 selects everything.
 * @decoded: the record times to which AUX decoding is limited.
 * @first: the earliest record time that was turned down, or 0.
 * @last: the latest.
 * @ready: the clocks are known, which for a pipe is after its header records.
 * @selected: some sample was wanted.
 * @err: the failure that the user has been told of, or 0.
 */
struct time_view {
	struct time_view_opts		opts;
	struct perf_session		*session;
	const struct clock_map		*map;
	struct view_clock		shown;
	struct view_clock		range_clock;
	struct perf_time_interval	*ranges;
	int				nr_ranges;
	struct perf_time_interval	decoded;
	u64				first;
	u64				last;
	bool				ready;
	bool				selected;
	int				err;
};

#define OPT_VIEW_CLOCK(clock)								\
	OPT_CALLBACK(0, "clock", clock, "clock",					\
		     "Clock for times and --time: mono, raw, boot, real or tai",	\
		     view_clock__parse)

/* " --clock NAME" or "", for a perf command that is given times as they were shown. */
extern char view_clock__arg[32];

int view_clock__parse(const struct option *opt, const char *str, int unset);

int time_view__init(struct time_view *view, struct perf_session *session,
		    const struct time_view_opts *opts);
void time_view__exit(struct time_view *view);
void time_view__limit_itrace(struct time_view *view, struct itrace_synth_opts *itrace);

int time_view__prepare(struct time_view *view);
bool time_view__covers(struct time_view *view, u64 time);
bool time_view__selects(struct time_view *view, u64 time);
u64 time_view__show(const struct time_view *view, u64 time);
int time_view__finish(struct time_view *view);

const char *time_view__clock_name(const struct time_view *view);
int time_view__scnprintf_date(u64 realtime, char *buf, size_t size);

#endif /* __PERF_TIME_VIEW_H */
