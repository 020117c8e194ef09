// SPDX-License-Identifier: GPL-2.0
/* The arithmetic and the input checks of util/tsc.c, with no hardware involved. */
#include <errno.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "debug.h"
#include "seeded.h"
#include "tests.h"
#include "tsc.h"

static int test__old_cycles(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* 56 bits at 25 MHz: 40 ns a cycle. */
	struct perf_tsc_conversion tc = {
		.time_mult = 40 << 21,
		.time_shift = 21,
		.time_zero = 5000,
		.time_cycles = 1000,
		.time_mask = GENMASK_ULL(55, 0),
		.cap_user_time_short = true,
	};

	TEST_ASSERT_VAL("a later value", tsc_to_perf_time(1001, &tc) == 45040);
	TEST_ASSERT_VAL("an earlier value", tsc_to_perf_time(999, &tc) == 44960);
	TEST_ASSERT_VAL("a value from before a wrap", tsc_to_perf_time(tc.time_mask, &tc) == 4960);

	tc.time_mask = GENMASK_ULL(31, 0);
	tc.time_cycles = tc.time_mask;
	TEST_ASSERT_VAL("a value from after a wrap",
			tsc_to_perf_time(0, &tc) == 5000 + (40ULL << 32));
	return TEST_OK;
}

static int test__round_trip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 seed = 0x74736321;

	for (int i = 0; i < 20000; i++) {
		struct perf_tsc_conversion full = {}, tc;
		u64 cyc, ns, back;

		/* From 1/16 to 1024 ns a cycle, within half a year of time_cycles. */
		full.time_shift = 10 + seeded_below(&seed, 23);
		full.time_mult = BIT_ULL(full.time_shift - 4) +
				 seeded_below(&seed, BIT_ULL(min(full.time_shift + 10, 31)));
		full.time_zero = seeded_next(&seed);

		tc = full;
		tc.cap_user_time_short = true;
		tc.time_mask = ~0ULL >> seeded_below(&seed, 9);
		tc.time_cycles = BIT_ULL(44) + seeded_below(&seed, BIT_ULL(52));
		cyc = tc.time_cycles - BIT_ULL(44) + seeded_below(&seed, BIT_ULL(45));

		ns = tsc_to_perf_time(cyc, &full);
		back = perf_time_to_tsc(ns, &full);
		TEST_ASSERT_VAL("the width changes the time", tsc_to_perf_time(cyc, &tc) == ns);
		TEST_ASSERT_VAL("the width changes the cycles", perf_time_to_tsc(ns, &tc) == back);
		/* Each direction rounds down: by a nanosecond, then by a cycle. */
		TEST_ASSERT_VAL("no round trip",
				cyc - back <= BIT_ULL(tc.time_shift) / tc.time_mult + 1);
	}
	return TEST_OK;
}

static const struct {
	u64 mult, shift, mask;
	bool usable;
} params[] = {
	{ 1,		0,	0xffffffff,	true },
	{ 0xffffffff,	32,	~0ULL,		true },
	{ 0,		10,	0xffffffff,	false },
	{ 1ULL << 32,	10,	0xffffffff,	false },
	{ 1000,		33,	0xffffffff,	false },
	{ 1000,		64,	0xffffffff,	false },
	{ 1000,		10,	0,		false },
	{ 1000,		10,	0xffff0fff,	false },
};

static int test__bad_page(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(params); i++) {
		struct perf_event_mmap_page page = {
			.time_mult = params[i].mult,
			.time_shift = params[i].shift,
			.time_mask = params[i].mask,
		};
		struct perf_tsc_conversion tc;

		page.cap_user_time_zero = 1;
		page.cap_user_time_short = 1;
		TEST_ASSERT_VAL("wrong verdict", perf_read_tsc_conversion(&page, &tc) ==
						 (params[i].usable ? 0 : -EOPNOTSUPP));
	}
	return TEST_OK;
}

static int test__bad_record(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_tsc_conversion none = {};

	for (size_t i = 0; i < ARRAY_SIZE(params); i++) {
		struct perf_record_time_conv rec = {
			.time_mult = params[i].mult,
			.time_shift = params[i].shift,
			.time_mask = params[i].mask,
			.cap_user_time_zero = 1,
			.cap_user_time_short = 1,
		};

		perf_record_time_conv__sanitize(&rec);
		TEST_ASSERT_VAL("wrong verdict",
				rec.time_mult == (params[i].usable ? params[i].mult : 0));
	}
	TEST_ASSERT_VAL("cycles without a conversion", perf_time_to_tsc(1000, &none) == 0);
	return TEST_OK;
}

static struct test_case tsc_conv_tests[] = {
	TEST_CASE("Values around time_cycles", old_cycles),
	TEST_CASE("Seeded round trips", round_trip),
	TEST_CASE("Unusable mmap page", bad_page),
	TEST_CASE("Damaged TIME_CONV record", bad_record),
	{ .name = NULL, }
};

struct test_suite suite__tsc_conv = {
	.desc = "Counter conversion arithmetic",
	.test_cases = tsc_conv_tests,
};
