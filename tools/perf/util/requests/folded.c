// SPDX-License-Identifier: GPL-2.0
/* The causes as folded stacks, in microseconds, for the tools that draw flame graphs. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "requests/causes.h"
#include "requests/frames.h"
#include "requests/stacks.h"
#include "requests/states.h"
#include "strbuf.h"
#include "util.h"

struct folded_line {
	char	*stack;
	double	time[2];
};

struct folded {
	const struct causes	*causes;
	struct folded_line	*lines;
	size_t			nr;
	size_t			nr_alloc;
};

static int add_frames(struct strbuf *text, const char *frames)
{
	return *frames ? strbuf_addf(text, "%s%s", text->len ? ";" : "", frames) : 0;
}

/* The threads of a pool are "worker-*". */
static int add_name(struct strbuf *text, const struct shared_step *shared)
{
	const char *s = shared->step.task ? task__name(shared->step.task) : "[unknown]";
	char name[sizeof(shared->step.task->comm)], *to = name;

	for (; *s; s++) {
		if (!shared->has_other_names || !isdigit(*s))
			*to++ = *s;
		else if (!isdigit(s[1]))
			*to++ = '*';
	}
	*to = '\0';
	frame__make_plain(name);
	return add_frames(text, name);
}

static int add_step(const struct causes *causes, const struct shared_step *shared,
		    struct strbuf *text)
{
	static const char * const marks[NR_STEP_KINDS] = {
		[STEP_RUNNABLE]		= "[runnable]",
		[STEP_BLOCKED]		= "[blocked]",
		[STEP_UNKNOWN]		= "[not recorded]",
		[STEP_SUCCESSOR]	= "[not recorded]",
		[STEP_QUOTA]		= "[CPU quota]",
		[STEP_IDLE]		= "[idle CPU]",
		[STEP_INTERRUPT]	= "[timer or interrupt]",
		[STEP_TOO_DEEP]		= "[and so on]",
	};
	const struct step *step = &shared->step;

	return (step->kind <= STEP_SUCCESSOR ? add_name(text, shared) : 0) ?:
	       add_frames(text, stacks__text(causes->stacks, step->stack)) ?:
	       add_frames(text, marks[step->kind] ?: "");
}

static int add_line(struct folded *folded, struct strbuf *text, const char *top, double first,
		    double second)
{
	size_t length = text->len;
	char *stack = add_frames(text, top) ? NULL : strndup(text->buf, text->len);

	text->len = length;
	if (!stack || realloc_array_as_needed(folded->lines, folded->nr_alloc, folded->nr, NULL)) {
		free(stack);
		return -ENOMEM;
	}

	folded->lines[folded->nr++] = (struct folded_line){ stack, { first, second } };
	return 0;
}

/* The switches say for how long a thread ran, and its samples how to divide that. */
static int add_cause(struct folded *folded, const struct cause *cause)
{
	double time[2] = { cause->spreads[0].sum, cause->spreads[1].sum };
	const char *top = cause->nr_steps ? "" : "[not recorded]";
	const double *weights = cause->weights;
	struct strbuf text = STRBUF_INIT;
	int err = 0;

	for (u32 i = 0; !err && i < cause->nr_steps; i++) {
		err = add_step(folded->causes, &cause->steps[i], &text);
		top = cause->steps[i].step.kind == STEP_RUNNING ? "[no sample]" : "";
	}

	for (const struct hot_spot *spot = cause->spots; !err && spot; spot = spot->next)
		err = add_line(folded, &text, stacks__text(folded->causes->stacks, spot->stack),
			       time[0] * spot->weights[0] / (weights[0] ?: 1),
			       time[1] * spot->weights[1] / (weights[1] ?: 1));

	err = err ?:
	      add_line(folded, &text, top, weights[0] ? 0 : time[0], weights[1] ? 0 : time[1]);
	strbuf_release(&text);
	return err;
}

static int line_cmp(const void *left, const void *right)
{
	const struct folded_line *a = left, *b = right;

	return strcmp(a->stack, b->stack);
}

/* As "before" and "after", --versus comes first, scaled to as many ranges as --time has. */
static void print_line(const struct causes *causes, const struct folded_line *line, FILE *fp)
{
	double scale = causes__scale(causes, 1) / causes__scale(causes, 0);
	double own = round(line->time[0] / NSEC_PER_USEC);
	double other = round(line->time[1] * scale / NSEC_PER_USEC);

	if (causes->compares && (own || other))
		fprintf(fp, "%s %.0f %.0f\n", line->stack, other, own);
	else if (own)
		fprintf(fp, "%s %.0f\n", line->stack, own);
}

/* Return: 0 or -ENOMEM. */
int causes__fprintf_folded(const struct causes *causes, FILE *fp)
{
	const struct hashmap *map = &causes->all;
	struct folded folded = { .causes = causes };
	struct hashmap_entry *entry;
	size_t bucket;
	int err = 0;

	hashmap__for_each_entry(map, entry, bucket)
		err = err ?: add_cause(&folded, entry->pvalue);
	if (folded.nr)
		qsort(folded.lines, folded.nr, sizeof(*folded.lines), line_cmp);

	for (size_t i = 0; i < folded.nr; i++) {
		struct folded_line *line = &folded.lines[i];

		if (i + 1 < folded.nr && !line_cmp(line, line + 1)) {
			line[1].time[0] += line->time[0];
			line[1].time[1] += line->time[1];
		} else if (!err) {
			print_line(causes, line, fp);
		}
		free(line->stack);
	}
	free(folded.lines);
	return err;
}
