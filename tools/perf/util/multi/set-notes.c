// SPDX-License-Identifier: GPL-2.0
/* What a set says of its switches and its tasks: the notes of each of its files, put together. */
#include <linux/kernel.h>

#include "evlist.h"
#include "evsel.h"
#include "multi/reader.h"
#include "multi/set.h"
#include "requests/events.h"
#include "requests/gaps.h"
#include "session.h"
#include "time/origin.h"
#include "time/tasks.h"

static int find_gaps(void *finder, struct perf_session *session, union perf_event *event)
{
	struct event_origin origin = perf_session__origin(session, event);

	return gap_finder__add(finder, session, event, &origin);
}

/* Add those of the used files to @notes. Return: 0 or a negative errno. */
int recording_set__notes(struct recording_set *set, struct notes *notes)
{
	struct evsel *evsel = evlist__switch_event(set->session->evlist);
	struct gap_finder finder = {};
	struct time_range times = {};
	int err = 0;

	for (size_t i = 0; !err && i < set->nr; i++) {
		struct recording *next = i + 1 < set->nr ? set->files[i + 1] : NULL;
		struct recording *rec = set->files[i];
		u32 nr_ids = evsel && rec->nr_events ? rec->events[evsel->core.idx].nr_ids : 0;

		if (!rec->used)
			continue;

		time_range__widen(&times, rec->span.start);
		time_range__widen(&times, rec->span.end);
		err = recording__scan(rec, set->session, find_gaps, &finder);

		/* Rotated files without notes are one recording for as long as none is missing. */
		if (err || (!gap_finder__is_noted(&finder) && next && next->used &&
			    next->run == rec->run && next->span.start <= rec->span.end))
			continue;

		err = gap_finder__finish(&finder, set->session, times, rec->map, nr_ids, notes);
		gap_finder__exit(&finder);
		times = (struct time_range){};
	}
	gap_finder__exit(&finder);
	return err;
}

static int find_task(void *table, struct perf_session *session, union perf_event *event)
{
	u64 *time = event->header.type == PERF_RECORD_SAMPLE ? NULL :
		    perf_session__origin(session, event).time;

	return task_table__add(table, event, time ? *time : 0);
}

/* Add the records of all its files to @table. Return: 0 or a negative errno. */
int recording_set__list_tasks(struct recording_set *set, struct task_table *table)
{
	int err = 0;

	for (size_t i = 0; !err && i < set->nr; i++)
		err = recording__scan(set->files[i], set->session, find_task, table);
	return err;
}
