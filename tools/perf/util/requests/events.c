// SPDX-License-Identifier: GPL-2.0
/* Which events of a recording are evidence of what its threads did. */
#include <string.h>
#include <linux/time64.h>

#include "evlist.h"
#include "evsel.h"
#include "requests/events.h"

/* The slowest tick. Without high resolution timers, no sample comes sooner. */
#define TICK_NS		(10 * NSEC_PER_MSEC)

static bool is_tracepoint(struct evsel *evsel, const char *name)
{
	const char *own = evsel__name(evsel);
	size_t length = strlen(name);

	/* Terms and modifiers can be part of its name. */
	return evsel->core.attr.type == PERF_TYPE_TRACEPOINT && !strncmp(own, name, length) &&
	       strchr("/:", own[length]);
}

enum sample_role evsel__sample_role(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	enum sample_role role;

	if (is_tracepoint(evsel, "sched:sched_switch"))
		role = ROLE_SWITCH;
	else if (is_tracepoint(evsel, "sched:sched_waking") ||
		 is_tracepoint(evsel, "sched:sched_wakeup") ||
		 is_tracepoint(evsel, "sched:sched_wakeup_new"))
		role = ROLE_WAKEUP;
	else if (evsel__match(evsel, SOFTWARE, SW_CONTEXT_SWITCHES))
		role = ROLE_LEAVING;
	else if (attr->type == PERF_TYPE_TRACEPOINT || evsel__is_bpf_output(evsel))
		return ROLE_NONE;
	else
		return ROLE_RUNNING;

	return attr->freq || attr->sample_period > 1 ? ROLE_THINNED : role;
}

/* Do its samples come at about even steps of the time for which a thread runs? */
bool evsel__samples_running(struct evsel *evsel)
{
	u32 type = evsel->core.attr.type;

	return evsel__is_clock(evsel) ||
	       (type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
		type != PERF_TYPE_BREAKPOINT);
}

/* Of two such events: do they count the same, perhaps for another kind of CPU or privilege? */
bool evsel__counts_alike(struct evsel *a, struct evsel *b)
{
	return evsel__is_clock(a) == evsel__is_clock(b) &&
	       (u32)a->core.attr.config == (u32)b->core.attr.config;
}

/* Does a state become doubtful if a record of @evsel is missing? */
bool evsel__tells_states(struct evsel *evsel)
{
	enum sample_role role = evsel__sample_role(evsel);

	return evsel->core.attr.context_switch || role == ROLE_SWITCH || role == ROLE_WAKEUP;
}

/* Return: for how long a thread can run without a sample of @evsel, or 0 if for any time. */
u64 evsel__longest_silence(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	bool is_clock = evsel__is_clock(evsel);

	if (attr->exclude_user || !attr->sample_period ||
	    !(is_clock || (attr->freq && strstr(evsel__name(evsel), "cycles"))))
		return 0;

	/* A frequency is kept only on average. */
	return TICK_NS + 4 * (attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period);
}

struct evsel *evlist__find_role(struct evlist *evlist, enum sample_role role)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__sample_role(evsel) == role)
			return evsel;
	}
	return NULL;
}

/*
 * Return: the event that tells when threads were switched, or NULL. The records
 * of --switch-events are best, as they also show a task's own switch in.
 */
struct evsel *evlist__switch_event(struct evlist *evlist)
{
	struct evsel *evsel;

	if (!evlist || !(__evlist__combined_sample_type(evlist) & PERF_SAMPLE_TIME))
		return NULL;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.context_switch)
			return evsel;
	}
	return evlist__find_role(evlist, ROLE_SWITCH);
}
