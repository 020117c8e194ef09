// SPDX-License-Identifier: GPL-2.0
/*
 * The records of a file in the order of their times. As in a session, a record
 * is safe to hand out once two rounds have ended since a later one was read.
 *
 * Records without a time describe what was there before, and go out first; or
 * they are totals, and go out last.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "multi/reader.h"
#include "multi/recording.h"
#include "multi/sorter.h"
#include "session.h"
#include "time/origin.h"

/* In a file without rounds, records are sorted only with those within so many bytes. */
#define MAX_HELD	(128U << 20)

/*
 * A round has a run of records from each CPU, and queueing a run takes a walk
 * along the whole queue. So the runs are dealt out among this many queues.
 */
#define NR_QUEUES	16

/* Later than any stamp, but before the sums of --off-cpu. */
#define TIME_OF_TOTALS	((u64)INT64_MAX + 1)

/**
 * struct recording_sorter - the records of a file that have been read and not taken.
 * @early: those that go out first.
 * @timed: the others. The file_offset of each is its place among those read.
 * @first: the one of @timed that has the earliest, or NULL if all are empty.
 * @nr_read: how many have been read.
 * @nr_runs: how often their time has gone back.
 * @previous: the time of the one that was read last.
 * @held: the size of all that are queued.
 * @latest: the highest stamp so far.
 * @round: @latest at the end of the last round.
 * @safe: @latest at the end of the round before it.
 * @at_end: there are no more to read.
 * @reader: reads them.
 */
struct recording_sorter {
	struct ordered_events	early;
	struct ordered_events	timed[NR_QUEUES];
	struct ordered_events	*first;
	u64			nr_read;
	u32			nr_runs;
	u64			previous;
	size_t			held;
	u64			latest;
	u64			round;
	u64			safe;
	bool			at_end;
	struct recording_reader	reader;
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

/* A queue is only flushed when it cannot grow. Records cannot be handed out then. */
static int out_of_memory(struct ordered_events *oe __maybe_unused,
			 struct ordered_event *event __maybe_unused)
{
	return -ENOMEM;
}

/* Return: the sorter, or an ERR_PTR(). */
struct recording_sorter *recording_sorter__new(struct recording *rec, struct perf_session *session)
{
	struct recording_sorter *sorter = zalloc(sizeof(*sorter));
	int err = sorter ? recording_reader__init(&sorter->reader, rec, session) : -ENOMEM;

	if (err) {
		free(sorter);
		return ERR_PTR(err);
	}

	ordered_events__init(&sorter->early, out_of_memory, NULL);
	ordered_events__set_copy_on_queue(&sorter->early, true);
	for (int i = 0; i < NR_QUEUES; i++) {
		ordered_events__init(&sorter->timed[i], out_of_memory, NULL);
		ordered_events__set_copy_on_queue(&sorter->timed[i], true);
	}
	return sorter;
}

void recording_sorter__delete(struct recording_sorter *sorter)
{
	ordered_events__free(&sorter->early);
	for (int i = 0; i < NR_QUEUES; i++)
		ordered_events__free(&sorter->timed[i]);
	if (!sorter->at_end)
		recording_reader__exit(&sorter->reader);
	free(sorter);
}

static const struct ordered_event *head_of(const struct ordered_events *queue)
{
	return list_first_entry(&queue->events, struct ordered_event, list);
}

/* Make @queue the first one if its earliest record precedes that of the first so far. */
static void consider(struct recording_sorter *sorter, struct ordered_events *queue)
{
	const struct ordered_event *a = head_of(queue), *b;

	if (!queue->nr_events)
		return;

	b = head_of(sorter->first ?: queue);
	if (a->timestamp != b->timestamp ? a->timestamp < b->timestamp :
					   a->file_offset <= b->file_offset)
		sorter->first = queue;
}

static int hold(struct recording_sorter *sorter, union perf_event *event)
{
	u64 time = perf_session__stamp(sorter->reader.session, event);
	struct ordered_events *queue;
	int err;

	/* One wild stamp must not make all later records seem safe. */
	if (time <= sorter->reader.rec->span.end + NSEC_PER_SEC)
		sorter->latest = max(sorter->latest, time);
	if (perf_event__is_total(event, time))
		time = TIME_OF_TOTALS;

	/* A queue takes no time of 0, and keeps records of one time in their order. */
	sorter->held += event->header.size;
	if (!time)
		return ordered_events__queue(&sorter->early, event, 1, 0, /*file_path=*/NULL);

	sorter->nr_runs += time < sorter->previous;
	sorter->previous = time;
	queue = &sorter->timed[sorter->nr_runs % NR_QUEUES];
	err = ordered_events__queue(queue, event, time, sorter->nr_read++, /*file_path=*/NULL);
	consider(sorter, queue);
	return err;
}

/* perf report would stop at a record that it cannot parse, and lose all after it. */
static bool is_sound(struct recording_sorter *sorter, union perf_event *event)
{
	struct recording *rec = sorter->reader.rec;
	struct perf_sample sample;
	int err;

	if (event->header.type >= PERF_RECORD_USER_TYPE_START)
		return true;

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(sorter->reader.session->evlist, event, &sample);
	perf_sample__exit(&sample);

	if (err && !rec->damaged)
		pr_warning("WARNING: %s has damaged records, which are left out.\n", rec->path);
	rec->damaged |= err != 0;
	return !err;
}

static int read_more(struct recording_sorter *sorter)
{
	union perf_event *event;
	int ret = recording_reader__next(&sorter->reader, &event);

	if (ret <= 0) {
		recording_reader__exit(&sorter->reader);
		sorter->at_end = true;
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
 * @time: set to its time; or if it has none, to that of the nearest record that has.
 *
 * Return: 1 if there is one, 0 at the end, or a negative errno.
 */
int recording_sorter__peek(struct recording_sorter *sorter, u64 *time)
{
	while (!sorter->at_end && sorter->held < MAX_HELD &&
	       (!sorter->first || head_of(sorter->first)->timestamp > sorter->safe)) {
		int err = read_more(sorter);

		if (err)
			return err;
	}

	*time = sorter->first ? head_of(sorter->first)->timestamp : sorter->latest;
	if (*time == TIME_OF_TOTALS || (sorter->early.nr_events && *time > sorter->latest))
		*time = sorter->latest;
	return sorter->first || sorter->early.nr_events;
}

/* Return: the record that recording_sorter__peek() has found, to be freed. */
union perf_event *recording_sorter__take(struct recording_sorter *sorter)
{
	struct ordered_events *queue = sorter->early.nr_events ? &sorter->early : sorter->first;
	union perf_event *event = ordered_events__pop(queue);

	sorter->first = NULL;
	for (int i = 0; i < NR_QUEUES; i++)
		consider(sorter, &sorter->timed[i]);

	sorter->held -= event->header.size;
	return event;
}
