// SPDX-License-Identifier: GPL-2.0
/*
 * --time and --clock for the tools that read a recording.
 *
 * Records keep their own time stamps, by which they are sorted and matched with
 * hardware traces. A stamp is converted only to be shown or to be compared with
 * a range, so a range selects exactly the samples that are shown inside it.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>

#include "auxtrace.h"
#include "clock-header.h"
#include "clockid.h"
#include "data.h"
#include "debug.h"
#include "session.h"
#include "time-spec.h"
#include "time-utils.h"
#include "time-view.h"

/* September 2001: no machine has been up for this long. */
#define LOOKS_LIKE_EPOCH	(1000000000ULL * NSEC_PER_SEC)

static const struct view_clock wall_clock = { .set = true, .id = CLOCK_REALTIME };

char view_clock__arg[32];

int view_clock__parse(const struct option *opt, const char *str, int unset)
{
	struct view_clock *clock = opt->value;

	clock->set = !unset;
	view_clock__arg[0] = '\0';
	if (unset)
		return 0;

	if (clockid_parse(str, &clock->id) || clock->id == CLOCKID_LOCAL) {
		pr_err("Cannot convert times to '%s'. The clocks are:\n  %s\n",
		       str, CLOCKID_POSIX_NAMES);
		return -1;
	}
	scnprintf(view_clock__arg, sizeof(view_clock__arg), " --clock %s", clockid_name(clock->id));
	return 0;
}

/*
 * Synthesized records are stamped 0, a sample without a stamp has -1, and the
 * summary samples of --off-cpu have times just below that.
 */
static bool is_stamp(u64 time)
{
	return time && time <= INT64_MAX;
}

static u64 convert(const struct time_view *view, struct view_clock clock, u64 time)
{
	if (!clock.set || !is_stamp(time))
		return time;
	return clock_map__convert(view->map, clock.id, time) ?: 1;
}

static const char *clock_name(const struct time_view *view, struct view_clock clock)
{
	if (!clock.set && !perf_session__clockid(view->session, &clock.id))
		return "unknown";
	return clockid_name(clock.id);
}

/* The name of the clock that time_view__show() gives, or "unknown". */
const char *time_view__clock_name(const struct time_view *view)
{
	return clock_name(view, view->opts.tod ? wall_clock : view->opts.clock);
}

/* Print a CLOCK_REALTIME value as an RFC 3339 local time, which --time accepts. */
int time_view__scnprintf_date(u64 realtime, char *buf, size_t size)
{
	time_t sec = realtime / NSEC_PER_SEC;
	struct tm tm = {};
	char date[32];
	long minutes;

	localtime_r(&sec, &tm);
	strftime(date, sizeof(date), "%FT%T", &tm);
	minutes = labs(tm.tm_gmtoff) / 60;
	return scnprintf(buf, size, "%s.%09" PRIu64 "%c%02ld:%02ld", date,
			 (u64)(realtime % NSEC_PER_SEC), tm.tm_gmtoff < 0 ? '-' : '+',
			 minutes / 60, minutes % 60);
}

/* Check that the recording converts to @clock, and unset it if there is no need to. */
static int require_clock(struct time_view *view, struct view_clock *clock)
{
	clockid_t own;

	if (!clock->set || clock_map__has(view->map, clock->id))
		return 0;

	if (perf_session__clockid(view->session, &own) && own == clock->id) {
		clock->set = false;
		return 0;
	}

	ui__error("Cannot convert to the %s clock: the recording has no %s.\n",
		  clockid_name(clock->id),
		  view->map ? "clock snapshots, only a time of day" : "usable clock data");
	return -EINVAL;
}

static void widen(u64 *first, u64 *last, u64 time)
{
	if (!is_stamp(time))
		return;
	*first = *first ? min(*first, time) : time;
	*last = max(*last, time);
}

/* The wall-clock times that the recording is known to reach; 0 if there are none. */
static void wall_bounds(const struct time_view *view, u64 *first, u64 *last)
{
	struct perf_time_interval samples = perf_time__sample_bounds(view->session);

	*first = 0;
	*last = 0;
	if (!clock_map__has(view->map, CLOCK_REALTIME))
		return;

	for (u32 i = 0; i < view->map->nr; i++)
		widen(first, last, view->map->snapshots[i].clock[SNAPSHOT_REAL]);
	widen(first, last, convert(view, wall_clock, samples.start));
	widen(first, last, convert(view, wall_clock, samples.end));
}

/* Returns 1 if the ranges are dates, 0 if they are seconds, or an error. */
static int parse_ranges(struct time_view *view)
{
	const char *str = view->opts.time_str;
	struct time_spec spec;
	u64 first, last;
	int size, err;

	/* Every range has a comma, so there is room for either syntax. */
	free(view->ranges);
	view->ranges = perf_time__range_alloc(str, &size);
	if (!view->ranges)
		return -ENOMEM;

	view->nr_ranges = perf_time__parse_strs(view->ranges, str, size);
	if (view->nr_ranges > 0)
		return 0;
	view->nr_ranges = 0;

	wall_bounds(view, &first, &last);
	err = time_spec__parse(&spec, str, first, last);
	if (err == -EAGAIN && !view->ready)
		return 1;
	if (err) {
		ui__error("Invalid time string: %s.\n", spec.error);
		return -EINVAL;
	}

	/* An interval is open where it has 0. */
	for (int i = 0; i < spec.nr; i++) {
		u64 end = spec.range[i].end;

		view->ranges[i].start = spec.range[i].start;
		view->ranges[i].end = end == TIME_SPEC_OPEN_END ? 0 : end ?: 1;
	}
	view->nr_ranges = spec.nr;
	return spec.dates;
}

static int count_from_first_sample(struct time_view *view)
{
	u64 origin = perf_time__sample_bounds(view->session).start;

	if (!origin) {
		ui__error("--time cannot count from the first sample, as the recording does not say when that is.\n"
			  "Record to a file, without -B or -N; with --buildid-all, add --timestamp-boundary.\n");
		return -EINVAL;
	}

	origin = convert(view, view->range_clock, origin);
	for (int i = 0; i < view->nr_ranges; i++) {
		view->ranges[i].start += origin;
		if (view->ranges[i].end)
			view->ranges[i].end += origin;
	}
	return 0;
}

static int setup_ranges(struct time_view *view)
{
	int size, dates, err;

	if (strchr(view->opts.time_str, '%')) {
		return perf_time__parse_for_ranges(view->opts.time_str, view->session,
						   &view->ranges, &size, &view->nr_ranges);
	}

	dates = parse_ranges(view);
	if (dates < 0)
		return dates;

	view->range_clock = dates ? wall_clock : view->opts.clock;
	err = require_clock(view, &view->range_clock);
	if (!err && !dates && view->opts.reltime)
		err = count_from_first_sample(view);
	return err;
}

/*
 * Find the stretches of CLOCK_MONOTONIC in which @clock was inside @range, and
 * store the first two. Between steps the two clocks differ by a constant.
 */
static int find_passes(const struct clock_map *map, enum snapshot_clock clock,
		       const struct perf_time_interval *range, struct clock_range passes[2])
{
	const struct clock_snapshot *from = map->snapshots, *final = from + map->nr - 1;
	u64 previous_end = 0;
	int nr = 0;

	for (const struct clock_snapshot *to = from + 1; to <= final; to++) {
		u64 mono = from->clock[SNAPSHOT_MONO], low = from->clock[clock], high;
		struct clock_range pass;

		if (to != final && !(to->flags & SNAPSHOT_F_STEP))
			continue;

		high = low + (to->clock[SNAPSHOT_MONO] - mono);
		from = to;
		if (range->start > high || (range->end && range->end < low))
			continue;

		pass.start = mono + (max(range->start, low) - low);
		pass.end = mono + (min(range->end ?: high, high) - low);
		if (!nr || pass.start != previous_end)
			nr++;
		else if (nr <= 2)
			pass.start = passes[nr - 1].start;
		if (nr <= 2)
			passes[nr - 1] = pass;
		previous_end = pass.end;
	}
	return nr;
}

static int refuse_repeats(const struct time_view *view)
{
	clockid_t id = view->range_clock.id;

	if (!view->range_clock.set || (id != CLOCK_REALTIME && id != CLOCK_TAI))
		return 0;

	for (int i = 0; i < view->nr_ranges; i++) {
		struct clock_range passes[2];
		int nr = find_passes(view->map, snapshot_clock__of(id), &view->ranges[i], passes);
		char text[2][2][32];

		if (nr < 2)
			continue;

		for (int j = 0; j < 2; j++) {
			timestamp__scnprintf_nsec(passes[j].start, text[j][0], sizeof(text[j][0]));
			timestamp__scnprintf_nsec(passes[j].end, text[j][1], sizeof(text[j][1]));
		}
		ui__error("Ambiguous time range: the %s clock was set back during the recording, and was in the range %d times.\n"
			  "The first time:  --clock mono --time %s,%s\n"
			  "The second time: --clock mono --time %s,%s\n",
			  clockid_name(id), nr, text[0][0], text[0][1], text[1][0], text[1][1]);
		return -EINVAL;
	}
	return 0;
}

static bool is_pipe(const struct time_view *view)
{
	return perf_data__is_pipe(view->session->data);
}

/**
 * time_view__prepare - settle the clocks and the ranges, once.
 * @view: the view.
 *
 * time_view__selects() calls this. Call it before time_view__show() for a record
 * that is not a sample, as that may be the first of a pipe to have a time.
 *
 * Return: 0, or an error that has been reported.
 */
int time_view__prepare(struct time_view *view)
{
	if (view->ready)
		return view->err;

	view->ready = true;
	view->map = perf_session__clock_map(view->session);
	view->shown = view->opts.tod ? wall_clock : view->opts.clock;

	view->err = require_clock(view, &view->shown);
	if (!view->err && view->opts.time_str)
		view->err = setup_ranges(view);
	if (!view->err && !is_pipe(view))
		view->err = refuse_repeats(view);
	return view->err;
}

/**
 * time_view__init - apply the user's options to a session.
 * @view: the view, which needs time_view__exit() even after a failure.
 * @session: opened, and not yet processed.
 * @opts: the options.
 *
 * Return: 0, or an error that has been reported.
 */
int time_view__init(struct time_view *view, struct perf_session *session,
		    const struct time_view_opts *opts)
{
	*view = (struct time_view){ .opts = *opts, .session = session };

	if (!is_pipe(view) || (opts->time_str && strchr(opts->time_str, '%')))
		return time_view__prepare(view);

	/* The clocks of a pipe are yet to come, but a typing error need not wait. */
	return opts->time_str ? min(parse_ranges(view), 0) : 0;
}

void time_view__exit(struct time_view *view)
{
	zfree(&view->ranges);
}

/* Spare the AUX decoders what lies outside the ranges. They work in record time. */
void time_view__limit_itrace(struct time_view *view, struct itrace_synth_opts *itrace)
{
	u64 first = 0, last = 0, start = 0, end = 0;
	struct clock_range *found;
	int nr;

	if (!view->nr_ranges)
		return;

	if (view->ready && !view->range_clock.set) {
		itrace_synth_opts__set_time_range(itrace, view->ranges, view->nr_ranges);
		return;
	}
	if (is_pipe(view))
		return;

	nr = clock_map__ranges(view->map, view->range_clock.id, view->ranges[0].start,
			       view->ranges[view->nr_ranges - 1].end ?: UINT64_MAX, &found);
	if (nr < 0)
		return;

	for (u32 i = 0; i < view->map->nr; i++)
		widen(&first, &last, view->map->snapshots[i].time);
	for (int i = 0; i < nr; i++) {
		if (found[i].end >= first && found[i].start <= last) {
			widen(&start, &end, max(found[i].start, first));
			widen(&start, &end, min(found[i].end, last));
		}
	}
	free(found);

	/* Leave open an end that lies beyond the snapshots. */
	view->decoded.start = start > first ? start : 0;
	view->decoded.end = end < last ? end : 0;
	if (view->decoded.start || view->decoded.end)
		itrace_synth_opts__set_time_range(itrace, &view->decoded, 1);
}

/* Does @time lie in the ranges? For records that are not samples. */
bool time_view__covers(struct time_view *view, u64 time)
{
	return !time_view__prepare(view) &&
	       (!view->nr_ranges ||
		!perf_time__ranges_skip_sample(view->ranges, view->nr_ranges,
					       convert(view, view->range_clock, time)));
}

/* Is a sample stamped @time wanted? If not, stop if @view->err is set. */
bool time_view__selects(struct time_view *view, u64 time)
{
	if (time_view__prepare(view))
		return false;

	if (!time_view__covers(view, time)) {
		widen(&view->first, &view->last, time);
		return false;
	}

	view->selected = true;
	return true;
}

/* Returns the record time @time in the clock that the user wants to see. */
u64 time_view__show(const struct time_view *view, u64 time)
{
	return convert(view, view->shown, time);
}

/* The likely reason why seconds that were meant for record time @time missed it. */
static const char *clock_hint(const struct time_view *view, u64 time)
{
	struct view_clock own = { .set = true, .id = view->map->clockid };
	u64 asked = view->ranges[0].start ?: view->ranges[0].end;

	if (asked >= LOOKS_LIKE_EPOCH && convert(view, view->range_clock, time) < LOOKS_LIKE_EPOCH)
		return "For seconds since the epoch, add '--clock real'.\n";
	if (view->range_clock.set)
		return "";
	if (!clock_map__has(view->map, own.id))
		return "For the seconds of clock_gettime(), add --clock.\n";
	if (llabs((s64)(convert(view, own, time) - time)) > NSEC_PER_MSEC)
		return "For the seconds of perf record's time namespace, add --clock.\n";
	return "";
}

static void explain_empty(const struct time_view *view)
{
	struct perf_time_interval samples = perf_time__sample_bounds(view->session);
	struct view_clock clock = view->opts.tod && !view->opts.clock.set ?
				  (struct view_clock){} : view->shown;
	u64 first = view->first, last = view->last;
	char from[48], to[48], text[512];
	int n;

	widen(&first, &last, samples.start);
	widen(&first, &last, samples.end);
	if (!first) {
		ui__warning("--time selects nothing: no sample with a time stamp was found.\n");
		return;
	}

	timestamp__scnprintf_nsec(convert(view, clock, first), from, sizeof(from));
	timestamp__scnprintf_nsec(convert(view, clock, last), to, sizeof(to));
	n = scnprintf(text, sizeof(text), "from %s to %s (clock: %s)\n",
		      from, to, clock_name(view, clock));

	if (clock_map__has(view->map, CLOCK_REALTIME)) {
		time_view__scnprintf_date(convert(view, wall_clock, first), from, sizeof(from));
		time_view__scnprintf_date(convert(view, wall_clock, last), to, sizeof(to));
		scnprintf(text + n, sizeof(text) - n, "  from %s to %s\n%s",
			  from, to, clock_hint(view, last));
	}
	ui__warning("--time selects nothing. The samples run\n  %s", text);
}

/**
 * time_view__finish - tell the user what only the whole recording shows.
 * @view: the view, after its session was processed.
 *
 * An empty selection is explained, but is not an error.
 *
 * Return: 0, or an error that has been reported.
 */
int time_view__finish(struct time_view *view)
{
	if (time_view__prepare(view))
		return view->err;

	if (is_pipe(view))
		view->err = refuse_repeats(view);
	if (!view->err && view->nr_ranges && !view->selected && !session_done())
		explain_empty(view);
	return view->err;
}
