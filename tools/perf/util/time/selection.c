// SPDX-License-Identifier: GPL-2.0
/*
 * Find the ranges that a record lies in. Ranges overlap, and each may be for
 * one process, thread or CPU.
 *
 * A record fits at most one group of each kind of scope, and those of the sets that
 * its thread is in. A group keeps its ranges in two interval trees, and moves each
 * from one to the other at its first sample. So a sample costs no more for lying in
 * many ranges.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/interval_tree_generic.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "time/file.h"
#include "time/selection.h"
#include "util.h"

struct member {
	struct rb_node		node;
	struct time_range	range;
	u64			subtree_end;
	u32			group;
	bool			taken;
};

#define MEMBER_START(member)	((member)->range.start)
#define MEMBER_END(member)	((member)->range.end)

INTERVAL_TREE_DEFINE(struct member, node, u64, subtree_end, MEMBER_START, MEMBER_END,
		     static, members)

/**
 * struct group - the ranges of one scope.
 * @scope: comes first, for range_scope__cmp().
 * @trees: indexed by the members' @taken.
 * @latest: the taken member that was found last, or NULL.
 */
struct group {
	struct range_scope	scope;
	struct rb_root_cached	trees[2];
	struct member		*latest;
};

/* The sets that a thread is in. The rest of them are 0. */
struct membership {
	s32	tid;
	s32	sets[RANGE_MAX_SETS];
};

/**
 * struct time_selection - the ranges of --time.
 * @spec: the ranges, and their union.
 * @file: the file that they are from, or NULL.
 * @members: one for each range.
 * @groups: sorted by scope.
 * @nr_groups: their number.
 * @kinds: the kinds of scope that they have.
 * @nr_kinds: the number of those.
 * @named: the fields that any scope names.
 * @unnamed: for each range, room for its name if it has no label.
 * @threads: those that are in some set, sorted by their ids.
 * @nr_threads: their number.
 * @nr_alloc: room in @threads.
 */
struct time_selection {
	struct time_spec	spec;
	const struct time_file	*file;
	struct member		*members;
	struct group		*groups;
	u32			nr_groups;
	u8			kinds[RANGE_NR_KINDS];
	u8			nr_kinds;
	u8			named;
	char			(*unnamed)[sizeof("range 4294967295")];
	struct membership	*threads;
	size_t			nr_threads;
	size_t			nr_alloc;
};

static int kind_of(const struct range_scope *scope)
{
	return (scope->pid != RANGE_ANY ? RANGE_PID : 0) |
	       (scope->tid != RANGE_ANY ? RANGE_TID : 0) |
	       (scope->cpu != RANGE_ANY ? RANGE_CPU : 0);
}

/* Return: the group of one @kind whose ranges are about @who, or NULL. */
static struct group *find_group(const struct time_selection *selection, int kind,
				const struct range_scope *who)
{
	const struct range_scope key = {
		.pid = kind & RANGE_PID ? who->pid : RANGE_ANY,
		.tid = kind & RANGE_TID ? who->tid : RANGE_ANY,
		.cpu = kind & RANGE_CPU ? who->cpu : RANGE_ANY,
	};

	if (kind_of(&key) != kind)
		return NULL;
	return bsearch(&key, selection->groups, selection->nr_groups, sizeof(struct group),
		       range_scope__cmp);
}

static bool make_groups(struct time_selection *selection, const struct range_scope *scopes, u32 nr)
{
	struct range_scope *sorted = calloc(nr, sizeof(*sorted));
	bool used[RANGE_NR_KINDS] = {};
	u32 nr_sorted = 0;

	if (!sorted)
		return false;

	for (u32 i = 0; i < nr; i++) {
		if (!i || range_scope__cmp(&scopes[i - 1], &scopes[i]))
			sorted[nr_sorted++] = scopes[i];
	}
	qsort(sorted, nr_sorted, sizeof(*sorted), range_scope__cmp);

	selection->groups = calloc(nr_sorted, sizeof(*selection->groups));
	for (u32 i = 0; selection->groups && i < nr_sorted; i++) {
		if (!i || range_scope__cmp(&sorted[i - 1], &sorted[i]))
			selection->groups[selection->nr_groups++].scope = sorted[i];
		used[kind_of(&sorted[i])] = true;
	}
	free(sorted);

	for (int kind = 0; kind < RANGE_NR_KINDS; kind++) {
		if (used[kind]) {
			selection->kinds[selection->nr_kinds++] = kind;
			selection->named |= kind;
		}
	}
	return selection->groups;
}

/**
 * time_selection__new - index some ranges.
 * @spec: at least one range. Its contents are taken over, even after a failure.
 * @file: their labels, or NULL. It must outlive the selection.
 * @scopes: one for each range, or NULL if all are about any thread.
 *
 * Return: the selection, or NULL if memory has run out.
 */
struct time_selection *time_selection__new(struct time_spec *spec, const struct time_file *file,
					   const struct range_scope *scopes)
{
	struct time_selection *selection = zalloc(sizeof(*selection));
	const struct range_scope any = RANGE_SCOPE_ANY;
	u32 nr = spec->ranges.nr;

	if (!selection) {
		time_spec__exit(spec);
		return NULL;
	}

	selection->spec = *spec;
	selection->file = file;
	selection->members = calloc(nr, sizeof(*selection->members));
	selection->unnamed = calloc(nr, sizeof(*selection->unnamed));
	if (!selection->members || !selection->unnamed ||
	    time_ranges__index(&selection->spec.ranges) ||
	    !make_groups(selection, scopes ?: &any, scopes ? nr : 1)) {
		time_selection__delete(selection);
		return NULL;
	}

	for (u32 i = 0; i < nr; i++) {
		const struct range_scope *scope = scopes ? &scopes[i] : &any;
		struct group *group = find_group(selection, kind_of(scope), scope);
		struct member *member = &selection->members[i];

		member->range = selection->spec.ranges.range[i];
		member->group = group - selection->groups;
		members_insert(member, &group->trees[false]);
	}
	return selection;
}

/* Return: the same ranges with other @scopes, or NULL if memory has run out. */
struct time_selection *time_selection__rescope(const struct time_selection *selection,
					       const struct range_scope *scopes)
{
	const struct time_ranges *ranges = &selection->spec.ranges;
	struct time_spec spec = {};

	for (u32 i = 0; i < ranges->nr; i++) {
		if (time_ranges__add(&spec.ranges, ranges->range[i].start, ranges->range[i].end)) {
			time_spec__exit(&spec);
			return NULL;
		}
	}
	return time_selection__new(&spec, selection->file, scopes);
}

void time_selection__delete(struct time_selection *selection)
{
	if (!selection)
		return;

	time_spec__exit(&selection->spec);
	free(selection->members);
	free(selection->groups);
	free(selection->unnamed);
	free(selection->threads);
	free(selection);
}

/* Put threads into sets, in the order of their ids. Return: 0, -E2BIG or -ENOMEM. */
int time_selection__join(struct time_selection *selection, s32 tid, s32 set)
{
	size_t nr = selection->nr_threads;
	s32 *sets;

	if (!nr || selection->threads[nr - 1].tid != tid) {
		if (realloc_array_as_needed(selection->threads, selection->nr_alloc, nr, NULL))
			return -ENOMEM;
		selection->threads[selection->nr_threads++].tid = tid;
	}

	sets = selection->threads[selection->nr_threads - 1].sets;
	for (int i = 0; i < RANGE_MAX_SETS; i++) {
		if (!sets[i] || sets[i] == set) {
			sets[i] = set;
			return 0;
		}
	}
	return -E2BIG;
}

static struct member *first_member(struct group *group, bool taken, struct time_range interval)
{
	return members_iter_first(&group->trees[taken], interval.start, interval.end);
}

static void take(struct group *group, struct member *member)
{
	members_remove(member, &group->trees[false]);
	member->taken = true;
	members_insert(member, &group->trees[true]);
}

static bool group_meets(struct group *group, struct time_range interval, enum time_use use)
{
	struct member *member;

	while ((member = first_member(group, false, interval))) {
		if (use == TIME_LOOK)
			return true;
		take(group, member);
	}

	/* The samples of a thread come in order, so most are where the one before was. */
	member = group->latest;
	if (!member || member->range.start > interval.end || member->range.end < interval.start)
		group->latest = first_member(group, true, interval);
	return group->latest;
}

/**
 * time_selection__meets - is any moment of an interval in a range?
 * @selection: the selection.
 * @who: only the ranges that are about this thread and CPU count; if NULL, all do.
 * @interval: includes both of its ends, which can be the same.
 * @use: with TIME_TAKE and @who, each such range has taken a sample.
 *
 * Return: true if so.
 */
bool time_selection__meets(struct time_selection *selection, const struct range_scope *who,
			   struct time_range interval, enum time_use use)
{
	u32 groups[RANGE_MAX_GROUPS];
	bool meets = false;

	if (!who)
		return time_ranges__meet(&selection->spec.ranges, interval);

	for (int i = time_selection__groups(selection, who, groups); i--;)
		meets |= group_meets(&selection->groups[groups[i]], interval, use);
	return meets;
}

static int walk_tree(const struct time_selection *selection, struct member *member,
		     struct time_range interval, time_visit_t visit, void *arg)
{
	int err = 0;

	for (; member && !err; member = members_iter_next(member, interval.start, interval.end))
		err = visit(member - selection->members, &member->range, arg);
	return err;
}

/* Call @visit for each range of @who that meets @interval, in no order, until it fails. */
int time_selection__walk(const struct time_selection *selection, const struct range_scope *who,
			 struct time_range interval, time_visit_t visit, void *arg)
{
	u32 groups[RANGE_MAX_GROUPS];
	int nr = time_selection__groups(selection, who, groups), err = 0;

	for (int i = 0; i < nr; i++) {
		struct group *group = &selection->groups[groups[i]];

		for (int taken = 0; !err && taken < 2; taken++)
			err = walk_tree(selection, first_member(group, taken, interval), interval,
					visit, arg);
	}
	return err;
}

u32 time_selection__nr_groups(const struct time_selection *selection)
{
	return selection->nr_groups;
}

u32 time_selection__group_of(const struct time_selection *selection, u32 number)
{
	return selection->members[number].group;
}

struct range_scope time_selection__scope(const struct time_selection *selection, u32 number)
{
	return selection->groups[time_selection__group_of(selection, number)].scope;
}

static int membership_cmp(const void *tid, const void *thread)
{
	return COMPARE(*(const s32 *)tid, ((const struct membership *)thread)->tid);
}

/* Find the @groups whose ranges are about @who. Return: how many there are. */
int time_selection__groups(const struct time_selection *selection, const struct range_scope *who,
			   u32 groups[RANGE_MAX_GROUPS])
{
	const struct membership *thread = NULL;
	int nr = 0;

	if (who->tid <= RANGE_FIRST_SET)
		return 0;
	if (selection->nr_threads)
		thread = bsearch(&who->tid, selection->threads, selection->nr_threads,
				 sizeof(*thread), membership_cmp);

	for (int k = 0; k < selection->nr_kinds; k++) {
		struct group *group = find_group(selection, selection->kinds[k], who);

		if (group)
			groups[nr++] = group - selection->groups;
	}

	for (int i = 0; thread && i < 2 * RANGE_MAX_SETS && thread->sets[i / 2]; i++) {
		struct range_scope set = { RANGE_ANY, thread->sets[i / 2], who->cpu };
		struct group *group = find_group(selection, RANGE_TID | (i % 2 * RANGE_CPU), &set);

		if (group)
			groups[nr++] = group - selection->groups;
	}
	return nr;
}

/* Return: the ranges as they were given, with their union. */
const struct time_spec *time_selection__spec(const struct time_selection *selection)
{
	return &selection->spec;
}

/* Return: the label of a range, or else where it was given. */
const char *time_selection__label(struct time_selection *selection, u32 number)
{
	const struct time_line *line = selection->file ? &selection->file->lines[number] : NULL;
	char *name = selection->unnamed[number];

	if (line && line->label)
		return line->label;

	if (!*name)
		snprintf(name, sizeof(*selection->unnamed), "%s %u", line ? "line" : "range",
			 line ? line->number : number + 1);
	return name;
}

/* Does some range name one of @fields, which are RANGE_PID, RANGE_TID and RANGE_CPU? */
bool time_selection__any_names(const struct time_selection *selection, int fields)
{
	return selection->named & fields;
}

bool time_selection__all_name(const struct time_selection *selection, int field)
{
	for (int k = 0; k < selection->nr_kinds; k++) {
		if (!(selection->kinds[k] & field))
			return false;
	}
	return true;
}

/* Count a range as having taken a sample if it has in @other, which has the same ranges. */
void time_selection__take_as(struct time_selection *selection, const struct time_selection *other)
{
	for (u32 i = 0; i < selection->spec.ranges.nr; i++) {
		struct member *member = &selection->members[i];

		if (other->members[i].taken && !member->taken)
			take(&selection->groups[member->group], member);
	}
}

/* @recording is zeroes if its times are not known. */
struct time_misses time_selection__misses(const struct time_selection *selection,
					  struct time_range recording)
{
	struct time_misses misses = {};

	for (u32 i = selection->spec.ranges.nr; i--; ) {
		const struct member *member = &selection->members[i];

		if (member->taken)
			continue;
		misses.nr++;
		misses.first = i;
		misses.outside += recording.end && (member->range.end < recording.start ||
						    member->range.start > recording.end);
	}
	return misses;
}
