/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PERIOD_WATCH_H
#define __PERF_PERIOD_WATCH_H

#include <linux/types.h>

#include "mutex.h"
#include "period/throttle.h"

struct evlist;
struct perf_mmap;

/**
 * struct throttle_watch - throttling during a recording
 * @lock:	guards @throttles
 * @throttles:	the records seen so far
 * @start:	when the recording began
 * @needed:	some event can be throttled
 */
struct throttle_watch {
	struct mutex		lock;	/* for --threads */
	struct throttles	throttles;
	u64			start;
	bool			needed;
};

void throttle_watch__init(struct throttle_watch *watch);
void throttle_watch__start(struct throttle_watch *watch, struct evlist *evlist);
int throttle_watch__scan(struct throttle_watch *watch, struct evlist *evlist,
			 const struct perf_mmap *map);
void throttle_watch__warn(struct throttle_watch *watch, struct evlist *evlist);
void throttle_watch__exit(struct throttle_watch *watch);

#endif /* __PERF_PERIOD_WATCH_H */
