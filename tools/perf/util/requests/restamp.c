// SPDX-License-Identifier: GPL-2.0
/* Make a recording look as if it had been made in the clock of a view. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "clock/map.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "requests/restamp.h"
#include "session.h"
#include "time-utils.h"
#include "time/calendar.h"
#include "time/origin.h"
#include "time/tasks.h"
#include "time/view.h"

/* Readers sort by the stamps, so fail if the clock was set back before record time @end. */
int restamp__check(const struct time_view *view, u64 end)
{
	const struct time_clock *shown = time_view__clock(view);
	clockid_t id = shown->id;
	int clock = snapshot_clock__of(id);
	char date[48];

	if (!shown->set || (id != CLOCK_REALTIME && id != CLOCK_TAI))
		return 0;

	for (u32 i = 1; i < shown->map->nr; i++) {
		const struct clock_snapshot *snap = &shown->map->snapshots[i], *prev = snap - 1;

		if (!(snap->flags & SNAPSHOT_F_STEP) || prev->time >= end ||
		    (s64)(snap->clock[clock] - prev->clock[clock]) >=
		    clock_snapshot__elapsed(prev, snap))
			continue;

		date__scnprintf(prev->clock[SNAPSHOT_REAL], date, sizeof(date));
		ui__error("The %s clock was set back just after %s, so its stamps would be out of order.\n"
			  "Use --clock mono, or a --time that ends before then.\n",
			  clockid_name(id), date);
		return -EINVAL;
	}
	return 0;
}

/* In a file, an attribute that names no clock stands for the local one. */
static void name_clock(struct perf_event_attr *attr, clockid_t id)
{
	attr->use_clockid = id != CLOCKID_LOCAL;
	attr->clockid = id != CLOCKID_LOCAL ? id : 0;
}

/* Rewrite @event in place. Return: false if it describes the old clock, and must go. */
bool restamp__record(struct time_view *view, union perf_event *event)
{
	u64 *time = perf_session__origin(view->session, event).time;
	struct task_life note;

	if (time)
		*time = time_view__show(view, *time);
	if (task_note__read(&note, event))
		task_note__restamp(event, time_view__show(view, note.time.start));

	switch (event->header.type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event->fork.time = time_view__show(view, event->fork.time);
		return true;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		event->throttle.time = time_view__show(view, event->throttle.time);
		return true;
	case PERF_RECORD_HEADER_ATTR:
		if (event->attr.attr.size >= PERF_ATTR_SIZE_VER3)
			name_clock(&event->attr.attr, view->opts.clock.id);
		return true;
	case PERF_RECORD_HEADER_FEATURE:
		/* An empty one marks the end of the features. */
		return event->feat.feat_id != HEADER_CLOCK_DATA ||
		       event->header.size <= sizeof(event->feat);
	default:
		return event->header.type != PERF_RECORD_TIME_CONV;
	}
}

static int rebase(const struct clock_map *old, struct clock_map *map)
{
	int clock = snapshot_clock__of(map->clockid), err = 0;

	map->posix_only = old->posix_only;
	map->host = old->host;
	if (old->pair_only)
		return clock_map__set_pair(map, map->clockid, old->snapshots->clock[clock],
					   old->ref_tod);

	for (u32 i = 0; !err && i < old->nr; i++) {
		struct clock_snapshot snap = old->snapshots[i];

		snap.time = snap.clock[clock];
		err = clock_map__add(map, &snap, 1);
	}
	return err;
}

/* Rewrite the session's events and snapshots, after the last record. */
int restamp__header(struct time_view *view)
{
	const struct time_clock *shown = time_view__clock(view);
	struct perf_env *env = &view->session->header.env;
	struct clock_map *map, old;
	struct evsel *evsel;
	int err;

	if (!shown->set)
		return 0;

	map = clock_map__new(shown->id);
	err = map ? rebase(shown->map, map) : -ENOMEM;
	if (!err) {
		evlist__for_each_entry(view->session->evlist, evsel)
			name_clock(&evsel->core.attr, shown->id);

		/* The view points at the session's map, so exchange the contents. */
		old = *env->clock.map;
		*env->clock.map = *map;
		*map = old;
		env->clock.clockid = shown->id;
	}
	clock_map__delete(map);
	return err;
}
