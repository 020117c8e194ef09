// SPDX-License-Identifier: GPL-2.0
/* The clocks in which a recording can be seen. */
#include <errno.h>
#include <strings.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>

#include "clock/feature.h"
#include "clockid.h"
#include "debug.h"
#include "time-utils.h"
#include "time/clock.h"

/* The callback of --clock. */
int time_clock__parse(const struct option *opt, const char *str, int unset)
{
	struct time_clock *clock = opt->value;

	clock->set = !unset;
	if (unset)
		return 0;

	if (!strcasecmp(str, clockid_name(CLOCKID_COUNTER))) {
		clock->id = CLOCKID_COUNTER;
	} else if (clockid_parse(str, &clock->id)) {
		pr_err("Cannot convert times to '%s'. The clocks are:\n  %s, local, counter\n",
		       str, CLOCKID_POSIX_NAMES);
		return -1;
	}
	return 0;
}

/*
 * Make @clock convert the times of @session, or unset it if they need no conversion.
 * Return: 0, or an error that has been reported.
 */
int time_clock__bind(struct time_clock *clock, struct perf_session *session)
{
	clockid_t own;

	clock->map = perf_session__clock_map(session);
	if (!clock->set || clock_map__has(clock->map, clock->id))
		return 0;

	clock->set = false;
	if (perf_session__clockid(session, &own) && own == clock->id)
		return 0;

	ui__error("Cannot convert to the %s clock: the recording has no %s.\n",
		  clockid_name(clock->id), clock_map__lacks(clock->map, clock->id));
	return -EINVAL;
}

/* Return: its name, or "unknown" if it is the recording's and that does not say. */
const char *time_clock__name(struct time_clock clock, struct perf_session *session)
{
	if (!clock.set && !perf_session__clockid(session, &clock.id))
		return "unknown";
	return clockid_name(clock.id);
}

/* Return: the times in @clock that the recording is known to reach; zeroes if there are none. */
struct time_range time_clock__bounds(struct time_clock clock, struct perf_session *session)
{
	struct perf_time_interval samples = perf_time__sample_bounds(session);
	struct time_range span = {};

	clock.map = perf_session__clock_map(session);
	if (clock.set && !clock_map__has(clock.map, clock.id))
		return span;

	for (u32 i = 0; clock.map && i < clock.map->nr; i++) {
		const struct clock_snapshot *snap = &clock.map->snapshots[i];

		time_range__widen(&span, clock.set ? snap->clock[snapshot_clock__of(clock.id)] :
						     snap->time);
	}
	time_range__widen(&span, time_clock__convert(&clock, samples.start));
	time_range__widen(&span, time_clock__convert(&clock, samples.end));
	return span;
}

/* @interval is in record time. If the clock was set back in it, the ends change places. */
struct time_range time_clock__convert_range(const struct time_clock *clock,
					    struct time_range interval)
{
	u64 start = time_clock__convert(clock, interval.start);
	u64 end = interval.end == interval.start ? start : time_clock__convert(clock, interval.end);

	return (struct time_range){ min(start, end), max(start, end) };
}
