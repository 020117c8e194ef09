/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_LABELS_H
#define __PERF_TIME_LABELS_H

#include <stdio.h>
#include <linux/types.h>
#include "time/ranges.h"

struct perf_sample;
struct time_view;

/**
 * struct label_share - what a sample is worth to the ranges of one label.
 * @label: valid for as long as the view's session.
 * @period: the sample's period; or for a wait, its part in those ranges.
 * @repeated: how much of that an earlier share of the sample has too.
 * @part: private.
 */
struct label_share {
	const char		*label;
	u64			period;
	u64			repeated;
	struct time_range	part;
};

int time_view__shares(struct time_view *view, const struct perf_sample *sample,
		      struct label_share **shares);
int time_view__fprintf_labels(struct time_view *view, const struct perf_sample *sample, FILE *fp);

#endif /* __PERF_TIME_LABELS_H */
