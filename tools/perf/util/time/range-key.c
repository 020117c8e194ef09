// SPDX-License-Identifier: GPL-2.0
/* Add a sample to the row of each of its labels, and to the totals once. */
#include <errno.h>
#include <stdlib.h>

#include "addr_location.h"
#include "debug.h"
#include "evlist.h"
#include "hist.h"
#include "sample.h"
#include "session.h"
#include "symbol_conf.h"
#include "time/labels.h"
#include "time/range-key.h"
#include "time/view.h"

bool hists__sorted_by_range(void)
{
	struct perf_hpp_fmt *fmt;

	perf_hpp_list__for_each_sort_list(&perf_hpp_list, fmt) {
		if (perf_hpp__is_range_entry(fmt))
			return true;
	}
	return false;
}

/* Return: 0 if the key can be used, or an error that has been reported. */
int hists__check_range_key(const struct time_view *view)
{
	struct perf_hpp_fmt *fmt;

	if (!view->opts.time_str) {
		ui__error("The 'range' sort key needs --time.\n");
		return -EINVAL;
	}

	/* A level above it would count a sample once for each of its labels. */
	perf_hpp_list__for_each_sort_list(&perf_hpp_list, fmt) {
		if (symbol_conf.report_hierarchy && perf_hpp__is_range_entry(fmt) &&
		    fmt->level > 1) {
			ui__error("With --hierarchy, 'range' has to be the first sort key.\n");
			return -EINVAL;
		}
	}
	return 0;
}

/* Adding uses up the iterator, and moves the location along the call chain. */
static int add_share(struct hist_entry_iter iter, struct addr_location *al,
		     const struct label_share *share, bool again, int max_stack, void *arg)
{
	struct addr_location copy;
	int err;

	addr_location__init(&copy);
	addr_location__copy(&copy, al);
	copy.range = share->label;
	/* Some modes put another weight in the place of the period. */
	copy.repeated = again && share->repeated == share->period ? UINT64_MAX : share->repeated;

	/* The callback counts the sample for annotation, which knows no ranges. */
	if (again)
		iter.add_entry_cb = NULL;

	iter.sample->period = share->period;
	err = hist_entry_iter__add(&iter, &copy, max_stack, arg);
	addr_location__exit(&copy);
	return err;
}

/* As hist_entry_iter__add(), for the sample that @view has just selected. */
int hist_entry_iter__add_ranges(struct hist_entry_iter *iter, struct addr_location *al,
				struct time_view *view, int max_stack, void *arg)
{
	struct perf_sample *sample = iter->sample;
	struct hists *hists = evsel__hists(evlist__id2evsel(view->session->evlist, sample->id));
	const u64 time = sample->time, period = sample->period;
	struct label_share *shares;
	int nr = time_view__shares(view, sample, &shares), err;
	struct hists_stats once;

	if (nr < 0) {
		free(shares);
		return nr;
	}

	sample->time = time_view__show(view, time);
	err = nr ? add_share(*iter, al, shares, false, max_stack, arg) :
		   hist_entry_iter__add(iter, al, max_stack, arg);

	once = hists->stats;
	for (int i = 1; !err && i < nr; i++)
		err = add_share(*iter, al, &shares[i], true, max_stack, arg);
	hists->stats = once;

	sample->time = time;
	sample->period = period;
	free(shares);
	return err;
}
