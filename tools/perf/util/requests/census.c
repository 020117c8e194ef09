// SPDX-License-Identifier: GPL-2.0
/*
 * A program logs its ids as its container has them, and no record of the kernel
 * gives those. Look them up in /proc, with the cgroup, while the thread is there.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/threadmap.h>

#include "intlist.h"
#include "requests/census.h"
#include "thread_map.h"
#include "time/tasks.h"
#include "util.h"

static u32 pidns_of(pid_t tid)
{
	struct stat st;
	char path[64];

	scnprintf(path, sizeof(path), "/proc/%d/ns/pid", tid);
	return stat(path, &st) ? 0 : st.st_ino;
}

static int read_lines(struct task_life *note, const char *name,
		      int (*take)(struct task_life *note, char *line))
{
	char path[64], *line = NULL;
	size_t size;
	int err = 0;
	FILE *fp;

	scnprintf(path, sizeof(path), "/proc/%d/%s", note->tid, name);
	fp = fopen(path, "r");
	if (!fp)
		return 0;

	while (!err && getline(&line, &size, fp) > 0)
		err = take(note, strim(line));
	free(line);
	fclose(fp);
	return err;
}

/* The ids of a line go from the outermost namespace to the thread's own. */
static int take_status(struct task_life *note, char *line)
{
	const char *last = strrchr(line, '\t') ?: "";

	if (strstarts(line, "Tgid:"))
		note->pid = atoi(last);
	else if (strstarts(line, "NStgid:"))
		note->inner_pid = atoi(last);
	else if (strstarts(line, "NSpid:"))
		note->inner_tid = atoi(last);
	return 0;
}

/* A line is "number:controllers:path". A quota is set where the cpu controller is. */
static int take_cgroup(struct task_life *note, char *line)
{
	char *controllers = strchr(line, ':');
	char *path = controllers ? strchr(++controllers, ':') : NULL;
	bool is_unified = path == controllers, has_cpu = false;
	const char *name;

	if (!path)
		return 0;

	*path++ = '\0';
	while ((name = strsep(&controllers, ",")))
		has_cpu |= !strcmp(name, "cpu");
	if (!(is_unified || has_cpu) ||
	    (note->cgroup && strcmp(note->cgroup, "/") && (is_unified || !strcmp(path, "/"))))
		return 0;

	free((char *)note->cgroup);
	note->cgroup = strdup(path);
	return note->cgroup ? 0 : -ENOMEM;
}

/* No quota reads as "max" in version 2 of cgroups, and as -1 in version 1. */
static bool has_quota(const char *cgroup)
{
	static const char * const names[] = { "cpu.max", "cpu.cfs_quota_us" };
	char root[PATH_MAX], path[PATH_MAX];

	if (!cgroup || cgroupfs_find_mountpoint(root, sizeof(root), "cpu"))
		return false;

	for (int length = 0, end = strlen(cgroup); length <= end; length++) {
		for (size_t i = 0; strchr("/", cgroup[length]) && i < ARRAY_SIZE(names); i++) {
			int quota = 0;

			scnprintf(path, sizeof(path), "%s%.*s/%s", root, length, cgroup, names[i]);
			if (!filename__read_int(path, &quota) && quota > 0)
				return true;
		}
	}
	return false;
}

/* The thread @tid began or called exec() at the record time @time. Return: 0 or -ENOMEM. */
int census__note(struct census *census, pid_t tid, u64 time)
{
	struct task_life note = { .time.start = time, .tid = tid, .pidns = pidns_of(tid) };
	const struct task_life *last;

	if (!census->of_all && note.pidns == census->own_pidns)
		return 0;

	read_lines(&note, "status", take_status);
	if (!note.pid || !(census->of_all || task_life__is_contained(&note)))
		return 0;

	if (realloc_array_as_needed(census->notes, census->nr_alloc, census->nr, NULL) ||
	    read_lines(&note, "cgroup", take_cgroup))
		return -ENOMEM;

	last = census->nr ? &census->notes[census->nr - 1] : NULL;
	if (last && last->cgroup && note.cgroup && !strcmp(last->cgroup, note.cgroup))
		note.has_quota = last->has_quota;
	else
		note.has_quota = has_quota(note.cgroup);
	census->notes[census->nr++] = note;
	return 0;
}

static int note_threads(struct census *census, struct perf_thread_map *threads)
{
	int err = 0;

	for (int i = 0; !err && threads && i < perf_thread_map__nr(threads); i++)
		err = census__note(census, perf_thread_map__pid(threads, i), 0);
	return err;
}

static int note_machine(struct census *census)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	int err = 0;

	if (!proc)
		return 0;

	while (!err && (entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);
		struct perf_thread_map *threads;

		if (!pid || (!census->of_all && pidns_of(pid) == census->own_pidns))
			continue;

		threads = thread_map__new_by_pid(pid);
		err = note_threads(census, threads);
		perf_thread_map__put(threads);
	}
	closedir(proc);
	return err;
}

/* @threads are those of an event, which has -1 if it records whole CPUs. Return: 0 or -ENOMEM. */
int census__init(struct census *census, struct perf_thread_map *threads, bool of_all)
{
	*census = (struct census){ .of_all = of_all, .own_pidns = pidns_of(getpid()) };
	if (!threads || perf_thread_map__pid(threads, 0) < 0)
		return note_machine(census);
	return note_threads(census, threads);
}

/* Give @write the record of each note, until it fails. */
int census__write(struct census *census, int (*write)(void *arg, union perf_event *event),
		  void *arg)
{
	int err = 0;

	for (size_t i = 0; !err && i < census->nr; i++)
		err = task_note__write(&census->notes[i], write, arg);
	return err;
}

/* For the next file, look again at the threads that are left. Return: 0 or -ENOMEM. */
int census__renew(struct census *census)
{
	struct intlist *done = intlist__new(NULL);
	struct census old = *census;
	int err = done ? 0 : -ENOMEM;

	*census = (struct census){ .of_all = old.of_all, .own_pidns = old.own_pidns };
	for (size_t i = old.nr; !err && i--;) {
		if (!intlist__add(done, old.notes[i].tid))
			err = census__note(census, old.notes[i].tid, old.notes[i].time.start);
	}
	intlist__delete(done);
	census__exit(&old);
	return err;
}

void census__exit(struct census *census)
{
	for (size_t i = 0; i < census->nr; i++)
		free((char *)census->notes[i].cgroup);
	free(census->notes);
}
