/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_SPACING_H
#define _KERNEL_EVENTS_SPACING_H

#include <linux/perf_event.h>

#define PERF_HRTIMER_MIN_PERIOD	(10 * NSEC_PER_USEC)

/*
 * Whether the kernel chooses the moments of a clock event's samples. An event that
 * sends signals, or has no ring and only runs a handler or a BPF program, can be
 * somebody's metronome. Without high resolution timers the tick chooses, and short
 * periods would merge.
 */
static inline bool perf_spacing_varies(struct perf_event *event)
{
	struct perf_event *original = event->parent ?: event;

	return original->hw.freq_as_period && READ_ONCE(original->rb) &&
	       !original->attr.sigtrap && !original->fasync &&
	       hrtimer_resolution < PERF_HRTIMER_MIN_PERIOD;
}

u64 perf_spacing_next(struct perf_event *event, u64 mean, u64 ended);
u64 perf_spacing_own_beat(struct perf_event *event, u64 mean, u64 from);
u64 perf_spacing_cpu_beat(u64 mean, u64 elapsed, ktime_t now);

#endif /* _KERNEL_EVENTS_SPACING_H */
