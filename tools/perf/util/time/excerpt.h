/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_EXCERPT_H
#define __PERF_TIME_EXCERPT_H

#include <stdbool.h>
#include <linux/types.h>

struct excerpt;
struct time_view;
union perf_event;

struct excerpt *excerpt__new(struct time_view *view);
struct excerpt *excerpt__begin_survey(struct time_view *view);
int excerpt__survey(struct excerpt *excerpt, union perf_event *event);
int excerpt__end_survey(struct excerpt *excerpt);
void excerpt__delete(struct excerpt *excerpt);
u64 excerpt__end(const struct excerpt *excerpt);
bool excerpt__keeps(struct excerpt *excerpt, union perf_event *event);

#endif /* __PERF_TIME_EXCERPT_H */
