// SPDX-License-Identifier: GPL-2.0
/*
 * cost [CASE [COUNT]]: print the nanoseconds that an operation takes.
 *
 * Under QEMU's -icount shift=0 they are instructions. With a COUNT, do the
 * operation that often, and read no clock.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "event.h"

#define ROUNDS		7
#define OPERATIONS	16384
#define PAGES		256
#define TICKS		10
#define MAX_EVENTS	1000

/* No reading of the clock takes this much longer than the quickest. */
#define INTERRUPT_NS	500

static struct event events[MAX_EVENTS];

static void faults(long count)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, PAGES * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	for (long i = 0; i < count; i++) {
		__atomic_load_n(pages + i % PAGES * page, __ATOMIC_RELAXED);
		if (i % PAGES < PAGES - 1)
			continue;
		madvise(pages, PAGES * page, MADV_DONTNEED);
		if (events[0].page)
			discard_samples(&events[0]);
	}
	munmap(pages, PAGES * page);
}

static long switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nivcsw;
}

/* To the partner and back. A yield is the least that can cause a switch, but may not. */
static void switch_pairs(long count)
{
	for (long end = switches() + count; count > 0; count = end - switches()) {
		while (count--)
			sched_yield();
	}
}

static void start_partner(void)
{
	if (fork())
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		sched_yield();
}

/* The time that interrupts take from a spinning task, per tick. */
static double time_ticks(void)
{
	__s64 start = now(CLOCK_MONOTONIC_RAW), last = start, quickest = SEC, taken = 0;
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	while (last - start < TICKS * tick.tv_nsec) {
		__s64 gap;

		/* An emulator is slow to read the counter. */
		for (int i = 0; i < 200; i++)
			asm("");
		gap = now(CLOCK_MONOTONIC_RAW) - last;
		last += gap;
		if (gap < quickest)
			quickest = gap;
		if (gap > quickest + INTERRUPT_NS)
			taken += gap - quickest;
	}
	return (double)taken / TICKS;
}

static const struct job {
	const char *name;
	void (*operation)(long count);	/* NULL for the tick */
	int nr_events;
	__u64 config;
	bool mapped;
} jobs[] = {
	{ "fault", faults },
	{ "fault-sampled", faults, 1, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "switch", switch_pairs },
	{ "switch-mapped", switch_pairs, 1, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "switch-counted", switch_pairs, 1, PERF_COUNT_SW_PAGE_FAULTS },
	{ "switch-cpu-clock", switch_pairs, 1, PERF_COUNT_SW_CPU_CLOCK, true },
	{ "tick" },
	{ "tick-1", NULL, 1, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "tick-100", NULL, 100, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "tick-1000", NULL, MAX_EVENTS, PERF_COUNT_SW_PAGE_FAULTS, true },
	{}
};

static void open_events(const struct job *job)
{
	struct perf_event_attr attr = source_attr(FAULT, CLOCK_DEFAULT);

	attr.config = job->config;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
	attr.exclude_kernel = 1;
	if (!job->mapped)
		attr.sample_period = 0;
	else if (job->config == PERF_COUNT_SW_CPU_CLOCK)
		attr.sample_period = SEC;

	for (struct event *event = events; event < events + job->nr_events; event++) {
		if (event_open(event, attr, 0, -1, NULL))
			err(1, "%s: perf_event_open (see kernel.perf_event_paranoid)", job->name);
		if (!job->mapped)
			continue;
		/* Where no sample is taken, the first page is enough. */
		if (job->operation ? event_map(event) :
		    mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, event->fd, 0) == MAP_FAILED)
			err(1, "%s: mmap (see kernel.perf_event_mlock_kb)", job->name);
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void measure(const struct job *job)
{
	double ns[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		__s64 start = now(CLOCK_MONOTONIC_RAW);

		if (!job->operation) {
			ns[round] = time_ticks();
			continue;
		}
		job->operation(OPERATIONS);
		ns[round] = (double)(now(CLOCK_MONOTONIC_RAW) - start) / OPERATIONS;
	}
	qsort(ns, ROUNDS, sizeof(ns[0]), by_value);
	printf("%s %.1f\n", job->name, ns[ROUNDS / 2]);
}

static void run(const struct job *job, long count)
{
	int status;

	if (!fork()) {
		if (job->operation == switch_pairs)
			start_partner();
		open_events(job);
		if (count)
			job->operation(count);
		else
			measure(job);
		exit(0);
	}
	if (wait(&status) < 0 || status)
		exit(1);
	/* The scheduler's perf hooks stay on for a second after the last event. */
	if (job->nr_events && !count)
		sleep_ns(1500 * MSEC);
}

int main(int argc, char **argv)
{
	long count = argc > 2 ? atol(argv[2]) : 0;
	struct rlimit files;
	bool found = false;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	pin_to_cpu(0);

	for (const struct job *job = jobs; job->name; job++) {
		if (argc > 1 && strcasecmp(argv[1], job->name))
			continue;
		if (argc > 2 && (count <= 0 || !job->operation))
			errx(1, "cannot do %s %s times", job->name, argv[2]);
		run(job, count);
		found = true;
	}
	if (!found)
		errx(1, "there is no case called %s", argv[1]);
	return 0;
}
