/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_LOCAL_H
#define __PERF_CLOCK_LOCAL_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_event_mmap_page;
struct perf_tsc_conversion;

/**
 * struct clock_local - Reads the local clock, for the thread that opened it
 * @page:	The page of an idle event, if that converts the counter
 * @ring:	Or else the rings of events at the start and the end of a fault
 * @bait:	A page to fault on
 *
 * All zeroes is the closed state. It holds no file descriptor.
 */
struct clock_local {
	struct perf_event_mmap_page	*page;
	struct perf_event_mmap_page	*ring[2];
	char				*bait;
};

int clock_local__open(struct clock_local *local);
void clock_local__close(struct clock_local *local);
bool clock_local__conversion(struct clock_local *local, struct perf_tsc_conversion *tc);
void clock_local__arm(struct clock_local *local, u64 heads[2]);
bool clock_local__stamps(struct clock_local *local, const u64 heads[2], u64 stamps[2]);

#endif /* __PERF_CLOCK_LOCAL_H */
