/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_TASK_SCAN_H
#define __PERF_TIME_TASK_SCAN_H

#include <stdbool.h>

struct perf_data;
struct task_table;

bool perf_data__can_reread(const struct perf_data *data);
int perf_data__scan_tasks(const struct perf_data *input, struct task_table *table);

#endif /* __PERF_TIME_TASK_SCAN_H */
