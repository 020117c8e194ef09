/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_WATCH_H
#define __PERF_CLOCK_WATCH_H

#include <stdbool.h>
#include <time.h>

struct clock_map;
struct clock_watch;

struct clock_watch *clock_watch__start(clockid_t clockid, bool spare_fd);
void clock_watch__set_priority(struct clock_watch *watch, int realtime_prio);
void clock_watch__collect(struct clock_watch *watch, struct clock_map *map, bool fresh);
void clock_watch__stop(struct clock_watch *watch);

#endif /* __PERF_CLOCK_WATCH_H */
