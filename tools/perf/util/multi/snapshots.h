/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_SNAPSHOTS_H
#define __PERF_MULTI_SNAPSHOTS_H

#include "clock/map.h"

/* Are two recordings of one boot? Without boot ids, this is judged by their dates. */
enum boot_match {
	BOOT_SAME,
	BOOT_OTHER,
	BOOT_UNKNOWN,
};

enum boot_match clock_map__match_boot(const struct clock_map *earlier,
				      const struct clock_map *later);
int clock_map__join(struct clock_map *joined, const struct clock_map *map);
bool clock_map__agrees(const struct clock_map *joined, const struct clock_map *map);

#endif /* __PERF_MULTI_SNAPSHOTS_H */
