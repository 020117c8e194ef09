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
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "event.h"

#define ROUNDS		7
#define OPERATIONS	16384
#define COUNTER_OPERATIONS	(32 * OPERATIONS)
#define PAGES		256
#define TICKS		36
#define STEERED_TICKS	250
#define MAX_EVENTS	1000

static struct event events[MAX_EVENTS];

static void faults(long count)
{
	size_t page = getpagesize(), size = PAGES * page;
	char *area = mmap(NULL, 2 * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	/* Pages that span two page tables cost more to drop, and mmap() places them at random. */
	char *pages = area + -(unsigned long)area % size;

	if (area == MAP_FAILED)
		err(1, "mmap");
	for (long i = 0; i < count; i++) {
		__atomic_load_n(pages + i % PAGES * page, __ATOMIC_RELAXED);
		if (i % PAGES < PAGES - 1)
			continue;
		madvise(pages, size, MADV_DONTNEED);
		if (events[0].page)
			discard_samples(&events[0]);
	}
	munmap(area, 2 * size);
}

/* Each hits the tracepoint task:task_rename. */
static void renames(long count)
{
	for (long i = 0; i < count; i++) {
		prctl(PR_SET_NAME, "cost");
		if (events[0].page && i % PAGES == 0)
			discard_samples(&events[0]);
	}
}

/* About a hundred instructions each, so that most of them are not sampled. */
static void spins(long count)
{
	for (long i = 0; i < count * 50; i++)
		asm("");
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

static __s64 worst_tick, other_tasks;

/* The time that all interrupts take from a spinning task, per tick. */
static double time_ticks(int count)
{
	__s64 taken = 0;
	bool was_tick;

	for (int ticks = 0; ticks < count; ticks += was_tick) {
		__s64 ns = time_interrupt(&was_tick, &other_tasks);

		taken += ns;
		worst_tick = MAX(worst_tick, ns);
	}
	return (double)taken / count;
}

static const struct job {
	const char *name;
	void (*operation)(long count);	/* NULL for the tick */
	int nr_events;
	__u64 config;
	bool mapped;
	bool raw_clock;
	bool call_chain;
	bool tracepoint;
	bool cycles;
	/* At 4 kHz, as "perf record" asks for. */
	bool clock;
	/* The clock gets a new rate, as from an NTP daemon once a second. */
	bool steered;
} jobs[] = {
	{ "fault", faults },
	{ "fault-sampled", faults, 1, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "fault-chained", faults, 1, PERF_COUNT_SW_PAGE_FAULTS, true, .call_chain = true },
	{ "rename", renames },
	{ "rename-traced", renames, 1, .mapped = true, .tracepoint = true },
	{ "spin", spins },
	{ "sample-cycles", spins, 1, .mapped = true, .cycles = true },
	{ "sample-clock", spins, 1, PERF_COUNT_SW_CPU_CLOCK, true, .clock = true },
	{ "switch", switch_pairs },
	{ "switch-mapped", switch_pairs, 1, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "switch-counted", switch_pairs, 1, PERF_COUNT_SW_PAGE_FAULTS },
	{ "switch-cpu-clock", switch_pairs, 1, PERF_COUNT_SW_CPU_CLOCK, true },
	{ "tick" },
	{ "tick-1", NULL, 1, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "tick-100", NULL, 100, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "tick-1000", NULL, MAX_EVENTS, PERF_COUNT_SW_PAGE_FAULTS, true },
	{ "tick-steered", NULL, MAX_EVENTS, PERF_COUNT_SW_PAGE_FAULTS, true, .steered = true },
	{ "tick-raw", NULL, 100, PERF_COUNT_SW_PAGE_FAULTS, true, .raw_clock = true },
	{}
};

static void open_events(const struct job *job)
{
	clockid_t clock = job->raw_clock ? CLOCK_MONOTONIC_RAW : CLOCK_DEFAULT;
	struct perf_event_attr attr = source_attr(job->tracepoint ? TRACEPOINT : FAULT, clock);

	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
	if (job->tracepoint) {
		attr.sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
	} else if (job->cycles) {
		attr.type = PERF_TYPE_HARDWARE;
		attr.config = PERF_COUNT_HW_CPU_CYCLES;
	} else {
		attr.config = job->config;
		attr.exclude_kernel = !job->clock;
	}
	attr.freq = job->clock;
	if (job->call_chain)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (!job->mapped)
		attr.sample_period = 0;
	else if (job->cycles)
		attr.sample_period = 250000;
	else if (job->clock)
		attr.sample_freq = 4000;
	else if (job->config == PERF_COUNT_SW_CPU_CLOCK)
		attr.sample_period = SEC;

	for (struct event *event = events; event < events + job->nr_events; event++) {
		/* The tick's events are the CPU's, so that no context switch renews their pages. */
		if (event_open(event, attr, job->operation ? 0 : -1,
			       job->operation ? -1 : sched_getcpu(), NULL))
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

static double median(double ns[ROUNDS])
{
	qsort(ns, ROUNDS, sizeof(ns[0]), by_value);
	return ns[ROUNDS / 2];
}

static void measure_ticks(const struct job *job)
{
	double ns[ROUNDS], result;

	/* Let the work that opening the events has left behind finish. */
	sleep_ns(1500 * MSEC);
	time_ticks(3);
	worst_tick = 0;
	other_tasks = 0;
	if (job->steered) {
		/* The work for the pages is done once, and would vanish in a median. */
		slew_ppm(37);
		result = time_ticks(STEERED_TICKS);
		restore_clocks();
	} else {
		for (int round = 0; round < ROUNDS; round++)
			ns[round] = time_ticks(TICKS);
		result = median(ns);
	}
	printf("%s %.1f\n%s-worst %lld.0\n", job->name, result, job->name, worst_tick);
	printf("%s-other %lld.0\n", job->name, other_tasks);
}

static __s64 time_operations(const struct job *job, long count)
{
	__s64 start = now(CLOCK_MONOTONIC_RAW);

	job->operation(count);
	return now(CLOCK_MONOTONIC_RAW) - start;
}

static void measure(const struct job *job)
{
	double ns[ROUNDS];

	for (int round = 0; round < ROUNDS; round++)
		ns[round] = (double)time_operations(job, OPERATIONS) / OPERATIONS;
	printf("%s %.1f\n", job->name, median(ns));
}

static __u64 take_samples(void)
{
	struct sample sample;
	__u64 samples = 0;

	while (next_sample(&events[0], &sample))
		samples++;
	return samples;
}

/*
 * A counter's samples come when they will: share out the time that they add. One tick
 * more in a round would show in that, so compare the shortest rounds.
 */
static void measure_counter(const struct job *job)
{
	__s64 plain = LLONG_MAX, sampled = LLONG_MAX, ns;
	__u64 samples = 0;

	for (int round = 0; round < ROUNDS; round++) {
		ioctl(events[0].fd, PERF_EVENT_IOC_DISABLE, 0);
		ns = time_operations(job, COUNTER_OPERATIONS);
		if (ns < plain)
			plain = ns;

		take_samples();
		ioctl(events[0].fd, PERF_EVENT_IOC_ENABLE, 0);
		ns = time_operations(job, COUNTER_OPERATIONS);
		if (ns < sampled) {
			sampled = ns;
			samples = take_samples();
		}
	}
	printf("%s %.1f\n", job->name, (double)(sampled - plain) / samples);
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
		if (count && job->clock)
			printf("%s-samples %llu.0\n", job->name, take_samples());
		if (count)
			exit(0);

		if (job->cycles || job->clock)
			measure_counter(job);
		else if (job->operation)
			measure(job);
		else
			measure_ticks(job);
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
	bool found = false;

	raise_file_limit();
	pin_to_cpu(0);

	for (const struct job *job = jobs; job->name; job++) {
		if (argc > 1 && strcasecmp(argv[1], job->name))
			continue;
		if (job->steered && !may_set_clock())
			continue;
		if (job->tracepoint && access("/sys/kernel/tracing/events", F_OK))
			continue;
		if (job->cycles && !source_exists(CYCLES))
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
