// SPDX-License-Identifier: GPL-2.0
/*
 * From the tasks that a log names to those of a recording. A number is an id as
 * perf record saw it, or as the task did in its container, whichever fits. The
 * threads with some name or cgroup form a set, which has an id of its own.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "time/file.h"
#include "time/identity.h"
#include "time/owning-map.h"
#include "time/selection.h"

/* The set without members. */
#define NOBODY		RANGE_FIRST_SET
#define NR_SET_IDS	0x20000000

struct known_id {
	s32			id;
	const struct task_life	*life;
};

/* The threads of the process @pid, or of any, that have a name and lie in a cgroup, or either. */
struct set_key {
	s32		pid;
	char		comm[16];
	const char	*cgroup;
	size_t		length;
};

/* @line is the first that names the set, and @hull reaches over the ranges of all. */
struct thread_set {
	struct set_key		key;
	s32			id;
	u32			line;
	struct time_range	hull;
};

/* Can the records of a recording with these events change what @file selects? */
bool time_file__needs_tasks(const struct time_file *file, struct evlist *evlist)
{
	bool has_notes = false;
	struct evsel *evsel;

	if (evlist) {
		evlist__for_each_entry(evlist, evsel)
			has_notes |= evsel->core.attr.context_switch || evsel->core.attr.namespaces;
	}
	for (u32 i = 0; i < file->nr; i++) {
		if (time_line__describes_task(&file->lines[i]) ||
		    (has_notes && (file->scopes[i].pid & file->scopes[i].tid) != RANGE_ANY))
			return true;
	}
	return false;
}

static size_t key_hash(long value, void *ctx __maybe_unused)
{
	const struct set_key *key = (void *)value;
	u32 hash = str_hash(key->comm) * 31 + key->pid;

	for (size_t i = 0; i < key->length; i++)
		hash = hash * 31 + key->cgroup[i];
	return hash;
}

static bool key_equal(long left, long right, void *ctx __maybe_unused)
{
	const struct set_key *a = (void *)left, *b = (void *)right;

	return a->pid == b->pid && !strcmp(a->comm, b->comm) && !a->cgroup == !b->cgroup &&
	       a->length == b->length && (!a->length || !memcmp(a->cgroup, b->cgroup, a->length));
}

void identity__init(struct identity *identity, const struct time_file *file)
{
	*identity = (struct identity){ .file = file };
	hashmap__init(&identity->sets, key_hash, key_equal, NULL);
	owning_map__init(&identity->set_ids);
}

void identity__exit(struct identity *identity)
{
	task_table__exit(&identity->tasks);
	owning_map__exit(&identity->sets);
	hashmap__clear(&identity->set_ids);
	free(identity->ids);
}

static int id_cmp(const void *left, const void *right)
{
	const struct known_id *a = left, *b = right;

	return COMPARE(a->id, b->id) ?: COMPARE(a->life, b->life);
}

static int list_ids(struct identity *identity)
{
	struct task_table *tasks = &identity->tasks;
	struct known_id *ids;

	if (task_table__finish(tasks))
		return -ENOMEM;

	ids = calloc(2 * tasks->nr + 1, sizeof(*ids));
	if (!ids)
		return -ENOMEM;

	for (const struct task_life *life = tasks->lives; life < tasks->lives + tasks->nr; life++) {
		identity->has_cgroups |= !!life->cgroup;
		ids[identity->nr_ids++] = (struct known_id){ life->tid, life };
		if (life->inner_tid > 0 && life->inner_tid != life->tid)
			ids[identity->nr_ids++] = (struct known_id){ life->inner_tid, life };
	}
	qsort(ids, identity->nr_ids, sizeof(*ids), id_cmp);
	identity->ids = ids;
	return 0;
}

static const struct known_id *first_with(const struct identity *identity, s32 id)
{
	size_t lo = 0, hi = identity->nr_ids;

	while (lo < hi) {
		size_t mid = lo + (hi - lo) / 2;

		if (identity->ids[mid].id < id)
			lo = mid + 1;
		else
			hi = mid;
	}
	return &identity->ids[lo];
}

/* A path is compared without the slashes at its ends. */
static struct set_key key_of(s32 pid, const char *comm, const char *cgroup)
{
	struct set_key key = { .pid = pid };

	snprintf(key.comm, sizeof(key.comm), "%.15s", comm ?: "");
	if (cgroup) {
		key.cgroup = cgroup + strspn(cgroup, "/");
		key.length = strlen(key.cgroup);
	}
	while (key.length && key.cgroup[key.length - 1] == '/')
		key.length--;
	return key;
}

static bool fits(const struct set_key *key, const struct task_life *life)
{
	const char *path = life->cgroup ? life->cgroup + strspn(life->cgroup, "/") : NULL;

	if (key->cgroup && (!path || strncmp(path, key->cgroup, key->length) ||
			    (key->length && !strchr("/", path[key->length]))))
		return false;
	return (key->pid == RANGE_ANY || key->pid == life->pid) &&
	       (!*key->comm || !strcmp(key->comm, life->comm));
}

static bool lives_in(const struct task_life *life, struct time_range time)
{
	return life->time.start <= time.end && life->time.end >= time.start;
}

/* Can the ids of @scope mean @life, or with only a pid, the process that it leads? */
static bool can_mean(const struct time_line *line, const struct range_scope *scope,
		     const struct task_life *life)
{
	bool of_thread = scope->tid != RANGE_ANY, any_pid = scope->pid == RANGE_ANY;
	struct set_key key = key_of(RANGE_ANY, line->comm, line->cgroup);
	s32 tid = of_thread ? scope->tid : scope->pid;

	if (!of_thread)
		*key.comm = '\0';
	if (!fits(&key, life))
		return false;

	if (life->tid == tid && (any_pid || life->pid == scope->pid) && line->pidns <= PIDNS_OUTER)
		return true;
	return life->inner_tid == tid && (any_pid || life->inner_pid == scope->pid) &&
	       (!line->pidns || line->pidns == life->pidns);
}

static void describe(const struct task_life *life, s32 id, char *buf, size_t size)
{
	if (life->tid == id)
		scnprintf(buf, size, "pidns=0 for %s %d", life->comm, id);
	else
		scnprintf(buf, size, "pidns=%u for %s %d, which is %d in its namespace",
			  life->pidns, life->comm, life->tid, id);

	for (; *buf; buf++)
		*buf = isprint(*buf) ? *buf : '?';
}

static int refuse_both(const struct identity *identity, const struct time_line *line, s32 id,
		       const struct task_life *one, const struct task_life *other)
{
	char texts[2][128];

	describe(one, id, texts[0], sizeof(*texts));
	describe(other, id, texts[1], sizeof(*texts));
	ui__error("In %s, line %u: the id %d can mean two tasks. Add cgroup= to the range, or:\n  %s\n  %s\n",
		  identity->file->name, line->number, id, texts[0], texts[1]);
	return -EINVAL;
}

static int resolve_ids(struct identity *identity, const struct time_line *line,
		       struct time_range time, struct range_scope *scope)
{
	s32 id = scope->tid != RANGE_ANY ? scope->tid : scope->pid;
	const struct known_id *end = identity->ids + identity->nr_ids;
	const struct task_life *found = NULL;

	for (const struct known_id *known = first_with(identity, id);
	     known < end && known->id == id; known++) {
		const struct task_life *life = known->life;

		if (!lives_in(life, time) || !can_mean(line, scope, life))
			continue;
		if (found && found->tid != life->tid)
			return refuse_both(identity, line, id, found, life);
		found = life;
	}

	if (found) {
		scope->pid = scope->pid == RANGE_ANY ? RANGE_ANY : found->pid;
		scope->tid = scope->tid == RANGE_ANY ? RANGE_ANY : found->tid;
	} else if (line->pidns > PIDNS_OUTER || line->comm || line->cgroup) {
		scope->pid = RANGE_ANY;
		scope->tid = NOBODY;
	}
	return 0;
}

/* An excerpt stores the id of a set, so that goes by its key, and not by the order of lines. */
static struct thread_set *set_of(struct identity *identity, struct set_key key, u32 line)
{
	u32 number = key_hash((long)&key, NULL);
	struct thread_set *set;
	int err;

	if (hashmap__find(&identity->sets, &key, &set))
		return set;

	set = malloc(sizeof(*set));
	if (!set)
		return NULL;

	*set = (struct thread_set){ key, .line = line, .hull.start = TIME_RANGE_OPEN_END };
	do {
		set->id = NOBODY - 1 - (s32)(number++ % NR_SET_IDS);
		err = hashmap__add(&identity->set_ids, set->id, 0L);
	} while (err == -EEXIST);

	if (err || hashmap__add(&identity->sets, &set->key, set))
		zfree(&set);
	return set;
}

/**
 * identity__resolve - find whom a range is about.
 * @identity: has had all records.
 * @number: that of the range.
 * @time: the range.
 * @scope: is set to the ids that perf record saw, or to that of a set.
 *
 * Return: 0, -ENOMEM, or an error that has been reported.
 */
int identity__resolve(struct identity *identity, u32 number, struct time_range time,
		      struct range_scope *scope)
{
	const struct time_line *line = &identity->file->lines[number];
	int err = identity->ids ? 0 : list_ids(identity);
	struct thread_set *set;

	if (!err && line->cgroup && !identity->has_cgroups) {
		ui__error("%s has cgroup=, but the recording names no cgroups. Record with --requests.\n",
			  identity->file->name);
		return -EINVAL;
	}

	*scope = identity->file->scopes[number];
	if (!err && (scope->pid & scope->tid) != RANGE_ANY)
		err = resolve_ids(identity, line, time, scope);
	if (err || scope->tid != RANGE_ANY || !(line->comm || line->cgroup))
		return err;

	set = set_of(identity, key_of(scope->pid, line->comm, line->cgroup), line->number);
	if (!set)
		return -ENOMEM;

	set->hull.start = min(set->hull.start, time.start);
	set->hull.end = max(set->hull.end, time.end);
	scope->pid = RANGE_ANY;
	scope->tid = set->id;
	return 0;
}

/* A selection knows a thread only by its id, so all that had the id must be members. */
static int join(struct identity *identity, struct time_selection *selection,
		const struct set_key *key, const struct task_life *life)
{
	const struct task_table *tasks = &identity->tasks;
	struct thread_set *set;
	int err;

	if (!hashmap__find(&identity->sets, key, &set) || !lives_in(life, set->hull))
		return 0;

	for (const struct task_life *other = life > tasks->lives ? life - 1 : life;
	     other <= life + 1 && other < tasks->lives + tasks->nr; other++) {
		if (other->tid != life->tid || !lives_in(other, set->hull) || fits(key, other))
			continue;

		ui__error("In %s, line %u: the id %d was used again during the ranges, by a thread with another name or cgroup. Name the threads with tid=.\n",
			  identity->file->name, set->line, life->tid);
		return -EINVAL;
	}

	err = time_selection__join(selection, life->tid, set->id);
	if (err != -E2BIG)
		return err;

	ui__error("In %s, line %u: the thread %d fits more than %d choices of comm= and cgroup=.\n",
		  identity->file->name, set->line, life->tid, RANGE_MAX_SETS);
	return -EINVAL;
}

/* Try no cgroup, and then each from the root down to that of @life. */
static int join_each_cgroup(struct identity *identity, struct time_selection *selection, s32 pid,
			    const char *comm, const struct task_life *life)
{
	struct set_key key = key_of(pid, comm, NULL);
	int err = join(identity, selection, &key, life);
	size_t length;

	key = key_of(pid, comm, life->cgroup);
	length = key.length;
	for (key.length = 0; !err && key.cgroup && key.length <= length; key.length++) {
		if (!key.length || strchr("/", key.cgroup[key.length]))
			err = join(identity, selection, &key, life);
	}
	return err;
}

/* Tell @selection the members of the sets in its scopes. Return: as identity__resolve(). */
int identity__fill_sets(struct identity *identity, struct time_selection *selection)
{
	const struct task_table *tasks = &identity->tasks;
	int err = 0;

	for (size_t i = 0; !err && hashmap__size(&identity->sets) && i < tasks->nr; i++) {
		const struct task_life *life = &tasks->lives[i];

		for (int kind = 0; !err && kind < 4; kind++)
			err = join_each_cgroup(identity, selection,
					       kind & 1 ? life->pid : RANGE_ANY,
					       kind & 2 ? life->comm : NULL, life);
	}
	return err;
}
