/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_FILE_H
#define __PERF_TIME_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "time/spec.h"

#define TIME_FILE_MAX_MB	256

/* pidns=0, which no namespace has for its inode: the ids are those that perf record saw. */
#define PIDNS_OUTER		1

/**
 * struct time_line - a line that has a range. What it lacks is NULL or 0.
 * @range: the text of the range.
 * @label: its label=.
 * @host: its host=.
 * @comm: its comm=.
 * @cgroup: its cgroup=.
 * @pidns: its pidns=.
 * @number: its place in the file, from 1.
 */
struct time_line {
	const char	*range;
	const char	*label;
	const char	*host;
	const char	*comm;
	const char	*cgroup;
	u32		pidns;
	u32		number;
};

/* Does it say more of its task than the ids that perf record saw? */
static inline bool time_line__describes_task(const struct time_line *line)
{
	return line->comm || line->cgroup || line->pidns > PIDNS_OUTER;
}

/**
 * struct time_file - a file of ranges, taken apart. It starts out zeroed.
 * @name: what messages call it.
 * @text: holds the strings of @lines.
 * @lines: one for each range.
 * @scopes: likewise.
 * @nr: their number.
 * @tag_in_label: the first line whose label has what looks like a tid= in it, or 0.
 * @once: it was a stream, which cannot be read again.
 * @error: after a failure, its cause as a sentence without the full stop.
 */
struct time_file {
	const char		*name;
	char			*text;
	struct time_line	*lines;
	struct range_scope	*scopes;
	u32			nr;
	u32			tag_in_label;
	bool			once;
	char			error[TIME_SPEC_ERROR_LEN];
};

int time_file__read(struct time_file *file, FILE *fp);
int time_file__parse(const struct time_file *file, struct time_spec *spec,
		     const struct time_context *context, u32 *line);
bool time_line__is_of_host(const struct time_line *line, const char *name);
void time_file__write(const struct time_file *file, FILE *fp);
void time_file__exit(struct time_file *file);

#endif /* __PERF_TIME_FILE_H */
