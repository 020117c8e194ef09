/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_HRTIMER_H
#define _KERNEL_EVENTS_HRTIMER_H

#include <linux/perf_clock.h>
#include <linux/perf_event.h>

#include "hold.h"
#include "steal.h"

/**
 * struct perf_hrtimer_expiry - what the handler of a clock event's timer has found
 * @now:	CLOCK_MONOTONIC, when it read the count
 * @local:	sched_clock() at that moment
 * @rest:	the part of the count that is left for the next sample
 * @early:	whether the timer was ahead of the count
 */
struct perf_hrtimer_expiry {
	ktime_t	now;
	u64	local;
	u64	rest;
	bool	early;
};

/* The count of a clock event has advanced by @delta. Any context. */
static inline void perf_hrtimer_account(struct perf_event *event, s64 delta)
{
	if (!READ_ONCE(event->hw.hrtimer_throttled))
		local64_add(delta - perf_steal_take(event, delta), &event->hw.unsampled);
}

/* Stamp the sample with the moment of its count, unless a program can write records first. */
static inline void perf_hrtimer_stamp(struct perf_event *event, struct perf_sample_data *data,
				      const struct perf_hrtimer_expiry *expiry)
{
	if (perf_event_clockid(event) != CLOCK_MONOTONIC || event->prog)
		return;

	data->time = expiry->now;
	data->sample_flags |= PERF_SAMPLE_TIME;
}

void perf_hrtimer_leave_beat(struct perf_event *event);
void perf_hrtimer_start(struct perf_event *event);
void perf_hrtimer_throttle(struct perf_event *event);
u64 perf_hrtimer_take_periods(struct perf_event *event, struct perf_hrtimer_expiry *expiry);
void perf_hrtimer_forward(struct perf_event *event, const struct perf_hrtimer_expiry *expiry);

#endif /* _KERNEL_EVENTS_HRTIMER_H */
