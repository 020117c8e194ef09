// SPDX-License-Identifier: GPL-2.0
/* Find the time, the thread and the CPU of a record without parsing all of it. */
#include <linux/perf_event.h>

#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "session.h"
#include "time/origin.h"

/* These take one word each. A sample starts with them, and other records end in some. */
#define WORDS(type, field)	(!!((type) & PERF_SAMPLE_##field))
#define BEFORE_TID(type)	(WORDS(type, IDENTIFIER) + WORDS(type, IP))
#define BEFORE_CPU(type)	(WORDS(type, ADDR) + WORDS(type, ID) + WORDS(type, STREAM_ID))
#define ONLY_IN_SAMPLES		(PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD)

/* Return: how many bytes into a sample of @evsel its stamp is, or 0 if it has none. */
u32 evsel__stamp_offset(const struct evsel *evsel)
{
	u64 type = evsel->core.attr.sample_type;

	if (!(type & PERF_SAMPLE_TIME))
		return 0;
	return (1 + BEFORE_TID(type) + WORDS(type, TID)) * sizeof(u64);
}

/* The first four kinds of EVENT_UPDATE describe an event. Any other adds up what it did. */
bool perf_event__updates_total(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_EVENT_UPDATE &&
	       event->event_update.type > PERF_EVENT_UPDATE__CPUS;
}

struct event_origin perf_session__origin(struct perf_session *session, union perf_event *event)
{
	struct event_origin origin = { .who = RANGE_SCOPE_ANY };
	bool is_sample = event->header.type == PERF_RECORD_SAMPLE;
	/* Swapping a word has exchanged its halves. */
	int low = session->header.needs_swap;
	u64 *word = (u64 *)event, type;
	struct evsel *evsel;
	size_t nr;

	if (event->header.type >= PERF_RECORD_USER_TYPE_START || !session->evlist ||
	    evlist__empty(session->evlist))
		return origin;

	evsel = evlist__event2evsel(session->evlist, event);
	if (!evsel || (!is_sample && !evsel->core.attr.sample_id_all))
		return origin;

	type = evsel->core.attr.sample_type & ~(is_sample ? 0 : ONLY_IN_SAMPLES);
	nr = BEFORE_TID(type) + WORDS(type, TID) + WORDS(type, TIME) + BEFORE_CPU(type) +
	     WORDS(type, CPU) + WORDS(type, PERIOD);
	if (nr >= event->header.size / sizeof(u64))
		return origin;

	origin.evsel = evsel;
	if (type & PERF_SAMPLE_PERIOD)
		origin.period = word[nr];

	word += is_sample ? 1 + (size_t)BEFORE_TID(type) : event->header.size / sizeof(u64) - nr;
	if (type & PERF_SAMPLE_TID) {
		origin.who.pid = ((u32 *)word)[low];
		origin.who.tid = ((u32 *)word)[!low];
		word++;
	}
	if (type & PERF_SAMPLE_TIME)
		origin.time = word++;
	if (type & PERF_SAMPLE_CPU)
		origin.who.cpu = ((u32 *)(word + BEFORE_CPU(type)))[low];
	return origin;
}
