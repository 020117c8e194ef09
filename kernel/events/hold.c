// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the timer device as it is across a context switch
 *
 * A clock event's timer is cancelled when its task leaves the CPU, and started
 * when the task is back. If it is the CPU's first timer, each of these writes to
 * the device, which in a guest is an exit.
 *
 * So a timer that does nothing takes its place. The device stays set for that,
 * and the timers of the tasks that follow queue up behind it. An interrupt costs
 * more than a write, so the placeholder is cancelled at the last switch before it
 * expires, as far as the recent switches let us foresee that.
 *
 * Everything here runs with interrupts disabled.
 */

#include <linux/init.h>
#include <linux/jiffies.h>
#include <linux/minmax.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "hold.h"
#include "internal.h"

/**
 * struct perf_hold - the state of one CPU
 * @timer:	the placeholder
 * @started:	when an event's timer was last started
 * @cancelled:	when one that could be held was last cancelled, or 0 if one has
 *		been started since
 * @task:	the task of that timer, which may have gone
 * @stay:	the recent time from a start to the next cancellation
 * @absence:	the recent time from a cancellation to the next start
 */
struct perf_hold {
	struct hrtimer	timer;
	ktime_t		started;
	ktime_t		cancelled;
	const void	*task;
	s64		stay;
	s64		absence;
};

static DEFINE_PER_CPU(struct perf_hold, perf_hold);

/* Err on the long side. Nothing is held for more than a tick, so that is long enough. */
static void perf_hold_note(s64 *recent, s64 time)
{
	time = min_t(s64, time, TICK_NSEC);
	*recent = max(time, *recent - (*recent - time) / 4);
}

/* Once it has ended, the interrupt is on its way, and will set the device anyway. */
static bool perf_hold_ends_within(ktime_t end, ktime_t now, s64 time)
{
	return end > now && end - now < time;
}

/**
 * perf_hold_start - start the timer of a clock event
 * @timer: the timer
 * @now: the time
 * @expires: when the timer is to expire
 *
 * Return: True if the task takes its turn after another one, which has left the
 * device held, on a CPU that such tasks have most of.
 */
bool perf_hold_start(struct hrtimer *timer, ktime_t now, ktime_t expires)
{
	struct perf_hold *hold = this_cpu_ptr(&perf_hold);
	ktime_t held = hrtimer_get_expires(&hold->timer);

	if (hold->cancelled)
		perf_hold_note(&hold->absence, now - hold->cancelled);
	hold->cancelled = 0;
	hold->started = now;

	hrtimer_start(timer, expires, HRTIMER_MODE_ABS_PINNED_HARD);
	if (!hrtimer_is_queued(&hold->timer))
		return false;

	if (held > expires || perf_hold_ends_within(held, now, hold->stay + hold->absence))
		hrtimer_try_to_cancel(&hold->timer);

	return hold->task != current && hold->absence < hold->stay;
}

/**
 * perf_hold_cancel - cancel the timer of a clock event
 * @timer: the timer, whose handler may be the caller
 *
 * The CPU can get one more interrupt for it, within a tick from now.
 */
void perf_hold_cancel(struct hrtimer *timer)
{
	struct perf_hold *hold = this_cpu_ptr(&perf_hold);
	bool is_held = hrtimer_is_queued(&hold->timer), keep = false;
	ktime_t now, next = is_held ? hrtimer_get_expires(&hold->timer) : KTIME_MAX;

	if (hrtimer_is_queued(timer))
		next = min(next, hrtimer_get_expires(timer));

	/* If it is further off, the tick usually comes first, and there is no write to save. */
	if (next - hold->started <= TICK_NSEC) {
		now = ktime_get();
		perf_hold_note(&hold->stay, now - hold->started);
		hold->cancelled = now;
		hold->task = current;
		keep = !perf_hold_ends_within(next, now, hold->absence);
	}
	if (keep && !(is_held && next == hrtimer_get_expires(&hold->timer)))
		hrtimer_start(&hold->timer, next, HRTIMER_MODE_ABS_PINNED_HARD);

	/* In this order, there is at most one write. */
	hrtimer_try_to_cancel(timer);
	if (is_held && !keep)
		hrtimer_try_to_cancel(&hold->timer);
}

static enum hrtimer_restart perf_hold_expire(struct hrtimer *timer)
{
	return HRTIMER_NORESTART;
}

static int __init perf_hold_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(&per_cpu(perf_hold, cpu).timer, perf_hold_expire, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	return 0;
}
early_initcall(perf_hold_init);
