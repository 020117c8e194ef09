/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_RANGE_KEY_H
#define __PERF_TIME_RANGE_KEY_H

#include <stdbool.h>

struct addr_location;
struct hist_entry_iter;
struct time_view;

bool hists__sorted_by_range(void);
int hists__check_range_key(const struct time_view *view);
int hist_entry_iter__add_ranges(struct hist_entry_iter *iter, struct addr_location *al,
				struct time_view *view, int max_stack, void *arg);

#endif /* __PERF_TIME_RANGE_KEY_H */
