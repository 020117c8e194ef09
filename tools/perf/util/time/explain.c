// SPDX-License-Identifier: GPL-2.0
/* Tell the user why --time or --clock does not give what was probably meant. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "clock/feature.h"
#include "debug.h"
#include "session.h"
#include "time-utils.h"
#include "time/calendar.h"
#include "time/file.h"
#include "time/state.h"

static const struct time_spec *spec_of(const struct time_view *view)
{
	return time_selection__spec(view->state->selection);
}

static int refuse_passes(const struct time_view *view, u32 number, const struct clock_range *passes,
			 int nr)
{
	const struct time_file *file = view->opts.file;
	char text[2][2][32], place[256] = "";

	if (file)
		scnprintf(place, sizeof(place), " in %s, line %u", file->name,
			  file->lines[number].number);

	for (int i = 0; i < 2; i++) {
		timestamp__scnprintf_nsec(passes[i].mono_start, text[i][0], sizeof(text[i][0]));
		timestamp__scnprintf_nsec(passes[i].mono_end, text[i][1], sizeof(text[i][1]));
	}
	ui__error("Ambiguous time range%s: the %s clock was set back during the recording, and was in the range %d times.\n"
		  "The first time:  --clock mono --time %s,%s\n"
		  "The second time: --clock mono --time %s,%s\n",
		  place, time_clock__name(view->state->range_clock, view->session), nr,
		  text[0][0], text[0][1], text[1][0], text[1][1]);
	return -EINVAL;
}

/* Fail if the clock passed through one of the ranges more than once. */
int time_view__refuse_repeats(const struct time_view *view)
{
	const struct time_clock *clock = &view->state->range_clock;
	const struct time_ranges *ranges = &spec_of(view)->ranges;
	int err = 0;

	if (!clock->set || (clock->id != CLOCK_REALTIME && clock->id != CLOCK_TAI))
		return 0;

	for (u32 i = 0; !err && i < ranges->nr; i++) {
		struct clock_range *passes;
		int nr;

		if (!time_inverse__near_step(&view->state->inverse, &ranges->range[i]))
			continue;

		nr = clock_map__ranges(clock->map, clock->id, ranges->range[i].start,
				       ranges->range[i].end, &passes);
		if (nr < 0)
			return nr;
		if (nr > 1)
			err = refuse_passes(view, i, passes, nr);
		free(passes);
	}
	return err;
}

/* The likely reason why a range that was meant for record time @time missed it. */
static const char *clock_hint(const struct time_view *view, u64 time)
{
	struct time_clock own = { .set = true, .map = perf_session__clock_map(view->session) };
	const struct time_clock *clock = &view->state->range_clock;
	const struct time_range *asked = spec_of(view)->ranges.range;

	if (!spec_of(view)->wall && (asked->start ?: asked->end) >= TIME_SPEC_EPOCH_LIKE &&
	    (asked->start || asked->end != TIME_RANGE_OPEN_END) &&
	    time_clock__convert(clock, time) < TIME_SPEC_EPOCH_LIKE &&
	    !time_view__in_cycles(view)) {
		return clock_map__has(own.map, CLOCK_REALTIME) ?
		       "The range is not near them as Unix seconds or as nanoseconds of that clock either.\n" :
		       "The recording has no date, so Unix seconds cannot be placed in it.\n";
	}
	if (clock->set || !own.map)
		return "";

	own.id = own.map->clockid;
	if (own.id == CLOCKID_LOCAL || !clock_map__has(own.map, own.id))
		return "For the seconds of clock_gettime(), add --clock.\n";
	if (llabs((s64)(time_clock__convert(&own, time) - time)) > NSEC_PER_MSEC)
		return "For the seconds of perf record's time namespace, add --clock.\n";
	return "";
}

static void print_time(const struct time_view *view, u64 time, char *buf, size_t size)
{
	if (time_view__in_cycles(view))
		scnprintf(buf, size, "%" PRIu64, time);
	else
		timestamp__scnprintf_nsec(time, buf, size);
}

static void explain_empty(const struct time_view *view)
{
	struct perf_time_interval header = perf_time__sample_bounds(view->session);
	struct time_clock clock = view->opts.clock.set ? view->state->shown : view->opts.clock;
	struct time_clock wall = TIME_CLOCK_WALL;
	struct time_range samples = view->state->missed;
	const char *option = view->opts.name ?: "--time";
	char from[48], to[48], text[512];
	int n;

	time_range__widen(&samples, header.start);
	time_range__widen(&samples, header.end);
	if (!samples.end) {
		ui__warning("%s selects nothing: no sample with a time stamp was found.\n", option);
		return;
	}

	print_time(view, time_clock__convert(&clock, samples.start), from, sizeof(from));
	print_time(view, time_clock__convert(&clock, samples.end), to, sizeof(to));
	n = scnprintf(text, sizeof(text), "from %s to %s (clock: %s)\n",
		      from, to, time_clock__name(clock, view->session));

	wall.map = perf_session__clock_map(view->session);
	if (clock_map__has(wall.map, CLOCK_REALTIME)) {
		date__scnprintf(time_clock__convert(&wall, samples.start), from, sizeof(from));
		date__scnprintf(time_clock__convert(&wall, samples.end), to, sizeof(to));
		scnprintf(text + n, sizeof(text) - n, "  from %s to %s\n", from, to);
	}
	ui__warning("%s selects nothing. The samples run\n  %s%s", option, text,
		    clock_hint(view, samples.end));
}

/* A tag inside a label and an open end are allowed, but are more often slips. */
static void warn_of_slips(const struct time_view *view)
{
	const struct time_file *file = view->opts.file;

	if (file->tag_in_label)
		ui__warning("In %s, line %u: label= takes the rest of the line, so put pid=, tid= and cpu= before it.\n",
			    file->name, file->tag_in_label);

	for (u32 i = 0; file->nr > 1 && i < spec_of(view)->ranges.nr; i++) {
		const struct time_range *range = &spec_of(view)->ranges.range[i];

		if (range->start && range->end != TIME_RANGE_OPEN_END)
			continue;
		ui__warning("In %s, line %u: the range has an open end. Was a field of the log empty?\n",
			    file->name, file->lines[i].number);
		break;
	}
}

static void count_empty(const struct time_view *view)
{
	const struct time_state *state = view->state;
	struct time_range recording = time_clock__bounds(state->range_clock, view->session);
	struct time_misses misses = time_selection__misses(state->selection, recording);
	bool names_tasks = time_selection__any_names(state->selection, RANGE_PID | RANGE_TID);
	const struct time_file *file = view->opts.file;
	char where[80] = "";

	if (!misses.nr)
		return;

	if (misses.outside)
		scnprintf(where, sizeof(where), " Of those, %u %s outside the recording.",
			  misses.outside, misses.outside == 1 ? "lies" : "lie");
	ui__warning("%u of %u ranges in %s got no sample; the first is on line %u.%s\n%s",
		    misses.nr, file->nr, file->name, file->lines[misses.first].number, where,
		    state->selected || misses.outside == misses.nr || !names_tasks ? "" :
		    "Check pid=, tid=, comm= and cgroup=. A container's ids need 'perf record --requests'.\n");
}

/* Only times of day and files are likely to come from a log, with stamps that it has cut short. */
static void warn_coarse(const struct time_view *view)
{
	static const char * const units[] = { "ns", "us", "ms", "s" };
	const struct time_spec *spec = spec_of(view);
	u64 grain = 0;
	size_t unit = 0;
	u32 nr;

	if (view->opts.widen || time_view__in_cycles(view) ||
	    !(spec->wall || view->opts.file ||
	      time_clock__bounds(view->state->range_clock, view->session).end >=
	      TIME_SPEC_EPOCH_LIKE))
		return;

	nr = time_grains__nr_coarse(&spec->grains, &spec->ranges, &grain);
	if (!nr)
		return;

	for (; unit < ARRAY_SIZE(units) - 1 && grain % 1000 == 0; unit++)
		grain /= 1000;
	ui__warning("The stamps in --time have a resolution of %" PRIu64 " %s, which is coarse for %u of %u ranges.\n"
		    "Such a range may miss what was logged, and select something else.\n"
		    "Log finer stamps, or use --widen to select all that these can mean.\n",
		    grain, units[unit], nr, spec->ranges.nr);
}

static void explain_ranges(const struct time_view *view)
{
	clockid_t own = CLOCKID_LOCAL;

	warn_coarse(view);
	if (!view->state->selected && !view->opts.no_samples)
		explain_empty(view);
	if (view->opts.file && !view->opts.no_samples)
		count_empty(view);

	perf_session__clockid(view->session, &own);
	if (spec_of(view)->bare_ns && !view->opts.clock.set && own != CLOCK_MONOTONIC) {
		ui__warning("--time was read as nanoseconds of the recording's clock (%s).\n"
			    "Those of bpf_ktime_get_ns() need '--clock mono'.\n",
			    time_clock__name(view->opts.clock, view->session));
	}

	if (view->opts.file)
		warn_of_slips(view);
}

/* Give the warnings that have to wait until the whole recording has been read. */
void time_view__explain(const struct time_view *view)
{
	const struct time_state *state = view->state;

	if (state->selection)
		explain_ranges(view);

	if (state->nr_summaries) {
		ui__warning("Off-CPU samples that are sums over the whole recording have no time (%" PRIu64 " here).\n%s",
			    state->nr_summaries,
			    state->selection ? "--time leaves them out.\n" :
					       "The time that they are given is a placeholder.\n");
	}

	if (state->dropped_totals)
		ui__warning("--time leaves out the totals of the events, which are those of the whole recording.\n");
}
