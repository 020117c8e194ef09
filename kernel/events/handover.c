// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling periods that pass from one task to another
 *
 * The original event keeps unfinished periods on a stack. Until its first
 * sample, a child borrows one whenever it is scheduled in, and puts it back when
 * it is scheduled out. From then on it keeps its period, until it exits.
 */

#include <linux/slab.h>
#include <linux/spinlock.h>

#include "handover.h"
#include "hrtimer.h"

/* How many more tasks can exit than get a first sample before a period is lost. */
#define PERF_OPEN_PERIODS	63

struct perf_open_period {
	u64	sample_period;
	u64	last_period;
	s64	period_left;
	s64	unsampled;
};

struct perf_open_periods {
	raw_spinlock_t		lock;
	unsigned int		nr;
	struct perf_open_period	stack[PERF_OPEN_PERIODS];
};

static bool periods_can_span_tasks(struct perf_event *original)
{
	const struct perf_event_attr *attr = &original->attr;

	if (!attr->inherit || !is_sampling_event(original) || has_aux(original))
		return false;

	/* A period of 1 is never unfinished. */
	if (!attr->freq && attr->sample_period == 1)
		return false;

	return !(attr->sample_type & PERF_SAMPLE_READ) && !attr->sigtrap && !original->fasync &&
	       is_default_overflow_handler(original) && !READ_ONCE(original->prog);
}

/* A child that is older than a PERF_EVENT_IOC_PERIOD keeps to its own period. */
static struct perf_open_periods *open_periods_for(struct perf_event *event)
{
	struct perf_event *original = event->parent ?: event;

	if (!periods_can_span_tasks(original) ||
	    (!event->attr.freq && event->hw.sample_period != original->hw.sample_period))
		return NULL;

	return READ_ONCE(original->hw.open_periods);
}

/**
 * perf_period_share - get ready to pass periods between an event's tasks
 * @original: an event that is being inherited, with its child_mutex held
 */
void perf_period_share(struct perf_event *original)
{
	struct perf_open_periods *open;

	if (original->hw.open_periods || !periods_can_span_tasks(original))
		return;

	/* Without it, each task only has periods of its own. */
	open = kzalloc(sizeof(*open), GFP_KERNEL | __GFP_NOWARN);
	if (!open)
		return;

	raw_spin_lock_init(&open->lock);
	/* Readers order their accesses by the address that they load. */
	smp_store_release(&original->hw.open_periods, open);
}

/**
 * perf_period_hand_over - leave the period in progress for another task
 * @event: an event that is off its PMU; after a swap, it can be the original
 */
void perf_period_hand_over(struct perf_event *event)
{
	struct perf_open_periods *open = open_periods_for(event);
	struct hw_perf_event *hwc = &event->hw;
	unsigned long flags;
	bool has_room;

	if (!open || !hwc->has_run)
		return;

	if (hwc->has_timer)
		perf_hrtimer_leave_beat(event);

	raw_spin_lock_irqsave(&open->lock, flags);
	has_room = open->nr < PERF_OPEN_PERIODS;
	if (has_room) {
		open->stack[open->nr++] = (struct perf_open_period){
			.sample_period	= hwc->sample_period,
			.last_period	= hwc->last_period,
			.period_left	= local64_read(&hwc->period_left),
			.unsampled	= local64_read(&hwc->unsampled),
		};
	}
	raw_spin_unlock_irqrestore(&open->lock, flags);
	if (!has_room)
		return;

	/* As in a new event. */
	hwc->has_run = false;
	hwc->last_period = hwc->sample_period;
	local64_set(&hwc->period_left, hwc->sample_period);
	local64_set(&hwc->unsampled, 0);
}

/**
 * perf_period_take_over - go on with a period that another task has left
 * @event: an event that is about to be added to its PMU, and has not begun one
 *
 * Context: Interrupts disabled.
 */
void perf_period_take_over(struct perf_event *event)
{
	struct perf_open_periods *open = open_periods_for(event);
	struct hw_perf_event *hwc = &event->hw;
	struct perf_open_period period = {};

	hwc->has_run = true;
	if (!open || !event->parent)
		return;

	raw_spin_lock(&open->lock);
	if (open->nr)
		period = open->stack[--open->nr];
	raw_spin_unlock(&open->lock);

	/* PERF_EVENT_IOC_PERIOD may have come between the two tasks. */
	if (!period.sample_period ||
	    (!event->attr.freq && period.sample_period != hwc->sample_period))
		return;

	hwc->last_period = period.last_period;
	local64_set(&hwc->period_left, period.period_left);
	local64_set(&hwc->unsampled, period.unsampled);
}
