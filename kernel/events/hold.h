/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_HOLD_H
#define _KERNEL_EVENTS_HOLD_H

#include <linux/hrtimer.h>

bool perf_hold_start(struct hrtimer *timer, ktime_t now, ktime_t expires);
void perf_hold_cancel(struct hrtimer *timer);

#endif /* _KERNEL_EVENTS_HOLD_H */
