// SPDX-License-Identifier: GPL-2.0
/* List the causes in words, alone or against those of other ranges. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "debug.h"
#include "requests/causes.h"
#include "requests/frames.h"
#include "requests/stacks.h"
#include "requests/states.h"
#include "requests/table.h"
#include "strbuf.h"
#include "symbol_conf.h"
#include "time/tasks.h"

#define ROWS_SHOWN	8

/* Switches are timed exactly, but a few microseconds can be the cost of recording them. */
#define GRAIN_NS	(100 * NSEC_PER_USEC)

/* @ms is for one range of each side. */
struct row {
	const struct cause	*cause;
	double			ms[2];
};

static double excess(const struct row *row)
{
	return row->ms[0] - row->ms[1];
}

static int add_task(const struct causes *causes, const struct shared_step *shared,
		    struct strbuf *text)
{
	const struct task *task = shared->step.task;
	const struct task_life *life = task__life(task, causes->tasks);
	int err = frame__add_plain(text, task ? task__name(task) : "[unknown]");

	if (!err && task && task->who.tid > 0)
		err = strbuf_addf(text, " %d", task->who.tid);
	if (!err && life && task_life__is_contained(life))
		err = strbuf_addf(text, " (%d in its namespace)", life->inner_tid);
	return err ?: strbuf_addstr(text, shared->has_others ? " and others" : "");
}

/* Name the function with the most time, or with the most more than on the other side. */
static int add_function(const struct causes *causes, const struct row *row, struct strbuf *text)
{
	const struct cause *cause = row->cause;
	const struct hot_spot *best = NULL;
	double most = 0;

	for (const struct hot_spot *spot = cause->spots; spot; spot = spot->next) {
		double lead = row->ms[0] * spot->weights[0] / (cause->weights[0] ?: 1) -
			      row->ms[1] * spot->weights[1] / (cause->weights[1] ?: 1);

		if (spot->weights[0] && (!best || lead > most)) {
			best = spot;
			most = lead;
		}
	}
	if (!best)
		return 0;

	return strbuf_addf(text, " in %s (%.0f%% of %" PRIu64 " sample%s)",
			   stacks__text(causes->stacks, best->stack),
			   100 * best->weights[0] / cause->weights[0], cause->nr_samples,
			   cause->nr_samples == 1 ? "" : "s");
}

static int add_step(const struct causes *causes, const struct row *row, u32 number,
		    struct strbuf *text)
{
	static const char * const words[NR_STEP_KINDS] = {
		[STEP_RUNNING]		= "running",
		[STEP_RUNNABLE]		= "runnable",
		[STEP_BLOCKED]		= "blocked",
		[STEP_UNKNOWN]		= "whose state is unknown",
		[STEP_SUCCESSOR]	= "the CPU went to ",
		[STEP_QUOTA]		= "held back by the CPU quota of ",
		[STEP_IDLE]		= "its CPU was idle",
		[STEP_INTERRUPT]	= "a timer or an interrupt",
		[STEP_NO_WAKEUP]	= "no wakeup was recorded",
		[STEP_TOO_DEEP]		= "and so on",
	};
	const struct shared_step *shared = &row->cause->steps[number];
	const struct step *step = &shared->step;
	const struct task_life *life = task__life(step->task, causes->tasks);
	int err = 0;

	if (step->kind <= STEP_UNKNOWN && number)
		err = strbuf_addstr(text, shared[-1].step.kind == STEP_BLOCKED ? "waiting for " :
										 "behind ");
	if (step->kind <= STEP_UNKNOWN)
		err = err ?: add_task(causes, shared, text) ?:
		      strbuf_addstr(text, number ? ", " : " ");
	err = err ?: strbuf_addstr(text, words[step->kind]);
	if (err)
		return err;

	switch (step->kind) {
	case STEP_RUNNING:
		return add_function(causes, row, text);
	case STEP_BLOCKED:
		if (!step->stack)
			return 0;
		return strbuf_addf(text, " in %s", stacks__text(causes->stacks, step->stack));
	case STEP_SUCCESSOR:
		return add_task(causes, shared, text);
	case STEP_QUOTA:
		if (!life || !life->cgroup)
			return strbuf_addstr(text, "its cgroup");
		return strbuf_addstr(text, "cgroup ") ?: frame__add_plain(text, life->cgroup);
	case STEP_RUNNABLE:
	case STEP_UNKNOWN:
	case STEP_IDLE:
	case STEP_INTERRUPT:
	case STEP_NO_WAKEUP:
	case STEP_TOO_DEEP:
	case NR_STEP_KINDS:
	default:
		return 0;
	}
}

static const char *verdict(const struct causes *causes, const struct row *row, size_t nr_rows)
{
	struct spread sides[2];
	int sign;

	if (!row->cause || !row->cause->nr_steps)
		return "-";

	for (int side = 0; side < 2; side++) {
		sides[side] = row->cause->spreads[side];
		sides[side].nr = causes->with_rest ? causes->units[side].nr :
						     causes->nr_ranges[side];
		sides[side].size = causes->units[side].size;
		sides[side].size_squares = causes->units[side].size_squares;
	}
	sign = causes->with_rest ? spread__compare_shares(sides, GRAIN_NS, nr_rows) :
				   spread__compare_amounts(sides, GRAIN_NS, nr_rows);
	return !sign ? "noise" : sign > 0 ? "more" : "less";
}

/* A row without a cause stands for @nr_hidden. */
static int print_row(const struct causes *causes, const struct row *row, size_t nr_hidden, FILE *fp)
{
	double wall = causes->units[0].size * causes__scale(causes, 0) / NSEC_PER_MSEC;
	int indent = causes->compares ? 49 : 26, err = 0;
	struct strbuf text = STRBUF_INIT;

	if (causes->compares) {
		table__cell(fp, 12, "%+.3f", excess(row));
		table__cell(fp, 10, "%.3f", row->ms[0]);
		table__cell(fp, 10, "%.3f", row->ms[1]);
		table__cell(fp, -7, "%s", verdict(causes, row, hashmap__size(&causes->all)));
	} else {
		table__cell(fp, 12, "%.3f", row->ms[0]);
		table__cell(fp, 8, "%.1f%%", 100 * row->ms[0] / wall);
	}

	if (!row->cause)
		err = strbuf_addf(&text, "[%zu other causes]", nr_hidden);
	else if (!row->cause->nr_steps)
		err = strbuf_addstr(&text, "[not recorded]");

	for (u32 i = 0; !err && row->cause && i < row->cause->nr_steps; i++) {
		if (i)
			err = symbol_conf.field_sep ? strbuf_addstr(&text, " <- ") :
						      strbuf_addf(&text, "\n%*s<- ", indent, "");
		err = err ?: add_step(causes, row, i, &text);
	}
	if (!err)
		table__last_cell(fp, text.buf);
	strbuf_release(&text);
	return err;
}

static void print_titles(const struct causes *causes, FILE *fp)
{
	if (!causes->compares)
		fprintf(fp, "# Where the wall time of %u range%s went\n", causes->nr_ranges[0],
			causes->nr_ranges[0] == 1 ? "" : "s");
	else if (causes->with_rest)
		fprintf(fp, "# %u ranges, versus as much of the rest of their threads' time. The verdicts compare shares.\n"
			    "#   To find what only takes longer, give --versus the ranges of other requests.\n",
			causes->nr_ranges[0]);
	else
		fprintf(fp, "# %u ranges, versus %u\n", causes->nr_ranges[0], causes->nr_ranges[1]);

	if (causes->compares && causes->nr_ranges[0] == 1)
		fputs("# With a single range, the verdicts assume that it varies like the other side: they are about this range, and not its kind.\n",
		      fp);
	if (causes->compares && causes->units[0].nr + causes->units[1].nr < FEW_UNITS)
		fputs("# There is so little to go by that even a large excess can be chance.\n",
		      fp);

	fputs("# ", fp);
	if (causes->compares)
		table__cell(fp, 10, "Excess ms");
	table__cell(fp, 10, "ms/range");
	if (causes->compares)
		table__cell(fp, 10, "ms/versus");
	table__cell(fp, causes->compares ? 7 : 8, causes->compares ? "Verdict" : "Share");
	table__last_cell(fp, "Cause");
}

static int row_cmp(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(excess(b), excess(a)) ?: COMPARE(a->cause->key, b->cause->key);
}

/* Unless @all, the smaller ones share a row. Return: 0 or -ENOMEM. */
int causes__fprintf(const struct causes *causes, bool all, FILE *fp)
{
	struct row *rows = calloc(hashmap__size(&causes->all) + 1, sizeof(*rows)), hidden = {};
	const struct hashmap *map = &causes->all;
	struct hashmap_entry *entry;
	size_t bucket, nr = 0, first = 0, end;
	int err = 0;

	if (!rows)
		return -ENOMEM;

	hashmap__for_each_entry(map, entry, bucket) {
		struct row *row = &rows[nr];

		row->cause = entry->pvalue;
		for (int side = 0; side < 2; side++)
			row->ms[side] = row->cause->spreads[side].sum *
					causes__scale(causes, side) / NSEC_PER_MSEC;
		nr += row->ms[0] || row->ms[1];
	}
	qsort(rows, nr, sizeof(*rows), row_cmp);

	if (!quiet)
		print_titles(causes, fp);

	/* What is hidden lies between the largest gains and the largest losses. */
	all |= nr <= ROWS_SHOWN + 1;
	for (end = nr; first < end && (all || first + nr - end < ROWS_SHOWN);) {
		if (excess(&rows[first]) >= -excess(&rows[end - 1]))
			first++;
		else
			end--;
	}

	for (size_t i = 0; !err && i < nr; i++) {
		if (i < first || i >= end) {
			err = print_row(causes, &rows[i], 0, fp);
			continue;
		}

		hidden.ms[0] += rows[i].ms[0];
		hidden.ms[1] += rows[i].ms[1];
		if (i + 1 == end)
			err = print_row(causes, &hidden, end - first, fp);
	}
	free(rows);
	return err;
}
