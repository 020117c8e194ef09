// SPDX-License-Identifier: GPL-2.0
/*
 * "perf script report NAME" runs a shell script, which starts perf script anew
 * with options of its own. The environment carries --time and --clock across.
 */
#include <stdlib.h>
#include <subcmd/parse-options.h>

#include "time/file.h"
#include "time/forward.h"
#include "time/option.h"

#define ENV_TIME	"PERF_SCRIPT_TIME"
#define ENV_CLOCK	"PERF_SCRIPT_CLOCK"
#define ENV_RELTIME	"PERF_SCRIPT_RELTIME"
#define ENV_WIDEN	"PERF_SCRIPT_WIDEN"

/* A stream has been used up, so leave a copy of it open for the child. */
static void export_time(const struct time_opts *opts)
{
	FILE *copy = opts->file && opts->file->once ? tmpfile() : NULL;
	char arg[32];

	if (!copy) {
		setenv(ENV_TIME, opts->time_str, 1);
		return;
	}

	time_file__write(opts->file, copy);
	fflush(copy);
	snprintf(arg, sizeof(arg), "@/dev/fd/%d", fileno(copy));
	setenv(ENV_TIME, arg, 1);
}

void time_opts__export(const struct time_opts *opts, bool reltime)
{
	if (opts->time_str)
		export_time(opts);
	if (opts->clock.set)
		setenv(ENV_CLOCK, clockid_name(opts->clock.id), 1);
	if (reltime)
		setenv(ENV_RELTIME, "1", 1);
	if (opts->widen)
		setenv(ENV_WIDEN, "1", 1);
}

/* Call this before the options are parsed, so that they can override it. */
int time_opts__inherit(struct time_opts *opts)
{
	const struct option clock = { .value = &opts->clock };

	if (time_opts__set_time(opts, getenv(ENV_TIME)))
		return -1;

	opts->reltime = getenv(ENV_RELTIME);
	opts->widen = getenv(ENV_WIDEN);
	return getenv(ENV_CLOCK) ? time_clock__parse(&clock, getenv(ENV_CLOCK), 0) : 0;
}
