// SPDX-License-Identifier: GPL-2.0
/* Record simulated clocks, whose true readings are known, and convert them. */
#include <byteswap.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/time64.h>
#include "clock-filter.h"
#include "clock-map.h"
#include "clockid.h"
#include "debug.h"
#include "session.h"
#include "tests.h"

#define SEC		((s64)NSEC_PER_SEC)
#define INTERVAL	(SEC / 10)
#define NOISE_NS	20
#define DATE		(1800000000 * SEC)

/* A machine whose local clock is its raw clock plus a second, and its recording. */
struct machine_sim {
	struct clock_snapshot	now;
	clockid_t		clockid;
	s64			ppb;
	unsigned int		seed;
	struct clock_filter	filter;
	struct clock_map	*map;
	u64			pipe_bytes;
	int			err;
};

static struct clock_snapshot sim__truth(const struct machine_sim *sim, s64 raw_ns)
{
	struct clock_snapshot snap = sim->now;
	int own = snapshot_clock__of(sim->clockid);

	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++)
		snap.clock[i] += raw_ns + (i == SNAPSHOT_RAW ? 0 : raw_ns * sim->ppb / SEC);

	snap.time = own < 0 ? snap.clock[SNAPSHOT_RAW] + SEC : snap.clock[own];
	return snap;
}

static void sim__read(struct machine_sim *sim, bool force)
{
	struct clock_snapshot reading = sim__truth(sim, 0), keep[2];
	s64 noise = rand_r(&sim->seed) % (2 * NOISE_NS + 1) - NOISE_NS;
	int nr;

	reading.clock[SNAPSHOT_RAW] += noise;
	if (sim->clockid == CLOCKID_LOCAL || sim->clockid == CLOCK_MONOTONIC_RAW)
		reading.time += noise;
	reading.error = NOISE_NS;

	nr = clock_filter__feed(&sim->filter, &reading, force, keep);
	sim->err = clock_map__add(sim->map, keep, nr) ?: sim->err;
	if (nr)
		sim->pipe_bytes += sizeof(struct perf_record_header_feature) +
				   clock_map__section_size(sim->map, nr);
}

static void sim__run(struct machine_sim *sim, int intervals)
{
	while (intervals--) {
		sim->now = sim__truth(sim, INTERVAL);
		sim__read(sim, false);
	}
}

static void sim__step(struct machine_sim *sim, s64 ns, bool sleep)
{
	sim->now.clock[SNAPSHOT_REAL] += ns;
	sim->now.clock[SNAPSHOT_TAI] += ns;
	if (sleep)
		sim->now.clock[SNAPSHOT_BOOT] += ns;
}

static bool sim__start(struct machine_sim *sim, clockid_t clockid)
{
	*sim = (struct machine_sim){
		.now.clock = { 100 * SEC, 99 * SEC, 130 * SEC, DATE, DATE + 37 * SEC },
		.clockid = clockid,
		.seed = 1,
		.map = clock_map__new(clockid),
	};
	if (sim->map)
		sim__read(sim, true);
	return sim->map;
}

static u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

static u64 worst_error(const struct clock_map *map, const struct clock_snapshot *truth)
{
	u64 worst = distance(clock_map__from_monotonic(map, truth->clock[SNAPSHOT_MONO]),
			     truth->time);

	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++) {
		u64 time = clock_map__convert(map, snapshot_clock__id(i), truth->time);

		worst = max(worst, distance(time, truth->clock[i]));
	}
	return worst;
}

static int check_record_clock(clockid_t clockid)
{
	static const struct {
		s64	ppb;
		s64	step;
		bool	sleep;
	} phases[] = {
		{ .ppb = 0 },
		{ .ppb = 500000 },
		{ .ppb = 500000, .step = 7200 * SEC },
		{ .ppb = 500000, .step = -3600 * SEC },
		{ .ppb = -500000 },
		{ .ppb = -500000, .step = 60 * SEC, .sleep = true },
		{ .ppb = 100000000 },
		{ .ppb = 1000 },
	};
	struct clock_snapshot truth[ARRAY_SIZE(phases)];
	struct machine_sim sim;
	u32 steps = 0;

	TEST_ASSERT_VAL("no memory", sim__start(&sim, clockid));

	for (size_t i = 0; i < ARRAY_SIZE(phases); i++) {
		sim.ppb = phases[i].ppb;
		sim__step(&sim, phases[i].step, phases[i].sleep);
		sim__run(&sim, 50);

		/* This lies past the last snapshot, as the samples of a pipe do. */
		truth[i] = sim__truth(&sim, INTERVAL / 3);
		TEST_ASSERT_VAL("extrapolated badly", worst_error(sim.map, &truth[i]) < 300);
		sim__run(&sim, 5);
	}
	sim.now = sim__truth(&sim, INTERVAL);
	sim__read(&sim, true);

	for (size_t i = 0; i < ARRAY_SIZE(phases); i++)
		TEST_ASSERT_VAL("interpolated badly", worst_error(sim.map, &truth[i]) < 300);

	for (u32 i = 0; i < sim.map->nr; i++)
		steps += !!(sim.map->snapshots[i].flags & SNAPSHOT_F_STEP);
	TEST_ASSERT_EQUAL("wrong number of steps", steps, 3);
	TEST_ASSERT_EQUAL("snapshots refused", sim.err, 0);

	clock_map__delete(sim.map);
	return TEST_OK;
}

static int test__convert(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int i = 0; i < SNAPSHOT_NR_CLOCKS; i++)
		TEST_ASSERT_VAL("POSIX clock", !check_record_clock(snapshot_clock__id(i)));

	return check_record_clock(CLOCKID_LOCAL);
}

/* Return the number of ranges, or -1 if their ends are not where conversion says. */
static int count_ranges(const struct clock_map *map, u64 start, u64 end)
{
	struct clock_range *ranges = NULL;
	int nr = clock_map__ranges(map, CLOCK_REALTIME, start, end, &ranges);

	for (int i = 0; i < nr; i++) {
		u64 edges[] = {
			ranges[i].start - 1, ranges[i].start, ranges[i].end, ranges[i].end + 1
		};

		for (int j = 0; j < 4; j++) {
			u64 time = clock_map__convert(map, CLOCK_REALTIME, edges[j]);

			if ((time >= start && time <= end) != (j == 1 || j == 2))
				nr = -1;
		}
	}
	free(ranges);
	return nr;
}

static int test__ranges(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct machine_sim sim;

	TEST_ASSERT_VAL("no memory", sim__start(&sim, CLOCKID_LOCAL));

	/* The date runs from 0 to 10 s, from 5 to 15 s, and from 115 to 125 s. */
	sim.ppb = 500000;
	sim__run(&sim, 100);
	sim__step(&sim, -5 * SEC, false);
	sim__run(&sim, 100);
	sim__step(&sim, 100 * SEC, true);
	sim__run(&sim, 100);

	TEST_ASSERT_EQUAL("once", count_ranges(sim.map, DATE + SEC, DATE + 2 * SEC), 1);
	TEST_ASSERT_EQUAL("twice", count_ranges(sim.map, DATE + 6 * SEC, DATE + 7 * SEC), 2);
	TEST_ASSERT_EQUAL("never", count_ranges(sim.map, DATE + 20 * SEC, DATE + 30 * SEC), 0);
	TEST_ASSERT_EQUAL("across", count_ranges(sim.map, DATE + SEC, DATE + 120 * SEC), 1);

	clock_map__delete(sim.map);
	return TEST_OK;
}

/* The rate changes at every reading, by up to @wobble_ppb. */
static int check_day(int wobble_ppb, u64 max_bytes)
{
	enum { NR_PROBES = 1000, PER_PROBE = 86400 * SEC / INTERVAL / NR_PROBES };
	struct clock_snapshot *truth = calloc(NR_PROBES, sizeof(*truth));
	struct machine_sim sim;
	u32 next = 0;

	TEST_ASSERT_VAL("no memory", truth && sim__start(&sim, CLOCKID_LOCAL));

	for (int i = 0; i < NR_PROBES * PER_PROBE; i++) {
		sim.ppb = 20000 + rand_r(&sim.seed) % (wobble_ppb + 1);
		if (i % PER_PROBE == PER_PROBE / 2)
			truth[i / PER_PROBE] = sim__truth(&sim, INTERVAL / 2);
		sim__run(&sim, 1);
	}
	sim.now = sim__truth(&sim, INTERVAL);
	sim__read(&sim, true);

	pr_debug("%d ppb: %u snapshots, %llu bytes in a pipe\n", wobble_ppb, sim.map->nr,
		 (unsigned long long)sim.pipe_bytes);
	TEST_ASSERT_EQUAL("snapshots refused", sim.err, 0);
	TEST_ASSERT_VAL("too large", sim.pipe_bytes < max_bytes);

	for (int i = 0; i < NR_PROBES; i++) {
		while (sim.map->snapshots[next].time < truth[i].time)
			next++;
		TEST_ASSERT_VAL("error understated",
				worst_error(sim.map, &truth[i]) <= sim.map->snapshots[next].error);
	}

	clock_map__delete(sim.map);
	free(truth);
	return TEST_OK;
}

static int test__day(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_day(0, 200000) ?: check_day(500000, 1000000);
}

/* Every field has 64 bits, but for the pairs that start the heads and end a snapshot. */
static void swap_section(u64 *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		bool pair = i < 5 ? i == 0 || i == 3 : (i - 5) % 7 == 6;

		words[i] = bswap_64(words[i]);
		if (pair)
			words[i] = words[i] << 32 | words[i] >> 32;
	}
}

static int test__byte_order(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_event_attr attr = {
		.size = bswap_32(sizeof(attr)),
		.clockid = bswap_32(CLOCK_BOOTTIME),
	};
	struct clock_map *map = clock_map__new(CLOCKID_LOCAL);
	struct machine_sim sim;
	const char *why;
	u64 words[256];
	size_t size;

	perf_event__attr_swap(&attr);
	TEST_ASSERT_EQUAL("attr not swapped", attr.clockid, CLOCK_BOOTTIME);

	TEST_ASSERT_VAL("no memory", map && sim__start(&sim, CLOCK_BOOTTIME));
	sim__run(&sim, 5);
	sim__step(&sim, -SEC, false);
	sim__run(&sim, 5);

	size = clock_map__section_size(sim.map, sim.map->nr);
	TEST_ASSERT_VAL("too many snapshots", size <= sizeof(words));
	clock_map__write_section(sim.map, 0, sim.map->nr, words);
	swap_section(words, size / sizeof(*words));

	TEST_ASSERT_EQUAL("taken as native", clock_map__parse(map, words, size, false, &why),
			  -EINVAL);
	TEST_ASSERT_EQUAL("refused", clock_map__parse(map, words, size, true, &why), 0);
	TEST_ASSERT_EQUAL("wrong clock", map->clockid, CLOCK_BOOTTIME);
	TEST_ASSERT_EQUAL("wrong number", map->nr, sim.map->nr);
	TEST_ASSERT_VAL("snapshots differ", !memcmp(map->snapshots, sim.map->snapshots,
						    map->nr * sizeof(*map->snapshots)));

	clock_map__delete(sim.map);
	clock_map__delete(map);
	return TEST_OK;
}

static struct test_case tests__clock_map[] = {
	TEST_CASE("Convert across slew, steps and suspend", convert),
	TEST_CASE("Find the record times of a range", ranges),
	TEST_CASE("Size and stated error of a day", day),
	TEST_CASE("Other byte order", byte_order),
	{ .name = NULL, }
};

struct test_suite suite__clock_map = {
	.desc = "Clock snapshots",
	.test_cases = tests__clock_map,
};
