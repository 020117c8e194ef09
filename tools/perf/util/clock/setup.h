/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_SETUP_H
#define __PERF_CLOCK_SETUP_H

struct clock_watch;
struct perf_session;
struct record_opts;

struct clock_watch *perf_session__watch_clocks(struct perf_session *session,
					       const struct record_opts *opts, int realtime_prio);
void perf_session__rotate_snapshots(struct perf_session *session);

#endif /* __PERF_CLOCK_SETUP_H */
