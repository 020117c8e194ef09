// SPDX-License-Identifier: GPL-2.0
/* A range without samples shows that nothing ran only if the recording would have them. */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "clock/feature.h"
#include "compress.h"
#include "data.h"
#include "requests/feed.h"
#include "requests/gaps.h"
#include "requests/sampled.h"
#include "session.h"
#include "time/origin.h"
#include "time/view.h"
#include "tool.h"

/* A conversion to another clock and back can be off by this much. */
#define ROUNDING_NS	10

static int kept_cmp(const void *left, const void *right)
{
	const struct note *a = left, *b = right;

	return range_scope__cmp(&a->who, &b->who) ?: COMPARE(a->time.start, b->time.start);
}

/* Move the ranges of an excerpt from @notes to @kept, which is empty. */
static int take_kept(struct notes *kept, struct notes *notes)
{
	size_t nr = 0;

	notes__for_each(notes, note) {
		if (note->kind != NOTE_SAMPLED)
			notes->note[nr++] = *note;
		else if (notes__add(kept, *note))
			return -ENOMEM;
	}
	notes->nr = nr;
	if (!kept->nr)
		return 0;

	qsort(kept->note, kept->nr, sizeof(*kept->note), kept_cmp);
	nr = 0;
	notes__for_each(kept, note) {
		struct note *last = &kept->note[nr];

		if (range_scope__cmp(&last->who, &note->who) || note->time.start > last->time.end)
			kept->note[++nr] = *note;
		else
			last->time.end = max(last->time.end, note->time.end);
	}
	kept->nr = nr + 1;
	return 0;
}

static int covers(const void *key, const void *member)
{
	const struct note *range = key, *kept = member;
	bool early = time__later(range->time.start, ROUNDING_NS) < kept->time.start;
	bool late = range->time.end > time__later(kept->time.end, ROUNDING_NS);

	return range_scope__cmp(&range->who, &kept->who) ?: (early ? -1 : late);
}

/* A range of the excerpt that leaves some of the ids open will do too. */
static bool is_kept(const struct notes *kept, struct note range)
{
	for (int kind = 0; kept->nr && kind < RANGE_NR_KINDS; kind++) {
		struct note key = range;

		key.who.pid = kind & RANGE_PID ? key.who.pid : RANGE_ANY;
		key.who.tid = kind & RANGE_TID ? key.who.tid : RANGE_ANY;
		key.who.cpu = kind & RANGE_CPU ? key.who.cpu : RANGE_ANY;
		if (bsearch(&key, kept->note, kept->nr, sizeof(key), covers))
			return true;
	}
	return !kept->nr;
}

static u64 record_time(const struct time_clock *clock, u64 time)
{
	if (!clock->set || !time || time == TIME_RANGE_OPEN_END)
		return time;
	return clock_map__time_of(clock->map, clock->id, time);
}

static struct note note_of_range(struct time_view *view, u32 number)
{
	const struct time_selection *selection = time_view__selection(view);
	struct time_range range = time_selection__spec(selection)->ranges.range[number];
	const struct time_clock *clock = time_view__range_clock(view);
	struct note note = note__of(NOTE_SAMPLED, record_time(clock, range.start),
				    record_time(clock, range.end));

	note.who = time_selection__scope(selection, number);
	return note;
}

/* Add to @notes that only the samples of @view are left. Return: 0 or -ENOMEM. */
int notes__cut_samples(struct notes *notes, struct time_view *view)
{
	struct notes kept = {};
	int err = take_kept(&kept, notes) ?: notes__add(notes, note__of(NOTE_SAMPLED, 0, 0));

	for (u32 i = 0; !err && time_view__selection(view) && i < time_view__nr_ranges(view); i++) {
		struct note range = note_of_range(view, i);

		err = is_kept(&kept, range) ? notes__add(notes, range) : 0;
	}
	notes__exit(&kept);
	return err;
}

struct scan {
	struct perf_session	*session;
	struct gap_finder	finder;
};

static int take_record(void *arg, union perf_event *event)
{
	struct scan *scan = arg;
	struct event_origin origin = perf_session__origin(scan->session, event);

	return gap_finder__add(&scan->finder, scan->session, event, &origin);
}

/* Read the file of @input in a session of its own. Return: 0 or a negative errno. */
int sampled__read(struct sampled *sampled, const struct perf_data *input)
{
	struct perf_data data = { .path = input->path, .mode = input->mode, .force = input->force };
	struct notes notes = {}, no_breaks = {};
	struct scan scan = {};
	struct perf_tool tool;
	int err;

	perf_tool__init(&tool, /*ordered_events=*/false);
	scan.session = perf_session__new(&data, &tool);
	if (IS_ERR(scan.session))
		return PTR_ERR(scan.session);

	zstd_init(&scan.session->zstd_data, 0);
	err = perf_session__feed(scan.session, take_record, &scan) ?:
	      gap_finder__finish(&scan.finder, scan.session,
				 time_clock__bounds((struct time_clock){}, scan.session),
				 perf_session__clock_map(scan.session), 0, &notes) ?:
	      take_kept(&sampled->kept, &notes) ?:
	      watched__init(&sampled->watched, &notes, &no_breaks);

	notes__exit(&notes);
	gap_finder__exit(&scan.finder);
	zstd_fini(&scan.session->zstd_data);
	perf_session__delete(scan.session);
	return err;
}

/* Does the recording have every sample of a range of @view? An open end is its own. */
bool sampled__has_range(const struct sampled *sampled, struct time_view *view, u32 number)
{
	const struct time_ranges *outside = &sampled->watched.by_doubt[DOUBT_OUTSIDE];
	struct note range = note_of_range(view, number);
	struct time_range time = range.time;

	time.start = time.start ?: time__later(outside->span[0].end, 1);
	if (time.end == TIME_RANGE_OPEN_END)
		time.end = outside->span[outside->nr_spans - 1].start - 1;

	for (enum doubt doubt = DOUBT_OUTSIDE; doubt <= DOUBT_LOST; doubt++) {
		if (time_ranges__meet(&sampled->watched.by_doubt[doubt], time))
			return false;
	}
	return time.start <= time.end && !time_ranges__meet(&sampled->watched.unsampled, time) &&
	       is_kept(&sampled->kept, range);
}

void sampled__exit(struct sampled *sampled)
{
	watched__exit(&sampled->watched);
	notes__exit(&sampled->kept);
}
