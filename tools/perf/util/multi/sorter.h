/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_SORTER_H
#define __PERF_MULTI_SORTER_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_session;
struct recording;
struct recording_sorter;
union perf_event;

struct recording_sorter *recording_sorter__new(struct recording *rec, struct perf_session *session);
void recording_sorter__delete(struct recording_sorter *sorter);
int recording_sorter__peek(struct recording_sorter *sorter, u64 *time);
union perf_event *recording_sorter__take(struct recording_sorter *sorter);

u64 perf_session__stamp(struct perf_session *session, union perf_event *event);
bool perf_event__is_total(const union perf_event *event, u64 stamp);

#endif /* __PERF_MULTI_SORTER_H */
