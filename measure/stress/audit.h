/* SPDX-License-Identifier: GPL-2.0 */
/* An event whose samples, counts and page are checked as it runs. */
#ifndef AUDIT_H
#define AUDIT_H

#include "stress.h"

#define NR_CLOCKS 6
extern const clockid_t clocks[NR_CLOCKS];

struct reading {
	__u64 count, enabled, running;
};

/* The event itself, or one of its inherited children. */
struct stream {
	__u64 id, periods, earlier_count;
	struct reading last;
};

struct audit {
	const char *name;
	struct perf_event_attr attr;
	clockid_t clock;
	unsigned int origins;	/* a bit for each enum origin */
	bool single_hits;
	struct event event;
	__s64 opened;
	/* No sample that is still unread was taken before these. */
	__s64 earliest, earliest_raw;
	__u64 head;
	bool lost;
	struct reading total;
	struct stream streams[256];
};

/* Return false if @cpu is offline. */
bool audit_open(struct audit *audit, pid_t pid, int cpu, unsigned long flags);
/*
 * Check the samples since the last call. An event that can run on another CPU
 * needs @read_counts, as read() also waits for a sample that is being written.
 */
void audit_samples(struct audit *audits, int nr, bool read_counts);
/* Only for an enabled event of the calling task. */
void audit_page(struct audit *audit);

#endif
