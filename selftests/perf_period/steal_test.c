// SPDX-License-Identifier: GPL-2.0
/* Time that a hypervisor takes is in the count of a clock event, and in none of its periods. */
#include <sys/wait.h>

#include "profile.h"
#include "turns.h"

#define MODULE		"perf_period_steal"
#define PARAMETERS	"/sys/module/" MODULE "/parameters/"
#define MEAN		MSEC
#define STALL_US	2300
#define STALLS		1000

FIXTURE(steal) {
	struct profile profile;
	struct perf_event_attr attr;
	bool loaded;
};

FIXTURE_VARIANT(steal) {
	__u64 config;
	bool freq;
	pid_t pid;
};

FIXTURE_VARIANT_ADD(steal, task_freq) { .config = PERF_COUNT_SW_TASK_CLOCK, .freq = true };
FIXTURE_VARIANT_ADD(steal, cpu_fixed) { .config = PERF_COUNT_SW_CPU_CLOCK, .pid = -1 };

static unsigned long long address_of(const char *symbol)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	unsigned long long address = 0;
	char line[1024], name[512];

	while (symbols && !address && fgets(line, sizeof(line), symbols)) {
		if (strstr(line, symbol) && sscanf(line, "%*x %*c %511s", name) == 1 &&
		    !strcmp(name, symbol))
			address = strtoull(line, NULL, 16);
	}
	if (symbols)
		fclose(symbols);
	return address;
}

static char parameters[128];

/* Once for all tests, as an emulator takes seconds to list the symbols. */
static void __attribute__((__constructor__)) find_steal_clock(void)
{
	snprintf(parameters, sizeof(parameters), "enabled=%llu key=%llu trampoline=%llu",
		 address_of("paravirt_steal_enabled"), address_of("__SCK__pv_steal_clock"),
		 address_of("__SCT__pv_steal_clock"));
}

FIXTURE_SETUP(steal)
{
	self->loaded = load_module(MODULE ".ko", parameters);
	if (!self->loaded)
		SKIP(return, "needs " MODULE ".ko, and a paravirt kernel without a steal clock");
	self->attr = clock_attr(variant->config, variant->freq, MEAN);
}

FIXTURE_TEARDOWN(steal)
{
	if (self->loaded)
		unload_module(MODULE);
}

static void set_parameter(const char *name, long usecs)
{
	char path[PATH_MAX], text[32];

	snprintf(path, sizeof(path), PARAMETERS "%s", name);
	snprintf(text, sizeof(text), "%ld", usecs);
	if (!write_text(path, text))
		err(1, "%s", path);
}

static __u64 stolen_in_fdinfo(int fd)
{
	const char *label = "stolen_time:\t", *line;
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	line = strstr(read_text(path), label);
	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

/* The CPU is always taken in the same place, which must not attract samples either. */
TEST_F(steal, is_in_no_period)
{
	const __u64 stolen = STALLS * STALL_US * USEC;
	struct profile *profile = &self->profile;
	long turns = turns_in(MEAN * 2 / 7);
	int fd = open(PARAMETERS "steal", O_WRONLY);
	__u64 count, busy = 0;

	profile_open(profile, self->attr, variant->pid);
	for (int stall = 0; stall < STALLS; stall++) {
		busy += run_phases(turns);
		ASSERT_LT(0, dprintf(fd, "%d", STALL_US));
	}

	count = profile_stop(profile);
	ASSERT_GT(count, stolen);
	expect_covers(_metadata, profile, count - stolen);
	/* The kernel can keep a timer waiting too, as lockdep does on a new path. */
	EXPECT_LE(profile->late, STALLS / 100);
	expect_share(_metadata, profile, BY_NUMBER, busy, count - stolen);
	expect_share(_metadata, profile, BY_PERIOD, busy, count - stolen);
	EXPECT_EQ(stolen_in_fdinfo(profile->sampler.fd), stolen);
}

static void steal_from_second(int index)
{
	if (index)
		set_parameter("steal", STALL_US);
}

TEST_F(steal, is_shown_for_the_task_that_lost_it)
{
	struct profile victim;
	struct turns turns;

	turns_start(&turns, 2, steal_from_second);
	profile_open(&self->profile, self->attr, 0);
	profile_open(&victim, self->attr, turns.pids[1]);
	for (int i = 0; i < 10; i++)
		turns_round(&turns);
	turns_stop(&turns);

	EXPECT_EQ(stolen_in_fdinfo(self->profile.sampler.fd), 0);
	EXPECT_EQ(stolen_in_fdinfo(victim.sampler.fd), 10 * STALL_US * USEC);
}

TEST_F(steal, of_children_is_shown_too)
{
	struct sampler sampler;

	self->attr.inherit = 1;
	self->attr.disabled = 0;
	ASSERT_TRUE(move_to_cpu(sched_getcpu()));
	ASSERT_TRUE(sampler_open(&sampler, &self->attr, 0, sched_getcpu(), -1));
	if (!fork()) {
		set_parameter("steal", STALL_US);
		_exit(0);
	}
	ASSERT_LT(0, wait(NULL));
	EXPECT_EQ(stolen_in_fdinfo(sampler.fd), STALL_US * USEC);
}

/* As the events of BPF programs are. It stops at its first overflow, so its count tells when. */
TEST_F(steal, does_not_delay_an_event_without_a_ring)
{
	struct perf_event_attr attr = clock_attr(variant->config, variant->freq, 50 * MSEC);
	long turns = turns_in(100 * MSEC);
	int fd;

	ASSERT_TRUE(move_to_cpu(sched_getcpu()));
	fd = sys_perf_event_open(&attr, variant->pid, sched_getcpu(), -1, 0);
	ASSERT_GE(fd, 0);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
	set_parameter("steal", 20000);
	phase_0(turns);
	EXPECT_LE(llabs((__s64)read_event_count(fd) - 50 * MSEC), MSEC);
}

TEST_F(steal, clock_that_jumps_does_not_end_the_samples)
{
	long turns = turns_in(300 * MSEC);

	profile_open(&self->profile, self->attr, variant->pid);
	set_parameter("jump", 2000000);
	phase_0(turns);
	profile_stop(&self->profile);
	EXPECT_GT(self->profile.total[BY_PERIOD], 190 * MSEC);
}

TEST_HARNESS_MAIN
