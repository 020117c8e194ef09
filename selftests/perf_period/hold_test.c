// SPDX-License-Identifier: GPL-2.0
/* What sampled tasks that switch often ask of the timer device. These need an idle machine. */
#include "profile.h"
#include "turns.h"

#define MEAN	(500 * USEC)

FIXTURE(device) {
	struct profile profiles[MAX_TURNS];
	struct turns turns;
};

static long turn_length;

static void take_turn(int index)
{
	phase_0(turn_length);
}

FIXTURE_SETUP(device)
{
	if (geteuid() || pmu_type("kprobe") < 0 || tracepoint_id("timer/hrtimer_expire_entry") < 0)
		SKIP(return, "needs root, kprobes and tracefs");
	turn_length = turns_in(MEAN / 50);
}

FIXTURE_TEARDOWN(device)
{
}

static int open_writes(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmu_type("kprobe"),
		.kprobe_func = (uintptr_t)"clockevents_program_event",
	};
	int fd = sys_perf_event_open(&attr, -1, sched_getcpu(), -1, 0);

	if (fd < 0)
		err(1, "cannot count writes");
	return fd;
}

static __u64 writes_in_turns(struct turns *turns)
{
	int fd = open_writes();
	__u64 writes;

	for (__u64 end = now_ns() + 1000 * MEAN; now_ns() < end;)
		turns_round(turns);
	writes = read_event_count(fd);
	close(fd);
	return writes;
}

/* The limits are for each sample, and leave out the writes of the tick and the scheduler. */
static void expect_at_most(struct __test_metadata *_metadata, FIXTURE_DATA(device) * self,
			   int tasks, bool freq, int max_writes, int max_expiries)
{
	int expiries_fd = open_timer_expiries();
	__s64 samples = 0, writes, expiries;

	turns_start(&self->turns, tasks, take_turn);
	writes = -writes_in_turns(&self->turns);
	for (int i = 0; i < tasks; i++)
		profile_open(&self->profiles[i], clock_attr(PERF_COUNT_SW_TASK_CLOCK, freq, MEAN),
			     self->turns.pids[i]);
	writes += writes_in_turns(&self->turns);
	expiries = read_event_count(expiries_fd);

	for (int i = 0; i < tasks; i++) {
		profile_stop(&self->profiles[i]);
		samples += self->profiles[i].total[BY_NUMBER];
	}
	turns_stop(&self->turns);

	TH_LOG("%lld samples took %lld writes and %lld expiries", samples, writes, expiries);
	EXPECT_LE(writes, max_writes * samples);
	EXPECT_LE(expiries, max_expiries * samples);
}

TEST_F(device, two_tasks)
{
	expect_at_most(_metadata, self, 2, true, 5, 3);
}

TEST_F(device, sixteen_tasks)
{
	expect_at_most(_metadata, self, 16, true, 9, 3);
}

TEST_F(device, fixed_period)
{
	expect_at_most(_metadata, self, 2, false, 9, 2);
}

TEST_F(device, expires_once_after_the_task_has_left)
{
	__u64 most = 0;
	int fd;

	turns_start(&self->turns, 2, take_turn);
	profile_open(&self->profiles[1], clock_attr(PERF_COUNT_SW_TASK_CLOCK, true, MEAN),
		     self->turns.pids[1]);
	fd = open_timer_expiries();

	for (int i = 0; i < 10; i++) {
		__u64 before, expiries;

		for (int round = 0; round < 100; round++)
			turns_round(&self->turns);
		/* Let it get back to its read(). */
		usleep(1);
		before = read_event_count(fd);
		phase_0(250 * turn_length);
		expiries = read_event_count(fd) - before;
		most = MAX(most, expiries);
	}
	turns_stop(&self->turns);
	EXPECT_LE(most, 1);
}

TEST_HARNESS_MAIN
