/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_STATES_H
#define __PERF_REQUESTS_STATES_H

#include <stdbool.h>
#include <linux/types.h>
#include "hashmap.h"
#include "time/ranges.h"

struct evsel;
struct perf_env;
struct perf_sample;
struct perf_session;
union perf_event;

/* Where several threads are taken together, the first state that any is in counts. */
enum run_state {
	RUN_STATE_RUNNING,
	RUN_STATE_RUNNABLE,
	RUN_STATE_BLOCKED,
	RUN_STATE_UNKNOWN,
	NR_RUN_STATES
};

/**
 * struct state_span - a stretch of record time in which a thread was in one state.
 * @who: the thread, and the CPU that it ran on last.
 * @time: the stretch.
 * @state: the state.
 * @cause: for a wait, what thread_states__set_cause() was given before it; or NULL.
 */
struct state_span {
	struct range_scope	who;
	struct time_range	time;
	enum run_state		state;
	void			*cause;
};

/**
 * struct thread_states - follows the threads of a session through its records.
 * @session: the session, whose records must come in the order of their times.
 * @emit: is given each span whose state is known, when it has ended.
 * @threads: by thread id.
 * @times: from the first record to the latest; at the end, for as long as any state is known.
 * @lost: the time of the latest notice of lost records, or 0.
 * @complete: sched_switch was seen to leave an idle task, so it follows whole CPUs.
 * @woken: some thread was seen to be woken.
 */
struct thread_states {
	struct perf_session	*session;
	int			(*emit)(struct thread_states *states,
					const struct state_span *span);
	struct hashmap		threads;
	struct time_range	times;
	u64			lost;
	bool			complete;
	bool			woken;
};

void thread_states__init(struct thread_states *states, struct perf_session *session);
void thread_states__exit(struct thread_states *states);

bool thread_states__are_recorded(struct perf_session *session);
bool perf_env__is_excerpt(const struct perf_env *env);
bool evsel__samples_switches(struct evsel *evsel);

int thread_states__add_record(struct thread_states *states, const union perf_event *event,
			      struct perf_sample *sample);
int thread_states__add_sample(struct thread_states *states, struct evsel *evsel,
			      struct perf_sample *sample);
int thread_states__set_cause(struct thread_states *states, const struct perf_sample *sample,
			     void *cause);
int thread_states__finish(struct thread_states *states);

#endif /* __PERF_REQUESTS_STATES_H */
