// SPDX-License-Identifier: GPL-2.0
/* Counting goes on properly when the monotonic clock misbehaves. */
#include <sys/ioctl.h>

#include "../kselftest_harness.h"
#include "event.h"

#define STALLERS	64

FIXTURE(step_back) {};

FIXTURE_VARIANT(step_back) {
	__u64 config;
	bool per_task;
};

FIXTURE_VARIANT_ADD(step_back, cpu_clock) { PERF_COUNT_SW_CPU_CLOCK, false };
FIXTURE_VARIANT_ADD(step_back, task_clock) { PERF_COUNT_SW_TASK_CLOCK, true };

FIXTURE_SETUP(step_back)
{
	REQUIRE_SET_CLOCK();
}

FIXTURE_TEARDOWN(step_back)
{
	restore_clocks();
}

/*
 * When the clock is slowed down, its NMI safe readers keep the old rate until
 * update_fast_timekeeper() has run, and then see a step back. Hold up the update
 * with samples from an earlier function, which makes the step large, and read
 * the counts on both sides: the next call, for the raw clock, follows at once.
 */
TEST_F(step_back, no_count_or_time_decreases)
{
	struct perf_event_attr stall = kprobe_attr("update_vsyscall", CLOCK_DEFAULT);
	struct perf_event_attr probe = kprobe_attr("update_fast_timekeeper", CLOCK_DEFAULT);
	struct perf_event_attr count = source_attr(CPU_CLOCK, CLOCK_DEFAULT);
	int cpu = pin_to_cpu(0), pid = variant->per_task ? 0 : -1, steps = 0;
	struct event reader, counter, staller;
	struct sample sample, last = {};

	probe.sample_type |= PERF_SAMPLE_READ;
	probe.read_format = SAMPLE_READ_FORMAT;
	if (event_open_mapped(&reader, probe, pid, cpu))
		SKIP(return, "cannot probe update_fast_timekeeper(): %m");
	count.config = variant->config;
	count.sample_period = 0;
	ASSERT_EQ(0, event_open(&counter, count, pid, cpu, &reader));
	for (int i = 0; i < STALLERS; i++)
		ASSERT_EQ(0, event_open(&staller, stall, pid, cpu, NULL));

	discard_samples(&reader);
	for (int i = 0; i < 10; i++) {
		slew_percent(10);
		slew_percent(-10);
	}
	ASSERT_EQ(0, ioctl(reader.fd, PERF_EVENT_IOC_DISABLE, 0));

	for (; next_sample(&reader, &sample); last = sample) {
		steps += sample.time < last.time;
		ASSERT_LE(last.enabled, sample.enabled);
		ASSERT_LE(last.running, sample.running);
		ASSERT_LE(last.counts[1], sample.counts[1]);
		ASSERT_GT(3600 * SEC, sample.enabled | sample.counts[1]);
	}
	TH_LOG("the clock stepped back %d times", steps);
	EXPECT_LT(0, steps);
	EXPECT_LT(0, last.counts[1]);
}

FIXTURE(jiffies) {};

FIXTURE_SETUP(jiffies)
{
	REQUIRE_SET_CLOCK();
	if (!set_clocksource("jiffies"))
		SKIP(return, "needs nohz=off highres=off");
}

FIXTURE_TEARDOWN(jiffies)
{
	restore_clocks();
}

static int samples_for_faults(struct event *event, int faults)
{
	struct sample sample;
	int samples = 0;

	while (faults--)
		trigger(event, FAULT);
	while (next_sample(event, &sample))
		samples++;
	return samples;
}

/*
 * Measured with a clock that stands still between ticks, every hit is a sample
 * until the first tick, which adjusts the period without reading a clock.
 */
TEST_F(jiffies, frequency_is_still_adjusted)
{
	struct perf_event_attr attr = source_attr(FAULT, CLOCK_DEFAULT);
	int burst = 20, faults = 4000, early, samples;
	struct event event;

	attr.freq = 1;
	attr.sample_freq = 100;
	ASSERT_EQ(0, event_open_mapped(&event, attr, 0, -1));
	wait_ticks(1);
	early = samples_for_faults(&event, burst);
	samples = early + samples_for_faults(&event, faults - burst);

	TH_LOG("%d samples for %d faults, %d for the first %d", samples, faults, early, burst);
	EXPECT_LT(0, samples);
	EXPECT_GT(faults / 20, samples);
	EXPECT_GT(burst / 2, early);
}

TEST_HARNESS_MAIN
