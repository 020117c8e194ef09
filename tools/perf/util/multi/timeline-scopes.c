// SPDX-License-Identifier: GPL-2.0
/*
 * Whose ids the ranges of a time line name. The log of a web server has its own
 * pid=, which says nothing about the database's host: there the range has all tasks.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "multi/reader.h"
#include "multi/timeline.h"
#include "session.h"
#include "time/file.h"
#include "time/identity.h"
#include "time/origin.h"

/* @has tells for each group of @selection whether its task has had a record. */
struct found_tasks {
	const struct time_selection	*selection;
	bool				*has;
};

static int find_task(void *arg, struct perf_session *session, union perf_event *event)
{
	struct range_scope who = perf_session__origin(session, event).who;
	struct found_tasks *found = arg;
	u32 groups[RANGE_MAX_GROUPS];

	if (event->header.type == PERF_RECORD_COMM)
		who = (struct range_scope){ event->comm.pid, event->comm.tid, who.cpu };
	for (int i = time_selection__groups(found->selection, &who, groups); i--;)
		found->has[groups[i]] = true;
	return 0;
}

static int find_host_tasks(struct timeline *tl, const struct timeline_host *host, bool *has)
{
	struct found_tasks found = { tl->selection, has };
	int err = 0;

	for (struct timeline_source *s = tl->sources; s < tl->sources + tl->nr_sources; s++) {
		for (size_t i = 0; !err && s->host == host && i < s->set->nr; i++) {
			struct recording *rec = s->set->files[i];

			if (time_selection__meets(tl->selection, NULL,
						  timeline_source__positions(s, rec->span),
						  TIME_LOOK))
				err = recording__scan(rec, s->set->session, find_task, &found);
		}
	}
	return err;
}

static bool names_task(const struct time_file *file, u32 number)
{
	return file->scopes[number].pid != RANGE_ANY || file->scopes[number].tid != RANGE_ANY;
}

/*
 * @has says for each host which groups have their task there. If no host has
 * it, its ids may be wrong, and then the range had better select nothing.
 */
static bool is_foreign(const struct timeline *tl, size_t host, u32 number, const bool *has)
{
	u32 nr_groups = time_selection__nr_groups(tl->selection);
	u32 group = time_selection__group_of(tl->selection, number);
	const struct time_file *file = tl->opts.file;
	size_t owner = tl->nr_hosts;

	if (file->lines[number].host)
		return !time_line__is_of_host(&file->lines[number],
					      tl->hosts[host].set->model->host) &&
		       !time_line__is_of_host(&file->lines[number], tl->hosts[host].name);

	for (size_t i = 0; has && names_task(file, number) && i < tl->nr_hosts; i++) {
		if (i != host && has[i * nr_groups + group])
			owner = i;
	}
	if (owner == tl->nr_hosts)
		return false;
	if (!has[host * nr_groups + group])
		return true;

	pr_warning_once("WARNING: Both %s and %s have the task of %s, line %u, and on each only that is shown. Say with host= whose it is.\n",
			tl->hosts[host].name, tl->hosts[owner].name, file->name,
			file->lines[number].number);
	return false;
}

static u64 to_position(const void *source, u64 time)
{
	return timeline_source__position(source, time);
}

static int list_tasks(struct timeline *tl, const struct timeline_host *host,
		      struct task_table *table)
{
	int err = 0;

	table->convert = to_position;
	for (struct timeline_source *s = tl->sources; s < tl->sources + tl->nr_sources; s++) {
		table->arg = s;
		if (!err && s->host == host &&
		    time_file__needs_tasks(tl->opts.file, s->set->session->evlist))
			err = recording_set__list_tasks(s->set, table);
	}
	return err;
}

static int resolve(const struct timeline *tl, struct identity *identity, u32 number,
		   struct range_scope *scope)
{
	return identity__resolve(identity, number,
				 time_selection__spec(tl->selection)->ranges.range[number], scope);
}

/* A host also has the tasks whose ids are those of a container on it. */
static int find_contained_tasks(struct timeline *tl, struct identity *identity, bool *has)
{
	const struct time_file *file = tl->opts.file;
	struct range_scope scope;
	int err = 0;

	for (u32 i = 0; !err && i < file->nr; i++) {
		if (file->lines[i].host)
			continue;

		err = resolve(tl, identity, i, &scope);
		if (!err && scope.tid != RANGE_FIRST_SET &&
		    range_scope__cmp(&scope, &file->scopes[i]))
			has[time_selection__group_of(tl->selection, i)] = true;
	}
	return err;
}

static int select_on(struct timeline *tl, size_t host, struct identity *identity, const bool *has)
{
	const struct time_file *file = tl->opts.file;
	struct range_scope *scopes = calloc(file->nr, sizeof(*scopes));
	struct time_selection **selection = &tl->hosts[host].selection;
	int err = scopes ? 0 : -ENOMEM;
	bool differs = false;

	for (u32 i = 0; !err && i < file->nr; i++) {
		scopes[i] = RANGE_SCOPE_ANY;
		if (!is_foreign(tl, host, i, has))
			err = resolve(tl, identity, i, &scopes[i]);
		differs |= range_scope__cmp(&scopes[i], &file->scopes[i]);
	}

	if (!err && differs) {
		*selection = time_selection__rescope(tl->selection, scopes);
		err = *selection ? identity__fill_sets(identity, *selection) : -ENOMEM;
	}
	free(scopes);
	return err;
}

/* Give each host the ranges as they apply to it. Return: 0, -ENOMEM, or a reported error. */
int timeline__scope_ranges(struct timeline *tl)
{
	u32 nr_groups = time_selection__nr_groups(tl->selection);
	const struct time_file *file = tl->opts.file;
	bool unclaimed = false, *has = NULL;
	struct identity *identities;
	int err = 0;

	for (size_t i = 0; i < tl->nr_hosts; i++)
		tl->hosts[i].selection = tl->selection;
	if (!file)
		return 0;

	identities = calloc(tl->nr_hosts, sizeof(*identities));
	if (!identities)
		return -ENOMEM;

	for (u32 i = 0; i < file->nr; i++)
		unclaimed |= !file->lines[i].host && names_task(file, i);
	if (unclaimed && tl->nr_hosts > 1) {
		has = calloc(tl->nr_hosts, nr_groups * sizeof(*has));
		err = has ? 0 : -ENOMEM;
	}

	for (size_t i = 0; i < tl->nr_hosts; i++) {
		identity__init(&identities[i], file);
		err = err ?: list_tasks(tl, &tl->hosts[i], &identities[i].tasks);
		if (has && !err)
			err = find_host_tasks(tl, &tl->hosts[i], has + i * nr_groups) ?:
			      find_contained_tasks(tl, &identities[i], has + i * nr_groups);
	}
	for (size_t i = 0; i < tl->nr_hosts; i++) {
		err = err ?: select_on(tl, i, &identities[i], has);
		identity__exit(&identities[i]);
	}

	free(identities);
	free(has);
	return err;
}
