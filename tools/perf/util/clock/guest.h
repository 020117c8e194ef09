/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_GUEST_H
#define __PERF_CLOCK_GUEST_H

#include <stdbool.h>

struct perf_session;

int guest_time__check(struct perf_session *host, struct perf_session *guest, bool scaled);

#endif /* __PERF_CLOCK_GUEST_H */
