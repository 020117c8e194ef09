/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a view. Only view.c, select.c and explain.c include this. */
#ifndef __PERF_TIME_STATE_H
#define __PERF_TIME_STATE_H

#include "time/inverse.h"
#include "time/view.h"

/**
 * struct time_state - what a view has worked out, and what it has seen since.
 * @ready: the rest is set up. A pipe has to wait for its header records.
 * @shown: what time_view__show() converts to.
 * @selection: the ranges, or NULL if everything is selected.
 * @range_clock: their clock.
 * @inverse: the same ranges in record time.
 * @decoded: those again, as the AUX decoders take them.
 * @off_cpu: the event whose samples are the ends of waits, if there is one.
 * @wait: all of the wait that the latest sample stands for, or zeroes.
 * @missed: the first and the last record time that were turned down, or zeroes.
 * @nr_summaries: off-CPU samples without a time that were turned down or shown.
 * @selected: some sample was wanted.
 * @dropped_totals: a record about the whole recording was dropped.
 */
struct time_state {
	bool				ready;
	struct time_clock		shown;
	struct time_selection		*selection;
	struct time_clock		range_clock;
	struct time_inverse		inverse;
	struct perf_time_interval	*decoded;
	struct evsel			*off_cpu;
	struct time_range		wait;
	struct time_range		missed;
	u64				nr_summaries;
	bool				selected;
	bool				dropped_totals;
};

/* view.c */
int time_view__prepare(struct time_view *view);

/* explain.c */
int time_view__refuse_repeats(const struct time_view *view);
void time_view__explain(const struct time_view *view);

#endif /* __PERF_TIME_STATE_H */
