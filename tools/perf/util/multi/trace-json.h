/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_TRACE_JSON_H
#define __PERF_MULTI_TRACE_JSON_H

#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

/* For this long, a double that counts microseconds still resolves nanoseconds. */
#define TRACE_JSON_MAX_DAYS	25

/**
 * struct trace_json - a file in the Trace Event format that is being written.
 * @fp: the file.
 * @origin: the time, in nanoseconds, from which its events count.
 * @utf8: tells characters from other bytes.
 * @nr_events: how many have been begun.
 * @nr_arrows: how many of those there are.
 * @in_args: the latest one has arguments.
 */
struct trace_json {
	FILE	*fp;
	u64	origin;
	iconv_t	utf8;
	u64	nr_events;
	u64	nr_arrows;
	bool	in_args;
};

/* A row of a viewer, in the group @pid. */
struct trace_track {
	u32	pid;
	u64	tid;
};

int trace_json__open(struct trace_json *json, FILE *fp, u64 origin, const char *date);
void trace_json__close(struct trace_json *json);

void trace_json__event(struct trace_json *json, char phase, struct trace_track track, u64 time,
		       const char *name);
void trace_json__slice(struct trace_json *json, struct trace_track track, u64 start, u64 end,
		       const char *name);
void trace_json__arrow(struct trace_json *json, struct trace_track from, struct trace_track to,
		       u64 time, const char *name);
void trace_json__arg(struct trace_json *json, const char *key, const char *value);
void trace_json__name(struct trace_json *json, const char *what, struct trace_track track,
		      const char *name);

#endif /* __PERF_MULTI_TRACE_JSON_H */
