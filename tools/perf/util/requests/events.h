/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_EVENTS_H
#define __PERF_REQUESTS_EVENTS_H

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct evsel;

/* What the samples of an event say about threads. */
enum sample_role {
	ROLE_NONE = 1,		/* nothing; the thread that they name need not be running */
	ROLE_RUNNING,		/* their thread is running */
	ROLE_LEAVING,		/* it is leaving the CPU */
	ROLE_SWITCH,		/* likewise, and they name the thread that comes next */
	ROLE_WAKEUP,		/* they name a thread that is woken */
	ROLE_THINNED,		/* one of the last three, but most hits have no sample */
};

enum sample_role evsel__sample_role(struct evsel *evsel);
bool evsel__samples_running(struct evsel *evsel);
bool evsel__counts_alike(struct evsel *a, struct evsel *b);
bool evsel__tells_states(struct evsel *evsel);
u64 evsel__longest_silence(struct evsel *evsel);

struct evsel *evlist__find_role(struct evlist *evlist, enum sample_role role);
struct evsel *evlist__switch_event(struct evlist *evlist);

#endif /* __PERF_REQUESTS_EVENTS_H */
