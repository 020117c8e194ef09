// SPDX-License-Identifier: GPL-2.0
/*
 * Conversion from the CPU's counter to the clock of a perf event.
 */

#include "clock.h"
#include "time_conv.h"

/**
 * arch_perf_local_clock_line - describe local_clock() in terms of the counter
 * @line:	filled in on success
 *
 * Called with preemption disabled, from any context including NMI.
 *
 * Return: true if local_clock() follows the counter that user space reads.
 */
bool __weak arch_perf_local_clock_line(struct clock_line *line)
{
	return false;
}

/*
 * Fill in @line for a POSIX clock. Its ->ns is always valid; the rest is only
 * of use if the clocksource is the counter that user space and the PMUs read.
 */
static bool posix_clock_line(clockid_t clockid, struct clock_line *line)
{
	enum clocksource_ids cs_id = ktime_get_fast_line(clockid, line);

	if (!perf_clock_nmi_safe(clockid))
		return false;

	return cs_id == CSID_X86_TSC || cs_id == CSID_X86_TSC_EARLY ||
	       (IS_ENABLED(CONFIG_ARM64) && cs_id == CSID_ARM_ARCH_COUNTER);
}

/**
 * perf_event_clock_at - time stamp for a sample that hardware took earlier
 * @event:	the event that was sampled
 * @cycles:	the CPU's counter when the sample was taken
 * @time:	receives the time in @event's clock
 *
 * For any context with preemption disabled. The clock is taken to have run at
 * its present rate, and without a step, since @cycles.
 *
 * Return: false if no clock follows the counter.
 */
bool perf_event_clock_at(struct perf_event *event, u64 cycles, u64 *time)
{
	clockid_t clockid = perf_event_clockid(event);
	struct clock_line line;
	u64 offset = 0;

	if (clockid == PERF_CLOCK_LOCAL || !posix_clock_line(clockid, &line)) {
		/* The local clock still tells how old the sample is. */
		if (clockid != PERF_CLOCK_LOCAL)
			offset = line.ns - local_clock();
		if (!arch_perf_local_clock_line(&line))
			return false;
	}

	*time = clock_line_ns(&line, cycles) + offset;
	return true;
}

void perf_time_conv_read(struct perf_event *event, struct perf_time_conv *conv)
{
	clockid_t clockid = perf_event_clockid(event);
	struct clock_line *line = &conv->line;

	event->userpage_gen = ktime_get_line_gen();
	event->userpage_jiffies = jiffies;

	conv->has_line = clockid != PERF_CLOCK_LOCAL && posix_clock_line(clockid, line);
	if (clockid == CLOCK_MONOTONIC && perf_default_clockid() == CLOCK_MONOTONIC)
		conv->now = line->ns;
	else
		conv->now = perf_clock();

	if (conv->has_line) {
		/* A trace decoder would use one copy of the line for good. */
		conv->own_clock = !has_aux(event);
		conv->default_clock = clockid == perf_default_clockid();
		conv->line_now = line->ns;
		/*
		 * To user space, a short counter has wrapped if it is below
		 * time_cycles. Leave room for values read before this update.
		 */
		conv->time_cycles = line->cycles - min(line->cycles, line->mask >> 2);
		return;
	}

	/* The rate of the local clock will do to extrapolate time_enabled. */
	conv->has_line = arch_perf_local_clock_line(line);
	conv->own_clock = conv->has_line && clockid == PERF_CLOCK_LOCAL;
	conv->default_clock = false;
	if (conv->has_line) {
		conv->line_now = perf_default_clockid() == PERF_CLOCK_LOCAL ?
				 conv->now : local_clock();
		conv->time_cycles = line->cycles;
	}
}

void perf_time_conv_publish(struct perf_buffer *rb, struct perf_time_conv *conv)
{
	struct perf_event_mmap_page *userpg = rb->user_page;
	struct clock_line *line = &conv->line;
	bool is_short = conv->has_line && line->mask != U64_MAX;
	u64 zero;

	rb->has_clock_zero = conv->default_clock;
	userpg->cap_user_time = conv->has_line;
	userpg->cap_user_time_zero = conv->own_clock;
	userpg->cap_user_time_short = is_short;
	if (!conv->has_line)
		return;

	clock_line_limit_shift(&line->mult, &line->shift);
	zero = clock_line_zero(line);
	rb->clock_zero = zero;

	userpg->time_shift = line->shift;
	userpg->time_mult = line->mult;
	userpg->time_zero = conv->own_clock ? zero : 0;
	userpg->time_offset = zero - conv->line_now;
	if (is_short) {
		userpg->time_cycles = conv->time_cycles;
		userpg->time_mask = line->mask;
	}
}

/*
 * Update the page that goes with a running event, if it is stale.
 *
 * An inherited event stands in for its parent, which may not run for a long
 * time. Both are bound to this CPU, or the parent could not have been mapped.
 */
void perf_time_conv_refresh(struct perf_event *event)
{
	if (event->parent)
		event = event->parent;

	if (perf_event_is_mapped(event) &&
	    perf_time_conv_stale(event->userpage_gen, event->userpage_jiffies))
		perf_event_update_userpage(event);
}

static void refresh_groups(struct list_head *groups)
{
	struct perf_event *leader, *sibling;

	list_for_each_entry(leader, groups, active_list) {
		perf_time_conv_refresh(leader);
		for_each_sibling_event(sibling, leader)
			perf_time_conv_refresh(sibling);
	}
}

static void refresh_context(struct perf_event_context *ctx)
{
	struct perf_event_pmu_context *pmu_ctx;

	raw_spin_lock(&ctx->lock);
	list_for_each_entry(pmu_ctx, &ctx->pmu_ctx_list, pmu_ctx_entry) {
		refresh_groups(&pmu_ctx->pinned_active);
		refresh_groups(&pmu_ctx->flexible_active);
	}
	raw_spin_unlock(&ctx->lock);
}

static DEFINE_PER_CPU(unsigned int, refresh_gen);
static DEFINE_PER_CPU(unsigned long, refresh_jiffies);

/* Most ticks get away with two comparisons, however many events there are. */
void perf_time_conv_tick(struct perf_event_context *cpu_ctx, struct perf_event_context *task_ctx)
{
	if (!perf_time_conv_stale(__this_cpu_read(refresh_gen), __this_cpu_read(refresh_jiffies)))
		return;

	__this_cpu_write(refresh_gen, ktime_get_line_gen());
	__this_cpu_write(refresh_jiffies, jiffies);

	refresh_context(cpu_ctx);
	if (task_ctx)
		refresh_context(task_ctx);
}
