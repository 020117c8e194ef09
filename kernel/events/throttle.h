/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_THROTTLE_H
#define _KERNEL_EVENTS_THROTTLE_H

#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#include "spacing.h"

/* Interrupts that are closer together than this can take all of a CPU's time. */
#define PERF_THROTTLE_STORM_NS	(100 * NSEC_PER_USEC)

/* The mean time that a PMU's interrupt takes on this CPU, or 0 if that is not measured. */
u64 perf_interrupt_length(void);

/*
 * Whether so many @interrupts in @elapsed ns left room for the tick. A storm keeps
 * it away, and only throttling ends that.
 */
static inline bool perf_throttle_is_calm(struct perf_event *event, u64 interrupts, u64 elapsed)
{
	u64 length;

	/* A timer shares its interrupt with the tick. */
	if (event->hw.has_timer)
		return true;
	/* One hit makes its samples back to back. */
	if (is_software_event(event))
		return false;

	length = perf_interrupt_length();
	return length && elapsed >= interrupts * max_t(u64, 2 * length, PERF_THROTTLE_STORM_NS);
}

/* The ticks that an idle or nohz_full CPU has left out, while @interrupts came. */
static inline u64 perf_throttle_missed_ticks(struct perf_event *event, u64 interrupts)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 elapsed = local_clock() - hwc->interrupts_stamp;
	u64 ticks;

	if (elapsed < 0 || !perf_throttle_is_calm(event, interrupts, elapsed))
		return 0;

	ticks = div_u64(elapsed, TICK_NSEC);
	hwc->interrupts_stamp += ticks * TICK_NSEC;
	return ticks;
}

/* Lower the level for @ticks, or without any, for those that were left out. */
static noinline void perf_throttle_lower(struct perf_event *event, u64 ticks, u64 per_tick)
{
	struct hw_perf_event *hwc = &event->hw;

	if (ticks)
		hwc->interrupts_stamp = local_clock();
	else
		ticks = perf_throttle_missed_ticks(event, 2 * per_tick);

	/* @ticks is arbitrary after a migration, and three drain any level. */
	hwc->interrupts_level -= min(hwc->interrupts_level, min_t(u64, ticks, 3) * per_tick);
}

/* The samples of a clock in frequency mode come in clusters, but keep to their mean. */
static inline bool perf_throttle_mean_is_allowed(struct perf_event *event, u64 per_tick)
{
	return event->hw.has_timer && perf_spacing_varies(event) &&
	       (event->hw.sample_period + 1) * per_tick >= TICK_NSEC;
}

/**
 * perf_throttle_charge - account for an interrupt in an event's leaky bucket
 * @event: the event
 * @ticks: ticks since its previous interrupt
 * @per_tick: interrupts that are allowed per tick
 * @throttle: whether this interrupt can throttle the event
 *
 * Each interrupt raises hw.interrupts_level by one, and each tick lowers it by
 * @per_tick. The bucket holds two ticks' worth: an event that keeps to the
 * limit does not fill it, on whichever side of a tick its interrupts fall, and
 * one that has filled it gets @per_tick interrupts per tick. Before it
 * overflows, the ticks that did not come are made up for.
 *
 * Return: True if the bucket is overflowing.
 */
static inline bool perf_throttle_charge(struct perf_event *event, u64 ticks, u64 per_tick,
					bool throttle)
{
	struct hw_perf_event *hwc = &event->hw;
	u64 size = 2 * per_tick;

	if (unlikely(ticks || (hwc->interrupts_level >= size && throttle)))
		perf_throttle_lower(event, ticks, per_tick);

	if (likely(hwc->interrupts_level < size)) {
		hwc->interrupts_level++;
		return false;
	}
	if (perf_throttle_mean_is_allowed(event, per_tick))
		return false;

	hwc->interrupts_level = size + 1;
	return true;
}

#endif /* _KERNEL_EVENTS_THROTTLE_H */
