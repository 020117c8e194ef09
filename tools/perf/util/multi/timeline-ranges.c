// SPDX-License-Identifier: GPL-2.0
/* --time on a time line. Its ranges are dates, which mean the same on every host. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "clock/map.h"
#include "debug.h"
#include "evlist.h"
#include "multi/timeline.h"
#include "session.h"
#include "time/file.h"

/* If the clock was stepped within @times, the extreme positions need not be at its ends. */
static struct time_range positions_of(const struct timeline_source *source, struct time_range times)
{
	const struct clock_map *map = source->set->map;
	struct time_range hull = {};
	u32 lo = 0, hi = map->nr;

	time_range__widen(&hull, timeline_source__position(source, times.start));
	if (times.start == times.end)
		return hull;

	while (lo < hi) {
		u32 mid = lo + (hi - lo) / 2;

		if (map->snapshots[mid].time < times.start)
			lo = mid + 1;
		else
			hi = mid;
	}
	for (; lo < map->nr && map->snapshots[lo].time <= times.end; lo++) {
		u64 time = map->snapshots[lo].time;

		time_range__widen(&hull, timeline_source__position(source, time - 1));
		time_range__widen(&hull, timeline_source__position(source, time));
	}
	time_range__widen(&hull, timeline_source__position(source, times.end));
	return hull;
}

static void find_extent(struct timeline *tl, bool only_used)
{
	tl->extent = (struct time_range){};

	for (size_t i = 0; i < tl->nr_sources; i++) {
		const struct recording_set *set = tl->sources[i].set;

		for (size_t j = 0; j < set->nr; j++) {
			struct time_range span = set->files[j]->span;

			if (!span.end || (only_used && !set->files[j]->used))
				continue;

			span = positions_of(&tl->sources[i], span);
			time_range__widen(&tl->extent, span.start);
			time_range__widen(&tl->extent, span.end);
		}
	}
}

static int parse_ranges(struct timeline *tl)
{
	struct time_context context = { .wall = tl->extent };
	struct time_spec spec = {};
	int err = time_opts__to_spec(&tl->opts, &context, /*provisional=*/false, &spec);

	if (!err && spec.clock)
		pr_err("Here --time takes dates, or Unix times near the recordings. The seconds of one host's clock mean nothing on another.\n");
	if (err || spec.clock) {
		time_spec__exit(&spec);
		return -EINVAL;
	}

	for (u32 i = 0; i < spec.ranges.nr; i++) {
		struct time_range *range = &spec.ranges.range[i];

		if (range->start)
			range->start = leap_second__steady(&tl->leap, range->start);
		range->end = leap_second__steady(&tl->leap, range->end);
	}
	tl->selection = time_selection__new(&spec, tl->opts.file);
	return tl->selection ? 0 : -ENOMEM;
}

static bool source_meets(void *arg, const struct range_scope *who, struct time_range times)
{
	const struct timeline_source *source = arg;

	return time_selection__meets(source->timeline->selection, who, positions_of(source, times),
				     TIME_LOOK);
}

static int choose_files(struct timeline_source *source)
{
	struct recording_filter filter = { source_meets, source };
	const struct timeline *tl = source->timeline;
	struct recording_set *set = source->set;
	int nr;

	if (tl->selection && time_selection__any_names(tl->selection, RANGE_CPU) &&
	    !(__evlist__combined_sample_type(set->session->evlist) & PERF_SAMPLE_CPU))
		return recording__refuse(set->model, "does not name the CPU of its samples, which cpu= needs; record with --sample-cpu");

	nr = recording_set__choose(set, tl->selection ? &filter : NULL);
	return nr > 0 ? recording_set__load_build_ids(set) : nr;
}

/* Settle the ranges and the files that they need. Return: 0, -ENOMEM, or a reported error. */
int timeline__choose(struct timeline *tl)
{
	int err = 0;

	if (tl->opts.time_str) {
		find_extent(tl, /*only_used=*/false);
		err = parse_ranges(tl);
	}

	for (size_t i = 0; !err && i < tl->nr_sources; i++)
		err = choose_files(&tl->sources[i]);

	find_extent(tl, /*only_used=*/true);
	return err;
}

/* After the last sample. */
void timeline__warn_of_ranges(struct timeline *tl)
{
	const struct time_file *file = tl->opts.file;
	const struct time_spec *spec;
	struct time_misses misses;
	char from[48], to[48];
	u64 grain = 0;

	if (!tl->selection)
		return;

	spec = time_selection__spec(tl->selection);
	if (!tl->opts.widen && time_grains__nr_coarse(&spec->grains, &spec->ranges, &grain))
		pr_warning("WARNING: The stamps in --time are coarse for their ranges. --widen selects all that they can mean.\n");

	misses = time_selection__misses(tl->selection, (struct time_range){});
	if (misses.nr == spec->ranges.nr) {
		find_extent(tl, /*only_used=*/false);
		leap_second__scnprintf(&tl->leap, tl->extent.start, from, sizeof(from));
		leap_second__scnprintf(&tl->leap, tl->extent.end, to, sizeof(to));
		pr_warning("WARNING: --time selects nothing. The recordings run from %s to %s.\n",
			   from, to);
	} else if (misses.nr && file) {
		pr_warning("WARNING: %u of %u ranges in %s got no sample; the first is on line %u.\n",
			   misses.nr, file->nr, file->name, file->lines[misses.first].number);
	}
}
