/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_OPTION_H
#define __PERF_TIME_OPTION_H

#include <stdbool.h>
#include "time/clock.h"
#include "time/spec.h"

struct option;
struct task_table;
struct time_file;
struct time_view;

/**
 * struct time_opts - what the user asked for, and how the command applies it.
 * @time_str: --time, or NULL.
 * @file: the file that it names, if any, which is kept until perf exits.
 * @clock: --clock, in which times are shown and the seconds of --time are read.
 * @name: of the option that gave the ranges, if that is not --time.
 * @list_tasks: for a session that is not one file, adds its records to a table.
 * @reltime: those seconds count from the first sample.
 * @tod: show the wall clock, but leave --time as it is.
 * @widen: --widen.
 * @no_samples: the command measures time, so a range needs no sample.
 * @bare_start: the command has always taken "START" for "START,", and "" for nothing.
 * @outlives: times are shown after the session has been deleted.
 * @drop: the session neither counts nor delivers records outside the ranges.
 * @tasks_only: with @drop, it does that to all samples and switches instead.
 * @skip: it counts the samples outside them, but need not deliver them.
 */
struct time_opts {
	const char		*time_str;
	const struct time_file	*file;
	struct time_clock	clock;
	const char		*name;
	int			(*list_tasks)(struct time_view *view, struct task_table *table);
	bool			reltime;
	bool			tod;
	bool			widen;
	bool			no_samples;
	bool			bare_start;
	bool			outlives;
	bool			drop;
	bool			tasks_only;
	bool			skip;
};

#define OPT_TIME_WIDEN(opts)							\
	OPT_BOOLEAN(0, "widen", &(opts)->widen,					\
		    "Widen each range of --time to all that its stamps can mean")

static inline bool time_opts__are_used(const struct time_opts *opts)
{
	return opts->time_str || opts->clock.set || opts->tod;
}

int time_opts__parse_time(const struct option *opt, const char *str, int unset);
int time_opts__set_time(struct time_opts *opts, const char *str);
int time_opts__extract_time(struct time_opts *opts, int *argc, const char **argv);
int time_opts__to_spec(const struct time_opts *opts, const struct time_context *context,
		       bool provisional, struct time_spec *spec);

#endif /* __PERF_TIME_OPTION_H */
