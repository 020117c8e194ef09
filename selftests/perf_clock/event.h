/* SPDX-License-Identifier: GPL-2.0 */
/* Opening events, making them fire, and reading their samples. */
#ifndef PERF_CLOCK_EVENT_H
#define PERF_CLOCK_EVENT_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "clocks.h"

enum source {
	FAULT,
	TRACEPOINT,
	BREAKPOINT,
	CPU_CLOCK,
	CYCLES,
};

struct event {
	int fd;
	struct perf_event_mmap_page *page;
};

#define MAX_GROUP	2

/* The fields from @nr on need PERF_SAMPLE_READ and SAMPLE_READ_FORMAT. */
struct sample {
	__u64 id;
	__s64 time;
	__u64 nr;
	__u64 enabled;
	__u64 running;
	__u64 counts[MAX_GROUP];
};

#define SAMPLE_READ_FORMAT \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct perf_event_attr source_attr(enum source source, clockid_t clock);
struct perf_event_attr tracepoint_attr(const char *system_and_name, clockid_t clock);
struct perf_event_attr kprobe_attr(const char *function, clockid_t clock);

/* These return -1 and set errno on failure. */
int event_open(struct event *event, struct perf_event_attr attr, pid_t pid, int cpu,
	       const struct event *leader);
int event_map(struct event *event);
int event_open_mapped(struct event *event, struct perf_event_attr attr, pid_t pid, int cpu);
int event_redirect(const struct event *event, const struct event *to);
void event_close(struct event *event);
__u64 event_id(const struct event *event);

#define REQUIRE_SOURCE(source)							\
	do {									\
		if (!source_exists(source))					\
			SKIP(return, "this machine has no such event");		\
	} while (0)

bool source_exists(enum source source);
/* Make an event of @source that writes to the buffer of @event take a sample. */
void trigger(const struct event *event, enum source source);
void discard_samples(struct event *event);
bool next_sample(struct event *event, struct sample *sample);

/*
 * Trigger between two readings of @clock; CLOCK_LOCAL stands for the open trace
 * clock. Return how far outside them a sample was stamped, or 0 if none was.
 */
__s64 bracket_error(struct event *event, enum source source, clockid_t clock);

#endif
