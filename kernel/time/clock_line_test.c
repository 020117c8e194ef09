// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the arithmetic of counter to clock conversions.
 */

#include <kunit/test.h>
#include <linux/clock_line.h>
#include <linux/clocksource.h>
#include <linux/time64.h>

#define SECS_PER_YEAR	(365ULL * 24 * 60 * 60)

static const u32 rates_khz[] = {
	1000, 3579, 19200, 24000, 62500, 999999, 1000000, 1000001, 2445394, 5800000, 10000000,
};

static void rate_name(const u32 *khz, char *name)
{
	snprintf(name, KUNIT_PARAM_DESC_SIZE, "%u kHz", *khz);
}

KUNIT_ARRAY_PARAM(rate, rates_khz, rate_name);

static const u64 uptimes_sec[] = {
	1, 60 * 60, SECS_PER_YEAR, 10 * SECS_PER_YEAR, 50 * SECS_PER_YEAR,
};

static u64 test_hz(struct kunit *test)
{
	return *(const u32 *)test->param_value * 1000ULL;
}

/* The most precise slope there is, through a point that it did not produce. */
static struct clock_line line_at(struct kunit *test, u64 uptime_sec)
{
	struct clock_line line = {
		.cycles	= uptime_sec * test_hz(test) + 12345,
		.ns	= uptime_sec * NSEC_PER_SEC - 987654321,
		.mask	= U64_MAX,
	};

	clocks_calc_mult_shift(&line.mult, &line.shift, *(const u32 *)test->param_value,
			       NSEC_PER_MSEC, 0);
	return line;
}

/* What a program does with the perf mmap page, if it shifts a 32-bit one. */
static u64 user_convert(const struct clock_line *line, u64 cycles)
{
	u64 low_bits = line->shift < 32 ? (1U << line->shift) - 1 : 0;

	return clock_line_zero(line) + (cycles >> line->shift) * line->mult +
	       (((cycles & low_bits) * line->mult) >> line->shift);
}

#define EXPECT_WITHIN(test, a, b, slack) \
	KUNIT_EXPECT_LE(test, abs((s64)((a) - (b))), (s64)(slack))

/* Half a unit of rounding in a multiplier, and one for limiting the shift. */
static u64 slope_error(const struct clock_line *line, u64 ns)
{
	return div64_u64(3 * ns, 2ULL * line->mult) + 2;
}

static void limit_shift_keeps_the_slope(struct kunit *test)
{
	struct clock_line exact = line_at(test, 1), line = exact;

	/* The limit is reached at all by counters above 1 GHz. */
	KUNIT_ASSERT_EQ(test, exact.shift == 32, test_hz(test) > NSEC_PER_SEC);

	clock_line_limit_shift(&line.mult, &line.shift);
	KUNIT_EXPECT_EQ(test, line.shift, min(exact.shift, 31U));
	EXPECT_WITHIN(test, mul_u64_u32_shr(test_hz(test), line.mult, line.shift), NSEC_PER_SEC,
		      slope_error(&line, NSEC_PER_SEC));
}

static void user_conversion_holds_for_years(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(uptimes_sec); i++) {
		struct clock_line line = line_at(test, uptimes_sec[i]);

		clock_line_limit_shift(&line.mult, &line.shift);
		KUNIT_EXPECT_EQ(test, user_convert(&line, line.cycles), line.ns);
		EXPECT_WITHIN(test, user_convert(&line, line.cycles + test_hz(test)),
			      line.ns + NSEC_PER_SEC, slope_error(&line, NSEC_PER_SEC));
	}
}

/* A PEBS record is converted when its buffer is drained, some time later. */
static void earlier_and_later_cycles_convert(struct kunit *test)
{
	static const u32 ages_ms[] = { 0, 1, 4, 100, 1000, 60000 };

	for (int i = 1; i < ARRAY_SIZE(uptimes_sec); i++) {
		struct clock_line line = line_at(test, uptimes_sec[i]);

		for (int j = 0; j < ARRAY_SIZE(ages_ms); j++) {
			u64 cycles = div_u64(test_hz(test) * ages_ms[j], MSEC_PER_SEC);
			u64 ns = (u64)ages_ms[j] * NSEC_PER_MSEC;

			EXPECT_WITHIN(test, clock_line_ns(&line, line.cycles - cycles),
				      line.ns - ns, slope_error(&line, ns));
			EXPECT_WITHIN(test, clock_line_ns(&line, line.cycles + cycles),
				      line.ns + ns, slope_error(&line, ns));
		}
	}
}

static void short_counter_wraps(struct kunit *test)
{
	struct clock_line line = {
		.cycles = 10, .ns = 1000000, .mask = U32_MAX, .mult = 5 << 8, .shift = 8,
	};

	KUNIT_EXPECT_EQ(test, clock_line_ns(&line, U32_MAX - 9), 1000000 - 20 * 5);
	line.cycles = U32_MAX - 9;
	KUNIT_EXPECT_EQ(test, clock_line_ns(&line, 10), 1000000 + 20 * 5);
}

static struct kunit_case clock_line_cases[] = {
	KUNIT_CASE_PARAM(limit_shift_keeps_the_slope, rate_gen_params),
	KUNIT_CASE_PARAM(user_conversion_holds_for_years, rate_gen_params),
	KUNIT_CASE_PARAM(earlier_and_later_cycles_convert, rate_gen_params),
	KUNIT_CASE(short_counter_wraps),
	{}
};

static struct kunit_suite clock_line_suite = {
	.name		= "clock_line",
	.test_cases	= clock_line_cases,
};

kunit_test_suite(clock_line_suite);

MODULE_DESCRIPTION("Tests for counter to clock conversions");
MODULE_LICENSE("GPL");
