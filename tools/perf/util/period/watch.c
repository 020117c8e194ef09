// SPDX-License-Identifier: GPL-2.0
/* Notice throttling while recording: a pipe cannot be read back afterwards */
#include "period/watch.h"

#include <string.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <internal/mmap.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "period/count.h"
#include "strbuf.h"
#include "time-utils.h"

void throttle_watch__init(struct throttle_watch *watch)
{
	mutex_init(&watch->lock);
	watch->start = rdclock();
}

/*
 * An event that is counted in software is throttled only if one hit makes several
 * samples. Nothing else limits its rate, so that is where a scan would cost most.
 */
static bool may_be_throttled(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (evsel__is_dummy_event(evsel))
		return false;
	if (attr->freq || evsel__is_clock(evsel))
		return true;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return !(attr->sample_type & PERF_SAMPLE_PERIOD);
	return attr->type != PERF_TYPE_SOFTWARE;
}

/* Call this once the events are open, and so have their final attributes. */
void throttle_watch__start(struct throttle_watch *watch, struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		watch->needed |= may_be_throttled(evsel);
}

/* Records are aligned to a u64, so that much is never split by the end of the ring. */
static const void *ring_word(const struct perf_mmap *map, u64 pos)
{
	return map->base + page_size + (pos & map->mask);
}

/*
 * Where the records end that have the type and the size of the one at @pos. As
 * the step is known, the CPU need not wait for one header to load the next.
 */
static u64 end_of_run(const struct perf_mmap *map, u64 pos)
{
	const struct perf_event_header *next = ring_word(map, pos), first = *next;

	do {
		pos += first.size;
		next = ring_word(map, pos);
	} while (pos < map->end && next->type == first.type && next->size == first.size);
	return pos;
}

/*
 * Call this from the callback of perf_mmap__push(), while the kernel cannot yet
 * reuse the data. If that comes in two pieces, both are scanned with the second.
 * An overwritable ring holds only the end of the story, and is left alone.
 */
int throttle_watch__scan(struct throttle_watch *watch, struct evlist *evlist,
			 const struct perf_mmap *map)
{
	u64 pos = map->prev;
	int err = 0;

	if (!watch->needed || map->overwrite || map->start != map->end)
		return 0;

	while (pos < map->end && !err) {
		const struct perf_event_header *header = ring_word(map, pos);
		struct perf_record_throttle record;

		if (!header->size)
			break;
		if (header->type != PERF_RECORD_THROTTLE &&
		    header->type != PERF_RECORD_UNTHROTTLE) {
			pos = end_of_run(map, pos);
			continue;
		}

		for (size_t i = 0; i < sizeof(record); i += sizeof(u64))
			memcpy((void *)&record + i, ring_word(map, pos + i), sizeof(u64));

		mutex_lock(&watch->lock);
		err = throttles__add(&watch->throttles, evlist, &record);
		mutex_unlock(&watch->lock);
		pos += header->size;
	}
	return err;
}

/* Call this once the rings are drained, with the events still open. */
void throttle_watch__warn(struct throttle_watch *watch, struct evlist *evlist)
{
	u64 elapsed = rdclock() - watch->start;
	struct strbuf sb = STRBUF_INIT;
	struct event_count count;
	struct evsel *evsel;
	int limit;

	evlist__for_each_entry(evlist, evsel) {
		if (throttles__nr(&watch->throttles, evsel))
			throttles__describe(&watch->throttles, evsel,
					    evsel__read_count(evsel, &count) ? NULL : &count,
					    elapsed, &sb);
	}

	if (sb.len) {
		strbuf_addstr(&sb, "Sample less often, with a lower -F or a higher -c,\n"
				   "or raise kernel.perf_event_max_sample_rate");
		if (!sysctl__read_int("kernel/perf_event_max_sample_rate", &limit))
			strbuf_addf(&sb, " (now %d)", limit);
		ui__warning("%s.\nThe kernel lowers that limit when samples take too long.\n",
			    sb.buf);
	}
	strbuf_release(&sb);
}

void throttle_watch__exit(struct throttle_watch *watch)
{
	throttles__exit(&watch->throttles);
	mutex_destroy(&watch->lock);
}
