/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_STACKS_H
#define __PERF_REQUESTS_STACKS_H

#include <stdbool.h>
#include <linux/hash.h>
#include <linux/types.h>

struct event_origin;
struct evsel;
struct found_stack;
struct perf_sample;
struct perf_session;
struct stacks;
struct thread_states;
union perf_event;

static inline u64 hash__mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO_64;
	return hash ^ hash >> 29;
}

struct stacks *stacks__new(struct perf_session *session, int max_frames, bool brief);
void stacks__delete(struct stacks *stacks);

int stacks__follow_maps(struct stacks *stacks, union perf_event *event);
int stacks__find(struct stacks *stacks, struct evsel *evsel, struct perf_sample *sample,
		 bool is_wait, struct found_stack *found);
int stacks__find_in(struct stacks *stacks, struct evsel *evsel, union perf_event *event,
		    bool is_wait, struct found_stack *found);
int stacks__name_wait(struct stacks *stacks, struct thread_states *states, union perf_event *event,
		      const struct event_origin *origin);
bool stacks__has_waits(const struct stacks *stacks);
const char *stacks__text(const struct stacks *stacks, u32 number);

#endif /* __PERF_REQUESTS_STACKS_H */
