// SPDX-License-Identifier: GPL-2.0
/*
 * The records of a file in the order of their times. As in ordered-events.c, a
 * record is safe to hand out once two rounds have ended since a later one was read.
 *
 * Records without a time describe what was there before, and go out first; or
 * they are totals, and go out last.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "multi/heap.h"
#include "multi/reader.h"
#include "multi/recording.h"
#include "multi/sorter.h"
#include "session.h"
#include "time/origin.h"

/* In a file without rounds, records are sorted only with those within so many bytes. */
#define MAX_HELD	(128U << 20)

/* Later than any stamp, but before the sums of --off-cpu. */
#define TIME_OF_TOTALS	((u64)INT64_MAX + 1)

/**
 * struct recording_sorter - the records of a file that have been read and not taken.
 * @reader: reads more, or is NULL at the end.
 * @rec: the file.
 * @session: knows their events.
 * @early: copies of those that go out first.
 * @timed: copies of the others.
 * @nr_read: keeps records of one time in their order.
 * @held: the size of the copies.
 * @latest: the highest stamp so far.
 * @round: @latest at the end of the last round.
 * @safe: @latest at the end of the round before it.
 */
struct recording_sorter {
	struct recording_reader	*reader;
	struct recording	*rec;
	struct perf_session	*session;
	struct time_heap	early;
	struct time_heap	timed;
	u64			nr_read;
	size_t			held;
	u64			latest;
	u64			round;
	u64			safe;
};

/* Return: the time of a record, or 0 if it has none. */
u64 perf_session__stamp(struct perf_session *session, union perf_event *event)
{
	u64 *time = perf_session__origin(session, event).time;

	return time && *time != UINT64_MAX ? *time : 0;
}

/* Does @event add up something over all of its file? */
bool perf_event__is_total(const union perf_event *event, u64 stamp)
{
	if (perf_event__updates_total(event))
		return true;
	return !stamp && (event->header.type == PERF_RECORD_LOST_SAMPLES ||
			  event->header.type == PERF_RECORD_READ);
}

/* Return: the sorter, or an ERR_PTR(). */
struct recording_sorter *recording_sorter__new(struct recording *rec, struct perf_session *session)
{
	struct recording_reader *reader = recording_reader__new(rec);
	struct recording_sorter *sorter;

	if (IS_ERR(reader))
		return ERR_CAST(reader);

	sorter = zalloc(sizeof(*sorter));
	if (!sorter) {
		recording_reader__delete(reader);
		return ERR_PTR(-ENOMEM);
	}

	sorter->reader = reader;
	sorter->rec = rec;
	sorter->session = session;
	return sorter;
}

void recording_sorter__delete(struct recording_sorter *sorter)
{
	while (sorter->early.nr || sorter->timed.nr)
		free(recording_sorter__take(sorter));

	time_heap__exit(&sorter->early);
	time_heap__exit(&sorter->timed);
	if (sorter->reader)
		recording_reader__delete(sorter->reader);
	free(sorter);
}

static int hold(struct recording_sorter *sorter, union perf_event *event)
{
	struct timed entry = {
		.time	= perf_session__stamp(sorter->session, event),
		.order	= sorter->nr_read++,
		.item	= memdup(event, event->header.size),
	};

	/* One wild stamp must not make all later records seem safe. */
	if (entry.time <= sorter->rec->span.end + NSEC_PER_SEC)
		sorter->latest = max(sorter->latest, entry.time);
	if (perf_event__is_total(event, entry.time))
		entry.time = TIME_OF_TOTALS;

	if (!entry.item || time_heap__push(entry.time ? &sorter->timed : &sorter->early, entry)) {
		free(entry.item);
		return -ENOMEM;
	}
	sorter->held += event->header.size;
	return 0;
}

/* A reader would stop at a record that does not fit its event, and lose all after it. */
static bool is_sound(struct recording_sorter *sorter, union perf_event *event)
{
	struct recording *rec = sorter->rec;
	struct perf_sample sample;
	int err;

	if (event->header.type >= PERF_RECORD_USER_TYPE_START)
		return true;

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(sorter->session->evlist, event, &sample);
	perf_sample__exit(&sample);

	if (err && !rec->damaged)
		pr_warning("WARNING: %s has damaged records, which are left out.\n", rec->path);
	rec->damaged |= err != 0;
	return !err;
}

static int read_more(struct recording_sorter *sorter)
{
	union perf_event *event;
	int ret = recording_reader__next(sorter->reader, &event);

	if (ret <= 0) {
		recording_reader__delete(sorter->reader);
		sorter->reader = NULL;
		return ret;
	}

	if (event->header.type != PERF_RECORD_FINISHED_ROUND)
		return is_sound(sorter, event) ? hold(sorter, event) : 0;

	sorter->safe = sorter->round;
	sorter->round = sorter->latest;
	return 0;
}

/**
 * recording_sorter__peek - read on until the next record is known.
 * @sorter: the sorter.
 * @time: set to its time; or if it has none, to that of its neighbour.
 *
 * Return: 1 if there is one, 0 at the end, or a negative errno.
 */
int recording_sorter__peek(struct recording_sorter *sorter, u64 *time)
{
	const struct time_heap *timed = &sorter->timed;

	while (sorter->reader && sorter->held < MAX_HELD &&
	       (!timed->nr || timed->entry->time > sorter->safe)) {
		int err = read_more(sorter);

		if (err)
			return err;
	}

	*time = timed->nr ? timed->entry->time : sorter->latest;
	if (*time == TIME_OF_TOTALS || (sorter->early.nr && *time > sorter->latest))
		*time = sorter->latest;
	return timed->nr || sorter->early.nr;
}

/* Return: the record that recording_sorter__peek() has found, to be freed. */
union perf_event *recording_sorter__take(struct recording_sorter *sorter)
{
	struct time_heap *heap = sorter->early.nr ? &sorter->early : &sorter->timed;
	union perf_event *event = time_heap__pop(heap).item;

	sorter->held -= event->header.size;
	return event;
}
