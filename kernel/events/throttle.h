/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_THROTTLE_H
#define _KERNEL_EVENTS_THROTTLE_H

#include <linux/minmax.h>
#include <linux/perf_event.h>

/**
 * perf_throttle_charge - account for an interrupt in an event's leaky bucket
 * @hwc: state of the event
 * @ticks: ticks since its previous interrupt
 * @per_tick: interrupts that are allowed per tick
 *
 * Each interrupt raises hw.interrupts_level by one, and each tick lowers it by
 * @per_tick. The bucket holds two ticks' worth: an event that keeps to the
 * limit does not fill it, on whichever side of a tick its interrupts fall, and
 * one that has filled it gets @per_tick interrupts per tick.
 *
 * Return: True if the bucket is overflowing.
 */
static inline bool perf_throttle_charge(struct hw_perf_event *hwc, u64 ticks, u64 per_tick)
{
	u64 level = hwc->interrupts_level;
	u64 size = 2 * per_tick;

	/* @ticks is arbitrary after a migration, and three drain any level. */
	if (ticks)
		level -= min(level, min_t(u64, ticks, 3) * per_tick);
	hwc->interrupts_level = min(level, size) + 1;

	return level >= size;
}

#endif /* _KERNEL_EVENTS_THROTTLE_H */
