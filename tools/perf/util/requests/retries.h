/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_RETRIES_H
#define __PERF_REQUESTS_RETRIES_H

#include <linux/types.h>
#include "requests/span-log.h"

#define MAX_RETRIES	8

/**
 * struct retries - the latest waits of a thread, if all timed out at one futex.
 * @site: tells that place from any other.
 * @nr: how many there have been.
 * @tries: the last few that are in the log, each with its number there.
 */
struct retries {
	u64			site;
	u32			nr;
	struct {
		struct span	span;
		u64		number;
	} tries[MAX_RETRIES];
};

int retries__follow(struct retries **retries, struct span_log *log, const struct span *span,
		    u64 logged, u64 site);

#endif /* __PERF_REQUESTS_RETRIES_H */
