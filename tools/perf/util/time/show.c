// SPDX-License-Identifier: GPL-2.0
/* Print the times of a view, and name their clock. */
#include <inttypes.h>

#include "clockid.h"
#include "symbol_conf.h"
#include "time-utils.h"
#include "time/view.h"

/* The name of the clock that time_view__show() gives. */
const char *time_view__clock_name(const struct time_view *view)
{
	return time_clock__name(view->opts.tod ? TIME_CLOCK_WALL : view->opts.clock, view->session);
}

/* The argument of --clock, to hand on to another perf command; or NULL. */
const char *time_view__clock_arg(const struct time_view *view)
{
	return view->opts.clock.set ? clockid_name(view->opts.clock.id) : NULL;
}

/* As timestamp__scnprintf_usec(), in the clock that the user wants to see. */
int time_view__scnprintf_usec(struct time_view *view, u64 time, char *buf, size_t size)
{
	return timestamp__scnprintf_usec(time_view__show(view, time), buf, size);
}

/* Print what does not fit the time column of perf script: cycles, or a negative time. */
int time_view__fprintf_signed(const struct time_view *view, s64 time, FILE *fp)
{
	char buf[32] = "-";

	if (time_view__in_cycles(view))
		return fprintf(fp, "%15" PRId64 ": ", time);

	if (symbol_conf.nanosecs)
		timestamp__scnprintf_nsec(-(u64)time, buf + 1, sizeof(buf) - 1);
	else
		timestamp__scnprintf_usec(-(u64)time, buf + 1, sizeof(buf) - 1);
	return fprintf(fp, "%*s: ", symbol_conf.nanosecs ? 15 : 12, buf);
}
