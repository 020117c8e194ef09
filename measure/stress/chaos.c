// SPDX-License-Identifier: GPL-2.0
/* Everything that can be done to a machine's clocks while perf is sampling. */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stress.h"

#define LIGHT_ACTIONS	6	/* between two of the others */

static bool on_counter = true;

static void must_write(const char *path, const char *text)
{
	if (!write_text(path, text))
		err(1, "cannot write %s to %s", text, path);
}

static long between(long low, long high)
{
	return low + random() % (high - low + 1);
}

static struct change *begin_change(enum action action, __s64 ppm, __s64 step)
{
	struct change *change = &shared->changes[shared->nr_changes % ARRAY_SIZE(shared->changes)];

	*change = (struct change){
		{ now(CLOCK_MONOTONIC_RAW), LLONG_MAX }, action, llabs(ppm), llabs(step), on_counter
	};
	__atomic_add_fetch(&shared->nr_changes, 1, __ATOMIC_SEQ_CST);
	return change;
}

static void end_change(struct change *change)
{
	change->on_counter = on_counter;
	__atomic_store_n(&change->time.end, now(CLOCK_MONOTONIC_RAW), __ATOMIC_SEQ_CST);
	COUNT(shared->actions[change->action], 1);
}

static void slew(void)
{
	static int ppm;
	int next = between(-1, 1) * 500;
	struct change *change = begin_change(SLEW, next - ppm, 0);

	slew_ppm(next);
	ppm = next;
	end_change(change);
}

static void set_tick_length(void)
{
	static int percent;
	int next = between(-1, 1) * 10;
	struct change *change = begin_change(TICK_LENGTH, (next - percent) * 10000, 0);

	slew_percent(next);
	percent = next;
	end_change(change);
}

static void step(void)
{
	__s64 ns = between(-2000, 2000) * MSEC;
	struct change *change = begin_change(STEP, 0, ns);

	step_realtime(ns);
	end_change(change);
}

static void throttle(void)
{
	must_write("/proc/sys/kernel/perf_event_max_sample_rate", random() % 2 ? "250" : "100000");
	COUNT(shared->actions[THROTTLE], 1);
}

static void light_actions(void)
{
	static void (*const actions[])(void) = { slew, set_tick_length, step, throttle };

	for (int i = 0; i < LIGHT_ACTIONS; i++) {
		actions[random() % ARRAY_SIZE(actions)]();
		sleep_ns(between(0, 24) * MSEC);
	}
}

static void switch_clocksource(const char *name)
{
	struct change *change = begin_change(CLOCKSOURCE, 0, 0);

	if (!set_clocksource(name))
		errx(1, "cannot switch to clocksource %s", name);
	on_counter = !strcmp(name, "tsc");
	/* The new one starts at its nominal rate, until a tick steers it. */
	wait_ticks(2);
	end_change(change);
}

static void hotplug(int cpu, const char *online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	must_write(path, online);
	COUNT(shared->actions[HOTPLUG], 1);
}

void chaos_nmis(bool wanted)
{
	must_write("/dev/kmsg", wanted ? "<2>rig: NMIs on\n" : "<2>rig: NMIs off\n");
}

/* The host wakes the machine. */
static void suspend(void)
{
	struct change *change = begin_change(SUSPEND, 0, 0);

	chaos_nmis(false);
	must_write("/sys/power/state", "mem");
	end_change(change);
	chaos_nmis(true);
}

bool chaos_supports(enum action action)
{
	const char *text;

	switch (action) {
	case CLOCKSOURCE:
		return other_clocksource();
	case SUSPEND:
		text = read_text("/sys/power/mem_sleep");
		return text && strstr(text, "[deep]");
	case TRACER:
		text = read_text(TRACEFS "/available_tracers");
		return text && strstr(text, "function");
	default:
		return true;
	}
}

/* Each lasting disturbance has the light ones, and sometimes a suspend, inside it. */
void chaos_round(void)
{
	int cpu = between(1, sysconf(_SC_NPROCESSORS_CONF) - 1);
	bool suspend_on_counter = random() % 2;
	static int rounds;

	light_actions();
	if (chaos_supports(CLOCKSOURCE)) {
		switch_clocksource(random() % 2 ? "hpet" : "acpi_pm");
		light_actions();
		if (!suspend_on_counter && chaos_supports(SUSPEND))
			suspend();
		light_actions();
		switch_clocksource("tsc");
	}
	light_actions();

	hotplug(cpu, "0");
	light_actions();
	hotplug(cpu, "1");
	light_actions();

	if (suspend_on_counter && chaos_supports(SUSPEND))
		suspend();
	light_actions();

	/* Patching every function takes longer than all the rest. */
	if (rounds++ % 8 == 0 && chaos_supports(TRACER)) {
		must_write(TRACEFS "/trace_clock", "perf");
		must_write(TRACEFS "/current_tracer", "function");
		light_actions();
		must_write(TRACEFS "/current_tracer", "nop");
		COUNT(shared->actions[TRACER], 1);
	}

	for (int i = 0; i < 24; i++)
		light_actions();
}
