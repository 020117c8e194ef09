// SPDX-License-Identifier: GPL-2.0
/* The clock of a CTF trace. It counts nanoseconds, never goes back, and has one origin. */
#include <errno.h>

#include "clock/feature.h"
#include "data.h"
#include "debug.h"
#include "session.h"
#include "time/ctf.h"
#include "time/view.h"

/**
 * ctf_time__describe - describe the clock in which a view shows its times.
 * @view: the view.
 * @name: set to its name, if the user chose it.
 * @offset: set to the date of its zero, in nanoseconds, if the recording has
 *	dates and the user chose no clock. A viewer adds it to every time.
 *
 * Return: 0, or an error that has been reported.
 */
int ctf_time__describe(const struct time_view *view, const char **name, s64 *offset)
{
	const struct clock_map *map = perf_session__clock_map(view->session);
	const struct clock_snapshot *first;

	if (time_view__in_cycles(view)) {
		pr_err("The times of a CTF trace are nanoseconds, so they cannot be those of the counter.\n");
		return -EINVAL;
	}

	if (view->opts.tod || view->opts.clock.set) {
		*name = time_view__clock_name(view);
		return 0;
	}

	if (perf_data__is_pipe(view->session->data))
		pr_warning("The clock of a pipe is not known in time to date the trace. Add --tod for dates.\n");
	if (!clock_map__has(map, CLOCK_REALTIME))
		return 0;

	first = map->snapshots;
	*offset = first->clock[SNAPSHOT_REAL] - first->time;
	if (map->clockid != CLOCK_REALTIME && clock_map__has_steps(map))
		pr_warning("A clock was set or the machine slept, and the dates after that are off. --tod follows the wall clock.\n");
	return 0;
}

/**
 * ctf_time__next - convert the time of the next record.
 * @last: starts out zeroed.
 * @view: the view.
 * @time: the record time, which is replaced by the one to write.
 *
 * Return: 0, or an error that has been reported.
 */
int ctf_time__next(struct ctf_time *last, struct time_view *view, u64 *time)
{
	u64 recorded = *time;

	/* Synthesized records are stamped 0. If the clocks are known yet, date them at boot. */
	*time = time_view__show(view, time_view__clock(view)->set ? recorded ?: 1 : recorded);
	if (view->err || recorded < last->recorded)
		return view->err;

	/* A placeholder would be a date centuries ahead. The sums are complete at the end. */
	if (time_is_summary(recorded))
		*time = last->written;

	if (*time < last->written) {
		pr_err("The %s clock was set back, which CTF cannot represent.\n"
		       "Use '--clock mono', or --time without --all to select one side of the step.\n",
		       time_view__clock_name(view));
		return -EINVAL;
	}

	*last = (struct ctf_time){ recorded, *time };
	return 0;
}
