// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "turns.h"

#define OWN_TIMER	"function.function == perf_swevent_hrtimer"
#define PLACEHOLDER	"function.function == perf_hold_expire"

void turns_start(struct turns *turns, int nr, void (*work)(int index))
{
	int ends[2];
	char token;

	if (!move_to_cpu(sched_getcpu()) || pipe(ends))
		err(1, "cannot start");
	*turns = (struct turns){ nr, { getpid() }, work, ends[1], ends[0] };

	for (int i = 1; i < nr; i++) {
		if (pipe(ends))
			err(1, "pipe");
		turns->pids[i] = fork();
		if (turns->pids[i] < 0)
			err(1, "fork");
		if (!turns->pids[i]) {
			close(turns->to_next);
			while (read(turns->from_last, &token, 1) == 1) {
				work(i);
				if (write(ends[1], &token, 1) != 1)
					break;
			}
			_exit(0);
		}
		close(turns->from_last);
		close(ends[1]);
		turns->from_last = ends[0];
	}
}

void turns_round(struct turns *turns)
{
	char token = 0;

	turns->work(0);
	if (write(turns->to_next, &token, 1) != 1 || read(turns->from_last, &token, 1) != 1)
		errx(1, "a process has gone");
}

void turns_stop(struct turns *turns)
{
	close(turns->to_next);
	for (int i = 1; i < turns->nr; i++)
		waitpid(turns->pids[i], NULL, 0);
	close(turns->from_last);
}

int open_timer_expiries(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_TRACEPOINT,
		.config = tracepoint_id("timer/hrtimer_expire_entry"),
	};
	int fd = sys_perf_event_open(&attr, -1, sched_getcpu(), -1, 0);

	/* A filter cannot name a function that the kernel lacks. */
	if (fd < 0 || (ioctl(fd, PERF_EVENT_IOC_SET_FILTER, OWN_TIMER " || " PLACEHOLDER) &&
		       ioctl(fd, PERF_EVENT_IOC_SET_FILTER, OWN_TIMER)))
		err(1, "cannot count timers");
	return fd;
}

__u64 read_event_count(int fd)
{
	__u64 count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		err(1, "read");
	return count;
}
