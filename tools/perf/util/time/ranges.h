/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_RANGES_H
#define __PERF_TIME_RANGES_H

#include <stdbool.h>
#include <stdint.h>
#include <linux/types.h>

#define TIME_RANGES_MAX		1000000
#define TIME_RANGE_OPEN_END	(~(u64)0)

#define COMPARE(a, b)		(((a) > (b)) - ((a) < (b)))

/* Both ends are included. An open start is 0. */
struct time_range {
	u64	start;
	u64	end;
};

#define RANGE_ANY	(-1)

/* Whom a range is about, or where a record comes from. RANGE_ANY leaves a field open. */
struct range_scope {
	s32	pid;
	s32	tid;
	s32	cpu;
};

#define RANGE_SCOPE_ANY	((struct range_scope){ RANGE_ANY, RANGE_ANY, RANGE_ANY })

static inline int range_scope__cmp(const void *left, const void *right)
{
	const struct range_scope *a = left, *b = right;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->cpu, b->cpu);
}

/* A kind of scope is the set of fields that it names. */
#define RANGE_PID	0x1
#define RANGE_TID	0x2
#define RANGE_CPU	0x4
#define RANGE_NR_KINDS	8

/* From here down, the tid of a scope stands for a set of threads. A thread can be in a few. */
#define RANGE_FIRST_SET	(-(1 << 30))
#define RANGE_MAX_SETS	4

/* So many scopes can be about one record. That of a set has no pid. */
#define RANGE_MAX_GROUPS	(RANGE_NR_KINDS + 2 * RANGE_MAX_SETS)

/**
 * struct time_ranges - a set of time ranges. All zeroes are the empty set.
 * @range: as they were added: in any order, and they may overlap.
 * @nr: their number.
 * @nr_alloc: room in @range.
 * @span: their union as of the last time_ranges__index(), ascending and disjoint.
 * @nr_spans: the number of spans.
 */
struct time_ranges {
	struct time_range	*range;
	u32			nr;
	u32			nr_alloc;
	struct time_range	*span;
	u32			nr_spans;
};

int time_ranges__add(struct time_ranges *ranges, u64 start, u64 end);
int time_ranges__index(struct time_ranges *ranges);
void time_ranges__exit(struct time_ranges *ranges);

bool time_ranges__contain(const struct time_ranges *ranges, u64 time);
bool time_ranges__meet(const struct time_ranges *ranges, struct time_range interval);
u64 time_ranges__cut(const struct time_ranges *ranges, struct time_range *interval);
bool time_ranges__stretch(const struct time_ranges *ranges, u64 time, struct time_range *around);

/* Synthesized records are stamped 0, and a sample without a stamp has -1. */
static inline bool time_is_stamp(u64 time)
{
	return time && time <= INT64_MAX;
}

/* @time plus @length, or the open end. */
static inline u64 time__later(u64 time, u64 length)
{
	return length < TIME_RANGE_OPEN_END - time ? time + length : TIME_RANGE_OPEN_END;
}

/* Make @span, which starts out zeroed, reach @time. */
static inline void time_range__widen(struct time_range *span, u64 time)
{
	if (!time_is_stamp(time))
		return;
	if (!span->start || time < span->start)
		span->start = time;
	if (time > span->end)
		span->end = time;
}

#endif /* __PERF_TIME_RANGES_H */
