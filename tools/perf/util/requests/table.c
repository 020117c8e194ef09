// SPDX-License-Identifier: GPL-2.0
/* The table of --breakdown, with a row for each range or for each label. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "debug.h"
#include "requests/account.h"
#include "requests/table.h"
#include "symbol_conf.h"
#include "time/view.h"

void table__cell(FILE *fp, int width, const char *fmt, ...)
{
	const char *sep = symbol_conf.field_sep;
	char text[64];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	fprintf(fp, "%*s%s", sep ? 0 : width, text, sep ?: "  ");
}

/* This one can be any text, so it is quoted as in CSV if it has to be. */
void table__last_cell(FILE *fp, const char *text)
{
	const char *sep = symbol_conf.field_sep;

	if (!sep || !(strstr(text, sep) || strchr(text, '"'))) {
		fprintf(fp, "%s\n", text);
		return;
	}

	for (fputc('"', fp); *text; text++) {
		if (*text == '"')
			fputc('"', fp);
		fputc(*text, fp);
	}
	fputs("\"\n", fp);
}

static void print_titles(bool by_label, FILE *fp)
{
	static const char * const titles[] = {
		"Running", "Runnable", "Blocked", "Unknown", "Count", "Median", "99th"
	};

	fputs("# ", fp);
	table__cell(fp, 10, "Wall ms");
	for (size_t i = 0; i < (by_label ? ARRAY_SIZE(titles) : NR_RUN_STATES); i++)
		table__cell(fp, 8, "%s", titles[i]);
	table__last_cell(fp, "Range");
}

static void print_states(const struct state_times *times, FILE *fp)
{
	u64 wall = state_times__sum(times);

	table__cell(fp, 12, "%.3f", (double)wall / NSEC_PER_MSEC);
	for (int state = 0; state < NR_RUN_STATES; state++)
		table__cell(fp, 8, "%.1f%%", wall ? 100.0 * times->in[state] / wall : 0);
}

struct labelled {
	const char			*label;
	const struct state_times	*times;
	u64				wall;
};

/* @nr ranges from @first on, with the shortest first, which add up to @wall. */
struct label_row {
	const struct labelled	*first;
	u32			nr;
	u64			wall;
};

static int by_length(const void *left, const void *right)
{
	const struct labelled *a = left, *b = right;

	return COMPARE(a->wall, b->wall);
}

static int by_label_and_length(const void *left, const void *right)
{
	const struct labelled *a = left, *b = right;

	return strcmp(a->label, b->label) ?: by_length(a, b);
}

static int row_cmp(const void *left, const void *right)
{
	const struct label_row *a = left, *b = right;

	return COMPARE(b->wall, a->wall) ?: COMPARE(a->first, b->first);
}

static void print_label(const struct labelled *ranges, u32 nr, const char *label, FILE *fp)
{
	double median = ((double)ranges[(nr - 1) / 2].wall + ranges[nr / 2].wall) / 2;
	struct state_times sum = {};

	for (u32 i = 0; i < nr; i++) {
		for (int state = 0; state < NR_RUN_STATES; state++)
			sum.in[state] += ranges[i].times->in[state];
	}

	print_states(&sum, fp);
	table__cell(fp, 8, "%u", nr);
	table__cell(fp, 8, "%.3f", median / NSEC_PER_MSEC);
	table__cell(fp, 8, "%.3f", (double)ranges[nr - 1 - nr / 100].wall / NSEC_PER_MSEC);
	table__last_cell(fp, label);
}

static int print_labels(const struct account *account, struct time_view *view, FILE *fp)
{
	u32 nr = time_view__nr_ranges(view), nr_rows = 0;
	struct labelled *ranges = calloc(nr, sizeof(*ranges));
	struct label_row *rows = calloc(nr, sizeof(*rows));

	if (!ranges || !rows)
		goto out;

	for (u32 i = 0; i < nr; i++)
		ranges[i] = (struct labelled){ time_selection__label(time_view__selection(view), i),
					       &account->ranges[i],
					       state_times__sum(&account->ranges[i]) };
	qsort(ranges, nr, sizeof(*ranges), by_label_and_length);

	for (u32 i = 0; i < nr; i++) {
		if (!i || strcmp(ranges[i - 1].label, ranges[i].label))
			rows[nr_rows++].first = &ranges[i];
		rows[nr_rows - 1].nr++;
		rows[nr_rows - 1].wall += ranges[i].wall;
	}
	qsort(rows, nr_rows, sizeof(*rows), row_cmp);
	for (u32 i = 0; i < nr_rows; i++)
		print_label(rows[i].first, rows[i].nr, rows[i].first->label, fp);

	qsort(ranges, nr, sizeof(*ranges), by_length);
	print_label(ranges, nr, "[total]", fp);
out:
	free(ranges);
	free(rows);
	return nr_rows ? 0 : -ENOMEM;
}

/* Return: 0 or -ENOMEM. */
int account__fprintf(const struct account *account, struct time_view *view, bool by_label, FILE *fp)
{
	if (!quiet)
		print_titles(by_label, fp);
	if (by_label)
		return print_labels(account, view, fp);

	for (u32 i = 0; i < time_view__nr_ranges(view); i++) {
		print_states(&account->ranges[i], fp);
		table__last_cell(fp, time_selection__label(time_view__selection(view), i));
	}
	print_states(&account->total, fp);
	table__last_cell(fp, "[total]");
	return 0;
}
