// SPDX-License-Identifier: GPL-2.0
/*
 * Give each nanosecond of each range to one state, and to one thread that is to blame.
 *
 * The ranges with one scope form a group, which has one state at a time. It keeps
 * running totals, and a range is their difference between its two ends.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/rbtree.h>

#include "requests/account.h"
#include "requests/blame.h"
#include "requests/causes.h"
#include "requests/evidence.h"
#include "requests/replay.h"
#include "time/view.h"
#include "util.h"

/**
 * struct edge - where a range begins or ends.
 * @time: in the clock of the ranges.
 * @range: its number.
 * @opens: it is a beginning.
 * @window_end: if no other range of its group is open, when that is next so again.
 * @next_window: and the edge at which one opens after that, or NULL.
 */
struct edge {
	u64			time;
	u32			range;
	bool			opens;
	u64			window_end;
	const struct edge	*next_window;
};

/**
 * struct group - the ranges of one scope.
 * @threads: how many are in each state. Those that take no part do not count as unknown.
 * @doubts: how many have each reason to be unknown.
 * @names_task: its scope has a pid or a tid. If not, it is about the recorded threads.
 * @open: how many of its ranges are.
 * @range: the one that opened last.
 * @since: the time up to which @so_far counts.
 * @so_far: the times at which any of its ranges was open.
 * @window: the edge that begins the present such time, or else the next; or NULL.
 * @seats: those of the threads whose state is known, with the one to blame first.
 * @unit_start: when its present unit of a comparison began.
 */
struct group {
	u32			threads[NR_RUN_STATES];
	u32			doubts[NR_DOUBTS];
	bool			names_task;
	u32			open;
	u32			range;
	u64			since;
	struct state_times	so_far;
	const struct edge	*window;
	struct rb_root_cached	seats;
	u64			unit_start;
};

/**
 * struct seat - a thread in a group.
 * @node: in the seats of the group.
 * @group: the group.
 * @thread: the thread's number.
 * @window: when the group's window began, as of the start of the phase.
 * @fit: how much of the phase is in that window, less how much is not.
 */
struct seat {
	struct rb_node	node;
	struct group	*group;
	u32		thread;
	u64		window;
	s64		fit;
};

/* A thread: its present phase, and its place in each group that it belongs to. */
struct member {
	struct range_scope	who;
	enum run_state		state;
	enum doubt		doubt;
	u64			end;
	u8			nr_seats;
	struct seat		*seats;
};

/**
 * struct sweep - the pass over the phases.
 * @reader: takes them.
 * @account: the result.
 * @view: has the ranges.
 * @blames: finds the causes, unless this is NULL.
 * @block: if the time between the ranges has causes too, the length of its units; or 0.
 * @recording: its times.
 * @groups: as the selection numbers them.
 * @edges: sorted, once the extent of the recording is known.
 * @nr_edges: their number.
 * @nr_passed: those that have been dealt with.
 * @members: by the numbers of their tasks.
 * @nr_members: room in @members.
 * @now: the start of the latest phase.
 */
struct sweep {
	struct phase_reader	reader;
	struct account		*account;
	struct time_view	*view;
	struct blames		*blames;
	u64			block;
	struct time_range	recording;
	struct group		*groups;
	struct edge		*edges;
	size_t			nr_edges;
	size_t			nr_passed;
	struct member		*members;
	size_t			nr_members;
	u64			now;
};

/* A thread that may be running outranks one that waits. */
static enum run_state state_of(const struct group *group)
{
	static const enum run_state order[] = {
		RUN_STATE_RUNNING, RUN_STATE_UNKNOWN, RUN_STATE_RUNNABLE, RUN_STATE_BLOCKED
	};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (group->threads[order[i]])
			return order[i];
	}
	return RUN_STATE_UNKNOWN;
}

static void add_unknown(struct account *account, const struct group *group, u64 length)
{
	enum doubt doubt = DOUBT_OUTSIDE;
	struct unknown_time *unknown;

	while (doubt < DOUBT_NO_THREAD && !group->doubts[doubt])
		doubt++;

	unknown = &account->unknown[doubt];
	if (!unknown->length || group->since < unknown->first) {
		unknown->first = group->since;
		unknown->range = group->range;
	}
	unknown->length += length;
}

static void catch_up(struct sweep *sweep, struct group *group, u64 now)
{
	u64 length = now - group->since;

	if (group->open && length) {
		enum run_state state = state_of(group);

		group->so_far.in[state] += length;
		if (state == RUN_STATE_UNKNOWN)
			add_unknown(sweep->account, group, length);

		sweep->account->shared |= group->threads[RUN_STATE_RUNNING] +
					  group->threads[RUN_STATE_RUNNABLE] +
					  group->threads[RUN_STATE_BLOCKED] > 1;
	}
	group->since = now;
}

static struct group *group_of(const struct sweep *sweep, const struct edge *edge)
{
	const struct time_selection *selection = time_view__selection(sweep->view);

	return &sweep->groups[time_selection__group_of(selection, edge->range)];
}

static int end_unit(struct sweep *sweep, struct group *group, u64 now)
{
	group->unit_start = now;
	return sweep->blames ? blames__end_unit(sweep->blames, group - sweep->groups, now) : 0;
}

/* After any change to @group. */
static int accuse(struct sweep *sweep, struct group *group, u64 now)
{
	struct seat *first = rb_entry_safe(rb_first_cached(&group->seats), struct seat, node);
	struct suspect suspect = { .weight = group->open, .horizon = sweep->recording.end };

	if (!sweep->blames)
		return 0;

	suspect.is_known = state_of(group) != RUN_STATE_UNKNOWN;
	if (!group->open && sweep->block) {
		suspect.is_rest = true;
		suspect.weight = suspect.is_known && now < sweep->recording.end;
		if (now - group->unit_start > sweep->block && end_unit(sweep, group, now))
			return -ENOMEM;
	}
	if (group->window)
		suspect.horizon = group->open ? group->window->window_end : group->window->time;
	if (suspect.weight && suspect.is_known) {
		suspect.task = first->thread;
		suspect.end = sweep->members[first->thread].end;
	}
	return blames__accuse(sweep->blames, group - sweep->groups, now, &suspect);
}

/* Ranges that overlap share their time, so a unit lasts until the next one opens. */
static int pass_edges(struct sweep *sweep, u64 until)
{
	int err = 0;

	while (!err && sweep->nr_passed < sweep->nr_edges &&
	       sweep->edges[sweep->nr_passed].time <= until) {
		const struct edge *edge = &sweep->edges[sweep->nr_passed++];
		struct state_times *times = &sweep->account->ranges[edge->range];
		struct group *group = group_of(sweep, edge);

		catch_up(sweep, group, edge->time);
		for (int state = 0; state < NR_RUN_STATES; state++)
			times->in[state] = group->so_far.in[state] - times->in[state];

		group->open += edge->opens ? 1 : -1;
		if (edge->opens)
			group->range = edge->range;
		else if (!group->open)
			group->window = group->window->next_window;

		if (edge->opens || !group->open)
			err = end_unit(sweep, group, edge->time);
		err = err ?: accuse(sweep, group, edge->time);
	}
	return err;
}

static int edge_cmp(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: b->opens - a->opens ?: COMPARE(a->range, b->range);
}

/* An open end is that of the recording. */
static void list_edges(struct sweep *sweep)
{
	const struct time_selection *selection = time_view__selection(sweep->view);
	const struct time_ranges *ranges = &time_selection__spec(selection)->ranges;
	struct time_range recording = time_clock__convert_range(time_view__range_clock(sweep->view),
								sweep->reader.extent);
	double length = 0;

	sweep->recording = recording;
	for (u32 i = 0; i < ranges->nr; i++) {
		struct range_scope scope = time_selection__scope(selection, i);
		struct time_range time = ranges->range[i];

		sweep->groups[time_selection__group_of(selection, i)].names_task =
			scope.pid != RANGE_ANY || scope.tid != RANGE_ANY;
		if (!time.start)
			time.start = min(recording.start, time.end);
		if (time.end == TIME_RANGE_OPEN_END)
			time.end = max(recording.end, time.start);
		sweep->edges[sweep->nr_edges++] = (struct edge){ time.start, i, .opens = true };
		sweep->edges[sweep->nr_edges++] = (struct edge){ time.end, i, .opens = false };
		length += time.end - time.start;
	}
	if (sweep->block)
		sweep->block += min(length / ranges->nr * RANGES_PER_BLOCK, (double)INT64_MAX);
	qsort(sweep->edges, sweep->nr_edges, sizeof(*sweep->edges), edge_cmp);

	/* Backwards, to link the windows. Meanwhile @since holds the end of one. */
	for (struct edge *edge = sweep->edges + sweep->nr_edges; edge-- > sweep->edges;) {
		struct group *group = group_of(sweep, edge);

		if (!edge->opens && !group->open++) {
			group->since = edge->time;
		} else if (edge->opens && !--group->open) {
			edge->window_end = group->since;
			edge->next_window = group->window;
			group->window = edge;
		}
	}
}

/*
 * When all threads of a process wait, the one to blame is not one of an idle
 * pool, which waits outside the ranges too, nor one that wakes every few moments.
 */
static bool is_more_to_blame(const struct sweep *sweep, const struct seat *a, const struct seat *b)
{
	enum run_state x = sweep->members[a->thread].state, y = sweep->members[b->thread].state;

	if (x != y)
		return x < y;
	return a->window != b->window ? a->window > b->window : a->fit > b->fit;
}

static void sit_down(struct sweep *sweep, struct seat *seat, u64 end)
{
	const struct edge *window = seat->group->window;
	struct rb_root_cached *seats = &seat->group->seats;
	struct rb_node **link = &seats->rb_root.rb_node, *parent = NULL;
	bool leftmost = true;

	if (window) {
		u64 from = max(sweep->now, window->time);
		u64 inside = max(min(end, window->window_end), from) - from;

		seat->window = window->time;
		seat->fit = inside - min_t(u64, end - sweep->now - inside, INT64_MAX);
	}

	while (*link) {
		parent = *link;
		if (is_more_to_blame(sweep, seat, rb_entry(parent, struct seat, node))) {
			link = &parent->rb_left;
		} else {
			link = &parent->rb_right;
			leftmost = false;
		}
	}
	rb_link_node(&seat->node, parent, link);
	rb_insert_color_cached(&seat->node, seats, leftmost);
}

static bool is_seated(const struct sweep *sweep, const struct member *member)
{
	return sweep->blames && member->state != RUN_STATE_UNKNOWN;
}

static void count(struct group *group, const struct member *member, int change)
{
	if (member->doubt == DOUBT_UNFOLLOWED && !group->names_task)
		return;

	group->doubts[member->doubt] += change;
	if (member->doubt < DOUBT_IDLE)
		group->threads[member->state] += change;
}

static int take_seats(struct sweep *sweep, struct member *member, const struct phase *phase)
{
	u32 groups[RANGE_MAX_GROUPS];
	int nr = time_selection__groups(time_view__selection(sweep->view), &phase->who, groups);

	if (nr > member->nr_seats) {
		void *larger = realloc(member->seats, nr * sizeof(*member->seats));

		if (!larger)
			return -ENOMEM;
		member->seats = larger;
	}

	member->who = phase->who;
	member->nr_seats = nr;
	for (int i = 0; i < nr; i++) {
		member->seats[i] = (struct seat){ .group = &sweep->groups[groups[i]], phase->task };
		catch_up(sweep, member->seats[i].group, sweep->now);
	}
	return 0;
}

/* A thread that moves to another CPU leaves the groups of the last one. */
static int move(struct sweep *sweep, struct member *member, const struct phase *phase)
{
	int err = 0;

	for (int i = 0; !err && i < member->nr_seats; i++)
		err = accuse(sweep, member->seats[i].group, sweep->now);
	return err ?: take_seats(sweep, member, phase);
}

static int take_phase(struct phase_reader *reader, const struct phase *phase)
{
	struct sweep *sweep = container_of(reader, struct sweep, reader);
	const struct time_clock *clock = time_view__range_clock(sweep->view);
	struct member *member;
	int err = 0;

	if (!sweep->nr_edges)
		list_edges(sweep);

	/* If the clock was set back, no range is in the time that it repeats. */
	sweep->now = max(sweep->now, time_clock__convert(clock, phase->time.start));
	if (pass_edges(sweep, sweep->now) ||
	    realloc_array_as_needed(sweep->members, sweep->nr_members, phase->task, NULL))
		return -ENOMEM;

	member = &sweep->members[phase->task];
	for (struct seat *seat = member->seats; seat < member->seats + member->nr_seats; seat++) {
		catch_up(sweep, seat->group, sweep->now);
		count(seat->group, member, -1);
		if (is_seated(sweep, member))
			rb_erase_cached(&seat->node, &seat->group->seats);
	}

	if (memcmp(&member->who, &phase->who, sizeof(phase->who)))
		err = move(sweep, member, phase);
	member->state = phase->state;
	member->doubt = phase->doubt;
	if (!err && sweep->blames) {
		member->end = max(sweep->now, time_clock__convert(clock, phase->time.end));
		err = blames__enter(sweep->blames, phase, sweep->now, member->end,
				    reader->has_wakeups);
	}

	for (struct seat *seat = member->seats; !err && seat < member->seats + member->nr_seats;
	     seat++) {
		count(seat->group, member, 1);
		if (is_seated(sweep, member))
			sit_down(sweep, seat, member->end);
		err = accuse(sweep, seat->group, sweep->now);
	}
	return err;
}

static int finish(struct sweep *sweep, u32 nr_groups)
{
	struct account *account = sweep->account;
	u64 end;
	int err;

	if (!sweep->nr_edges)
		list_edges(sweep);

	end = max(sweep->now, sweep->edges[sweep->nr_edges - 1].time);
	err = pass_edges(sweep, TIME_RANGE_OPEN_END);
	for (u32 i = 0; !err && i < nr_groups; i++) {
		struct group *group = &sweep->groups[i];

		for (int state = 0; state < NR_RUN_STATES; state++)
			account->total.in[state] += group->so_far.in[state];
		err = end_unit(sweep, group, end);
	}
	account->has_wakeups = sweep->reader.has_wakeups;
	return err;
}

/**
 * account__settle - add up the states in the ranges of one side.
 * @account: zeroed.
 * @evidence: has been read.
 * @side: which of its views has the ranges.
 * @causes: gets the causes of their time, unless it is NULL.
 *
 * Return: 0 or a negative errno.
 */
int account__settle(struct account *account, struct evidence *evidence, int side,
		    struct causes *causes)
{
	struct time_view *view = evidence->views[side];
	u32 nr_groups = time_selection__nr_groups(time_view__selection(view));
	u32 nr = time_view__nr_ranges(view);
	struct sweep sweep = {
		.reader.take	= take_phase,
		.account	= account,
		.view		= view,
		.block		= causes && causes->with_rest,
		.groups		= calloc(nr_groups, sizeof(*sweep.groups)),
		.edges		= calloc(2 * nr, sizeof(*sweep.edges)),
	};
	int err = -ENOMEM;

	if (causes)
		sweep.blames = blames__new(causes, side, &evidence->states,
					   &evidence->profiles[side], nr_groups, nr);
	account->ranges = calloc(nr, sizeof(*account->ranges));
	if (account->ranges && sweep.groups && sweep.edges && (!causes || sweep.blames))
		err = evidence__replay(evidence, &sweep.reader) ?: finish(&sweep, nr_groups);

	/* A log has more than was recorded. */
	for (u32 i = 0; !err && causes && i < nr; i++) {
		const struct state_times *times = &account->ranges[i];

		causes->nr_ranges[side] += !causes->compares ||
					   times->in[RUN_STATE_UNKNOWN] < state_times__sum(times);
	}

	for (size_t i = 0; i < sweep.nr_members; i++)
		free(sweep.members[i].seats);
	blames__delete(sweep.blames);
	free(sweep.members);
	free(sweep.groups);
	free(sweep.edges);
	return err;
}
