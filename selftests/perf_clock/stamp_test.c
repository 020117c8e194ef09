// SPDX-License-Identifier: GPL-2.0
/* A sample's time lies between two readings of its clock, taken around it. */
#include <sched.h>
#include <stdlib.h>

#include "../kselftest_harness.h"
#include "event.h"
#include "variants.h"

static void expect_bracketed(struct __test_metadata *_metadata, enum source source,
			     clockid_t clock, int rounds, __s64 pause)
{
	__s64 error, worst = 0;
	struct event event;
	int inside = 0;

	ASSERT_EQ(0, event_open_mapped(&event, source_attr(source, clock), 0, -1))
		TH_LOG("open: %m");

	for (int i = 0; i < rounds; i++) {
		error = bracket_error(&event, source, clock);
		inside += !error;
		if (llabs(error) > llabs(worst))
			worst = error;
		if (pause)
			sleep_ns(pause);
	}
	TH_LOG("%d of %d inside their brackets, worst miss %lld ns", inside, rounds, worst);
	EXPECT_EQ(rounds, inside);
}

FIXTURE(default_clock) {};

FIXTURE_SETUP(default_clock)
{
	drive_clocks_apart();
}

FIXTURE_TEARDOWN(default_clock)
{
	restore_clocks();
}

TEST_F(default_clock, is_monotonic)
{
	expect_bracketed(_metadata, FAULT, CLOCK_DEFAULT, 1000, 0);
}

TEST_F(default_clock, follows_500_ppm)
{
	REQUIRE_SET_CLOCK();
	slew_ppm(500);
	expect_bracketed(_metadata, FAULT, CLOCK_DEFAULT, 1000, 0);
}

TEST_F_TIMEOUT(default_clock, does_not_drift_in_a_minute, 120)
{
	REQUIRE_SET_CLOCK();
	slew_ppm(-500);
	expect_bracketed(_metadata, FAULT, CLOCK_DEFAULT, 1000, 60 * MSEC);
}

TEST_F(default_clock, ignores_the_time_namespace)
{
	struct event event;
	int status;

	if (unshare(CLONE_NEWTIME))
		SKIP(return, "no time namespace: %m");
	ASSERT_TRUE(write_text("/proc/self/timens_offsets", "monotonic 1000 0"));

	if (!fork()) {
		__s64 before = now(CLOCK_MONOTONIC) - 1000 * SEC;
		struct sample sample;

		if (event_open_mapped(&event, source_attr(TRACEPOINT, CLOCK_DEFAULT), 0, -1))
			_exit(2);
		trigger(&event, TRACEPOINT);
		_exit(!next_sample(&event, &sample) || sample.time < before ||
		      sample.time > now(CLOCK_MONOTONIC) - 1000 * SEC);
	}
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(0, status);
}

FIXTURE(every_event) {};

FIXTURE_VARIANT(every_event) {
	clockid_t clock;
	enum source source;
};

#define SOURCE_VARIANTS(prefix, id)					\
	POSIX_CLOCK_VARIANTS(every_event, prefix, .source = id);	\
	CLOCK_VARIANT(every_event, prefix##local, CLOCK_LOCAL, .source = id)

SOURCE_VARIANTS(fault_, FAULT);
SOURCE_VARIANTS(tracepoint_, TRACEPOINT);
SOURCE_VARIANTS(breakpoint_, BREAKPOINT);
SOURCE_VARIANTS(cpu_clock_, CPU_CLOCK);
SOURCE_VARIANTS(cycles_, CYCLES);

FIXTURE_SETUP(every_event)
{
	REQUIRE_SOURCE(variant->source);
	drive_clocks_apart();
	if (variant->clock == CLOCK_LOCAL)
		trace_clock_open(TRACE_CLOCK_LOCAL);
}

FIXTURE_TEARDOWN(every_event)
{
	trace_clock_close();
	restore_clocks();
}

TEST_F(every_event, bracketed)
{
	pin_to_cpu(0);
	expect_bracketed(_metadata, variant->source, variant->clock, 20, 0);
}

FIXTURE(slow) {};

FIXTURE_VARIANT(slow) {
	const char *clocksource;
};

FIXTURE_VARIANT_ADD(slow, hpet) { "hpet" };
FIXTURE_VARIANT_ADD(slow, acpi_pm) { "acpi_pm" };

FIXTURE_SETUP(slow)
{
	REQUIRE_SET_CLOCK();
	if (!set_clocksource(variant->clocksource))
		SKIP(return, "no such clocksource");
	drive_clocks_apart();
}

FIXTURE_TEARDOWN(slow)
{
	restore_clocks();
}

TEST_F(slow, bracketed)
{
	expect_bracketed(_metadata, FAULT, CLOCK_DEFAULT, 1000, 0);
}

FIXTURE(nmi) {};

FIXTURE_VARIANT(nmi) {
	clockid_t clock;
};

POSIX_CLOCK_VARIANTS(nmi, clock_);

FIXTURE_SETUP(nmi)
{
	/* The backtraces are too noisy for a machine that is in use. */
	REQUIRE_SET_CLOCK();
	drive_clocks_apart();
}

FIXTURE_TEARDOWN(nmi)
{
	restore_clocks();
}

/* x86 needs no PMU to sample from NMI: a request for backtraces sends some. */
TEST_F(nmi, bracketed)
{
	int other_cpu = pin_to_cpu(1), samples = 0;
	struct sample sample;
	struct event event;
	__s64 before;

	if (other_cpu < 0 || access(TRACEFS "/events/nmi/nmi_handler", F_OK))
		SKIP(return, "needs two CPUs and the nmi_handler tracepoint");
	pin_to_cpu(0);
	ASSERT_EQ(0, event_open_mapped(&event, tracepoint_attr("nmi/nmi_handler", variant->clock),
				       -1, other_cpu));

	before = now(variant->clock);
	discard_samples(&event);
	ASSERT_TRUE(write_text("/proc/sysrq-trigger", "l"));
	/* The tracepoint comes after the handler that lets the write return. */
	while (!samples) {
		for (; next_sample(&event, &sample); samples++) {
			EXPECT_LE(before, sample.time);
			EXPECT_GE(now(variant->clock), sample.time);
		}
	}
}

TEST(unknown_clocks_are_refused)
{
	static const clockid_t clocks[] = {
		CLOCK_PROCESS_CPUTIME_ID, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME_ALARM, 99, -3, -6,
	};
	struct event event;

	for (int i = 0; i < ARRAY_SIZE(clocks); i++) {
		ASSERT_EQ(-1, event_open(&event, source_attr(FAULT, clocks[i]), 0, -1, NULL));
		EXPECT_EQ(EINVAL, errno);
	}
}

TEST_HARNESS_MAIN
