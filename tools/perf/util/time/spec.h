/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_SPEC_H
#define __PERF_TIME_SPEC_H

#include <stdbool.h>
#include <linux/time64.h>
#include <linux/types.h>
#include "time/grain.h"
#include "time/ranges.h"

#define TIME_SPEC_ERROR_LEN	384

/* September 2001. No machine has been up for this long, so it counts from 1970. */
#define TIME_SPEC_EPOCH_LIKE	(1000000000ULL * NSEC_PER_SEC)

/* The stamps of the samples in which --off-cpu sums up waits start here. */
#define TIME_SPEC_SUMMARY	(~0ULL << 32)

static inline bool time_is_summary(u64 time)
{
	return time >= TIME_SPEC_SUMMARY && time != UINT64_MAX;
}

/**
 * struct time_context - what the text of a time is measured against.
 * @wall: the recording in CLOCK_REALTIME. Its end is 0 if it is not known.
 * @clock: the same in the caller's clock, which is the one of plain seconds.
 * @unfinished: the recording may go on after these ends.
 * @named: the user has named the caller's clock.
 * @relative: numbers count from the start of the recording.
 * @cycles: the caller's clock is a counter, and a whole number is its value.
 */
struct time_context {
	struct time_range	wall;
	struct time_range	clock;
	bool			unfinished;
	bool			named;
	bool			relative;
	bool			cycles;
};

/**
 * struct time_spec - the argument of --time, parsed. It starts out zeroed.
 * @ranges: in nanoseconds, and not yet indexed.
 * @grains: how finely their ends were written.
 * @wall: some time was in CLOCK_REALTIME, and then all are.
 * @clock: some time was in the caller's clock, and then all are.
 * @bare_ns: a number without a unit was read as nanoseconds of that clock.
 * @reading: how the last large number that fitted the recording was read.
 * @error: after a failure, its cause as a sentence without the full stop.
 */
struct time_spec {
	struct time_ranges		ranges;
	struct time_grains		grains;
	bool				wall;
	bool				clock;
	bool				bare_ns;
	const struct time_reading	*reading;
	char				error[TIME_SPEC_ERROR_LEN];
};

void time_spec__survey(struct time_spec *spec, const char *str, const struct time_context *context);
int time_spec__parse(struct time_spec *spec, const char *str, const struct time_context *context);
int time_spec__parse_length(const char *str, s64 *ns, char *error);
void time_spec__exit(struct time_spec *spec);

#endif /* __PERF_TIME_SPEC_H */
