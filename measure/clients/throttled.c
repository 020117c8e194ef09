// SPDX-License-Identifier: GPL-2.0
/*
 * A program that samples faster than the kernel allows, and divides one count of a
 * group by another, as the users of "perf record -e '{...}:S'" do. The caller
 * lowers kernel.perf_event_max_sample_rate to 1000.
 */
#include "client.h"

static void steady_work(void)
{
	for (int i = 0; i < 1000; i++) {
		faults(1);
		spin(100);
	}
}

/* Both figures are in thousandths of what counters that do not sample give. */
static void compare(const char *name, __u64 clock, bool grouped)
{
	struct perf_event_attr attr = software(clock), fault = software(PERF_COUNT_SW_PAGE_FAULTS);
	int true_time = open_event(attr, 0, -1, -1), true_faults = open_event(fault, 0, -1, -1);
	int leader, member;
	double time, hits;

	/* With a shorter one, a group would count little but its own interrupts. */
	attr.sample_period = 500 * USEC;
	attr.disabled = 1;
	leader = open_event(attr, 0, -1, -1);
	member = open_event(fault, 0, -1, grouped ? leader : -1);
	control(true_time, PERF_EVENT_IOC_RESET, 0);
	control(true_faults, PERF_EVENT_IOC_RESET, 0);
	control(leader, PERF_EVENT_IOC_ENABLE, 0);
	steady_work();
	control(leader, PERF_EVENT_IOC_DISABLE, 0);

	time = (double)read_count(leader) / read_count(true_time);
	hits = (double)read_count(member) / read_count(true_faults);
	if (grouped)
		report(name, "faults-per-time", 1000 * hits / time);
	else
		report(name, "time", 1000 * time);
	close(member);
	close(leader);
	close(true_faults);
	close(true_time);
}

void throttled(void)
{
	compare("cpu-clock-group", PERF_COUNT_SW_CPU_CLOCK, true);
	compare("task-clock-group", PERF_COUNT_SW_TASK_CLOCK, true);
	compare("cpu-clock", PERF_COUNT_SW_CPU_CLOCK, false);
	compare("task-clock", PERF_COUNT_SW_TASK_CLOCK, false);
}
