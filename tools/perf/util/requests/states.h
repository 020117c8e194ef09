/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each thread of a recording did. Give thread_states__add() every record,
 * call thread_states__finish(), and get the answer from thread_states__replay().
 */
#ifndef __PERF_REQUESTS_STATES_H
#define __PERF_REQUESTS_STATES_H

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>
#include "hashmap.h"
#include "requests/events.h"
#include "requests/gaps.h"
#include "requests/span-log.h"
#include "time/origin.h"

struct retries;
struct tep_format_field;

/**
 * struct found_stack - the stack of a sample.
 * @number: from 1; or 0 if it has none.
 * @futex: for a wait at a futex that can be told from all others, a hash of it; and else 0.
 * @in_task_work: the thread is switched out of the work before its return to user space.
 */
struct found_stack {
	u32	number;
	u64	futex;
	bool	in_task_work;
};

/**
 * struct next_wait - what the samples before a switch record say of it.
 * @stack: its stack.
 * @successor: the number of the task that comes next, plus 1; or 0.
 * @can_run: the thread does not ask to sleep.
 * @to_idle: the CPU is going idle.
 */
struct next_wait {
	struct found_stack	stack;
	u32			successor;
	bool			can_run;
	bool			to_idle;
};

/**
 * struct task - one life of a thread.
 * @who: its ids, as far as they are known. The CPU is left open.
 * @comm: its latest name, if it has one.
 * @heard_as: the name that a tracepoint gave it, if it has no @comm.
 * @number: its place among the tasks.
 * @next: what is known of the wait that it is about to begin.
 * @futex: that of @next, for the wait that it is in.
 * @retries: its waits that timed out, or NULL.
 * @first: its span from the time 0, once that has ended.
 * @span: its present span.
 * @logged: the number of @span in the log plus 1, or 0.
 * @sleep: if a wakeup began @span, the one before; and else zeroes.
 * @sleep_logged: like @logged, for that.
 * @unlogged: if @span is not in the log, its place among those that are not.
 * @woken: the time of the latest wakeup that found it running.
 * @came: the time at which it was last switched in.
 * @exited: the time of its exit, or 0.
 * @confirmed: the time of the latest record that named its process too, or 0.
 * @earlier: the task that had its id before, or NULL.
 * @creator: the task that forked it, or NULL.
 * @sibling: the thread that joined its process before it, or NULL.
 * @followed: a record shows that the recording follows it.
 * @escaped: it is a new thread of a recorded process, and has not inherited the events.
 */
struct task {
	struct range_scope	who;
	char			comm[16];
	char			heard_as[16];
	u32			number;
	struct next_wait	next;
	u64			futex;
	struct retries		*retries;
	struct span		first;
	struct span		span;
	u64			logged;
	struct span		sleep;
	u64			sleep_logged;
	struct list_head	unlogged;
	u64			woken;
	u64			came;
	u64			exited;
	u64			confirmed;
	const struct task	*earlier;
	const struct task	*creator;
	struct task		*sibling;
	bool			followed;
	bool			escaped;
};

static inline const char *task__name(const struct task *task)
{
	return *task->comm ? task->comm : *task->heard_as ? task->heard_as : "[unknown]";
}

/* The times of a CPU's first and last switch, and whom sched_switch last put on it, if known. */
struct cpu_switches {
	struct time_range	times;
	s32			next;
};

/* What the samples of an event mean, and where the fields of a tracepoint are. */
struct event_reader {
	enum sample_role	role;
	struct tep_format_field	*self, *other, *other_name, *state, *flags;
};

/**
 * struct thread_states - the threads of a session.
 * @session: the session.
 * @wants: is any of these record times of interest? If not set, all are.
 * @notes: those of the recording. Unless they are there from the start, @finder finds them.
 * @finder: see @notes.
 * @breaks: the gaps that show where one sched_switch does not follow on from the last.
 * @tasks: all of them.
 * @nr_tasks: their number.
 * @nr_alloc: room in @tasks.
 * @by_tid: the latest task with each thread id.
 * @recent: some of those, by the low bits of the id, to spare a search.
 * @by_host_tid: like @by_tid, for the ids in tracepoints, if @in_namespace.
 * @threaded: for each process that has had more than one thread, the latest of those.
 * @named: the task that the latest record woke or switched to, or NULL.
 * @log: the spans that may be wanted, in the order of their starts; but no task's first.
 * @unlogged: the tasks whose span is not there, in the same order.
 * @asked: the time up to which @wants has been asked.
 * @logging: its last answer.
 * @now: the time of the latest change.
 * @cpus: by their numbers.
 * @nr_cpus: room in @cpus.
 * @readers: by the index of the event.
 * @nr_readers: room in @readers.
 * @has_records: the switches come from --switch-events, and not from sched_switch.
 * @per_thread: those follow some threads, and not whole CPUs.
 * @in_namespace: tracepoints use other ids than all other records do.
 */
struct thread_states {
	struct perf_session	*session;
	bool			(*wants)(struct thread_states *states, struct time_range times);
	struct notes		notes;
	struct gap_finder	finder;
	struct notes		breaks;
	struct task		**tasks;
	u32			nr_tasks;
	size_t			nr_alloc;
	struct hashmap		by_tid;
	struct task		*recent[256];
	struct hashmap		by_host_tid;
	struct hashmap		threaded;
	struct task		*named;
	struct span_log		log;
	struct list_head	unlogged;
	u64			asked;
	bool			logging;
	u64			now;
	struct cpu_switches	*cpus;
	size_t			nr_cpus;
	struct event_reader	*readers;
	size_t			nr_readers;
	bool			has_records;
	bool			per_thread;
	bool			in_namespace;
};

void thread_states__init(struct thread_states *states, struct perf_session *session);
void thread_states__exit(struct thread_states *states);

enum sample_role thread_states__role(struct thread_states *states, struct evsel *evsel);
int thread_states__add(struct thread_states *states, union perf_event *event,
		       const struct event_origin *origin);
int thread_states__find(struct thread_states *states, struct range_scope who, struct task **task);
int thread_states__set_stack(struct thread_states *states, struct range_scope who,
			     struct found_stack stack);
int thread_states__set_last_stack(struct thread_states *states, struct task *task, u32 stack);
int thread_states__finish(struct thread_states *states);

#endif /* __PERF_REQUESTS_STATES_H */
