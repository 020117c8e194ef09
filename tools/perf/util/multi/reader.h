/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_READER_H
#define __PERF_MULTI_READER_H

#include <linux/types.h>
#include "event.h"

struct perf_session;
struct recording;

/**
 * struct recording_reader - a position in a file.
 * @rec: the file.
 * @session: that of its set.
 * @fd: the file, opened.
 * @rd: reads it.
 * @copy: the latest record. Even if it is too short for its type, its fields can be read.
 */
struct recording_reader {
	struct recording	*rec;
	struct perf_session	*session;
	int			fd;
	struct perf_reader	*rd;
	u64			copy[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

int recording_reader__init(struct recording_reader *reader, struct recording *rec,
			   struct perf_session *session);
void recording_reader__exit(struct recording_reader *reader);
int recording_reader__next(struct recording_reader *reader, union perf_event **event);

int recording__scan(struct recording *rec, struct perf_session *session,
		    int (*take)(void *arg, struct perf_session *session, union perf_event *event),
		    void *arg);

#endif /* __PERF_MULTI_READER_H */
