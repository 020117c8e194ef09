// SPDX-License-Identifier: GPL-2.0
/* When cpu-clock and task-clock take their samples. These need an idle machine. */
#include <signal.h>
#include <stdlib.h>

#include "profile.h"
#include "turns.h"

/* A phase's share then has a standard deviation of about one point. */
#define SAMPLES		2000

FIXTURE(loop) {
	struct profile profile;
};

FIXTURE_VARIANT(loop) {
	unsigned int freq;
	bool whole_cpu;
};

#define LOOP_VARIANTS(hz)							\
	FIXTURE_VARIANT_ADD(loop, task_##hz) { .freq = hz };			\
	FIXTURE_VARIANT_ADD(loop, cpu_##hz) { .freq = hz, .whole_cpu = true };

LOOP_VARIANTS(100)
LOOP_VARIANTS(1000)
LOOP_VARIANTS(4000)

FIXTURE_SETUP(loop)
{
	if (geteuid())
		SKIP(return, "needs root");
}

FIXTURE_TEARDOWN(loop)
{
}

/* Go through the phases once in @periods, by the clock. */
static void in_step(struct __test_metadata *_metadata, struct profile *profile,
		    const FIXTURE_VARIANT(loop) * variant, int periods)
{
	__u64 mean = SEC / variant->freq, phase = periods * mean / PHASES, end;
	__u64 config = variant->whole_cpu ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
	long turns = turns_in(mean / 50);

	profile_open(profile, clock_attr(config, true, mean), variant->whole_cpu ? -1 : 0);
	end = now_ns() + SAMPLES * mean;
	for (__u64 now = now_ns(); now < end; now = now_ns())
		phases[now / phase % PHASES].run(turns);

	expect_covers(_metadata, profile, profile_stop(profile));
	expect_equal_phases(_metadata, profile);
}

TEST_F(loop, of_one_period)
{
	in_step(_metadata, &self->profile, variant, 1);
}

TEST_F(loop, of_two_periods)
{
	in_step(_metadata, &self->profile, variant, 2);
}

TEST_F(loop, of_four_periods)
{
	in_step(_metadata, &self->profile, variant, 4);
}

/* A sampled task runs the phases once, and then another task runs, or none. */
FIXTURE(burst) {
	struct profile profile, partner;
};

FIXTURE_VARIANT(burst) {
	unsigned int per_period;
	bool fixed, then_idle, partner_is_sampled;
};

FIXTURE_VARIANT_ADD(burst, short_in_turn) { .per_period = 16, .partner_is_sampled = true };
FIXTURE_VARIANT_ADD(burst, short_then_idle) { .per_period = 16, .then_idle = true };
FIXTURE_VARIANT_ADD(burst, short_at_a_fixed_period) { .per_period = 16, .fixed = true };
FIXTURE_VARIANT_ADD(burst, long_in_turn) { .per_period = 3, .partner_is_sampled = true };
FIXTURE_VARIANT_ADD(burst, long_then_idle) { .per_period = 3, .then_idle = true };

FIXTURE_SETUP(burst)
{
	if (geteuid())
		SKIP(return, "needs root");
}

FIXTURE_TEARDOWN(burst)
{
}

static long burst_turns;
static __u64 time_in_bursts;

static void run_burst(int index)
{
	if (index)
		phase_0(2 * burst_turns);
	else
		time_in_bursts += run_phases(burst_turns);
}

TEST_F_TIMEOUT(burst, gets_its_share_in_the_right_code, 120)
{
	const __u64 mean = 2 * MSEC, length = mean / variant->per_period;
	struct perf_event_attr attr = clock_attr(PERF_COUNT_SW_TASK_CLOCK, !variant->fixed, mean);
	struct profile *profile = &self->profile;
	long usual = turns_in(length / PHASES);
	struct turns turns;
	__u64 count;

	burst_turns = usual;
	turns_start(&turns, variant->then_idle ? 1 : 2, run_burst);
	profile_open(profile, attr, 0);
	if (variant->partner_is_sampled)
		profile_open(&self->partner, attr, turns.pids[1]);

	while (time_in_bursts < SAMPLES * mean) {
		/* Equal bursts can fall in step with a fixed period. */
		if (variant->fixed)
			burst_turns = usual * 3 / 4 + random() % (usual / 2 + 1);
		turns_round(&turns);
		if (variant->then_idle)
			usleep(length / USEC / 2);
	}

	count = profile_stop(profile);
	expect_covers(_metadata, profile, count);
	expect_equal_phases(_metadata, profile);

	/* The rest is the kernel's, much of it with interrupts disabled. */
	for (int by = 0; by < WEIGHTS; by++)
		expect_share(_metadata, profile, by, time_in_bursts, count);
	if (variant->partner_is_sampled)
		expect_covers(_metadata, &self->partner, profile_stop(&self->partner));
	turns_stop(&turns);
}

/* Events whose owners can tell the time by them. */
FIXTURE(even) {
	struct perf_event_attr attr;
	struct profile profile;
};

FIXTURE_SETUP(even)
{
	if (geteuid())
		SKIP(return, "needs root");
	self->attr = clock_attr(PERF_COUNT_SW_TASK_CLOCK, true, MSEC);
}

FIXTURE_TEARDOWN(even)
{
}

static void expect_even(struct __test_metadata *_metadata, struct profile *profile)
{
	phase_0(turns_in(50 * MSEC));
	profile_stop(profile);
	EXPECT_GE(profile->total[BY_NUMBER], 40);
	EXPECT_EQ(profile->shortest, MSEC);
	EXPECT_EQ(profile->longest, MSEC);
}

TEST_F(even, at_a_fixed_period)
{
	profile_open(&self->profile, clock_attr(PERF_COUNT_SW_TASK_CLOCK, false, MSEC), 0);
	expect_even(_metadata, &self->profile);
}

TEST_F(even, with_sigtrap)
{
	signal(SIGTRAP, SIG_IGN);
	self->attr.sigtrap = 1;
	self->attr.remove_on_exec = 1;
	profile_open(&self->profile, self->attr, 0);
	expect_even(_metadata, &self->profile);
}

TEST_F(even, with_sigio)
{
	profile_open(&self->profile, self->attr, 0);
	ASSERT_EQ(0, fcntl(self->profile.sampler.fd, F_SETFL, O_ASYNC));
	expect_even(_metadata, &self->profile);
}

/* As the events of BPF programs are. An event that is to stop at an overflow shows when that is. */
TEST_F(even, without_a_ring)
{
	long turns = turns_in(10 * USEC);
	int fd;

	fd = sys_perf_event_open(&self->attr, 0, -1, -1, 0);
	ASSERT_GE(fd, 0);

	for (int i = 1; i <= 100; i++) {
		ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
		for (__u64 end = now_ns() + 3 * MSEC; now_ns() < end;)
			phase_0(turns);
		EXPECT_LE(llabs((__s64)(read_event_count(fd) - i * MSEC)), MSEC / 10);
	}
}

/* Two short periods would end in one tick, and make one sample. */
TEST(low_resolution_keeps_the_rate)
{
	struct timespec tick;
	struct profile profile;
	long turns;

	ASSERT_EQ(0, clock_getres(CLOCK_MONOTONIC, &tick));
	if (geteuid() || tick.tv_nsec < MSEC)
		SKIP(return, "needs root and highres=off");

	turns = turns_in(300 * tick.tv_nsec);
	profile_open(&profile, clock_attr(PERF_COUNT_SW_TASK_CLOCK, true, tick.tv_nsec * 5 / 4), 0);
	phase_0(turns);
	expect_covers(_metadata, &profile, profile_stop(&profile));
}

TEST_HARNESS_MAIN
