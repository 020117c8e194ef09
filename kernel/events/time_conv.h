/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_TIME_CONV_H
#define _KERNEL_EVENTS_TIME_CONV_H

#include <linux/clock_line.h>
#include <linux/jiffies.h>
#include <linux/perf_clock.h>

#include "internal.h"

/*
 * How long a conversion is used while the clocks are steady. Its slope can be
 * off by one part per million, and it can last for two of these intervals.
 */
#define PERF_TIME_CONV_JIFFIES	DIV_ROUND_UP(HZ, 50)

/**
 * struct perf_time_conv - what the mmap page is to say about time
 * @line:	from the counter that user space reads, to some clock
 * @line_now:	that clock's reading at @now
 * @now:	the reading of perf_clock() that time_enabled is given for
 * @time_cycles: the oldest value of a short counter that can be converted
 * @has_line:	@line, @line_now and @time_cycles are valid
 * @own_clock:	the clock of @line is the one that stamps the event's records
 * @default_clock: @line is for a POSIX clock, the one of perf_clock()
 */
struct perf_time_conv {
	struct clock_line	line;
	u64			line_now;
	u64			now;
	u64			time_cycles;
	bool			has_line;
	bool			own_clock;
	bool			default_clock;
};

void perf_time_conv_read(struct perf_event *event, struct perf_time_conv *conv);
void perf_time_conv_publish(struct perf_buffer *rb, struct perf_time_conv *conv);

static inline bool perf_time_conv_stale(unsigned int gen, unsigned long when)
{
	return gen != ktime_get_line_gen() || jiffies - when >= PERF_TIME_CONV_JIFFIES;
}

/*
 * Whether the line in the page can stay. If so it converts to perf_clock(),
 * which read rb->clock_zero when the counter read zero.
 */
static inline bool perf_time_conv_holds(struct perf_event *event, struct perf_buffer *rb)
{
	return rb->has_clock_zero && READ_ONCE(event->clockid) == perf_default_clockid() &&
	       !perf_time_conv_stale(event->userpage_gen, event->userpage_jiffies);
}

void perf_time_conv_refresh(struct perf_event *event);
void perf_time_conv_tick(struct perf_event_context *cpu_ctx, struct perf_event_context *task_ctx);

#endif /* _KERNEL_EVENTS_TIME_CONV_H */
