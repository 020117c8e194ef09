// SPDX-License-Identifier: GPL-2.0
/*
 * perf diff --versus: what is more common in one part of a recording than in
 * another, and whether there are enough samples to say so.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "hist.h"
#include "requests/versus.h"
#include "sort.h"
#include "symbol_conf.h"

/* How often a table of two equal parts may have a row that is marked as real. */
#define FALSE_ALARMS	0.05

struct tally {
	u64	period;
	u64	samples;
};

/**
 * struct row - one entry, in both parts.
 * @he: names it.
 * @in: its samples in the ranges of --time.
 * @out: those in the ranges of --versus.
 * @excess: its share of the first, less its share of the second, in percent.
 * @place: in the order of the keys, which settles a tie.
 */
struct row {
	struct hist_entry	*he;
	struct tally		in;
	struct tally		out;
	double			excess;
	size_t			place;
};

struct table {
	struct row	*rows;
	size_t		nr;
	struct row	total;
};

static struct tally tally_of(const struct hist_entry *he)
{
	return he ? (struct tally){ he->stat.period, he->stat.nr_events } : (struct tally){};
}

static void tally__add(struct tally *sum, struct tally more)
{
	sum->period += more.period;
	sum->samples += more.samples;
}

static double share(const struct tally *part, const struct tally *whole)
{
	return whole->period ? 100.0 * part->period / whole->period : 0;
}

static int row_cmp(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return (a->excess < b->excess) - (a->excess > b->excess) ?:
	       (a->place > b->place) - (a->place < b->place);
}

static int table__fill(struct table *table, struct hists *in, struct hists *out)
{
	struct rb_root_cached *root;

	hists__match(in, out);
	if (hists__link(in, out))
		return -ENOMEM;

	root = hists__has(in, need_collapse) ? &in->entries_collapsed : in->entries_in;
	table->rows = calloc(in->nr_entries + 1, sizeof(*table->rows));
	if (!table->rows)
		return -ENOMEM;

	for (struct rb_node *node = rb_first_cached(root); node; node = rb_next(node)) {
		struct hist_entry *he = rb_entry(node, struct hist_entry, rb_node_in);
		struct hist_entry *pair = hist_entry__next_pair(he);
		struct row row = { he, tally_of(he), tally_of(pair), 0, table->nr };
		bool filtered = he->dummy ? pair->filtered : he->filtered;

		if (!filtered || !symbol_conf.filter_relative) {
			tally__add(&table->total.in, row.in);
			tally__add(&table->total.out, row.out);
		}
		if (!filtered) {
			hists__calc_col_len(in, he);
			table->rows[table->nr++] = row;
		}
	}

	for (struct row *row = table->rows; row < table->rows + table->nr; row++)
		row->excess = share(&row->in, &table->total.in) -
			      share(&row->out, &table->total.out);
	qsort(table->rows, table->nr, sizeof(*table->rows), row_cmp);
	return 0;
}

static double surprise(double seen, double expected)
{
	return seen > 0 ? 2 * seen * log(seen / expected) : 0;
}

/*
 * The G-test of a row's samples against all others. Unlike a normal
 * approximation it holds for a handful of samples: by Chernoff's bound, chance
 * exceeds a value G at most 2 * exp(-G / 2) of the time.
 */
static double g_test(const struct row *row, const struct row *total)
{
	double in = total->in.samples, out = total->out.samples;
	double common = (row->in.samples + row->out.samples) / (in + out);

	return fmax(0, surprise(row->in.samples, in * common) +
		       surprise(in - row->in.samples, in * (1 - common)) +
		       surprise(row->out.samples, out * common) +
		       surprise(out - row->out.samples, out * (1 - common)));
}

static const char *verdict(const struct table *table, const struct row *row)
{
	const struct row *total = &table->total;
	bool more = (double)row->in.samples * total->out.samples >
		    (double)row->out.samples * total->in.samples;

	if (g_test(row, total) <= 2 * log(2 * table->nr / FALSE_ALARMS))
		return "noise";

	/* The counts must point the same way as the periods. */
	if (more)
		return row->excess > 0 ? "more" : "noise";
	return row->excess < 0 ? "less" : "noise";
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
	fputc('\n', fp);
}

static void print_row(const struct table *table, const struct row *row, FILE *fp)
{
	const char *sep = symbol_conf.field_sep ?: "  ";
	int wide = !symbol_conf.field_sep;

	fprintf(fp, "%+*.2f%%%s%*.2f%%%s%*" PRIu64 "%s%*.2f%%%s%*" PRIu64 "%s%-*s",
		8 * wide, row->excess, sep,
		6 * wide, share(&row->in, &table->total.in), sep, 7 * wide, row->in.samples, sep,
		6 * wide, share(&row->out, &table->total.out), sep, 7 * wide, row->out.samples, sep,
		7 * wide, verdict(table, row));
	print_keys(row->he->hists, row->he, fp);
}

static void print_titles(struct evsel *evsel, const struct table *table, FILE *fp)
{
	static const char * const titles[] = {
		"Ranges", "Samples", "Versus", "Samples", "Verdict",
	};
	const char *sep = symbol_conf.field_sep;

	fprintf(fp, "# Event '%s': %" PRIu64 " samples in the ranges, versus %" PRIu64 "\n#\n# %*s",
		evsel__name(evsel), table->total.in.samples, table->total.out.samples,
		sep ? 0 : 7, "Excess");
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		fprintf(fp, "%s%*s", sep ?: "  ", sep ? 0 : 7, titles[i]);
	print_keys(evsel__hists(evsel), NULL, fp);
}

/**
 * versus__fprintf - compare two readings of one recording.
 * @ranges: its events, with the collapsed entries of the ranges of --time.
 * @others: the same for --versus.
 * @fp: the output.
 *
 * Return: 0 or -ENOMEM.
 */
int versus__fprintf(struct evlist *ranges, struct evlist *others, FILE *fp)
{
	struct evsel *evsel, *other = evlist__first(others);
	bool first = true;

	evlist__for_each_entry(ranges, evsel) {
		struct table table = {};
		int err = table__fill(&table, evsel__hists(evsel), evsel__hists(other));

		if (!err && table.total.in.samples && table.total.out.samples) {
			if (!quiet) {
				fputs(first ? "" : "\n", fp);
				print_titles(evsel, &table, fp);
			}
			for (size_t i = 0; i < table.nr; i++)
				print_row(&table, &table.rows[i], fp);
			first = false;
		} else if (!err && table.nr) {
			pr_warning("%s has no samples in the ranges of %s, so there is nothing to compare.\n",
				   evsel__name(evsel), table.total.in.samples ? "--versus" : "--time");
		}

		free(table.rows);
		if (err)
			return err;
		other = evsel__next(other);
	}
	return 0;
}
