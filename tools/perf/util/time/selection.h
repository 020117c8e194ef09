/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ranges of --time, ready to be searched. A selection knows no recording:
 * every time here is in the clock of its ranges.
 */
#ifndef __PERF_TIME_SELECTION_H
#define __PERF_TIME_SELECTION_H

#include <stdbool.h>
#include <linux/types.h>
#include "time/spec.h"

struct time_file;
struct time_selection;

/* Why a time is looked up. In the end, the user is told which ranges took no sample. */
enum time_use {
	TIME_LOOK,
	TIME_TAKE,
};

/**
 * struct time_misses - the ranges that have taken no sample.
 * @nr: how many there are.
 * @first: the number of the first.
 * @outside: how many of them lie outside the recording.
 */
struct time_misses {
	u32	nr;
	u32	first;
	u32	outside;
};

/* Ranges are numbered from 0, in the order in which they were given. */
typedef int (*time_visit_t)(u32 number, const struct time_range *range, void *arg);

struct time_selection *time_selection__new(struct time_spec *spec, const struct time_file *file,
					   const struct range_scope *scopes);
struct time_selection *time_selection__rescope(const struct time_selection *selection,
					       const struct range_scope *scopes);
int time_selection__join(struct time_selection *selection, s32 tid, s32 set);
void time_selection__delete(struct time_selection *selection);

bool time_selection__meets(struct time_selection *selection, const struct range_scope *who,
			   struct time_range interval, enum time_use use);
int time_selection__walk(const struct time_selection *selection, const struct range_scope *who,
			 struct time_range interval, time_visit_t visit, void *arg);

/* The ranges that have the same scope form a group. */
u32 time_selection__nr_groups(const struct time_selection *selection);
u32 time_selection__group_of(const struct time_selection *selection, u32 number);
struct range_scope time_selection__scope(const struct time_selection *selection, u32 number);
int time_selection__groups(const struct time_selection *selection, const struct range_scope *who,
			   u32 groups[RANGE_MAX_GROUPS]);

const struct time_spec *time_selection__spec(const struct time_selection *selection);
const char *time_selection__label(struct time_selection *selection, u32 number);
bool time_selection__any_names(const struct time_selection *selection, int fields);
bool time_selection__all_name(const struct time_selection *selection, int field);
void time_selection__take_as(struct time_selection *selection, const struct time_selection *other);
struct time_misses time_selection__misses(const struct time_selection *selection,
					  struct time_range recording);

#endif /* __PERF_TIME_SELECTION_H */
