// SPDX-License-Identifier: GPL-2.0
/* Sort the samples of a recording into two sides, and keep those of each range apart. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "addr_location.h"
#include "evlist.h"
#include "evsel.h"
#include "hist.h"
#include "requests/chance.h"
#include "requests/sides.h"
#include "session.h"
#include "time/origin.h"
#include "time/owning-map.h"

#define MAX_BLOCKS	256

static size_t cell_hash(long key, void *ctx __maybe_unused)
{
	const struct side_cell *cell = (void *)key;

	return (size_t)cell->entry * 31 + 2 * cell->unit + cell->side;
}

static bool cell_equal(long left, long right, void *ctx __maybe_unused)
{
	const struct side_cell *a = (void *)left, *b = (void *)right;

	return a->entry == b->entry && a->side == b->side && a->unit == b->unit;
}

/**
 * sides__init - prepare to compare.
 * @sides: needs sides__exit() before the session is deleted, even after a failure.
 * @view: has the ranges of the first side, and a session that is yet to be processed.
 * @versus: has those of the second, or "rest".
 *
 * Return: 0, or an error that has been reported.
 */
int sides__init(struct sides *sides, struct time_view *view, const struct time_opts *versus)
{
	int err;

	*sides = (struct sides){ .side[0].view = view };
	owning_map__init(&sides->entries);
	hashmap__init(&sides->cells, cell_hash, cell_equal, NULL);
	err = sampled__read(&sides->recording, view->session->data);
	if (err || !strcasecmp(versus->time_str, "rest"))
		return err;

	sides->side[1].view = &sides->other;
	return time_view__attach_versus(&sides->other, view, versus);
}

void sides__exit(struct sides *sides)
{
	time_view__close(&sides->other);
	sampled__exit(&sides->recording);
	owning_map__exit(&sides->cells);
	owning_map__exit(&sides->entries);
	free(sides->side[0].sampled);
	free(sides->side[1].sampled);
}

static u64 block_length(struct time_view *view)
{
	const struct time_ranges *ranges =
		&time_selection__spec(time_view__selection(view))->ranges;
	struct time_range whole = time_clock__bounds((struct time_clock){}, view->session);
	double sum = 0;

	for (u32 i = 0; i < ranges->nr; i++) {
		if (ranges->range[i].start && ranges->range[i].end != TIME_RANGE_OPEN_END)
			sum += ranges->range[i].end - ranges->range[i].start;
	}
	sum = min(sum / ranges->nr * RANGES_PER_BLOCK, (double)INT64_MAX);
	return max((u64)sum, (whole.end - whole.start) / MAX_BLOCKS) ?: NSEC_PER_MSEC;
}

/* The ranges of a pipe are known only once its samples begin. */
static int prepare(struct sides *sides)
{
	struct side *second = &sides->side[1];

	for (struct side *side = sides->side; side <= second && side->view; side++) {
		const struct time_selection *selection = time_view__selection(side->view);

		if (!selection)
			return side->view->err;

		side->sampled = calloc(time_selection__nr_groups(selection), sizeof(bool));
		if (!side->sampled)
			return -ENOMEM;
	}

	if (!second->view || time_view__nr_ranges(second->view) == 1)
		second->block = block_length(sides->side[0].view);
	return 0;
}

/* A sample on its way into the cells of the units that it lies in. */
struct addition {
	struct sides		*sides;
	struct side_cell	cell;
	u64			period;
	struct time_range	wait;
};

static int add_to_unit(u32 unit, const struct time_range *range, void *arg)
{
	struct addition *addition = arg;
	struct side_cell *cell;

	addition->cell.unit = unit;
	if (!hashmap__find(&addition->sides->cells, &addition->cell, &cell)) {
		cell = malloc(sizeof(*cell));
		if (cell)
			*cell = addition->cell;
		if (!cell || hashmap__add(&addition->sides->cells, cell, cell)) {
			free(cell);
			return -ENOMEM;
		}
	}

	if (range && addition->wait.start < addition->wait.end)
		cell->period += min(range->end, addition->wait.end) -
				max(range->start, addition->wait.start);
	else
		cell->period += addition->period;
	return 0;
}

static int add_to_side(struct sides *sides, int number, struct addr_location *al,
		       struct perf_sample *sample)
{
	struct evsel *evsel = evlist__id2evsel(sides->side[0].view->session->evlist, sample->id);
	struct addition addition = { sides, .cell.side = number, .period = sample->period };
	struct time_range moment = { sample->time, sample->time };
	struct range_scope who = perf_sample__scope(sample);
	const struct side *side = &sides->side[number];
	struct side_entry *entry;
	struct hist_entry *he;

	sample->time = time_view__show(sides->side[0].view, sample->time);
	he = hists__add_entry(evsel__hists(evsel), al, NULL, NULL, NULL, NULL, sample, true);
	entry = he ? owning_map__get(&sides->entries, (long)he, sizeof(*entry)) : NULL;
	if (!entry)
		return -ENOMEM;

	entry->he = he;
	entry->sides[number].period += sample->period;
	entry->sides[number].samples++;
	addition.cell.entry = entry;
	if (side->block)
		return add_to_unit(moment.start / side->block, NULL, &addition);

	addition.wait = time_view__wait(side->view);
	addition.wait = time_clock__convert_range(time_view__range_clock(side->view),
						  addition.wait.end ? addition.wait : moment);
	return time_selection__walk(time_view__selection(side->view), &who, addition.wait,
				    add_to_unit, &addition);
}

/* Are the ranges of @side about the task of @sample? */
static bool is_about(struct side *side, const struct perf_sample *sample)
{
	struct range_scope who = perf_sample__scope(sample);
	u32 groups[RANGE_MAX_GROUPS];
	int nr = time_selection__groups(time_view__selection(side->view), &who, groups);

	for (int i = 0; i < nr; i++)
		side->sampled[groups[i]] = true;
	return nr;
}

static bool names_tasks(const struct side *side)
{
	return side->view && time_selection__any_names(time_view__selection(side->view),
						       RANGE_PID | RANGE_TID | RANGE_CPU);
}

/* For each sample, wherever it is. Return: 0 or a negative errno. */
int sides__add(struct sides *sides, struct addr_location *al, const struct perf_sample *sample)
{
	int err = sides->side[0].sampled ? 0 : prepare(sides);
	u64 rest = sample->period;
	bool about[2] = {};

	for (int i = 0; !err && i < 2; i++)
		about[i] = !sides->side[i].view || is_about(&sides->side[i], sample);

	/* Spread over its addresses, a stripped library would stand out nowhere. */
	if (!al->sym)
		al->addr = 0;

	for (int i = 0; !err && i < 2; i++) {
		struct side *side = &sides->side[i];
		struct perf_sample part = *sample;

		/* A side that names no tasks has those of the other. */
		if (!about[i] || (!about[!i] && !names_tasks(side)))
			continue;

		if (!side->view) {
			part.period = rest;
			if (rest && !time_is_summary(part.time))
				err = add_to_side(sides, i, al, &part);
		} else if (time_view__selects(side->view, &part)) {
			rest -= part.period;
			err = add_to_side(sides, i, al, &part);
		} else {
			err = side->view->err;
		}
	}
	return err;
}

/* After the last sample. Return: 0 or a negative errno. */
int sides__finish(struct sides *sides)
{
	return time_view__finish(sides->side[1].view, 0) ?:
	       sides->side[0].sampled ? 0 : prepare(sides);
}

/* A log has more than was recorded. Does the recording have all of the range @unit? */
bool sides__counts(const struct sides *sides, int side, u32 unit)
{
	struct time_view *view = sides->side[side].view;
	u32 group = time_selection__group_of(time_view__selection(view), unit);

	return sides->side[side].sampled[group] &&
	       sampled__has_range(&sides->recording, view, unit);
}
