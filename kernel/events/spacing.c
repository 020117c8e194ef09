// SPDX-License-Identifier: GPL-2.0
/*
 * The lengths of the periods of cpu-clock and task-clock in frequency mode
 *
 * Evenly spaced samples see only one phase of a loop that is in step with them.
 * So each period is half the mean, plus a random part that averages the other
 * half. The random part is spread evenly over a whole mean, which makes the next
 * sample fall anywhere in such a loop.
 *
 * To reach such a moment, tasks that take turns have to set the timer device again
 * and again, as the time that they are away does not count. They follow the CPU's
 * beat instead: their period ends at the first beat after its fixed half. Beats
 * come at random, two in a mean period, like the clicks of a Geiger counter. The
 * wait for the next does not depend on the time since the last. So it makes no
 * difference that a task sees only some of them, or that a wait is drawn anew, and
 * one setting of the device serves all tasks. With any other spacing of the beats,
 * a sample's period would depend on how far into its turn a task was.
 *
 * Where a period ends must not depend on what the sampled code does in it. Then
 * a profile is unbiased whether samples are counted, or weighed by their periods.
 *
 * Everything here runs on the event's CPU with interrupts disabled.
 */

#include <linux/hash.h>
#include <linux/int_log.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/percpu.h>

#include "spacing.h"

/*
 * hw.hrtimer_lag is how much longer the periods have been than their mean. Each
 * makes up for this fraction of it, so the samples keep within a few of their number.
 */
#define PERF_SPACING_DAMPING	8

/* The beat takes two interrupts for a sample. That pays from so many turns in a period. */
#define PERF_SPACING_TURNS	6

/* The choice holds for so many periods, or their lengths would follow the phases of the code. */
#define PERF_SPACING_WINDOW	16

/* ln(2) * 2^24 */
#define PERF_SPACING_LN2	11629080

/* The next beat in CLOCK_MONOTONIC, and the mean period that it was drawn for. */
static DEFINE_PER_CPU(ktime_t, perf_beat);
static DEFINE_PER_CPU(u64, perf_beat_mean);

/* One nanosecond more gives quite another number, and no program keeps time that well. */
static u32 perf_spacing_random(u64 time)
{
	return hash_64(time, 32);
}

/*
 * The wait for a beat: -ln(x) times half the mean, for a random x between 0 and 1.
 * Add a sixteenth, which the limit on a period's length takes back.
 */
static u64 perf_spacing_wait(u64 mean, u64 time)
{
	u32 log2 = (32 << 24) - intlog2(perf_spacing_random(time) | 1);

	return mul_u64_u32_shr(mean * 17 / 32, mul_u64_u32_shr(log2, PERF_SPACING_LN2, 24), 24);
}

/* A sample that reports more than this was late. */
static u64 perf_spacing_longest(u64 mean)
{
	return 2 * mean - 1;
}

/**
 * perf_spacing_own_beat - where a beat that is the event's alone falls in its period
 * @event: an event that follows the beat
 * @mean: one second divided by its frequency
 * @from: the length of the period from which to wait
 *
 * Context: Any, if the event is off its PMU.
 * Return: A length of less than twice @mean.
 */
u64 perf_spacing_own_beat(struct perf_event *event, u64 mean, u64 from)
{
	return min(from + perf_spacing_wait(mean, local64_read(&event->hw.prev_count) + from),
		   perf_spacing_longest(mean));
}

/**
 * perf_spacing_cpu_beat - where the CPU's next beat falls in a period
 * @mean: one second divided by the event's frequency
 * @elapsed: how much of the period has passed
 * @now: the time
 *
 * Return: The length that the period has by then, if its task stays on the CPU, but
 * less than twice @mean; or 0 if the beat is that of a higher frequency.
 */
u64 perf_spacing_cpu_beat(u64 mean, u64 elapsed, ktime_t now)
{
	ktime_t beat = __this_cpu_read(perf_beat);

	if (beat <= now || mean < __this_cpu_read(perf_beat_mean)) {
		beat = now + perf_spacing_wait(mean, now);
		__this_cpu_write(perf_beat, beat);
		__this_cpu_write(perf_beat_mean, mean);
	}
	if (mean != __this_cpu_read(perf_beat_mean))
		return 0;

	return clamp_t(u64, elapsed + (beat - now), 1, perf_spacing_longest(mean));
}

/**
 * perf_spacing_next - choose the length of a period
 * @event: an event for which perf_spacing_varies()
 * @mean: one second divided by its frequency
 * @ended: the length that was chosen for the period that has just ended
 *
 * If the event is to follow the beat, this sets hw.hrtimer_least to the length
 * from which a beat ends the period. The result then only stands in for the beats
 * that the event has missed, if its timer was late.
 *
 * Return: Less than twice @mean.
 */
u64 perf_spacing_next(struct perf_event *event, u64 mean, u64 ended)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 limit = PERF_SPACING_DAMPING * (mean / 2);
	u64 least;
	u32 random;

	hwc->hrtimer_lag = clamp_t(s64, hwc->hrtimer_lag + ended - mean, -limit, limit);
	least = (u64)(limit - hwc->hrtimer_lag) / PERF_SPACING_DAMPING;

	if (unlikely(!(++hwc->hrtimer_periods % PERF_SPACING_WINDOW))) {
		hwc->hrtimer_on_beat =
			hwc->hrtimer_turns >= PERF_SPACING_WINDOW * PERF_SPACING_TURNS;
		hwc->hrtimer_turns = 0;
		hwc->hrtimer_least = 0;
	}
	if (unlikely(hwc->hrtimer_on_beat)) {
		hwc->hrtimer_least = max_t(u64, least, PERF_HRTIMER_MIN_PERIOD);
		return perf_spacing_own_beat(event, mean, hwc->hrtimer_least);
	}

	random = perf_spacing_random(local64_read(&hwc->prev_count) + ended);
	return max_t(u64, least + mul_u64_u32_shr(mean, random, 32), PERF_HRTIMER_MIN_PERIOD);
}
