// SPDX-License-Identifier: GPL-2.0
/* What the mmap page says about time is true for as long as the event runs. */
#include <sys/ioctl.h>

#include "../kselftest_harness.h"
#include "page.h"
#include "variants.h"

/* After a step or a change of rate: one tick to notice, and one that was under way. */
#define CATCH_UP_TICKS	3

/* Check for @ticks ticks, which spans several renewals of the conversion. */
static __s64 worst_page_error(const struct event *event, clockid_t clock, int ticks)
{
	__s64 worst = 0, error;

	while (ticks--) {
		error = page_error(event, clock);
		worst = error > worst ? error : worst;
		wait_ticks(1);
	}
	return worst;
}

static struct perf_event_attr quiet_attr(enum source source, clockid_t clock)
{
	struct perf_event_attr attr = source_attr(source, clock);

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
	attr.sample_period = 0;
	return attr;
}

static __s64 read_enabled(const struct event *event)
{
	__s64 values[2];

	return read(event->fd, values, sizeof(values)) == sizeof(values) ? values[1] : -1;
}

/* The event is per CPU and never rescheduled, so only the tick renews its page. */
FIXTURE(posix) {
	struct event event;
	int cpu;
};

FIXTURE_VARIANT(posix) {
	clockid_t clock;
};

POSIX_CLOCK_VARIANTS(posix, clock_);

FIXTURE_SETUP(posix)
{
	REQUIRE_COUNTER();
	drive_clocks_apart();
	self->cpu = pin_to_cpu(0);
	ASSERT_EQ(0, event_open_mapped(&self->event, quiet_attr(FAULT, variant->clock), -1,
				       self->cpu));
}

FIXTURE_TEARDOWN(posix)
{
	restore_clocks();
}

#define EXPECT_PAGE_TRUE(ticks) \
	EXPECT_GE(PAGE_ERROR_NS, worst_page_error(&self->event, variant->clock, ticks))

TEST_F(posix, converts)
{
	EXPECT_PAGE_TRUE(20);
}

TEST_F(posix, follows_slew)
{
	REQUIRE_SET_CLOCK();
	for (int ppm = -500; ppm <= 500; ppm += 1000) {
		slew_ppm(ppm);
		wait_ticks(CATCH_UP_TICKS);
		EXPECT_PAGE_TRUE(50);
	}
	slew_percent(10);
	wait_ticks(CATCH_UP_TICKS);
	EXPECT_PAGE_TRUE(20);
}

TEST_F(posix, follows_steps)
{
	REQUIRE_SET_CLOCK();
	for (int i = 0; i < 8; i++) {
		step_realtime(i & 1 ? -3 * SEC : 5 * SEC + 7 * MSEC);
		wait_ticks(CATCH_UP_TICKS);
		EXPECT_PAGE_TRUE(1);
	}
}

TEST_F(posix, converts_an_earlier_counter_value)
{
	__s64 before = now(variant->clock);
	__u64 cycles = read_counter();
	__s64 after = now(variant->clock);
	struct page_time page;

	sleep_ns(20 * MSEC);
	ASSERT_EQ(0, ioctl(self->event.fd, PERF_EVENT_IOC_RESET, 0));
	page = page_at(&self->event, cycles);
	ASSERT_TRUE(page.has_time);
	EXPECT_LE(before - PAGE_ERROR_NS, page.time);
	EXPECT_GE(after + PAGE_ERROR_NS, page.time);
}

TEST_F(posix, is_withdrawn_with_the_clocksource)
{
	const char *other = other_clocksource();

	REQUIRE_SET_CLOCK();
	if (!other)
		SKIP(return, "there is only one clocksource");

	ASSERT_TRUE(set_clocksource(other));
	wait_ticks(CATCH_UP_TICKS);
	EXPECT_FALSE(page_now(&self->event).has_time);

	restore_clocksource();
	wait_ticks(CATCH_UP_TICKS);
	EXPECT_PAGE_TRUE(10);
}

/* A tracepoint's PMU does not update the page by itself. */
TEST_F(posix, is_renewed_when_a_task_wakes)
{
	REQUIRE_SET_CLOCK();
	ASSERT_EQ(0, event_open_mapped(&self->event, quiet_attr(TRACEPOINT, variant->clock),
				       0, -1));
	slew_percent(-10);
	sleep_ns(50 * MSEC);
	EXPECT_PAGE_TRUE(1);
}

TEST_F(posix, is_renewed_by_an_inherited_event)
{
	struct perf_event_attr attr = quiet_attr(FAULT, variant->clock);
	int status;

	REQUIRE_SET_CLOCK();
	attr.inherit = 1;
	ASSERT_EQ(0, event_open(&self->event, attr, 0, self->cpu, NULL));
	if (!fork()) {
		/* An event of its own stops the two contexts from being swapped. */
		struct event own;

		if (event_open(&own, quiet_attr(FAULT, CLOCK_DEFAULT), 0, -1, NULL))
			_exit(2);
		sleep_ns(20 * MSEC);
		if (event_map(&self->event))
			_exit(2);
		slew_percent(10);
		wait_ticks(CATCH_UP_TICKS);
		status = worst_page_error(&self->event, variant->clock, 20) > PAGE_ERROR_NS;
		restore_clocks();
		_exit(status);
	}
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(0, status);
}

FIXTURE(any) {};

FIXTURE_VARIANT(any) {
	clockid_t clock;
};

POSIX_CLOCK_VARIANTS(any, clock_);
CLOCK_VARIANT(any, clock_local, CLOCK_LOCAL);

FIXTURE_SETUP(any)
{
	REQUIRE_COUNTER();
	drive_clocks_apart();
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN(any)
{
	restore_clocks();
}

TEST_F(any, shift_is_at_most_31)
{
	struct event event;

	ASSERT_EQ(0, event_open_mapped(&event, quiet_attr(FAULT, variant->clock), 0, -1));
	ASSERT_TRUE(page_now(&event).has_enabled);
	TH_LOG("time_mult %u, time_shift %u", event.page->time_mult, event.page->time_shift);
	EXPECT_GE(31, event.page->time_shift);
}

TEST_F(any, brackets_the_events_own_samples)
{
	struct page_time before;
	struct sample sample;
	struct event event;

	ASSERT_EQ(0, event_open_mapped(&event, source_attr(FAULT, variant->clock), 0, -1));
	for (int i = 0; i < 100; i++) {
		before = page_now(&event);
		ASSERT_TRUE(before.has_time);
		discard_samples(&event);
		trigger(&event, FAULT);
		ASSERT_TRUE(next_sample(&event, &sample));
		ASSERT_LE(before.time - PAGE_ERROR_NS, sample.time);
		ASSERT_GE(page_now(&event).time + PAGE_ERROR_NS, sample.time);
	}
}

static void expect_enabled_true(struct __test_metadata *_metadata, const struct event *event)
{
	__s64 before = read_enabled(event);
	struct page_time page = page_now(event);
	__s64 after = read_enabled(event);

	ASSERT_TRUE(page.has_enabled);
	ASSERT_LE(before - PAGE_ERROR_NS, page.enabled);
	ASSERT_GE(after + PAGE_ERROR_NS, page.enabled);
}

static void expect_enabled_true_across_sleeps(struct __test_metadata *_metadata,
					      struct perf_event_attr attr)
{
	struct event event;

	ASSERT_EQ(0, event_open_mapped(&event, attr, 0, -1));
	for (int i = 0; i < 10; i++) {
		sleep_ns(3 * MSEC);
		for (int j = 0; j < 10; j++)
			expect_enabled_true(_metadata, &event);
	}
}

TEST_F(any, extrapolates_time_enabled)
{
	expect_enabled_true_across_sleeps(_metadata, quiet_attr(FAULT, variant->clock));
}

TEST_F(any, extrapolates_time_enabled_of_a_tracepoint)
{
	expect_enabled_true_across_sleeps(_metadata, quiet_attr(TRACEPOINT, variant->clock));
}

TEST_F(any, ignores_redirected_events)
{
	struct perf_event_attr attr = quiet_attr(FAULT, variant->clock);
	struct event owner, later;

	ASSERT_EQ(0, event_open_mapped(&owner, attr, -1, pin_to_cpu(0)));
	sleep_ns(10 * MSEC);
	ASSERT_EQ(0, event_open(&later, attr, -1, pin_to_cpu(0), NULL));
	ASSERT_EQ(0, event_redirect(&later, &owner));
	ASSERT_EQ(0, ioctl(later.fd, PERF_EVENT_IOC_RESET, 0));
	expect_enabled_true(_metadata, &owner);
}

/*
 * Both the counter's interrupt and PERF_EVENT_IOC_RESET update the page. Fields
 * from two updates would put time_enabled off by the length of the interrupt.
 */
TEST(page_is_consistent_when_updates_nest)
{
	struct perf_event_attr attr = source_attr(CYCLES, CLOCK_DEFAULT);
	__s64 offset, lowest = 0, highest = 0;
	struct page_time page;
	struct event event;
	int cpu = pin_to_cpu(0);

	REQUIRE_COUNTER();
	REQUIRE_SOURCE(CYCLES);
	attr.sample_period = 100003;
	ASSERT_EQ(0, event_open_mapped(&event, attr, -1, cpu));

	/* For a CPU event, time_enabled and the time keep their distance. */
	for (int i = 0; i < 100000; i++) {
		ioctl(event.fd, PERF_EVENT_IOC_RESET, 0);
		page = page_now(&event);
		ASSERT_TRUE(page.has_time);
		offset = page.time - page.enabled;
		lowest = !i || offset < lowest ? offset : lowest;
		highest = !i || offset > highest ? offset : highest;
	}
	EXPECT_GE(PAGE_ERROR_NS, highest - lowest);
}

TEST_HARNESS_MAIN
