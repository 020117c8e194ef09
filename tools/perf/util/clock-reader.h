/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_READER_H
#define __PERF_CLOCK_READER_H

#include <time.h>
#include <linux/types.h>

struct clock_snapshot;
struct perf_event_mmap_page;

/**
 * struct clock_reader - Reads all clocks at once, for the thread that opened it
 * @clockid:	The record clock
 * @ns_mono:	What our time namespace adds to CLOCK_MONOTONIC and _RAW
 * @ns_boot:	What it adds to CLOCK_BOOTTIME
 * @real:	CLOCK_REALTIME - CLOCK_MONOTONIC at the last reading
 * @boot:	CLOCK_BOOTTIME - CLOCK_MONOTONIC at the last reading
 * @boot_error:	How far @boot may be off
 * @fastest:	The shortest time that a reading has taken
 * @fd:		For the local clock, events at the start and the end of a fault
 * @ring:	Their ring buffer
 * @bait:	A page to fault on
 */
struct clock_reader {
	clockid_t			clockid;
	s64				ns_mono;
	s64				ns_boot;
	s64				real;
	s64				boot;
	s64				boot_error;
	s64				fastest;
	int				fd[2];
	struct perf_event_mmap_page	*ring;
	char				*bait;
};

int clock_reader__open(struct clock_reader *reader, clockid_t clockid);
void clock_reader__close(struct clock_reader *reader);
int clock_reader__read(struct clock_reader *reader, struct clock_snapshot *snap);

#endif /* __PERF_CLOCK_READER_H */
