/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of one event in one task, which checks each sample against the
 * count. The rules are those of Documentation/userspace-api/perf_period.rst.
 *
 * Counts are totals since the event was created, as if it was never reset.
 * The checks explain a violation in a TAP comment and return false.
 */
#ifndef LEDGER_H
#define LEDGER_H

#include <stdio.h>

#include "source.h"

#define complain(fmt, ...)	(printf("# " fmt "\n", ##__VA_ARGS__), fflush(stdout), false)

/* A late clock sample takes no more of the periods that it missed. */
#define MAX_LATE	(100 * MSEC)

/* A value that is only known to lie between two bounds, inclusive. */
struct range {
	__u64 min, max;
};

struct ledger {
	enum source_kind kind;
	/* The period in force; 0 if the kernel chooses it. */
	__u64 period;
	/* The one before, which holds for samples up to the count @changed. */
	__u64 old_period;
	__u64 changed;
	/* Clocks in frequency mode: the periods are only their mean. */
	bool varies;
	/* The count at which the period in progress ends. */
	struct range due;
	/* The sum of the periods, and how far it was behind at the last sample. */
	__u64 sum;
	__u64 lag;
	/* Clocks: the time that was excluded or throttled. */
	struct range skipped;
	/* Clocks: the next sample may be the one that throttled the event. */
	bool throttling;
	/* Clocks: samples that left more than a period of it behind. */
	unsigned int gaps;
};

/* @value is attr.sample_freq if @freq, and attr.sample_period otherwise. */
void ledger_init(struct ledger *ledger, enum source_kind kind, bool freq, __u64 value);

/* PERF_EVENT_IOC_PERIOD was issued at @count. */
void ledger_set_period(struct ledger *ledger, bool freq, __u64 value, struct range count);

/* Time may have been excluded or throttled since the last sample. */
void ledger_allow_gap(struct ledger *ledger);

/* PERF_RECORD_THROTTLE was written, which comes before the sample that caused it. */
void ledger_throttle(struct ledger *ledger);

bool ledger_check_sample(struct ledger *ledger, __u64 period, __u64 count);

/* The event has stopped at @count: no sample may be missing. */
bool ledger_check_end(const struct ledger *ledger, __u64 count);

#endif /* LEDGER_H */
