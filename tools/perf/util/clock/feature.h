/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_FEATURE_H
#define __PERF_CLOCK_FEATURE_H

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include "clock/map.h"
#include "synthetic-events.h"

struct feat_fd;
struct perf_session;

const struct clock_map *perf_session__clock_map(struct perf_session *session);
bool perf_session__clockid(struct perf_session *session, clockid_t *clockid);

int clock_header__read(struct feat_fd *ff);
int clock_header__write(struct feat_fd *ff);
bool clock_header__continued(struct feat_fd *ff);
void clock_header__print_snapshots(struct feat_fd *ff, FILE *fp);

int perf_event__synthesize_clock_data(const struct perf_tool *tool, struct perf_session *session,
				      perf_event__handler_t process);

#endif /* __PERF_CLOCK_FEATURE_H */
