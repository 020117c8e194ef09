// SPDX-License-Identifier: GPL-2.0
/* The labels of the ranges that a sample lies in. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "time/labels.h"
#include "time/origin.h"
#include "time/view.h"

/**
 * struct hits - the ranges of one sample.
 * @selection: all ranges.
 * @interval: the time of the sample, in their clock.
 * @is_wait: it stands for a wait.
 * @shares: one for each range that it is in, with its part in that range.
 * @nr: their number.
 * @nr_alloc: room in @shares.
 */
struct hits {
	struct time_selection	*selection;
	struct time_range	interval;
	bool			is_wait;
	struct label_share	*shares;
	size_t			nr;
	size_t			nr_alloc;
};

static int add_hit(u32 number, const struct time_range *range, void *arg)
{
	struct hits *hits = arg;
	struct time_range part = {
		max(range->start, hits->interval.start),
		min(range->end, hits->interval.end),
	};

	/* A wait that only touches a range has no part in it. */
	if (hits->is_wait && part.start >= part.end)
		return 0;

	if (hits->nr == hits->nr_alloc) {
		void *larger = realloc(hits->shares, (2 * hits->nr + 1) * sizeof(*hits->shares));

		if (!larger)
			return -ENOMEM;
		hits->shares = larger;
		hits->nr_alloc = 2 * hits->nr + 1;
	}

	hits->shares[hits->nr++] = (struct label_share){
		.label	= time_selection__label(hits->selection, number),
		.part	= part,
	};
	return 0;
}

static int hit_cmp(const void *left, const void *right)
{
	const struct label_share *a = left, *b = right;

	return strcmp(a->label, b->label) ?: COMPARE(a->part.start, b->part.start);
}

/* Leave each label one share, whose period is the time that its parts cover. */
static int merge_hits(struct hits *hits)
{
	struct label_share *share = NULL;
	u64 reached = 0;
	int nr = 0;

	if (hits->nr > 1)
		qsort(hits->shares, hits->nr, sizeof(*hits->shares), hit_cmp);

	for (size_t i = 0; i < hits->nr; i++) {
		const struct label_share hit = hits->shares[i];

		if (!share || strcmp(share->label, hit.label)) {
			share = &hits->shares[nr++];
			*share = hit;
			reached = 0;
		}
		share->period += max(hit.part.end, reached) - max(hit.part.start, reached);
		reached = max(hit.part.end, reached);
	}
	return nr;
}

/**
 * time_view__shares - find the labels of a sample.
 * @view: the view.
 * @sample: the one that time_view__selects() was last asked about.
 * @shares: set to one for each label, in their alphabetical order. The caller
 *	frees them, also after a failure.
 *
 * Return: the number of @shares, or -ENOMEM.
 */
int time_view__shares(struct time_view *view, const struct perf_sample *sample,
		      struct label_share **shares)
{
	struct time_range wait = time_view__wait(view), moment = { sample->time, sample->time };
	struct hits hits = { .selection = time_view__selection(view), .is_wait = wait.end };
	struct range_scope who = perf_sample__scope(sample);
	u64 left = sample->period;
	int nr;

	*shares = NULL;
	if (!hits.selection)
		return 0;

	hits.interval = time_clock__convert_range(time_view__range_clock(view),
						  hits.is_wait ? wait : moment);
	nr = time_selection__walk(hits.selection, &who, hits.interval, add_hit, &hits) ?:
	     merge_hits(&hits);

	for (int i = 0; i < nr; i++) {
		struct label_share *share = &hits.shares[i];

		/* The clock of the ranges need not count as the period does. */
		share->period = hits.is_wait && nr > 1 ? min(share->period, sample->period) :
							 sample->period;
		share->repeated = share->period - min(share->period, left);
		left -= share->period - share->repeated;
	}
	*shares = hits.shares;
	return nr;
}

/* Print the column "range" of perf script. */
int time_view__fprintf_labels(struct time_view *view, const struct perf_sample *sample, FILE *fp)
{
	struct label_share *shares;
	int nr = time_view__shares(view, sample, &shares), printed = 0;

	for (int i = 0; i < nr; i++)
		printed += fprintf(fp, "%s%s", i ? "|" : "", shares[i].label);
	free(shares);
	return printed + fprintf(fp, "%s ", nr > 0 ? "" : "-");
}
