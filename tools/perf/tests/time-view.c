// SPDX-License-Identifier: GPL-2.0
/*
 * The whole way from a sample to a log line and back, on made-up recordings:
 * snapshots are written and parsed, a sample's time is shown as a date, and
 * that date has to select the sample.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "auxtrace.h"
#include "clock/map.h"
#include "data.h"
#include "debug.h"
#include "seeded.h"
#include "session.h"
#include "tests.h"
#include "time-utils.h"
#include "time/calendar.h"
#include "time/view.h"

#define SEC		((u64)NSEC_PER_SEC)
#define NR_SNAPSHOTS	21
#define INTERVAL	(10 * SEC)

/*
 * A recording of 200 s, whose clock is up to 500 ppm off, by another amount in
 * each interval. Halfway the date is moved by @step. The map is the one that a
 * reader gets from the file.
 */
static struct clock_map *make_map(u64 *seed, s64 step)
{
	struct clock_map *written = clock_map__new(CLOCK_MONOTONIC_RAW), *read = clock_map__new(0);
	struct clock_snapshot snap = { .time = SEC + seeded_below(seed, 1000000 * SEC) };
	u64 mono = SEC + seeded_below(seed, 1000000 * SEC);
	u64 offset = (1000000000 + seeded_below(seed, 1000000000)) * SEC;
	bool ok = written && read;
	void *section = NULL;
	const char *why;

	for (int i = 0; ok && i < NR_SNAPSHOTS; i++) {
		snap.flags = step && i == NR_SNAPSHOTS / 2 ? SNAPSHOT_F_STEP : 0;
		offset += snap.flags ? step : 0;
		snap.clock[SNAPSHOT_RAW] = snap.time;
		snap.clock[SNAPSHOT_MONO] = mono;
		snap.clock[SNAPSHOT_BOOT] = mono;
		snap.clock[SNAPSHOT_REAL] = mono + offset;
		snap.clock[SNAPSHOT_TAI] = mono + offset + 37 * SEC;
		ok = !clock_map__add(written, &snap, 1);

		mono += INTERVAL;
		snap.time += INTERVAL - INTERVAL / 2000 + seeded_below(seed, INTERVAL / 1000);
	}

	if (ok)
		section = malloc(clock_map__section_size(written, NR_SNAPSHOTS));
	if (section)
		clock_map__write_section(written, 0, NR_SNAPSHOTS, section);
	ok = section &&
	     !clock_map__parse(read, section, clock_map__section_size(written, NR_SNAPSHOTS),
			       false, &why) &&
	     read->nr == NR_SNAPSHOTS &&
	     !memcmp(read->snapshots, written->snapshots, NR_SNAPSHOTS * sizeof(snap));

	free(section);
	clock_map__delete(written);
	if (ok)
		return read;
	clock_map__delete(read);
	return NULL;
}

static bool covers(struct time_view *view, u64 time)
{
	return time_view__has_point(view, NULL, time, TIME_LOOK);
}

static bool selects_only(struct time_view *view, u64 time)
{
	const struct itrace_synth_opts *itrace = view->session->itrace_synth_opts;

	/* The range is 1 ms long, give or take the 500 ppm. */
	if (!covers(view, time) || covers(view, time - 3) ||
	    !covers(view, time + 999000) || covers(view, time + 1001000))
		return false;

	return !time_view__start(view) && itrace->range_num == 1 &&
	       time - itrace->ptime_range->start < 3 &&
	       itrace->ptime_range->end - (time + 999000) < 2000;
}

/* Take a sample in the interval that snapshot @i starts, and look for it by its date. */
static bool round_trip(struct clock_map *map, u64 *seed, int i, bool repeated)
{
	u64 time = map->snapshots[i].time + SEC + seeded_below(seed, INTERVAL - 2 * SEC);
	struct perf_data data = {};
	struct itrace_synth_opts itrace = {};
	struct perf_session session = { .data = &data, .itrace_synth_opts = &itrace };
	char str[64];
	struct time_view view = { .opts.time_str = str };
	bool ok;
	int n;

	session.header.env.clock.enabled = true;
	session.header.env.clock.map = map;

	n = date__scnprintf(clock_map__convert(map, CLOCK_REALTIME, time), str, sizeof(str));
	scnprintf(str + n, sizeof(str) - n, ",+1ms");

	if (time_view__attach(&view, &session))
		ok = repeated;
	else
		ok = !repeated && selects_only(&view, time);
	time_view__close(&view);

	if (!ok)
		pr_debug("'%s', in interval %d, went wrong\n", str, i);
	return ok;
}

/* @repeats is the number of intervals on each side of the step that share their dates. */
static int round_trips(int nr_maps, s64 step, int repeats)
{
	u64 seed = 0x76696577;
	bool ok = true;

	while (ok && nr_maps--) {
		struct clock_map *map = make_map(&seed, step);

		TEST_ASSERT_VAL("the snapshots changed on their way through a file", map);
		for (int i = 0; ok && i < NR_SNAPSHOTS - 1; i++) {
			int after_step = i - NR_SNAPSHOTS / 2;

			ok = round_trip(map, &seed, i,
					after_step >= -repeats && after_step < repeats);
		}
		clock_map__delete(map);
	}
	return ok ? TEST_OK : TEST_FAIL;
}

static int test__slew(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return round_trips(20, 0, 0);
}

static int test__far_steps(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* An hour back is to dates that the recording has not seen. */
	return round_trips(10, 3600 * SEC, 0) ?: round_trips(10, -3600 * SEC, 0);
}

static int test__repeats(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return round_trips(1, -2 * INTERVAL, 2);
}

static struct test_case time_view_tests[] = {
	TEST_CASE("Across slew", slew),
	TEST_CASE("Across steps", far_steps),
	TEST_CASE("Dates that came twice", repeats),
	{ .name = NULL, }
};

struct test_suite suite__time_view = {
	.desc = "Find a sample by its date",
	.test_cases = time_view_tests,
};
