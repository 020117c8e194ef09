/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of several hosts in one order. A position on the time line is a
 * corrected Unix time in nanoseconds, without the jump of a leap second.
 */
#ifndef __PERF_MULTI_TIMELINE_H
#define __PERF_MULTI_TIMELINE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "clock/bound.h"
#include "multi/join.h"
#include "multi/leap-second.h"
#include "multi/set.h"
#include "requests/replay.h"
#include "requests/states.h"
#include "time/option.h"
#include "time/selection.h"

struct addr_location;
struct stacks;
struct timeline;

/**
 * struct timeline_host - one boot of a machine.
 * @name: its host name, with "#2" and so on if an earlier host has that too.
 * @set: the first of its sets.
 * @nr_sources: the number of those.
 * @selection: --time as it applies to it, or NULL. It can be that of the time line.
 * @offset: is added to its dates.
 * @error: if @vouched, how far the corrected clock may be off.
 * @vouched: the user has given @error, which overrides what its kernel said.
 * @corrected: an --offset has named it.
 * @nr_samples: those shown so far, by the trust in their dates.
 * @why: the reason why one of them had no bound, or NULL.
 * @reach: the latest true time that any of them may have.
 * @set_back: one of them had an earlier date than the one before.
 */
struct timeline_host {
	char				*name;
	const struct recording_set	*set;
	u32				nr_sources;
	struct time_selection		*selection;
	s64				offset;
	u64				error;
	bool				vouched;
	bool				corrected;
	u64				nr_samples[NR_DATE_TRUSTS];
	const char			*why;
	u64				reach;
	bool				set_back;
};

/**
 * struct timeline_source - a set of files on the time line.
 * @timeline: the time line.
 * @set: the set.
 * @host: its host.
 * @number: its place among the sources of that host, from 0.
 * @leapt: the record time from which its dates are after the leap second, if it saw that.
 * @join: reads it.
 * @states: follows its threads.
 * @stacks: those at which they began to wait.
 * @phases: takes what they did.
 * @has_states: it has the records for that, and the sink wants them.
 * @latest: the record time of its latest sample, and the position of that.
 */
struct timeline_source {
	struct timeline		*timeline;
	struct recording_set	*set;
	struct timeline_host	*host;
	u32			number;
	u64			leapt;
	struct recording_join	join;
	struct thread_states	states;
	struct stacks		*stacks;
	struct phase_reader	phases;
	bool			has_states;
	struct {
		u64		time;
		u64		position;
	} latest;
};

/**
 * struct timeline_sample - a sample that is wanted.
 * @source: where it is from.
 * @evsel: its event.
 * @sample: its fields.
 * @al: its thread and its symbol.
 * @position: its place on the time line.
 * @trust: in that position.
 * @bound: if that is DATE_SYNCHRONIZED, how far it may be off.
 * @in_order: it is known to be later than all samples of other hosts before it.
 */
struct timeline_sample {
	struct timeline_source	*source;
	struct evsel		*evsel;
	struct perf_sample	*sample;
	struct addr_location	*al;
	u64			position;
	enum date_trust		trust;
	u64			bound;
	bool			in_order;
};

/**
 * struct timeline_sink - what is done with the time line. Each returns 0 or a negative errno.
 * @sample: is given each sample.
 * @phase: if set, is given each phase of a thread, with its @positions. Those of a
 *	source come after its last sample.
 * @exit: if set, is told of each thread that has exited.
 */
struct timeline_sink {
	int	(*sample)(struct timeline_sink *sink, const struct timeline_sample *sample);
	int	(*phase)(struct timeline_sink *sink, struct timeline_source *source,
			 const struct phase *phase, struct time_range positions);
	int	(*exit)(struct timeline_sink *sink, struct timeline_source *source, s32 tid,
			u64 position);
};

/**
 * struct timeline - all of it. It starts out zeroed.
 * @opts: --time and --widen.
 * @all: the files.
 * @hosts: the hosts.
 * @nr_hosts: their number.
 * @sources: one for each set.
 * @nr_sources: their number.
 * @undated: there is one source, which has no dates. Its positions are its record times.
 * @leap: the leap second that some host saw.
 * @extent: the positions that the files in use span.
 * @selection: --time, as positions; or NULL.
 * @sink: while it is being read.
 */
struct timeline {
	struct time_opts	opts;
	struct recordings	all;
	struct timeline_host	*hosts;
	size_t			nr_hosts;
	struct timeline_source	*sources;
	size_t			nr_sources;
	bool			undated;
	struct leap_second	leap;
	struct time_range	extent;
	struct time_selection	*selection;
	struct timeline_sink	*sink;
};

/* timeline-hosts.c: the hosts and their clocks. */
int timeline__find_hosts(struct timeline *tl);
int timeline__correct(struct timeline *tl, const char *arg);
u64 timeline_source__position(const struct timeline_source *source, u64 time);
struct time_range timeline_source__positions(const struct timeline_source *source,
					     struct time_range times);
int timeline__scnprintf(const struct timeline *tl, u64 position, char *buf, size_t size);
void timeline__place(struct timeline_sample *sample);
void timeline__warn_of_clocks(const struct timeline *tl);

/* timeline-scopes.c: whose ids the ranges name. */
int timeline__scope_ranges(struct timeline *tl);

/* timeline-ranges.c: --time. */
int timeline__choose(struct timeline *tl, bool with_states);
void timeline__warn_of_ranges(struct timeline *tl);

/* timeline.c: reading it. */
int timeline__read(struct timeline *tl, struct timeline_sink *sink);
bool timeline_sample__fprintf_fields(const struct timeline_sample *sample, FILE *fp);
void timeline__exit(struct timeline *tl);

/* timeline-json.c: the Trace Event format. */
int timeline__write_json(struct timeline *tl, FILE *fp);

#endif /* __PERF_MULTI_TIMELINE_H */
