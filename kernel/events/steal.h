/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time that the host takes from a virtual CPU while a clock event samples on it
 *
 * The event counts that time, but none of the guest's code runs in it. An event
 * without a ring writes no samples, and can be somebody's metronome. That keeps to
 * the elapsed time, and so stays in step with those of other CPUs.
 */
#ifndef _KERNEL_EVENTS_STEAL_H
#define _KERNEL_EVENTS_STEAL_H

#include <linux/jump_label.h>
#include <linux/minmax.h>
#include <linux/perf_event.h>
#include <linux/sched/cputime.h>

#ifdef CONFIG_PARAVIRT

#ifndef CONFIG_HAVE_PV_STEAL_CLOCK_GEN
#include <asm/paravirt.h>
#endif

/* A steal clock that jumps, as after a migration, stops the samples for no longer than this. */
#define PERF_STEAL_MAX_AHEAD	(100 * NSEC_PER_MSEC)

/* @event starts to sample on this CPU. */
static inline void perf_steal_start(struct perf_event *event)
{
	if (static_key_false(&paravirt_steal_enabled))
		local64_set(&event->hw.steal_stamp, paravirt_steal_clock(smp_processor_id()));
}

/*
 * Return how much of the last @delta of @event's count was stolen, and add that to
 * the total of the original event. What was stolen after the count was read comes
 * out of the next @delta. Any context.
 */
static inline u64 perf_steal_take(struct perf_event *event, s64 delta)
{
	struct perf_event *original;
	s64 stamp, clock, stolen;

	if (!static_key_false(&paravirt_steal_enabled) || !event->hw.has_timer)
		return 0;

	stamp = local64_read(&event->hw.steal_stamp);
	do {
		clock = paravirt_steal_clock(smp_processor_id());
		if (likely(clock == stamp))
			return 0;
		stolen = min(max_t(s64, clock - stamp, 0), delta);
		clock -= clamp_t(s64, clock - stamp - stolen, 0, PERF_STEAL_MAX_AHEAD);
	} while (!local64_try_cmpxchg(&event->hw.steal_stamp, &stamp, clock));

	original = event->parent ?: event;
	if (!READ_ONCE(original->rb))
		return 0;

	atomic64_add(stolen, &original->hw.stolen);
	return stolen;
}

#else

static inline void perf_steal_start(struct perf_event *event) { }
static inline u64 perf_steal_take(struct perf_event *event, s64 delta) { return 0; }

#endif /* CONFIG_PARAVIRT */
#endif /* _KERNEL_EVENTS_STEAL_H */
