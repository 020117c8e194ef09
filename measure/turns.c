// SPDX-License-Identifier: GPL-2.0
/*
 * turns [CASE]: sample processes that take turns on one CPU, with task-clock.
 *
 * Prints the nanoseconds that a turn takes beyond its work, the samples, and as
 * root the CPU's timer interrupts.
 */
#include <sys/prctl.h>

#include "../perf_common/ring.h"
#include "../perf_period/turns.h"

#define DURATION	(500 * MSEC)

static const struct job {
	const char *name;
	int tasks, sampled;
	__s64 work, sleep;
	__u64 freq;	/* 0 for a fixed period of 250 us */
	/* Each sleep is up to twice as long, or as short as can be. */
	bool irregular;
} jobs[] = {
	{ "turns-plain", 2, 0, 10 * USEC },
	{ "turns-2", 2, 2, 10 * USEC, 0, 4000 },
	{ "turns-16", 16, 16, 10 * USEC, 0, 4000 },
	{ "turns-half", 2, 1, 10 * USEC, 0, 4000 },
	{ "turns-idle", 1, 1, 10 * USEC, 10 * USEC, 4000 },
	{ "turns-rare", 1, 1, 100 * USEC, MSEC, 4000 },
	{ "turns-random", 1, 1, 20 * USEC, 150 * USEC, 4000, true },
	{ "turns-fixed", 2, 2, 10 * USEC },
	{ "turns-long", 2, 1, 50 * USEC, 0, 4000 },
	{ "turns-slow", 2, 2, 10 * USEC, 0, 99 },
	{}
};

static const struct job *job;
static struct perf_event_mmap_page *rings[MAX_TURNS];

static __s64 now(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static void spin(__s64 ns)
{
	for (__s64 end = now() + ns; now() < end;) {
		/* An emulator is slow to read the counter. */
		for (int i = 0; i < 50; i++)
			asm("");
	}
}

static void take_turn(int index)
{
	struct timespec pause = {
		.tv_nsec = job->irregular ? random() % (2 * job->sleep) : job->sleep,
	};

	spin(job->work);
	if (job->sleep)
		nanosleep(&pause, NULL);
}

/* Each of the last processes gets an event of its own, as from "perf record -p". */
static void start(struct turns *turns)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.freq = !!job->freq,
		.sample_period = job->freq ?: 250 * USEC,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD,
	};

	turns_start(turns, job->tasks, take_turn);
	for (int i = 0; i < job->sampled; i++) {
		int fd = sys_perf_event_open(&attr, turns->pids[job->tasks - 1 - i], -1, -1, 0);

		rings[i] = fd < 0 ? NULL : ring_map(fd, 256 * 1024 / (job->sampled > 2 ? 4 : 1));
		if (!rings[i])
			err(1, "%s: cannot sample (see kernel.perf_event_paranoid)", job->name);
		close(fd);
	}
}

/* Returns the number of samples. */
static long stop(struct turns *turns)
{
	struct ring_record record;
	long samples = 0;

	for (int i = 0; i < job->sampled; i++) {
		while (ring_read(rings[i], ring_head(rings[i]), &record))
			samples += record.header.type == PERF_RECORD_SAMPLE;
		ring_unmap(rings[i]);
	}
	turns_stop(turns);
	return samples;
}

/* Those of the first CPU, or 0 if they cannot be read. */
static long timer_interrupts(void)
{
	FILE *list = fopen("/proc/timer_list", "r");
	long interrupts = 0;
	char line[256];

	if (!list)
		return 0;
	while (fgets(line, sizeof(line), list) &&
	       sscanf(line, " .nr_events : %ld", &interrupts) < 1)
		;
	fclose(list);
	return interrupts;
}

static void measure(void)
{
	long rounds = 0, interrupts;
	struct turns turns;
	__s64 begin, time;

	start(&turns);
	interrupts = timer_interrupts();
	begin = now();
	do {
		turns_round(&turns);
		rounds++;
		time = now() - begin;
	} while (time < DURATION);
	interrupts = timer_interrupts() - interrupts;

	printf("%s %.1f\n", job->name, (double)time / rounds / job->tasks - job->work - job->sleep);
	printf("%s-interrupts %ld.0\n%s-samples %ld.0\n", job->name, interrupts, job->name,
	       stop(&turns));
}

/* The most timers of perf that expire after the sampled process has had its last turn. */
static void measure_leaving(void)
{
	static const struct job half = { "turns-left", 2, 1, 10 * USEC, 0, 4000 };
	struct turns turns;
	__u64 most = 0;
	int fd;

	job = &half;
	start(&turns);
	fd = open_timer_expiries();
	for (int i = 0; i < 20; i++) {
		__u64 expiries;

		for (int round = 0; round < 100; round++)
			turns_round(&turns);
		/* Let it get back to its read(). */
		usleep(1);
		expiries = read_event_count(fd);
		spin(5 * MSEC);
		expiries = read_event_count(fd) - expiries;
		most = expiries > most ? expiries : most;
	}
	stop(&turns);
	printf("%s %llu.0\n", job->name, most);
}

int main(int argc, char **argv)
{
	bool found = false;

	if (!move_to_cpu(0) || prctl(PR_SET_TIMERSLACK, 1))
		err(1, "cannot start");
	setlinebuf(stdout);
	if (argc > 1 && !strcasecmp(argv[1], "turns-left")) {
		measure_leaving();
		return 0;
	}

	for (job = jobs; job->name; job++) {
		if (argc > 1 && strcasecmp(argv[1], job->name))
			continue;
		measure();
		found = true;
	}
	if (!found)
		errx(1, "there is no case called %s", argv[1]);
	return 0;
}
