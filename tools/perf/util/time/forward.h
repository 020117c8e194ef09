/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_FORWARD_H
#define __PERF_TIME_FORWARD_H

#include <stdbool.h>

struct time_opts;

void time_opts__export(const struct time_opts *opts, bool reltime);
int time_opts__inherit(struct time_opts *opts);

#endif /* __PERF_TIME_FORWARD_H */
