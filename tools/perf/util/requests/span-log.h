/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_SPAN_LOG_H
#define __PERF_REQUESTS_SPAN_LOG_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "time/ranges.h"

/* What the record that ends a span says of the time just before it. */
enum span_end {
	END_NONE,	/* there is no such record */
	END_LEFT,	/* the thread was running */
	END_CAME,	/* it was not */
	END_WOKEN,	/* it was blocked */
	END_STIRRED,	/* it was woken, but may have been running */
	END_GONE,	/* it no longer exists, and may have been running until then */
	END_BORN,	/* it did not exist */
};

/* What else those two records say, and what @other of the span is then. */
enum span_link {
	LINK_NONE,
	LINK_WAKER,	/* the task with that number ended the wait */
	LINK_RETRIED,	/* it timed out and began again, and that task ended a later try */
	LINK_INTERRUPT,	/* a timer or an interrupt did */
	LINK_CPU,	/* the record at the end is of that CPU */
	LINK_SUCCESSOR,	/* the task with that number took the CPU at the start */
	LINK_TASK_WORK,	/* likewise, from the place where a quota takes effect */
	LINK_MADE_WAY,	/* it ran, and that task had the CPU next */
	LINK_QUOTA,	/* the scheduler took the CPU at the start, for no other task's sake */
};

/**
 * struct span - the time from one record that changes a thread's state to the next.
 * @time: from the one to the other.
 * @seen: the time of the thread's last sample in between, or 0.
 * @task: the number of the thread.
 * @stack: the number of the stack at which a wait began, or 0.
 * @other: see @link.
 * @cpu: the CPU that it ran on last, or RANGE_ANY.
 * @state: the enum run_state that the first record began. It is unknown if there is none.
 * @ending: an enum span_end.
 * @link: an enum span_link.
 * @woken_before: a wakeup came as the thread was about to block, so it may not have.
 * @woken_within: one came when the thread was believed to be awake.
 * @exited: the first record is its exit, or came after that.
 * @last: the task has no span after it.
 */
struct span {
	struct time_range	time;
	u64			seen;
	u32			task;
	u32			stack;
	u32			other;
	s16			cpu;
	u8			state;
	u8			ending;
	u8			link;
	bool			woken_before;
	bool			woken_within;
	bool			exited;
	bool			last;
};

/**
 * struct span_log - a list of spans in little memory. All zeroes are an empty one.
 * @window: the latest of them, in a short form.
 * @first: the number of the first in @window.
 * @nr: how many there are.
 * @packed: has those before @first, if there are any.
 * @whole: has those that the short form cannot hold, if there are any.
 * @nr_whole: their number.
 * @latest: the start of the last one.
 * @jumps: the starts that are seconds away from the one before.
 * @nr_jumps: their number.
 * @nr_alloc: room in @jumps.
 */
struct span_log {
	struct packed_span	*window;
	u64			first;
	u64			nr;
	FILE			*packed;
	FILE			*whole;
	u64			nr_whole;
	u64			latest;
	u64			*jumps;
	size_t			nr_jumps;
	size_t			nr_alloc;
};

int span_log__reserve(struct span_log *log, u64 start);
int span_log__set(struct span_log *log, u64 number, const struct span *span);
int span_log__read(struct span_log *log, int (*take)(void *arg, const struct span *span),
		   void *arg);
void span_log__exit(struct span_log *log);

#endif /* __PERF_REQUESTS_SPAN_LOG_H */
