// SPDX-License-Identifier: GPL-2.0
/*
 * Some locks, such as the monitors of a JVM, wait at a futex with a timeout, and
 * at once wait again. Only the last of those waits has a waker, but all were for it.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "requests/notes.h"
#include "requests/retries.h"

/* A thread that runs for longer has done more than to look at the lock. */
#define GLANCE_NS	(200 * NSEC_PER_USEC)

/**
 * retries__follow - take the next span of a thread, and give its waker to earlier tries.
 * @retries: those of the thread, or NULL so far. The caller frees it.
 * @log: has the spans.
 * @span: has ended.
 * @logged: its number in @log plus 1, or 0.
 * @site: if it is a wait at a futex, a hash of that and of its stack; and else 0.
 *
 * Return: 0 or a negative errno.
 */
int retries__follow(struct retries **retries, struct span_log *log, const struct span *span,
		    u64 logged, u64 site)
{
	bool blocks = span->state == RUN_STATE_BLOCKED;
	struct retries *own = *retries;
	int err = 0;

	if (own && (blocks ? site != own->site :
			     span->state != RUN_STATE_RUNNABLE &&
			     span->time.end - span->time.start > GLANCE_NS))
		own->nr = 0;
	if (!blocks || !site)
		return 0;

	if (span->link == LINK_WAKER) {
		for (u32 i = 0; own && !err && i < min_t(u32, own->nr, MAX_RETRIES); i++) {
			own->tries[i].span.link = LINK_RETRIED;
			own->tries[i].span.other = span->other;
			err = span_log__set(log, own->tries[i].number, &own->tries[i].span);
		}
		if (own)
			own->nr = 0;
	} else if (logged) {
		own = own ?: zalloc(sizeof(*own));
		if (!own)
			return -ENOMEM;

		*retries = own;
		own->site = site;
		own->tries[own->nr % MAX_RETRIES].span = *span;
		own->tries[own->nr++ % MAX_RETRIES].number = logged - 1;
	}
	return err;
}
