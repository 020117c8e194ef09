/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_BREAKDOWN_H
#define __PERF_REQUESTS_BREAKDOWN_H

#include <stdbool.h>
#include <stdio.h>
#include "time/option.h"

struct time_view;

/**
 * struct breakdown_opts - the options of perf report that are about --breakdown.
 * @enabled: --breakdown.
 * @folded: --folded.
 * @by_label: --sort range.
 * @by_cause: --sort cause.
 * @versus: --versus.
 */
struct breakdown_opts {
	bool			enabled;
	bool			folded;
	bool			by_label;
	bool			by_cause;
	struct time_opts	versus;
};

int breakdown_opts__check(struct breakdown_opts *opts, const char **sort, const char *fields);
int breakdown__fprintf(struct time_view *view, const struct breakdown_opts *opts, int max_stack,
		       FILE *fp);

#endif /* __PERF_REQUESTS_BREAKDOWN_H */
