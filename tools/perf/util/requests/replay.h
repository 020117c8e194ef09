/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_REPLAY_H
#define __PERF_REQUESTS_REPLAY_H

#include <stdbool.h>
#include <linux/types.h>
#include "requests/notes.h"
#include "requests/span-log.h"

struct task;
struct thread_states;

/**
 * struct phase - a stretch of record time in which a thread was in one state.
 * @who: the thread, and the CPU that it ran on last.
 * @time: the stretch, without its end.
 * @task: a small number for the thread. Its phases do not overlap.
 * @stack: for a wait, what thread_states__set_stack() was given before it; or 0.
 * @state: the state.
 * @doubt: why that is unknown, if it is.
 * @link: that of its span, if no gap parts the phase from the record that says so.
 * @other: see @link.
 * @thread: what else is known of the thread, or NULL.
 * @span: if the records at its two ends are all the evidence, their span; or NULL.
 */
struct phase {
	struct range_scope	who;
	struct time_range	time;
	u32			task;
	u32			stack;
	enum run_state		state;
	enum doubt		doubt;
	enum span_link		link;
	u32			other;
	const struct task	*thread;
	const struct span	*span;
};

/**
 * struct phase_reader - takes the phases of a recording.
 * @take: is given each, in the order of their starts, until it fails. Phases at
 *	times that the states did not want may be left out.
 * @extent: is set to the times of the recording, before the first call.
 * @has_wakeups: likewise: every wakeup was recorded, so Blocked ends with it.
 */
struct phase_reader {
	int			(*take)(struct phase_reader *reader, const struct phase *phase);
	struct time_range	extent;
	bool			has_wakeups;
};

int thread_states__replay(struct thread_states *states, struct phase_reader *reader);
const char *doubt__text(enum doubt doubt);

#endif /* __PERF_REQUESTS_REPLAY_H */
