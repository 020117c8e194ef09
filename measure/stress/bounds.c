// SPDX-License-Identifier: GPL-2.0
/* The error bounds of Documentation/userspace-api/perf_clock.rst, as code. */
#include <limits.h>
#include <sys/param.h>

#include "stress.h"

/* The change before the @n-th, or NULL. */
static const struct change *previous(__u64 *n)
{
	return *n ? &shared->changes[--*n % ARRAY_SIZE(shared->changes)] : NULL;
}

/* When the page has to have caught up with a change that ends at @span's begin. */
static __s64 three_ticks_before(struct span span)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return span.begin - 3 * tick.tv_nsec;
}

/* The error of a reader that takes @ns to learn of @change. */
static __s64 error_of(const struct change *change, clockid_t clock, __s64 ns)
{
	if (ns < 0)
		return 0;
	/* The clocks stand still between the two clocksources. */
	if (change->action == CLOCKSOURCE)
		return ns;
	if (clock == CLOCK_MONOTONIC_RAW)
		return 0;

	return ns * change->ppm / 1000000 +
	       (clock == CLOCK_REALTIME || clock == CLOCK_TAI ? change->step : 0);
}

__s64 stamp_bound(clockid_t clock, struct span span)
{
	__u64 n = LOAD(shared->nr_changes);
	const struct change *change;
	__s64 bound = 1;

	while ((change = previous(&n)) && change->time.end >= span.begin)
		bound += error_of(change, clock,
				  MIN(change->time.end, span.end) - change->time.begin);
	return bound;
}

__s64 page_bound(clockid_t clock, struct span span)
{
	__s64 bound = PAGE_ERROR_NS, since = three_ticks_before(span);
	__u64 n = LOAD(shared->nr_changes);
	const struct change *change;

	while ((change = previous(&n)) && change->time.end >= since) {
		/* The counter itself may have been reset. */
		if (change->action == SUSPEND)
			return LLONG_MAX;
		bound += error_of(change, clock, span.end - change->time.begin);
	}
	return bound;
}

/*
 * Whether this CPU's tick is overdue by two or more, although the caller runs. After a
 * timer interrupt that took too long, the kernel holds all timers back for a while.
 */
bool tick_is_held_back(void)
{
	FILE *list = fopen("/proc/timer_list", "r");
	int own = sched_getcpu(), cpu = -1;
	struct timespec tick;
	long long ahead = 0;
	char line[256];

	if (!list)
		err(1, "/proc/timer_list");
	while (fgets(line, sizeof(line), list)) {
		if (sscanf(line, "cpu: %d", &cpu) == 1 || cpu != own ||
		    !strstr(line, "tick_nohz_handler"))
			continue;
		if (fscanf(list, " # expires at %*s nsecs [in %lld", &ahead) != 1)
			errx(1, "/proc/timer_list does not say when the tick expires");
		break;
	}
	fclose(list);

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return ahead < -2 * tick.tv_nsec;
}

int page_capability(struct span span)
{
	__s64 since = three_ticks_before(span);
	__u64 n = LOAD(shared->nr_changes);
	const struct change *change;

	while ((change = previous(&n)) && change->time.end >= since) {
		if (change->action == CLOCKSOURCE || change->action == SUSPEND)
			return -1;
	}
	return !change || change->on_counter;
}
