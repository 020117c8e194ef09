/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_RECORDING_H
#define __PERF_MULTI_RECORDING_H

#include <stdbool.h>
#include <sys/stat.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include "header.h"
#include "time/ranges.h"

struct clock_map;

/* An event of a file, and the ids by which its records name it. */
struct recorded_event {
	struct perf_event_attr	attr;
	u64			*ids;
	size_t			nr_ids;
};

/**
 * struct recording - what the header of one of many files says.
 * @path: its name.
 * @stat: the file, when it was first opened.
 * @fd: holds an unfinished file, which perf record may rename at any time; or -1.
 * @header: with a data section that ends in the file, and features only if @finished.
 * @sections: those of the features.
 * @finished: it is neither being written nor cut short.
 * @events: none if the header is yet to be written.
 * @nr_events: their number.
 * @run: an id of one of them, or 0. The files of one perf record have the same ids.
 * @host: the name of the host, or NULL.
 * @map: its clock data, or NULL.
 * @span: roughly the times of its first and last record, or zeroes while unknown.
 * @used: some of its records are wanted.
 * @overlaps: it has records that another file has too.
 * @damaged: the user has been told that some of its records cannot be read.
 */
struct recording {
	const char			*path;
	struct stat			stat;
	int				fd;
	struct perf_file_header		header;
	struct perf_file_section	*sections;
	bool				finished;
	struct recorded_event		*events;
	size_t				nr_events;
	u64				run;
	char				*host;
	struct clock_map		*map;
	struct time_range		span;
	bool				used;
	bool				overlaps;
	bool				damaged;
};

int recording__init(struct recording *rec, const char *path, bool force);
void recording__exit(struct recording *rec);

int recording__refuse(const struct recording *rec, const char *fmt, ...) __printf(2, 3);
int recording__open(const struct recording *rec);
void *recording__load(const struct recording *rec, int fd, struct perf_file_section section);
struct perf_file_section recording__feature(const struct recording *rec, int feat);

bool recording__same_events(const struct recording *a, const struct recording *b);
bool recording__has_id(const struct recording *rec, u64 id);

#endif /* __PERF_MULTI_RECORDING_H */
