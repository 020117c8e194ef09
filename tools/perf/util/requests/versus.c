// SPDX-License-Identifier: GPL-2.0
/*
 * perf diff --versus: what some ranges of a recording have more of than others,
 * and whether there is enough evidence to say so.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "hist.h"
#include "requests/chance.h"
#include "requests/events.h"
#include "requests/sides.h"
#include "requests/versus.h"
#include "session.h"
#include "sort.h"
#include "symbol_conf.h"

enum test {
	BY_AMOUNT,	/* each side has several ranges that were recorded whole */
	BY_SHARE,	/* the first has several ranges */
	BY_SAMPLE,	/* the first has one */
};

/**
 * struct row - one entry, on both sides.
 * @he: names it.
 * @sides: its samples.
 * @spreads: how they are spread over the units.
 * @counted: their period in the ranges that the recording has all of.
 * @lead: by how much the first side has more, in what the test compares.
 * @place: in the order of the keys, which settles a tie.
 */
struct row {
	struct hist_entry	*he;
	struct tally		sides[2];
	struct spread		spreads[2];
	u64			counted[2];
	double			lead;
	size_t			place;
};

/**
 * struct table - the comparison for one event.
 * @sides: the samples.
 * @hists: those of the event.
 * @test: what its verdicts rest on.
 * @nr_ranges: of each side, those that the recording has all of.
 * @rows: the rows. The one after the last holds what the filters hide.
 * @nr: their number.
 * @total: of each side.
 * @nr_units: of both sides, that the test has to go by.
 * @ms: how many milliseconds a period of 1 stands for, or 0 if it is no time.
 */
struct table {
	struct sides	*sides;
	struct hists	*hists;
	enum test	test;
	u32		nr_ranges[2];
	struct row	*rows;
	size_t		nr;
	struct tally	total[2];
	u32		nr_units;
	double		ms;
};

static void tally__add(struct tally *sum, struct tally more)
{
	sum->period += more.period;
	sum->samples += more.samples;
}

/* Return: the values of @map for which @keep is true, sorted by @cmp, and NULL; or NULL. */
static void *sorted_values(struct hashmap *map, const struct table *table,
			   bool (*keep)(const struct table *table, const void *value),
			   int (*cmp)(const void *left, const void *right))
{
	void **values = calloc(hashmap__size(map) + 1, sizeof(*values));
	struct hashmap_entry *entry;
	size_t bucket, nr = 0;

	if (!values)
		return NULL;

	hashmap__for_each_entry(map, entry, bucket) {
		if (keep(table, entry->pvalue))
			values[nr++] = entry->pvalue;
	}
	qsort(values, nr, sizeof(*values), cmp);
	return values;
}

static bool has_entry(const struct table *table, const void *value)
{
	const struct side_entry *entry = value;

	return entry->he->hists == table->hists &&
	       (!entry->he->filtered || !symbol_conf.filter_relative);
}

/* Entries that perf report would collapse are equal. */
static int entry_cmp(const void *left, const void *right)
{
	struct hist_entry *a = (*(struct side_entry **)left)->he;
	struct hist_entry *b = (*(struct side_entry **)right)->he;
	s64 order = !!a->filtered - !!b->filtered;
	struct perf_hpp_fmt *fmt;

	hists__for_each_sort_list(a->hists, fmt) {
		if (!order && perf_hpp__is_sort_entry(fmt))
			order = fmt->collapse(fmt, a, b);
	}
	return COMPARE(order, 0);
}

static int table__make_rows(struct table *table)
{
	struct side_entry **entries = sorted_values(&table->sides->entries, table, has_entry,
						    entry_cmp);

	table->rows = calloc(table->hists->nr_entries + 1, sizeof(*table->rows));
	for (size_t i = 0; entries && table->rows && entries[i]; i++) {
		struct side_entry *entry = entries[i];

		if (!entry->he->filtered && (!i || entry_cmp(&entries[i - 1], &entries[i]))) {
			hists__calc_col_len(table->hists, entry->he);
			table->rows[table->nr] = (struct row){ .he = entry->he,
							       .place = table->nr };
			table->nr++;
		}

		entry->row = table->nr - !entry->he->filtered;
		for (int side = 0; side < 2; side++) {
			tally__add(&table->rows[entry->row].sides[side], entry->sides[side]);
			tally__add(&table->total[side], entry->sides[side]);
		}
	}
	free(entries);
	return entries && table->rows ? 0 : -ENOMEM;
}

static bool has_cell(const struct table *table, const void *value)
{
	return has_entry(table, ((const struct side_cell *)value)->entry);
}

static int cell_cmp(const void *left, const void *right)
{
	const struct side_cell *a = *(struct side_cell **)left, *b = *(struct side_cell **)right;

	return (int)a->side - (int)b->side ?: COMPARE(a->unit, b->unit) ?:
	       COMPARE(a->entry->row, b->entry->row);
}

/* Add the unit of the first of @cells to the spreads and to @all. Return: the next unit's cells. */
static struct side_cell **table__add_unit(struct table *table, struct side_cell **cells,
					  struct spread all[2])
{
	u32 side = (*cells)->side, unit = (*cells)->unit;
	bool counts = table->sides->side[side].block || sides__counts(table->sides, side, unit);
	struct side_cell **end = cells;
	double size = 0, amount = 0;

	for (; *end && (*end)->side == side && (*end)->unit == unit; end++)
		size += (*end)->period;
	if (!counts && table->test == BY_AMOUNT)
		return end;

	all[side].nr++;
	all[side].size += size;
	all[side].size_squares += size * size;

	for (; cells < end; cells++) {
		struct row *row = &table->rows[(*cells)->entry->row];

		amount += (*cells)->period;
		row->counted[side] += counts ? (*cells)->period : 0;
		if (cells + 1 < end && cells[1]->entry->row == cells[0]->entry->row)
			continue;

		row->spreads[side].sum += amount;
		row->spreads[side].squares += amount * amount;
		row->spreads[side].products += amount * size;
		amount = 0;
	}
	return end;
}

static double share(const struct table *table, const struct row *row, int side)
{
	return 100.0 * row->sides[side].period / (table->total[side].period ?: 1);
}

static double per_range(const struct table *table, const struct row *row, int side)
{
	return (table->ms ?: 1) * row->counted[side] / (table->nr_ranges[side] ?: 1);
}

static int row_cmp(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(b->lead, a->lead) ?: COMPARE(a->place, b->place);
}

static int table__fill(struct table *table)
{
	struct side_cell **cells;
	struct spread all[2] = {};

	if (table__make_rows(table))
		return -ENOMEM;

	cells = sorted_values(&table->sides->cells, table, has_cell, cell_cmp);
	if (!cells)
		return -ENOMEM;
	for (struct side_cell **unit = cells; *unit;)
		unit = table__add_unit(table, unit, all);
	free(cells);

	table->nr_units = table->test == BY_AMOUNT ? table->nr_ranges[0] + table->nr_ranges[1] :
						     all[0].nr + all[1].nr;
	for (struct row *row = table->rows; row < table->rows + table->nr; row++) {
		for (int side = 0; side < 2; side++) {
			row->spreads[side].nr = table->test == BY_AMOUNT ? table->nr_ranges[side] :
									   all[side].nr;
			row->spreads[side].size = all[side].size;
			row->spreads[side].size_squares = all[side].size_squares;
		}
		row->lead = table->test == BY_AMOUNT ?
			    per_range(table, row, 0) - per_range(table, row, 1) :
			    share(table, row, 0) - share(table, row, 1);
	}
	qsort(table->rows, table->nr, sizeof(*table->rows), row_cmp);
	return 0;
}

/* With a single range there is no spread to go by, so each sample is a unit. */
static int compare_samples(const struct table *table, const struct row *row)
{
	struct spread sides[2];

	for (int side = 0; side < 2; side++) {
		double own = row->sides[side].samples, all = table->total[side].samples;

		sides[side] = (struct spread){ all, own, own, own, all, all };
	}
	return spread__compare_shares(sides, 1, table->nr);
}

static const char *verdict(const struct table *table, const struct row *row)
{
	double grain = (double)(row->sides[0].period + row->sides[1].period) /
		       (row->sides[0].samples + row->sides[1].samples);
	int sign;

	if (table->test == BY_AMOUNT)
		sign = spread__compare_amounts(row->spreads, grain, table->nr);
	else if (table->test == BY_SHARE)
		sign = spread__compare_shares(row->spreads, grain, table->nr);
	else
		sign = compare_samples(table, row);

	/* The counts of samples can point the other way than their periods. */
	return sign * row->lead <= 0 ? "noise" : sign > 0 ? "more" : "less";
}

/* Print the keys of @he, or their titles if it is NULL. */
static void print_keys(struct hists *hists, struct hist_entry *he, FILE *fp)
{
	const char *sep = symbol_conf.field_sep;
	struct perf_hpp_fmt *fmt;
	int padding = 0;

	hists__for_each_format(hists, fmt) {
		char buf[1024];
		struct perf_hpp hpp = { .buf = buf, .size = sizeof(buf) };

		if (!perf_hpp__is_sort_entry(fmt) || perf_hpp__should_skip(fmt, hists))
			continue;

		if (!he)
			scnprintf(buf, sizeof(buf), "%s", fmt->name);
		else if (perf_hpp__is_sym_entry(fmt) && !he->ms.sym)
			scnprintf(buf, sizeof(buf), "[%c] [unknown]", he->level);
		else
			fmt->entry(fmt, &hpp, he);

		fprintf(fp, "%*s%s", sep ? 0 : padding, "", sep ?: "  ");
		padding = max(0, fmt->width(fmt, &hpp, hists) - fprintf(fp, "%s", strim(buf)));
	}
}

/* Programs count the fields of -t from the left, and people look for the keys on the right. */
static void end_line(const struct table *table, struct hist_entry *he, char cells[2][32], FILE *fp)
{
	const char *sep = symbol_conf.field_sep;

	if (!sep)
		fprintf(fp, "  %10s  %10s", cells[0], cells[1]);
	print_keys(table->hists, he, fp);
	if (sep)
		fprintf(fp, "%s%s%s%s", sep, cells[0], sep, cells[1]);
	fputc('\n', fp);
}

static void print_row(const struct table *table, const struct row *row, FILE *fp)
{
	const char *sep = symbol_conf.field_sep ?: "  ";
	int wide = !symbol_conf.field_sep;
	char cells[2][32] = { "-", "-" };

	fprintf(fp, "%+*.2f%%", 8 * wide, share(table, row, 0) - share(table, row, 1));
	for (int side = 0; side < 2; side++) {
		fprintf(fp, "%s%*.2f%%%s%*" PRIu64, sep, 6 * wide, share(table, row, side), sep,
			7 * wide, row->sides[side].samples);
		if (table->nr_ranges[side])
			scnprintf(cells[side], sizeof(*cells), "%.3f", per_range(table, row, side));
	}
	fprintf(fp, "%s%-*s", sep, 7 * wide, verdict(table, row));
	end_line(table, row->he, cells, fp);
}

static void print_titles(struct evsel *evsel, const struct table *table, FILE *fp)
{
	static const char * const titles[] = {
		"Ranges", "Samples", "Versus", "Samples", "Verdict",
	};
	const char *sep = symbol_conf.field_sep;
	char cells[2][32];

	fprintf(fp, "# Event '%s': %" PRIu64 " samples in the ranges, versus %" PRIu64 "\n",
		evsel__name(evsel), table->total[0].samples, table->total[1].samples);
	if (table->test == BY_AMOUNT)
		fprintf(fp, "# The order and the verdicts go by the amounts per range, of %u ranges and of %u.\n",
			table->nr_ranges[0], table->nr_ranges[1]);
	else if (table->test == BY_SHARE)
		fputs("# The verdicts compare shares. To find what only takes longer, give --versus the ranges of other requests that were recorded whole.\n",
		      fp);
	else
		fputs("# With a single range, the verdicts assume that samples are independent: they are about this range, and not its kind.\n",
		      fp);
	if (table->test != BY_SAMPLE && table->nr_units < FEW_UNITS)
		fprintf(fp, "# There are only %u ranges and blocks of the rest to go by, so even a large excess can be chance.\n",
			table->nr_units);
	else if (min(table->total[0].samples, table->total[1].samples) < FEW_UNITS)
		fputs("# One side has so few samples that even a large excess can be chance.\n",
		      fp);

	fprintf(fp, "# %*s", sep ? 0 : 7, "Excess");
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		fprintf(fp, "%s%*s", sep ?: "  ", sep ? 0 : 7, titles[i]);

	scnprintf(cells[0], sizeof(*cells), "%s/range", table->ms ? "ms" : "n");
	scnprintf(cells[1], sizeof(*cells), "%s/versus", table->ms ? "ms" : "n");
	end_line(table, NULL, cells, fp);
}

/* At a frequency, the samples of cycles are about evenly spaced in time. */
static double ms_per_period(struct evsel *evsel, const struct table *table)
{
	double period = table->total[0].period + table->total[1].period;
	double samples = table->total[0].samples + table->total[1].samples;

	if (evsel__is_clock(evsel) || evsel == time_view__off_cpu(table->sides->side[0].view))
		return 1.0 / NSEC_PER_MSEC;
	if (evsel__longest_silence(evsel) && period)
		return samples * MSEC_PER_SEC / evsel->core.attr.sample_freq / period;
	return 0;
}

static struct table empty_table(struct sides *sides)
{
	struct table table = { .sides = sides, .test = BY_SAMPLE };

	for (int side = 0; side < 2 && sides->side[side].view; side++) {
		for (u32 i = 0; i < time_view__nr_ranges(sides->side[side].view); i++)
			table.nr_ranges[side] += sides__counts(sides, side, i);
	}

	if (time_view__nr_ranges(sides->side[0].view) > 1)
		table.test = min(table.nr_ranges[0], table.nr_ranges[1]) > 1 ? BY_AMOUNT : BY_SHARE;
	return table;
}

/* Print a table for each event, once @sides has had all samples. Return: 0 or a negative errno. */
int versus__fprintf(struct sides *sides, FILE *fp)
{
	int err = sides__finish(sides);
	struct evsel *evsel;
	struct table empty;
	bool first = true;

	if (err)
		return err;

	empty = empty_table(sides);
	evlist__for_each_entry(sides->side[0].view->session->evlist, evsel) {
		struct table table = empty;

		table.hists = evsel__hists(evsel);
		err = table__fill(&table);
		table.ms = ms_per_period(evsel, &table);

		if (!err && table.total[0].samples && table.total[1].samples) {
			if (!quiet) {
				fputs(first ? "" : "\n", fp);
				print_titles(evsel, &table, fp);
			}
			for (size_t i = 0; i < table.nr; i++)
				print_row(&table, &table.rows[i], fp);
			first = false;
		} else if (!err && table.nr) {
			pr_warning("%s has no samples in the ranges of %s, so there is nothing to compare.\n",
				   evsel__name(evsel),
				   table.total[0].samples ? "--versus" : "--time");
		}

		free(table.rows);
		if (err)
			return err;
	}
	return 0;
}
