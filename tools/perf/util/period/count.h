/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PERIOD_COUNT_H
#define __PERF_PERIOD_COUNT_H

#include <stdio.h>
#include <sys/types.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_data;
union perf_event;

/* A type of PERF_RECORD_EVENT_UPDATE: "EVTCOUNT" when stored little-endian. */
#define PERF_EVENT_UPDATE__COUNT	0x544e554f43545645ULL

/**
 * struct event_count - an event's totals over all of its threads and CPUs
 * @value:	what it counted
 * @running:	nanoseconds for which it ran, or 0 if unknown
 * @lost:	records that did not fit in the ring buffer
 * @filtered:	samples dropped by a BPF filter
 * @tick:	for an event that follows tasks or a cgroup, the nanoseconds
 *		between timer ticks; 0 for a CPU-wide event
 * @stolen:	the part of a clock's @value that a hypervisor took, and that
 *		the kernel has left out of the periods
 *
 * This is the payload of the record. It can only grow, by u64s at the end, and
 * has at least the fields before @stolen.
 */
struct event_count {
	u64	value;
	u64	running;
	u64	lost;
	u64	filtered;
	u64	tick;
	u64	stolen;
};

/* The totals that have been written so far, by evsel index. Starts out zeroed. */
struct event_counts {
	struct event_count	*written;
	size_t			nr;
};

void evsel__config_count(struct evsel *evsel);
int evsel__read_count(struct evsel *evsel, struct event_count *count);

ssize_t event_counts__write(struct event_counts *counts, struct evlist *evlist,
			    struct perf_data *data);
void event_counts__exit(struct event_counts *counts);

size_t perf_event__count_size(const union perf_event *event);
struct event_count perf_event__count(const union perf_event *event);
size_t perf_event__fprintf_count(const union perf_event *event, FILE *fp);

#endif /* __PERF_PERIOD_COUNT_H */
