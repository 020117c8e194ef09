/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_BREAKDOWN_H
#define __PERF_REQUESTS_BREAKDOWN_H

#include <stdio.h>

struct breakdown;
struct hist_entry_iter;
struct machine;
struct perf_sample;
struct time_view;
union perf_event;

struct breakdown *breakdown__new(struct time_view *view);
void breakdown__delete(struct breakdown *breakdown);

int breakdown__add_record(struct breakdown *breakdown, const union perf_event *event,
			  struct perf_sample *sample);
int breakdown__add_sample(struct breakdown *breakdown, struct hist_entry_iter *iter,
			  struct machine *machine, int max_stack);
int breakdown__fprintf(struct breakdown *breakdown, FILE *fp);

#endif /* __PERF_REQUESTS_BREAKDOWN_H */
