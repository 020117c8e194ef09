// SPDX-License-Identifier: GPL-2.0
/* What is particular to cpu-clock and task-clock, and the sample rate limit. */
#include <sys/ioctl.h>
#include <sys/param.h>

#include "variants.h"

#define LIMIT	1000

SESSION_FIXTURE(timer)
FIXED_VARIANT(timer, cpu_clock)
FIXED_VARIANT(timer, task_clock)

TEST_F(timer, period_floor)
{
	struct session *s = &self->session;

	s->attr.sample_period = USEC;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_refresh(s, 20));
	EXPECT_GE(s->self.sum, 20 * 10 * USEC);
}

/* With highres=off, every one of these samples is late. */
TEST_F(timer, covers_count)
{
	struct session *s = &self->session;

	s->attr.freq = 1;
	s->attr.sample_freq = 4000;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_enable(s));
	while (s->last.count < 100 * MSEC)
		ASSERT_TRUE(session_sample(s, 1));
	EXPECT_LT(s->last.count - s->self.sum - s->self.skipped.min, SEC / 4000);
}

/* With interrupts disabled, the machine is as good as stopped. */
TEST_F(timer, stall_is_charged_up_to_the_limit)
{
	struct session *s = &self->session;
	struct record record;
	__u64 longest = 0;

	s->attr.sample_period = MSEC;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_enable(s));
	if (!load_module("perf_period_stall.ko", "msecs=400"))
		SKIP(return, "cannot load perf_period_stall.ko");
	ASSERT_TRUE(unload_module("perf_period_stall"));
	ASSERT_TRUE(session_stop(s));

	while (sampler_next(&s->sampler, &record))
		longest = MAX(longest, record.period);
	EXPECT_EQ(longest, MSEC + MAX_LATE);
	ASSERT_TRUE(sampler_read(&s->sampler, &record));
	EXPECT_GT(record.count, 3 * MAX_LATE);
}

TEST_F(timer, new_period)
{
	struct session *s = &self->session;

	s->attr.sample_period = MSEC;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_set_period(s, 10 * MSEC));
	ASSERT_TRUE(session_refresh(s, 3));
	EXPECT_GE(s->self.sum, 30 * MSEC);
}

TEST_F(timer, new_frequency)
{
	struct session *s = &self->session;
	__u64 too_high = LIMIT + 1;

	s->attr.freq = 1;
	s->attr.sample_freq = LIMIT;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_limit_rate(s, LIMIT));
	ASSERT_TRUE(session_set_period(s, 100));
	ASSERT_TRUE(session_refresh(s, 30));
	EXPECT_GE(s->self.sum, 250 * MSEC);

	EXPECT_EQ(ioctl(s->sampler.fd, PERF_EVENT_IOC_PERIOD, &too_high), -1);
	EXPECT_EQ(errno, EINVAL);
}

/* Whether the kernel throttles whole groups or single events, the tick must undo it. */
TEST_F(timer, throttled_in_a_group)
{
	struct session *s = &self->session;

	/*
	 * Scheduling a task in would unthrottle its events as well. But a sibling
	 * from another PMU than its leader's needs that to start at all.
	 */
	s->whole_cpu = variant->source == &source_cpu_clock;
	s->throttled_leader = true;
	s->attr.sample_period *= 3;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_limit_rate(s, 100));
	ASSERT_TRUE(session_enable(s));
	ASSERT_TRUE(session_sample(s, 20));
	ASSERT_TRUE(session_disable(s));

	/* The time spent throttled is in the count, and in no period. */
	EXPECT_GT(s->throttles, 0);
	EXPECT_GT(s->self.lag, 2 * s->attr.sample_period);
}

/* These need timers that are on time, and a CPU that is not taken away. */
SESSION_FIXTURE(timely)
FIXED_VARIANT(timely, cpu_clock)
FIXED_VARIANT(timely, task_clock)

TEST_F(timely, sample_is_one_period)
{
	struct session *s = &self->session;

	s->attr.sample_period = MSEC;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_set_period(s, 2 * MSEC));
	ASSERT_TRUE(session_refresh(s, 10));
	EXPECT_EQ(s->self.sum, 10 * 2 * MSEC);
}

/* A watchdog on CPU time that is fed in time never fires. */
TEST_F(timely, ioc_period_restarts_the_timer)
{
	struct session *s = &self->session;

	s->attr.sample_period = 5 * MSEC;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_enable(s));
	for (int i = 0; i < 20; i++) {
		for (__u64 end = now_ns() + MSEC; now_ns() < end;)
			;
		ASSERT_TRUE(session_switch(s));
		ASSERT_TRUE(session_set_period(s, s->attr.sample_period));
	}
	EXPECT_EQ(s->samples, 0);
	ASSERT_TRUE(session_sample(s, 1));
}

TEST_F(timely, samples_after_ioc_period_are_a_period_apart)
{
	struct session *s = &self->session;
	__u64 period = 4 * MSEC;

	s->attr.sample_period = period;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_enable(s));
	ASSERT_TRUE(session_sample(s, 1));
	for (__u64 end = now_ns() + period * 4 / 5; now_ns() < end;)
		variant->source->hit();
	ASSERT_TRUE(session_set_period(s, period));
	ASSERT_TRUE(session_sample(s, 1));

	for (int i = 0; i < 3; i++) {
		__u64 last = s->last.count;

		ASSERT_TRUE(session_sample(s, 1));
		/* The timer's latency differs from one sample to the next. */
		EXPECT_LE(llabs((__s64)(s->last.count - last - period)), period / 100);
	}
}

/* An event at ten times the limit, whose samples are only counted. */
struct overload {
	struct range elapsed;
	struct record total;
	unsigned int samples, throttles;
};

static void overload(struct __test_metadata *_metadata, struct session *s, struct overload *out)
{
	__u64 before, enabled, disabling;
	struct record record;

	s->attr.sample_period = SEC / LIMIT / 10;
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_limit_rate(s, LIMIT));

	before = now_ns();
	ASSERT_TRUE(session_enable(s));
	enabled = now_ns();
	do {
		session_hit_unchecked(s);
		disabling = now_ns();
		while (sampler_next(&s->sampler, &record)) {
			out->samples += record.type == PERF_RECORD_SAMPLE;
			out->throttles += record.type == PERF_RECORD_THROTTLE;
		}
		ASSERT_LT(out->samples, 10000);
	} while (out->throttles < 40);
	ASSERT_TRUE(session_stop(s));

	out->elapsed.max = now_ns() - before;
	out->elapsed.min = disabling - enabled;
	ASSERT_TRUE(sampler_read(&s->sampler, &out->total));
	TH_LOG("count %llu, running %llu, elapsed %llu to %llu, %u samples", out->total.count,
	       out->total.running, out->elapsed.min, out->elapsed.max, out->samples);
}

TEST_F(timer, throttled_count_of_cpu)
{
	struct overload result = {};

	self->session.whole_cpu = true;
	overload(_metadata, &self->session, &result);

	/* NTP may run CLOCK_MONOTONIC 500 ppm off the clock of the count. */
	EXPECT_GE(result.total.count, result.elapsed.min - result.elapsed.min / 1000);
	EXPECT_LE(result.total.count, result.elapsed.max + result.elapsed.max / 1000);
}

TEST_F(timer, throttled_count_of_task)
{
	struct overload result = {};

	self->session.timed = true;
	overload(_metadata, &self->session, &result);

	EXPECT_TRUE(session_check_clock_count(&self->session));
	EXPECT_LE(result.total.count, result.elapsed.max + result.elapsed.max / 1000);
}

TEST_F(timer, limit_holds)
{
	struct overload result = {};

	self->session.whole_cpu = true;
	overload(_metadata, &self->session, &result);

	/* The limit per tick is rounded up, by a fifth at HZ=300; and one burst. */
	EXPECT_LE(result.samples, result.elapsed.max * LIMIT * 6 / 5 / SEC + 21);
}

SESSION_FIXTURE(limit)
FREQ_VARIANT(limit, cpu_clock)
FREQ_VARIANT(limit, task_clock)

TEST_F(limit, reached_without_throttling)
{
	struct session *s = &self->session;
	unsigned int samples = 0;
	struct record record;

	ASSERT_TRUE(session_limit_rate(s, SESSION_FREQ));
	ASSERT_TRUE(session_open(s));
	ASSERT_TRUE(session_enable(s));
	while (samples < 200) {
		variant->source->hit();
		while (sampler_next(&s->sampler, &record)) {
			ASSERT_EQ(record.type, PERF_RECORD_SAMPLE);
			samples++;
		}
	}
}

TEST_HARNESS_MAIN
