// SPDX-License-Identifier: GPL-2.0
/* What perf_clock= on the command line decides. Worth running for each value. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/klog.h>

#include "../kselftest_harness.h"
#include "page.h"

#define SYSLOG_ACTION_READ_ALL	3

static int count_in_kernel_log(const char *text)
{
	static char log[1 << 22];
	int count = 0;

	if (klogctl(SYSLOG_ACTION_READ_ALL, log, sizeof(log) - 1) < 0)
		return -1;
	for (char *at = log; (at = strstr(at, text)); at++)
		count++;
	return count;
}

FIXTURE(boot) {
	clockid_t clock;
	int bad_values;
};

FIXTURE_SETUP(boot)
{
	char *words = read_text("/proc/cmdline"), value[64];

	ASSERT_NE(NULL, words);
	self->clock = CLOCK_MONOTONIC;
	for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
		if (sscanf(word, "perf_clock=%63s", value) != 1)
			continue;
		if (!strcasecmp(value, "local"))
			self->clock = CLOCK_LOCAL;
		else if (!strcasecmp(value, "monotonic") || !strcasecmp(value, "mono"))
			self->clock = CLOCK_MONOTONIC;
		else
			self->bad_values++;
	}
	drive_clocks_apart();
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN(boot)
{
	trace_clock_close();
	restore_clocks();
}

TEST_F(boot, sysctl_names_the_clock)
{
	const char *text = read_text(SYSCTL_CLK_ID);

	ASSERT_NE(NULL, text);
	EXPECT_STREQ(self->clock == CLOCK_LOCAL ? "-1" : "1", text);
}

TEST_F(boot, sysctl_is_read_only)
{
	ASSERT_EQ(-1, open(SYSCTL_CLK_ID, O_WRONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST_F(boot, fdinfo_names_the_clock)
{
	const clockid_t asked[] = { CLOCK_DEFAULT, CLOCK_LOCAL, CLOCK_MONOTONIC, CLOCK_TAI };
	char path[64], line[32];
	struct event event;

	for (int i = 0; i < ARRAY_SIZE(asked); i++) {
		ASSERT_EQ(0, event_open(&event, source_attr(FAULT, asked[i]), 0, -1, NULL));
		sprintf(path, "/proc/self/fdinfo/%d", event.fd);
		sprintf(line, "\nclockid:\t%d", i ? asked[i] : self->clock);
		EXPECT_NE(NULL, strstr(read_text(path), line));
	}
}

TEST_F(boot, bad_values_are_reported)
{
	EXPECT_EQ(self->bad_values, count_in_kernel_log("perf: ignoring perf_clock="));
}

TEST_F(boot, samples_use_the_clock)
{
	struct event event;

	trace_clock_open(TRACE_CLOCK_LOCAL);
	ASSERT_EQ(0, event_open_mapped(&event, source_attr(FAULT, CLOCK_DEFAULT), 0, -1));
	for (int i = 0; i < 20; i++)
		ASSERT_EQ(0, bracket_error(&event, FAULT, self->clock));
}

TEST_F(boot, ftrace_perf_clock_agrees_with_samples)
{
	struct event event;

	trace_clock_open("perf");
	ASSERT_EQ(0, event_open_mapped(&event, source_attr(FAULT, CLOCK_DEFAULT), 0, -1));
	for (int i = 0; i < 20; i++)
		ASSERT_EQ(0, bracket_error(&event, FAULT, CLOCK_LOCAL));
}

/* At 10% of slew, the rate of a count shows which clock it is in. */
TEST_F(boot, cpu_clock_and_time_enabled_use_the_clock)
{
	clockid_t clock = self->clock == CLOCK_LOCAL ? CLOCK_MONOTONIC_RAW : CLOCK_MONOTONIC;
	struct perf_event_attr attr = source_attr(CPU_CLOCK, CLOCK_DEFAULT);
	__s64 outer, inner, start[2], end[2];
	struct event event;

	REQUIRE_SET_CLOCK();
	attr.sample_period = 0;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
	ASSERT_EQ(0, event_open(&event, attr, -1, pin_to_cpu(0), NULL));
	slew_percent(10);

	outer = -now(clock);
	ASSERT_EQ(sizeof(start), read(event.fd, start, sizeof(start)));
	inner = -now(clock);
	sleep_ns(SEC);
	inner += now(clock);
	ASSERT_EQ(sizeof(end), read(event.fd, end, sizeof(end)));
	outer += now(clock);

	/* The local clock may be calibrated 1% differently from the raw one. */
	if (self->clock == CLOCK_LOCAL) {
		inner -= 10 * MSEC;
		outer += 10 * MSEC;
	}
	for (int i = 0; i < 2; i++) {
		EXPECT_LE(inner, end[i] - start[i]);
		EXPECT_GE(outer, end[i] - start[i]);
	}
}

TEST_F(boot, slow_clocksource_warns_once)
{
	const char *slow = other_clocksource();

	REQUIRE_SET_CLOCK();
	if (!slow)
		SKIP(return, "there is only one clocksource");

	for (int i = 0; i < 2; i++) {
		ASSERT_TRUE(set_clocksource(slow));
		restore_clocksource();
	}
	EXPECT_EQ(self->clock == CLOCK_MONOTONIC, count_in_kernel_log("consider perf_clock=local"));
}

TEST_HARNESS_MAIN
