// SPDX-License-Identifier: GPL-2.0
/*
 * The phases of a recording that has --off-cpu, but no switches. It has the long
 * waits, and says nothing of the time between them.
 */
#include <errno.h>
#include <stdlib.h>

#include "requests/off-cpu.h"
#include "requests/replay.h"
#include "requests/states.h"
#include "time/clock.h"
#include "util.h"

/* With an open end, it is the time after a wait. */
struct off_cpu_wait {
	struct time_range	time;
	const struct task	*task;
	u32			stack;
};

/* Return: 0 or -ENOMEM. */
int off_cpu_waits__add(struct off_cpu_waits *waits, const struct task *task, struct time_range time,
		       u32 stack)
{
	if (realloc_array_as_needed(waits->wait, waits->nr_alloc, waits->nr + 1, NULL))
		return -ENOMEM;

	waits->wait[waits->nr++] = (struct off_cpu_wait){ time, task, stack };
	waits->wait[waits->nr++] =
		(struct off_cpu_wait){ { time.end, TIME_RANGE_OPEN_END }, .task = task };
	return 0;
}

static int wait_cmp(const void *left, const void *right)
{
	const struct off_cpu_wait *a = left, *b = right;

	return COMPARE(a->time.start, b->time.start) ?: COMPARE(b->time.end, a->time.end);
}

static int play(struct phase_reader *reader, struct off_cpu_wait wait)
{
	bool is_wait = wait.time.end != TIME_RANGE_OPEN_END;
	const struct phase phase = {
		.who	= wait.task->who,
		.time	= wait.time,
		.task	= wait.task->number,
		.stack	= wait.stack,
		.state	= is_wait ? RUN_STATE_BLOCKED : RUN_STATE_UNKNOWN,
		.doubt	= is_wait ? DOUBT_NONE : DOUBT_MISSING,
		.thread	= wait.task,
	};

	return reader->take(reader, &phase);
}

/* In place of thread_states__replay(). */
int off_cpu_waits__replay(struct off_cpu_waits *waits, const struct thread_states *states,
			  struct phase_reader *reader)
{
	int err = 0;

	reader->extent = time_clock__bounds((struct time_clock){}, states->session);
	for (size_t i = 0; i < waits->nr; i++)
		time_range__widen(&reader->extent, waits->wait[i].time.start);
	if (waits->nr)
		qsort(waits->wait, waits->nr, sizeof(*waits->wait), wait_cmp);

	for (u32 i = 0; !err && i < states->nr_tasks; i++) {
		struct off_cpu_wait before = { .time.end = TIME_RANGE_OPEN_END };

		before.task = states->tasks[i];
		err = play(reader, before);
	}
	for (size_t i = 0; !err && i < waits->nr; i++)
		err = play(reader, waits->wait[i]);
	return err;
}

void off_cpu_waits__exit(struct off_cpu_waits *waits)
{
	free(waits->wait);
}
