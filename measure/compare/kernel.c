// SPDX-License-Identifier: GPL-2.0
/*
 * Measure the faults of the kernel. Each line is "QUESTION<tab>ANSWER", or a
 * point of a plot, "NAME<tab>X<tab>Y".
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "page.h"

#define RATE_LIMIT	"/proc/sys/kernel/perf_event_max_sample_rate"

struct totals {
	__u64 samples, exact, periods;
	/* Of the latest sample */
	__u64 period, count;
	__s64 time;
};

static struct event event;
static struct totals totals;

static void start(struct perf_event_attr attr, __u64 period, __u64 freq)
{
	attr.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ;
	attr.sample_period = freq ?: period;
	attr.freq = !!freq;
	attr.disabled = 1;
	totals = (struct totals){};
	if (event.page)
		event_close(&event);
	if (event_open_mapped(&event, attr, 0, pin_to_cpu(0)) ||
	    ioctl(event.fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "cannot enable an event");
}

static struct perf_event_attr task_clock(void)
{
	struct perf_event_attr attr = source_attr(CPU_CLOCK, CLOCK_DEFAULT);

	attr.config = PERF_COUNT_SW_TASK_CLOCK;
	return attr;
}

static bool take_sample(void)
{
	union {
		struct sample raw;
		struct { __u64 id, tid, time, period, count; };
	} sample;

	if (!next_sample(&event, &sample.raw))
		return false;
	totals.samples++;
	totals.exact += sample.period == sample.count - totals.count;
	totals.periods += sample.period;
	totals.period = sample.period;
	totals.count = sample.count;
	totals.time = sample.time;
	return true;
}

static void take_samples(void)
{
	while (take_sample())
		;
}

static void spin(__s64 ns)
{
	for (__s64 end = now(CLOCK_MONOTONIC) + ns; now(CLOCK_MONOTONIC) < end;) {
		/* An emulator is slow to read the counter. */
		for (int i = 0; i < 500; i++)
			asm("");
	}
}

static void faults_for(__s64 ns)
{
	for (__s64 end = now(CLOCK_MONOTONIC) + ns; now(CLOCK_MONOTONIC) < end;)
		trigger(&event, FAULT);
}

static double stop(void)
{
	__u64 count;

	if (ioctl(event.fd, PERF_EVENT_IOC_DISABLE, 0) || read(event.fd, &count, sizeof(count)) < 0)
		err(1, "cannot disable an event");
	take_samples();
	return count;
}

static void sample_times(void)
{
	struct event faults, other;
	__s64 first = 0, error = 0;
	int inside = 0;

	if (event_open_mapped(&faults, source_attr(FAULT, CLOCK_DEFAULT), 0, -1))
		err(1, "cannot open an event");
	for (int i = 0; i < 1000; i++)
		inside += !bracket_error(&faults, FAULT, CLOCK_MONOTONIC);
	printf("Samples inside their clock_gettime() bracket\t%d of 1000\n", inside);

	slew_ppm(500);
	for (int second = 0; second <= 60; second++) {
		error = bracket_error(&faults, FAULT, CLOCK_MONOTONIC);
		first = second ? first : error;
		printf("time\t%d\t%.6f\n", second, (double)error / MSEC);
		sleep_ns(SEC);
	}
	printf("Drift of the stamps in 60 s at 500 ppm\t%.1f ms\n",
	       (double)llabs(error - first) / MSEC);
	event_close(&faults);

	if (event_open_mapped(&other, source_attr(FAULT, CLOCK_MONOTONIC), 0, -1))
		err(1, "cannot open an event");
	error = 0;
	for (int i = 0; i < 100; i++) {
		__s64 next = page_error(&other, CLOCK_MONOTONIC);

		error = next > error ? next : error;
		spin(MSEC);
	}
	printf("The mmap page's CLOCK_MONOTONIC outside its bracket, at 500 ppm\t");
	printf(error == LLONG_MAX ? "not offered\n" : "%lld ns\n", error);
	event_close(&other);
	restore_clocks();

	printf("A tracepoint with CLOCK_BOOTTIME\t%s\n",
	       event_open(&other, source_attr(TRACEPOINT, CLOCK_BOOTTIME), 0, -1, NULL) ?
	       strerrorname_np(errno) : "accepted");
	event_close(&other);
}

static void frequency_mode(void)
{
	__s64 begin = now(CLOCK_MONOTONIC);
	__u64 settled = 0;

	start(source_attr(FAULT, CLOCK_MONOTONIC), 0, 1000);
	faults_for(100 * MSEC);
	while (take_sample())
		settled += totals.time > begin + 10 * MSEC;
	printf("Samples at 1 kHz, from 10 to 100 ms\t%llu\n", settled);

	/* Bursts and lulls keep the period moving. */
	start(source_attr(FAULT, CLOCK_DEFAULT), 0, 1000);
	for (int phase = 0; phase < 40; phase++) {
		__s64 pause = (1 << random() % 9) * USEC;

		for (__s64 end = now(CLOCK_MONOTONIC) + 15 * MSEC; now(CLOCK_MONOTONIC) < end;) {
			trigger(&event, FAULT);
			spin(pause);
		}
	}
	for (__u64 last = 0; take_sample(); last = totals.count)
		printf("period\t%llu\t%llu\n", totals.count - last, totals.period);
	printf("Page-fault periods at 1 kHz that equal the count\t%llu of %llu\n", totals.exact,
	       totals.samples);
}

static void children(void)
{
	struct perf_event_attr attr = tracepoint_attr("sched/sched_stat_runtime", CLOCK_DEFAULT);
	double count;

	attr.inherit = 1;
	start(attr, 0, 1000);
	for (int i = 0; i < 50; i++) {
		if (!fork()) {
			spin(5 * MSEC);
			_exit(0);
		}
		wait(NULL);
		take_samples();
	}
	count = stop();
	printf("Inherited sched_stat_runtime at 1 kHz: periods over count\t%.2f\n",
	       totals.periods / count);
}

static void fixed_periods(void)
{
	__u64 longer = 10 * MSEC;
	double count;

	start(source_attr(FAULT, CLOCK_DEFAULT), 100, 0);
	while (totals.count < 10000) {
		trigger(&event, FAULT);
		take_samples();
	}
	printf("Samples of 10000 faults at a period of 100\t%llu\n", totals.samples);

	start(task_clock(), MSEC, 0);
	ioctl(event.fd, PERF_EVENT_IOC_PERIOD, &longer);
	spin(50 * MSEC);
	stop();
	printf("Period of task-clock after a change from 1 to 10 ms\t%.1f ms\n",
	       (double)totals.period / MSEC);

	start(task_clock(), USEC, 0);
	spin(20 * MSEC);
	count = stop();
	printf("Count covered by task-clock at a period of 1 us\t%.0f%%\n",
	       100 * totals.periods / count);
}

static void throttling(void)
{
	__s64 begin = now(CLOCK_MONOTONIC);
	double count;

	if (!write_text(RATE_LIMIT, "1000"))
		err(1, RATE_LIMIT);
	start(task_clock(), 100 * USEC, 0);
	spin(200 * MSEC);
	count = stop();
	printf("Count of a throttled task-clock over the elapsed time\t%.2f\n",
	       count / (now(CLOCK_MONOTONIC) - begin));

	start(task_clock(), 0, 1000);
	spin(300 * MSEC);
	stop();
	printf("Samples in 300 ms at a limit and a rate of 1 kHz\t%llu\n", totals.samples);
}

int main(void)
{
	if (!may_set_clock())
		errx(1, "this steers the machine's time, and needs PERF_TEST_SET_CLOCK=1");

	sample_times();
	frequency_mode();
	children();
	fixed_periods();
	throttling();
	return 0;
}
