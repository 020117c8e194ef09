/* SPDX-License-Identifier: GPL-2.0 */
/* What the processes of the stress test share. Times are CLOCK_MONOTONIC_RAW. */
#ifndef STRESS_H
#define STRESS_H

#include "page.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

enum check { STAMP, PAGE, CAPABILITY, DECREASE, WRAP, PERIOD, NR_CHECKS };

enum origin {
	IN_TASK, IN_IRQ, IN_NMI, IN_COUNTER, INHERITED, IN_CGROUP, SHORT_TASK, NR_ORIGINS
};

enum action {
	SLEW, TICK_LENGTH, STEP, THROTTLE, CLOCKSOURCE, HOTPLUG, TRACER, SUSPEND, NR_ACTIONS
};

struct span {
	__s64 begin, end;
};

/* One change to the clocks. */
struct change {
	struct span time;	/* ends at LLONG_MAX while it is under way */
	enum action action;
	__s64 ppm;		/* by how much the rate changes */
	__s64 step;		/* of REALTIME and TAI */
	bool on_counter;	/* the clocksource from then on is the CPU's counter */
};

struct tally {
	__u64 checked, failed;
	/* Outside the bracket but within the bound, for clocks that are not stepped. */
	__u64 tolerated;
	__s64 worst;
};

struct shared {
	bool stop;
	__u64 samples, throttles;
	/* Pages that were stale because their three ticks had not come. */
	__u64 without_ticks;
	__u64 origins[NR_ORIGINS];
	__u64 actions[NR_ACTIONS];
	struct tally tallies[NR_CHECKS];
	__u64 nr_changes;
	struct change changes[1024];	/* the latest ones */
};

extern struct shared *shared;

#define COUNT(field, n)	__atomic_add_fetch(&(field), n, __ATOMIC_RELAXED)
#define LOAD(field)	__atomic_load_n(&(field), __ATOMIC_ACQUIRE)

/* chaos.c: disturb the machine, in each way that it supports. */
void chaos_round(void);
bool chaos_supports(enum action action);
/* Tell scripts/qemu/boot.sh whether to send NMIs. */
void chaos_nmis(bool wanted);

/* bounds.c: what perf_clock.rst allows during @span, given the changes. */
__s64 stamp_bound(clockid_t clock, struct span span);
__s64 page_bound(clockid_t clock, struct span span);
bool tick_is_held_back(void);
/* Whether the page must offer a conversion, must not, or (-1) may do either. */
int page_capability(struct span span);

/* worker.c: sample, and check the samples, until told to stop. */
#define NR_WORKERS	5
void work(int worker);

/* brief.c: the same for tasks that are shorter than a period. */
void work_briefly(void);

#endif
