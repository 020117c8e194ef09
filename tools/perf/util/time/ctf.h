/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_CTF_H
#define __PERF_TIME_CTF_H

#include <linux/types.h>

struct time_view;

/* The latest record time that was written, and what it was written as. */
struct ctf_time {
	u64	recorded;
	u64	written;
};

int ctf_time__describe(const struct time_view *view, const char **name, s64 *offset);
int ctf_time__next(struct ctf_time *last, struct time_view *view, u64 *time);

#endif /* __PERF_TIME_CTF_H */
