/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_SKIP_H
#define __PERF_TIME_SKIP_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_session;
struct time_skip;
union perf_event;

void perf_session__start_skipping(struct perf_session *session);
void perf_session__stop_skipping(struct perf_session *session);

bool time_skip__sample(struct time_skip *skip, const union perf_event *event, u64 time);
u64 time_skip__run(struct time_skip *skip, const void *start, u64 room);

#endif /* __PERF_TIME_SKIP_H */
