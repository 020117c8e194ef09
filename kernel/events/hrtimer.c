// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling periods of cpu-clock and task-clock
 *
 * Periods are measured on the count of the event: hw.unsampled is the part of
 * it that was not stolen, and that no expiry has dealt with yet. The timer only
 * says when to look, so its latency, its resolution and the rate of its own clock
 * can delay a sample but cannot make the periods drift away from the count.
 *
 * A sample is due when hw.unsampled reaches the period. The first one after
 * PERF_EVENT_IOC_PERIOD is due a whole period after the call, and hw.period_left
 * holds that larger value. The part of a period from before the call is then
 * carried along in both, so that the following samples are a period apart too.
 * In frequency mode hw.period_left is the length that spacing.c has chosen.
 *
 * Everything here runs on the event's CPU with interrupts disabled.
 */

#include <linux/hrtimer.h>
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/perf_clock.h>
#include <linux/perf_event.h>

#include "hrtimer.h"
#include "spacing.h"

/*
 * Ten of the longest ticks. A timer that is later than this has met a stall,
 * of a virtual machine for example, which is not the work of the sampled code.
 */
#define PERF_HRTIMER_MAX_LATE	(100 * NSEC_PER_MSEC)

static u64 perf_hrtimer_period(struct perf_event *event)
{
	return max_t(u64, event->hw.sample_period, PERF_HRTIMER_MIN_PERIOD);
}

static u64 perf_hrtimer_unsampled(struct perf_event *event)
{
	/* Negative if the clock has stepped back just after an expiry. */
	return max_t(s64, local64_read(&event->hw.unsampled), 0);
}

static u64 perf_hrtimer_due(struct perf_event *event)
{
	return max_t(u64, local64_read(&event->hw.period_left), PERF_HRTIMER_MIN_PERIOD);
}

/* Leave the end of the period to a beat of the event's own, which comes after @from. */
static void perf_hrtimer_own_beat(struct perf_event *event, u64 from)
{
	from = max(from, event->hw.hrtimer_least);
	local64_set(&event->hw.period_left,
		    perf_spacing_own_beat(event, perf_hrtimer_period(event), from));
}

/*
 * Whether the period of an event that follows the beat is over. A beat can come too
 * soon for that, and with interrupts disabled the timer can have missed the next.
 */
static bool perf_hrtimer_beat_has_come(struct perf_event *event, u64 unsampled)
{
	if (unsampled < event->hw.hrtimer_least)
		return false;
	if (perf_hrtimer_due(event) < event->hw.hrtimer_least)
		perf_hrtimer_own_beat(event, 0);

	return unsampled >= perf_hrtimer_due(event);
}

static void perf_hrtimer_follow_beat(struct perf_event *event, u64 elapsed, ktime_t now)
{
	u64 due = perf_spacing_cpu_beat(perf_hrtimer_period(event), elapsed, now);

	if (due) {
		local64_set(&event->hw.period_left, due);
	} else {
		perf_hrtimer_own_beat(event, elapsed);
		event->hw.hrtimer_least = 0;
	}
}

/**
 * perf_hrtimer_leave_beat - make hw.period_left alone say when the period ends
 * @event: a sampling clock event that is off its PMU
 *
 * Context: Any.
 */
void perf_hrtimer_leave_beat(struct perf_event *event)
{
	u64 unsampled = perf_hrtimer_unsampled(event);

	if (event->hw.hrtimer_least && !perf_hrtimer_beat_has_come(event, unsampled))
		perf_hrtimer_own_beat(event, unsampled);
	event->hw.hrtimer_least = 0;
}

/**
 * perf_hrtimer_start - resume the period in progress
 * @event: a sampling clock event
 *
 * A period that has run out in the meantime expires at once. Any fixed delay
 * would starve a task that never runs for that long.
 */
void perf_hrtimer_start(struct perf_event *event)
{
	u64 unsampled, due;
	ktime_t now;

	perf_steal_start(event);
	event->hw.has_timer = true;
	if (event->hw.hrtimer_throttled) {
		event->pmu->read(event);
		WRITE_ONCE(event->hw.hrtimer_throttled, false);
	}

	/* The core asks for a whole new period by clearing period_left. */
	unsampled = perf_hrtimer_unsampled(event);
	if (!local64_read(&event->hw.period_left)) {
		local64_set(&event->hw.period_left,
			    min_t(u64, unsampled + perf_hrtimer_period(event), S64_MAX));
		event->hw.hrtimer_lag = -unsampled;
		event->hw.hrtimer_least = 0;
	}

	/* A beat that came while the task was leaving, with interrupts disabled, still counts. */
	now = ktime_get();
	if (event->hw.hrtimer_least && !perf_hrtimer_beat_has_come(event, unsampled))
		perf_hrtimer_follow_beat(event, unsampled, now);

	due = perf_hrtimer_due(event);
	if (perf_hold_start(&event->hw.hrtimer, now,
			    ktime_add_safe(now, due - min(due, unsampled))))
		event->hw.hrtimer_turns++;
}

/**
 * perf_hrtimer_throttle - keep the time from now on out of all periods
 * @event: a sampling clock event
 *
 * Lasts until perf_hrtimer_start().
 *
 * Context: Also NMI, where a group is throttled as a whole.
 */
void perf_hrtimer_throttle(struct perf_event *event)
{
	if (event->hw.hrtimer_throttled)
		return;

	event->pmu->read(event);
	WRITE_ONCE(event->hw.hrtimer_throttled, true);
}

/*
 * CLOCK_MONOTONIC, just after ->read(). If perf counts in that clock, cpu-clock has
 * left its reading in hw.prev_count, and task-clock in its context's clock_floor.
 */
static ktime_t perf_hrtimer_now(struct perf_event *event)
{
	if (perf_default_clockid() != CLOCK_MONOTONIC)
		return ktime_get();
	if (event->attr.config == PERF_COUNT_SW_CPU_CLOCK)
		return local64_read(&event->hw.prev_count);

	return atomic64_read(&event->ctx->clock_floor);
}

/* These two leave in @rest what comes after the last period that has ended. */
static u64 perf_hrtimer_take_even(struct perf_event *event, u64 due, u64 *rest)
{
	u64 period = perf_hrtimer_period(event);
	u64 taken, carried, limit;

	taken = div64_u64_rem(*rest, period, rest) * period;
	limit = div64_u64_rem(due, period, &carried) + div64_u64(PERF_HRTIMER_MAX_LATE, period);
	local64_set(&event->hw.period_left, period + min(carried, *rest));

	return min(taken, limit * period);
}

static u64 perf_hrtimer_take_varied(struct perf_event *event, u64 due, u64 *rest)
{
	u64 mean = perf_hrtimer_period(event);
	u64 unsampled = *rest, next = due, late;

	/* Only the last periods of a long delay need lengths of their own. */
	div64_u64_rem(unsampled - due, mean, &late);
	while (unlikely((next = perf_spacing_next(event, mean, next)) <= late))
		late -= next;
	local64_set(&event->hw.period_left, next);

	*rest = late;
	return min_t(u64, unsampled - late, due + PERF_HRTIMER_MAX_LATE);
}

/**
 * perf_hrtimer_take_periods - end the periods that have run out
 * @event: a sampling clock event whose count has just been read
 * @expiry: filled in
 *
 * Return: The time that the sample stands for: one period if the timer is on
 * time, and 0 if it is ahead of the count or is a beat that came too soon. A late
 * one adds the periods that it missed, up to PERF_HRTIMER_MAX_LATE.
 */
u64 perf_hrtimer_take_periods(struct perf_event *event, struct perf_hrtimer_expiry *expiry)
{
	u64 unsampled = perf_hrtimer_unsampled(event);
	u64 due = perf_hrtimer_due(event);
	u64 period;

	expiry->now = perf_hrtimer_now(event);
	expiry->local = sched_clock();
	expiry->rest = unsampled;
	expiry->early = unsampled < due;
	if (expiry->early)
		return 0;

	if (unlikely(event->hw.hrtimer_least)) {
		if (!perf_hrtimer_beat_has_come(event, unsampled))
			return 0;
		due = perf_hrtimer_due(event);
		event->hw.hrtimer_least = 0;
	}

	if (perf_spacing_varies(event))
		period = perf_hrtimer_take_varied(event, due, &expiry->rest);
	else
		period = perf_hrtimer_take_even(event, due, &expiry->rest);
	local64_sub(unsampled - expiry->rest, &event->hw.unsampled);

	return period;
}

static noinline s64 perf_hrtimer_wait_longer(struct perf_event *event, s64 wait, bool early)
{
	u64 period = perf_hrtimer_period(event), overdue;

	/* A timer that was early has written no sample, and need not give way. */
	if (wait <= 0 && !early) {
		div64_u64_rem(-wait, period, &overdue);
		wait = period - overdue;
	}

	/*
	 * A coarse clock can stand just short of the end: do not spin on it. Stolen
	 * time makes the timer early too, but then the next try finds progress.
	 */
	if (early && event->hw.hrtimer_early_at == local64_read(&event->hw.unsampled))
		wait = max(wait, clamp_t(s64, period / 8, PERF_HRTIMER_MIN_PERIOD, TICK_NSEC));
	event->hw.hrtimer_early_at = local64_read(&event->hw.unsampled);
	return wait;
}

/**
 * perf_hrtimer_forward - aim the timer at the next end of a period
 * @event: a sampling clock event whose timer has just expired
 * @expiry: from perf_hrtimer_take_periods()
 *
 * If a period ran out while the sample was being written, it is left for the
 * next sample, so that the interrupted code makes progress.
 */
void perf_hrtimer_forward(struct perf_event *event, const struct perf_hrtimer_expiry *expiry)
{
	/* This cancels out of now + wait, and only tells whether the period has run out. */
	u64 spent = max_t(s64, sched_clock() - expiry->local, 0);
	ktime_t now = ktime_add_ns(expiry->now, spent);
	u64 elapsed = expiry->rest + spent;
	s64 wait;

	if (unlikely(event->hw.hrtimer_least) && !expiry->early)
		perf_hrtimer_follow_beat(event, elapsed, now);

	wait = perf_hrtimer_due(event) - elapsed;
	if (unlikely(wait <= 0 || expiry->early))
		wait = perf_hrtimer_wait_longer(event, wait, expiry->early);

	hrtimer_set_expires(&event->hw.hrtimer, now + min(wait, KTIME_MAX - now));
}
