// SPDX-License-Identifier: GPL-2.0
/* Find out which clock the events of a recording use, and say so in its header. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/resource.h>
#include <api/fs/fs.h>
#include <internal/xyarray.h>
#include <linux/time64.h>

#include "clock/map.h"
#include "clock/setup.h"
#include "clock/watch.h"
#include "clockid.h"
#include "data.h"
#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "record.h"
#include "session.h"

/* Return: 1 if the kernel names the clock of event @fd, 0 if not, or a negative errno. */
static int read_fd_clockid(int fd, clockid_t *clockid)
{
	char entry[32], *info, *line;
	size_t size;
	int ret;

	snprintf(entry, sizeof(entry), "self/fdinfo/%d", fd);
	ret = procfs__read_str(entry, &info, &size);
	if (ret < 0)
		return ret;

	line = strstr(info, "\nclockid:");
	ret = line && sscanf(line, " clockid: %d", clockid) == 1;
	free(info);
	return ret;
}

/* An event has the same clock for all threads on a CPU, so one descriptor will do. */
static int any_fd(struct xyarray *fds, int cpu_idx)
{
	int fd = -1;

	for (int thread = 0; fd < 0 && thread < xyarray__max_y(fds); thread++)
		fd = *(int *)xyarray__entry(fds, cpu_idx, thread);
	return fd;
}

/*
 * Events that name no clock get the system's default, or the local clock beside
 * AUX tracing, and that is settled only once they are mapped. A kernel that does
 * not tell has no default but the local clock.
 */
static bool find_default_clock(struct evlist *evlist, clockid_t *clockid)
{
	struct evsel *evsel;
	bool seen = false;

	*clockid = CLOCKID_LOCAL;

	evlist__for_each_entry(evlist, evsel) {
		struct xyarray *fds = evsel->core.fd;

		for (int idx = 0; fds && idx < xyarray__max_x(fds); idx++) {
			int fd = any_fd(fds, idx);
			clockid_t id = CLOCKID_LOCAL;
			int ret = fd < 0 ? 0 : read_fd_clockid(fd, &id);

			if (ret < 0) {
				pr_warning("WARNING: Cannot read the clock of '%s' from /proc/self/fdinfo. Choose one with -k to be able to convert times.\n",
					   evsel__name(evsel));
				return false;
			}
			if (!ret)
				continue;

			if (seen && id != *clockid) {
				pr_warning("WARNING: The events use both the %s and the %s clock, so their times cannot be compared. Choose one with -k.\n",
					   clockid_name(*clockid), clockid_name(id));
				return false;
			}
			*clockid = id;
			seen = true;
		}
	}
	return true;
}

/*
 * Readers look for the clock in the attributes, and take one that names none
 * for the local clock, whatever the default of the recording system was.
 */
static void label_events(struct evlist *evlist, clockid_t clockid)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		evsel->core.attr.use_clockid = clockid != CLOCKID_LOCAL;
		evsel->core.attr.clockid = clockid != CLOCKID_LOCAL ? clockid : 0;
	}
}

/* The local clock states no resolution, but counts nanoseconds. */
static u64 clock_resolution(clockid_t clockid)
{
	struct timespec res;

	if (clockid == CLOCKID_LOCAL)
		return 1;

	return clock_getres(clockid, &res) ? 0 : (u64)res.tv_sec * NSEC_PER_SEC + res.tv_nsec;
}

/* More descriptors than perf record needs for itself once its events are open. */
#define AMPLE_FDS	64

/*
 * The events may have left just the descriptors that the rest of the recording
 * needs. If so, make room for one that the watch keeps, and one to read files.
 *
 * Return: false if the watch must not keep any.
 */
static bool find_spare_fd(struct perf_session *session)
{
	int lowest = fcntl(perf_data__fd(session->data), F_DUPFD_CLOEXEC, 0);
	struct rlimit limit;

	if (lowest >= 0)
		close(lowest);

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return false;
	if (lowest >= 0 && limit.rlim_cur - lowest >= AMPLE_FDS)
		return true;

	limit.rlim_cur += 2;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

/**
 * perf_session__watch_clocks - Name the clock of a recording and start taking snapshots
 * @session:	A session whose events are open and mapped, and will not be reopened
 * @opts:	The options they were opened with
 * @realtime_prio: The SCHED_FIFO priority that the recording will have, or 0
 *
 * The recording is of use without either, so failure is only worth a warning.
 *
 * Return: the watch to collect into the session's clock map, or NULL.
 */
struct clock_watch *perf_session__watch_clocks(struct perf_session *session,
					       const struct record_opts *opts, int realtime_prio)
{
	struct perf_env *env = &session->header.env;
	clockid_t clockid = opts->clockid;
	bool spare_fd = find_spare_fd(session);
	struct clock_watch *watch;

	perf_header__clear_feat(&session->header, HEADER_CLOCKID);
	perf_header__clear_feat(&session->header, HEADER_CLOCK_DATA);

	if (!opts->use_clockid && !find_default_clock(session->evlist, &clockid))
		return NULL;

	label_events(session->evlist, clockid);

	env->clock.clockid_res_ns = clock_resolution(clockid);
	if (env->clock.clockid_res_ns)
		perf_header__set_feat(&session->header, HEADER_CLOCKID);

	env->clock.map = clock_map__new(clockid);
	watch = env->clock.map ? clock_watch__start(clockid, spare_fd) : NULL;
	if (!watch) {
		pr_warning("WARNING: Cannot take snapshots of the %s clock, so its times cannot be converted: %m\n",
			   clockid_name(clockid));
		return NULL;
	}

	if (realtime_prio)
		clock_watch__set_priority(watch, realtime_prio);

	clock_watch__collect(watch, env->clock.map, /*fresh=*/false);
	env->clock.enabled = env->clock.map->nr;
	perf_header__set_feat(&session->header, HEADER_CLOCK_DATA);
	return watch;
}

/*
 * Drop the snapshots that only the file just finished needed. The rings already
 * hold samples for the next, so keep a margin.
 */
void perf_session__rotate_snapshots(struct perf_session *session)
{
	struct clock_map *map = session->header.env.clock.map;
	u32 first;
	u64 now;

	if (!map || !map->nr)
		return;

	first = map->nr - 1;
	map->snapshots[first].flags |= SNAPSHOT_F_SWITCH;
	now = map->snapshots[first].clock[SNAPSHOT_MONO];
	while (first && now - map->snapshots[first].clock[SNAPSHOT_MONO] < NSEC_PER_SEC)
		first--;

	clock_map__forget(map, first);
}
