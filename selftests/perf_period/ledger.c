// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "ledger.h"

#define MIN_CLOCK_PERIOD	(10 * USEC)

void ledger_init(struct ledger *ledger, enum source_kind kind, bool freq, __u64 value)
{
	*ledger = (struct ledger){ .kind = kind };
	ledger_set_period(ledger, freq, value, (struct range){});
}

void ledger_set_period(struct ledger *ledger, bool freq, __u64 value, struct range count)
{
	ledger->old_period = ledger->period;
	ledger->changed = count.max;
	ledger->varies = freq;

	if (ledger->kind == SOURCE_CLOCK)
		ledger->period = MAX(freq ? SEC / value : value, MIN_CLOCK_PERIOD);
	else
		ledger->period = freq ? 0 : value;

	ledger->due.min = count.min + ledger->period;
	ledger->due.max = count.max + ledger->period;
}

void ledger_allow_gap(struct ledger *ledger)
{
	ledger->skipped.max = ~0ULL;
}

void ledger_throttle(struct ledger *ledger)
{
	ledger_allow_gap(ledger);
	ledger->throttling = true;
}

/* Hits: the period is the count since the last sample, and ends when it is due. */
static bool check_hits(struct ledger *ledger, __u64 period, __u64 count, __u64 lag)
{
	if (lag)
		return complain("period %llu, but %llu events were counted", period, period + lag);
	if (!ledger->period)
		return true;

	/* Taken before the period changed, or racing with the change. */
	if (count <= ledger->changed) {
		ledger->due.min = MAX(ledger->due.min, count + ledger->period);
		return true;
	}

	if (count < ledger->due.min || (ledger->kind == SOURCE_UNIT && count > ledger->due.max))
		return complain("sample at count %llu, but the period of %llu ends at %llu",
				count, ledger->period, ledger->due.max);

	ledger->due.min = count + ledger->period;
	ledger->due.max = ledger->due.min;
	return true;
}

/* Clocks: all the periods, apart from the time that was skipped. Fixed ones come whole. */
static bool check_clock(struct ledger *ledger, __u64 period, __u64 count, __u64 lag)
{
	struct range *skipped = &ledger->skipped;
	__u64 armed = ledger->period;

	if (count <= ledger->changed && ledger->varies)
		armed = MAX(armed, ledger->old_period);
	else if (count <= ledger->changed && !(period % ledger->old_period))
		armed = period % armed ? ledger->old_period : MAX(armed, ledger->old_period);
	if (period < MIN_CLOCK_PERIOD || (!ledger->varies && period % armed))
		return complain("period %llu, but the timer runs at %llu", period, armed);

	/* A sample at the limit leaves the rest of a stall out. */
	if (period > MAX_LATE)
		ledger_allow_gap(ledger);

	/*
	 * Throttling reads the count again after the periods have ended. A stall
	 * between the two is not skipped: the next sample stands for it.
	 */
	if (lag >= armed && !ledger->throttling)
		skipped->min = MAX(skipped->min, lag - armed + 1);
	ledger->throttling = false;
	skipped->max = MIN(skipped->max, lag);
	if (skipped->min > skipped->max)
		return complain("at count %llu the periods of %llu are %llu behind",
				count, armed, lag);

	ledger->gaps += lag > ledger->lag + armed;
	return true;
}

/* Hardware: only the skid is left over, and it is part of the next period. */
static bool check_hardware(struct ledger *ledger, __u64 period, __u64 count, __u64 lag)
{
	__u64 shortest = ledger->period, longest = ledger->period;

	if (count <= ledger->changed) {
		shortest = MIN(shortest, ledger->old_period);
		longest = MAX(longest, ledger->old_period);
	}

	if (period < shortest || period <= ledger->lag)
		return complain("period %llu, but %llu was set and %llu left over",
				period, shortest, ledger->lag);
	if (longest && lag >= longest)
		return complain("at count %llu the periods of %llu are %llu behind",
				count, longest, lag);
	return true;
}

bool ledger_check_sample(struct ledger *ledger, __u64 period, __u64 count)
{
	__u64 lag;
	bool ok;

	if (ledger->sum + period > count)
		return complain("period %llu, but only %llu events were counted",
				period, count - ledger->sum);
	ledger->sum += period;
	lag = count - ledger->sum;

	if (ledger->kind == SOURCE_CLOCK)
		ok = check_clock(ledger, period, count, lag);
	else if (ledger->kind == SOURCE_HARDWARE)
		ok = check_hardware(ledger, period, count, lag);
	else
		ok = check_hits(ledger, period, count, lag);

	ledger->lag = lag;
	return ok;
}

bool ledger_check_end(const struct ledger *ledger, __u64 count)
{
	/* An interrupt can be outstanding; a hit is sampled on the spot. */
	bool synchronous = ledger->kind == SOURCE_UNIT || ledger->kind == SOURCE_WEIGHTED;

	if (ledger->sum > count)
		return complain("periods sum to %llu, but the count is %llu", ledger->sum, count);
	if (synchronous && ledger->period && count >= ledger->due.max)
		return complain("count is %llu, but no sample at %llu", count, ledger->due.max);
	return true;
}
