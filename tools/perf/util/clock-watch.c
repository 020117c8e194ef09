// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that takes clock snapshots during a recording. The main thread cannot
 * do it: it may be blocked on its output just when a clock is set.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <linux/kernel.h>
#include "clock-filter.h"
#include "clock-map.h"
#include "clock-reader.h"
#include "clock-watch.h"
#include "debug.h"
#include "mutex.h"

/* Nothing announces a change of rate, so look this often. */
#define INTERVAL_MS	100

/**
 * struct clock_watch - The state shared with the thread
 * @clockid:	The record clock
 * @thread:	The thread
 * @step_fd:	Readable after a clock was set or the machine slept
 * @wake_fd:	Readable when @wanted or @quit was set
 * @lock:	Also held across a reading, so a collector waits for one under way
 * @served:	Signalled when @wanted was cleared
 * @wanted:	Somebody waits for a snapshot
 * @quit:	The thread is to end, or has ended
 * @err:	Why it ended, or why snapshots were lost
 * @warned:	The user has been told of that loss
 * @queue:	Snapshots that have not been collected
 */
struct clock_watch {
	clockid_t		clockid;
	pthread_t		thread;
	int			step_fd;
	int			wake_fd;
	struct mutex		lock;	/* protects what follows */
	struct cond		served;
	bool			wanted;
	bool			quit;
	int			err;
	bool			warned;
	struct clock_map	*queue;
};

static void clock_watch__wait(struct clock_watch *watch, int timeout_ms)
{
	struct pollfd fds[] = {
		{ .fd = watch->step_fd, .events = POLLIN },
		{ .fd = watch->wake_fd, .events = POLLIN },
	};
	eventfd_t ignored;

	poll(fds, ARRAY_SIZE(fds), timeout_ms);

	/* Reading resets either. The timer's read fails, with ECANCELED. */
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		if (fds[i].revents)
			eventfd_read(fds[i].fd, &ignored);
	}
}

static void clock_watch__read(struct clock_watch *watch, struct clock_reader *reader,
			      struct clock_filter *filter)
{
	struct clock_snapshot reading, keep[2];
	int nr;

	if (clock_reader__read(reader, &reading))
		return;

	nr = clock_filter__feed(filter, &reading, watch->wanted, keep);
	watch->err = clock_map__add(watch->queue, keep, nr) ?: watch->err;
}

static void *clock_watch__run(void *arg)
{
	struct clock_watch *watch = arg;
	struct clock_filter filter = {};
	struct clock_reader reader;
	int timeout_ms = 1, err;

	/* With a shared fs_struct, the main thread could not enter a mount namespace. */
	unshare(CLONE_FS);
	prctl(PR_SET_NAME, "perf-clock");

	err = clock_reader__open(&reader, watch->clockid);

	mutex_lock(&watch->lock);
	watch->err = err;
	watch->quit = err;

	while (!watch->quit) {
		clock_watch__read(watch, &reader, &filter);
		watch->wanted = false;
		cond_signal(&watch->served);
		mutex_unlock(&watch->lock);

		/* Start fast: a rate holds for about as long as it was measured. */
		clock_watch__wait(watch, timeout_ms);
		timeout_ms = min(2 * timeout_ms, INTERVAL_MS);

		mutex_lock(&watch->lock);
	}

	cond_signal(&watch->served);
	mutex_unlock(&watch->lock);

	clock_reader__close(&reader);
	return NULL;
}

static void clock_watch__delete(struct clock_watch *watch)
{
	if (watch->step_fd >= 0)
		close(watch->step_fd);
	if (watch->wake_fd >= 0)
		close(watch->wake_fd);

	clock_map__delete(watch->queue);
	cond_destroy(&watch->served);
	mutex_destroy(&watch->lock);
	free(watch);
}

static int clock_watch__spawn(struct clock_watch *watch)
{
	const struct itimerspec never = {};
	sigset_t all, old;
	int err;

	watch->step_fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	watch->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	watch->queue = clock_map__new(watch->clockid);
	if (watch->step_fd < 0 || watch->wake_fd < 0 || !watch->queue)
		return -errno;

	if (timerfd_settime(watch->step_fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
			    &never, NULL))
		return -errno;

	/* Signals must go on interrupting the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(&watch->thread, NULL, clock_watch__run, watch);
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	return -err;
}

/* Return: a watch that has taken its first snapshot, or NULL with errno set. */
struct clock_watch *clock_watch__start(clockid_t clockid)
{
	struct clock_watch *watch = calloc(1, sizeof(*watch));
	int err;

	if (!watch)
		return NULL;

	watch->clockid = clockid;
	watch->wanted = true;
	mutex_init(&watch->lock);
	cond_init(&watch->served);

	err = clock_watch__spawn(watch);
	if (err) {
		clock_watch__delete(watch);
		errno = -err;
		return NULL;
	}

	mutex_lock(&watch->lock);
	while (watch->wanted && !watch->quit)
		cond_wait(&watch->served, &watch->lock);
	if (!watch->queue->nr)
		err = watch->err ?: -EAGAIN;
	mutex_unlock(&watch->lock);

	if (err) {
		clock_watch__stop(watch);
		errno = -err;
		return NULL;
	}
	return watch;
}

/**
 * clock_watch__collect - Move the snapshots taken so far into a map
 * @watch:	The watch
 * @map:	The map
 * @fresh:	Take one more first
 */
void clock_watch__collect(struct clock_watch *watch, struct clock_map *map, bool fresh)
{
	struct clock_map *queue = watch->queue;
	int err;

	mutex_lock(&watch->lock);

	if (fresh) {
		watch->wanted = true;
		eventfd_write(watch->wake_fd, 1);
		while (watch->wanted)
			cond_wait(&watch->served, &watch->lock);
	}

	/* The snapshot that stays behind is skipped next time, as a duplicate. */
	err = clock_map__add(map, queue->snapshots, queue->nr) ?: watch->err;
	clock_map__forget(queue, queue->nr - 1);

	mutex_unlock(&watch->lock);

	if (err && !watch->warned) {
		pr_warning("WARNING: Cannot store further clock snapshots (%s). Converted times may miss steps and drift.\n",
			   err == -E2BIG ? "there are too many" : strerror(-err));
		watch->warned = true;
	}
}

void clock_watch__stop(struct clock_watch *watch)
{
	if (!watch)
		return;

	mutex_lock(&watch->lock);
	watch->quit = true;
	mutex_unlock(&watch->lock);

	eventfd_write(watch->wake_fd, 1);
	pthread_join(watch->thread, NULL);
	clock_watch__delete(watch);
}
