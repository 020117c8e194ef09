/* SPDX-License-Identifier: GPL-2.0 */
/* Each of these takes NULL, for a recording that gets no notes. */
#ifndef __PERF_REQUESTS_RECORDER_H
#define __PERF_REQUESTS_RECORDER_H

#include <stdbool.h>
#include <stddef.h>

struct gap_recorder;
struct perf_mmap;
struct perf_session;
struct record_opts;

struct gap_recorder *gap_recorder__new(struct perf_session *session, struct record_opts *opts,
				       bool for_requests);
void gap_recorder__delete(struct gap_recorder *recorder);

int gap_recorder__patience(const struct gap_recorder *recorder);
void gap_recorder__look(struct gap_recorder *recorder, bool last);
void gap_recorder__scan(struct gap_recorder *recorder, struct perf_mmap *map);
void gap_recorder__drained(struct gap_recorder *recorder, struct perf_mmap *map);
size_t gap_recorder__write(struct gap_recorder *recorder);

#endif /* __PERF_REQUESTS_RECORDER_H */
