// SPDX-License-Identifier: GPL-2.0
/*
 * Note in each file of perf record when its switches are complete.
 *
 * A reader cannot work that out. Records need not name their ring, a loss at the
 * end of a file has no notice, and nothing shows that events were disabled.
 * The same look at the rings finds the new threads for the census.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <internal/mmap.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>

#include "clock/feature.h"
#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "intlist.h"
#include "mutex.h"
#include "namespaces.h"
#include "record.h"
#include "requests/census.h"
#include "requests/events.h"
#include "requests/gaps.h"
#include "requests/recorder.h"
#include "session.h"
#include "thread_map.h"
#include "time-utils.h"
#include "time/owning-map.h"

/* No notice of a loss, which has to fit in with the next record, is larger. */
#define NOTICE_SIZE	72

/* A thread that lives for longer than this is still in /proc when its fork is read. */
#define CENSUS_MS	20

/**
 * struct ring - a ring buffer. Only the thread that drains it touches this.
 * @cpu: its CPU, or -1.
 * @latest: the time of the last record that was taken from it, or 0.
 * @start: where the records start that were taken last.
 * @taken: that has happened since gap_recorder__drained().
 * @full: at the position @head, it may have had no room for a record.
 * @head: where the kernel writes next, as of gap_recorder__drained().
 * @freed: if it was @full, it has had room since this time of CLOCK_MONOTONIC.
 * @behind: it has records that were not taken.
 */
struct ring {
	s32	cpu;
	u64	latest;
	u64	start;
	bool	taken;
	bool	full;
	u64	head;
	u64	freed;
	bool	behind;
};

/**
 * struct gap_recorder - the state of a recording.
 * @session: the recording.
 * @has_switches: if not, only its pauses are noted.
 * @has_census: its threads are.
 * @hurries: the rings are drained often, for the sake of that.
 * @siblings: the threads that -t leaves out of their processes.
 * @other_cpus: switches are recorded on only some CPUs.
 * @hides_switches: the tracepoint that gives them has a filter.
 * @hides_wakeups: likewise.
 * @on_exec: the events are enabled as the command starts, which the first record shows.
 * @watched: in the present file, from the first look at the events to the latest.
 * @paused: when they were last seen to be enabled, if one is not; or 0. The second
 *	is only about those that tell states.
 * @pauses: the earlier pauses in this file. Like the last two, these are in CLOCK_MONOTONIC.
 * @ended: the latest look was the last.
 * @previous: the record time at which the watch of the previous file ended, or 0.
 * @lock: is for --threads.
 * @rings: each struct ring, by its struct perf_mmap.
 * @first: the time of the first record.
 * @largest: the size of the largest.
 * @gaps: the losses in this file.
 * @overflows: more of them, whose ends are in CLOCK_MONOTONIC.
 * @census: who the threads are.
 * @failed: memory ran out, so no more notes are written.
 */
struct gap_recorder {
	struct perf_session	*session;
	bool			has_switches;
	bool			has_census;
	bool			hurries;
	struct notes		siblings;
	bool			other_cpus;
	bool			hides_switches;
	bool			hides_wakeups;
	bool			on_exec;
	struct time_range	watched;
	u64			paused[2];
	struct notes		pauses;
	bool			ended;
	u64			previous;
	struct mutex		lock;	/* guards the rest */
	struct hashmap		rings;
	u64			first;
	u16			largest;
	struct notes		gaps;
	struct notes		overflows;
	struct census		census;
	bool			failed;
};

static bool leaves_out_cpus(struct evsel *evsel)
{
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();
	bool some = !perf_cpu_map__has_any_cpu_or_is_empty(evsel->core.cpus) &&
		    perf_cpu_map__nr(evsel->core.cpus) < perf_cpu_map__nr(online);

	perf_cpu_map__put(online);
	return some;
}

static bool is_filtered(const struct evsel *evsel)
{
	return evsel->filter || !list_empty(&evsel->bpf_filters);
}

static int list_siblings(struct gap_recorder *recorder, struct perf_thread_map *recorded)
{
	struct intlist *done = intlist__new(NULL);
	int err = done ? 0 : -ENOMEM;

	for (int i = 0; !err && i < perf_thread_map__nr(recorded); i++) {
		struct nsinfo *task = nsinfo__new(perf_thread_map__pid(recorded, i));
		struct note note = { .kind = NOTE_STATE, RUN_STATE_UNKNOWN, DOUBT_UNFOLLOWED };
		pid_t pid = task ? nsinfo__tgid(task) : 0;
		struct perf_thread_map *all = NULL;

		if (pid && !intlist__add(done, pid))
			all = thread_map__new_by_pid(pid);

		for (int k = 0; !err && all && k < perf_thread_map__nr(all); k++) {
			note.who = (struct range_scope){ pid, perf_thread_map__pid(all, k),
							 RANGE_ANY };
			if (!thread_map__has(recorded, note.who.tid))
				err = notes__add(&recorder->siblings, note);
		}
		perf_thread_map__put(all);
		nsinfo__put(task);
	}
	intlist__delete(done);
	return err;
}

/* For events that are open, and not yet enabled. Return: NULL if no notes will be written. */
struct gap_recorder *gap_recorder__new(struct perf_session *session, struct record_opts *opts,
				       bool for_requests)
{
	struct evsel *evsel = evlist__switch_event(session->evlist);
	struct gap_recorder *recorder;

	recorder = perf_session__clock_map(session) ? zalloc(sizeof(*recorder)) : NULL;
	if (!recorder)
		return NULL;

	recorder->session = session;
	if (evsel) {
		recorder->has_switches = true;
		recorder->other_cpus = leaves_out_cpus(evsel);
		recorder->hides_switches = is_filtered(evsel) && !evsel->core.attr.context_switch;
		recorder->on_exec = target__none(&opts->target) && evsel->core.attr.enable_on_exec;
		recorder->failed = opts->target.tid && list_siblings(recorder, evsel->core.threads);
	}

	recorder->hurries = for_requests || opts->record_namespaces;
	recorder->has_census = recorder->hurries || (evsel && evsel->core.attr.context_switch);
	if (recorder->has_census) {
		evsel = evsel ?: evlist__first(session->evlist);
		recorder->failed |= census__init(&recorder->census, evsel->core.threads,
						 for_requests);
	}
	mutex_init(&recorder->lock);
	owning_map__init(&recorder->rings);

	evlist__for_each_entry(session->evlist, evsel)
		recorder->hides_wakeups |= is_filtered(evsel) &&
					   evsel__sample_role(evsel) == ROLE_WAKEUP;
	return recorder;
}

void gap_recorder__delete(struct gap_recorder *recorder)
{
	if (!recorder)
		return;

	notes__exit(&recorder->siblings);
	notes__exit(&recorder->pauses);
	notes__exit(&recorder->gaps);
	notes__exit(&recorder->overflows);
	census__exit(&recorder->census);
	owning_map__exit(&recorder->rings);
	mutex_destroy(&recorder->lock);
	free(recorder);
}

/* Return: for how many milliseconds the rings may go undrained, or -1 if for any time. */
int gap_recorder__patience(const struct gap_recorder *recorder)
{
	return recorder && recorder->hurries ? CENSUS_MS : -1;
}

static void end_pause(struct gap_recorder *recorder, bool of_states, u64 now)
{
	u64 start = recorder->paused[of_states];
	struct note pause = of_states ? note__gap(DOUBT_PAUSED, RANGE_ANY, start, now) :
					note__of(NOTE_UNSAMPLED, start, now);

	if (start && start < now)
		recorder->failed |= notes__add(&recorder->pauses, pause);
	recorder->paused[of_states] = 0;
}

/**
 * gap_recorder__look - see whether the events are enabled.
 * @recorder: the recorder.
 * @last: the recording is about to end.
 *
 * Call this once they have been started, before anything that may enable or
 * disable them, and before the rings are drained.
 */
void gap_recorder__look(struct gap_recorder *recorder, bool last)
{
	bool disabled[2] = {};
	struct evsel *evsel;
	u64 now;

	if (!recorder || recorder->ended)
		return;

	now = rdclock();
	evlist__for_each_entry(recorder->session->evlist, evsel) {
		disabled[0] |= evsel->disabled;
		disabled[1] |= evsel->disabled && evsel__tells_states(evsel);
	}

	for (int i = 0; i < 2; i++) {
		if (!disabled[i])
			end_pause(recorder, i, now);
		else if (!recorder->paused[i])
			recorder->paused[i] = recorder->watched.end ?: now;
	}

	time_range__widen(&recorder->watched, now);
	recorder->ended = last;
}

/* Records are aligned to a u64, so that much is never split by the end of the ring. */
static const void *word_at(const struct perf_mmap *map, u64 pos)
{
	return map->base + page_size + (pos & map->mask);
}

static u64 time_at(struct gap_recorder *recorder, const struct perf_mmap *map, u64 pos)
{
	const struct perf_event_header *header = word_at(map, pos);
	u64 copy[PERF_SAMPLE_MAX_SIZE / sizeof(u64)], time;

	for (size_t i = 0; i < header->size / sizeof(u64); i++)
		copy[i] = *(const u64 *)word_at(map, pos + i * sizeof(u64));

	return evlist__parse_sample_timestamp(recorder->session->evlist, (void *)copy, &time) ?
	       0 : time;
}

static void add_gap(struct gap_recorder *recorder, const struct ring *ring, enum doubt doubt,
		    u64 start, u64 end)
{
	mutex_lock(&recorder->lock);
	recorder->failed |= notes__add_gap(&recorder->gaps,
					   note__gap(doubt, ring->cpu, start, end));
	mutex_unlock(&recorder->lock);
}

/* The notice of a loss waits for the next record, but the loss ended when the ring was drained. */
static void add_overflow(struct gap_recorder *recorder, const struct ring *ring, u64 start)
{
	mutex_lock(&recorder->lock);
	recorder->failed |= notes__add(&recorder->overflows,
				       note__gap(DOUBT_LOST, ring->cpu, start, ring->freed));
	mutex_unlock(&recorder->lock);
}

/* A program can move to another cgroup between its fork and its exec(). */
static void count_thread(struct gap_recorder *recorder, const struct perf_mmap *map, u64 pos)
{
	const struct perf_event_header *header = word_at(map, pos);
	bool is_fork = header->type == PERF_RECORD_FORK;
	size_t offset = is_fork ? offsetof(struct perf_record_fork, tid) :
				  offsetof(struct perf_record_comm, tid);
	const u32 *tid = word_at(map, pos + offset);

	if (!is_fork &&
	    (header->type != PERF_RECORD_COMM || !(header->misc & PERF_RECORD_MISC_COMM_EXEC)))
		return;

	mutex_lock(&recorder->lock);
	recorder->failed |= census__note(&recorder->census, *tid, time_at(recorder, map, pos));
	mutex_unlock(&recorder->lock);
}

/* A backward ring has its newest record first. */
static void scan_ring(struct gap_recorder *recorder, struct ring *ring, struct perf_mmap *map)
{
	u64 start = map->overwrite ? perf_mmap__read_head(map) : map->prev;
	u64 pos = start, last = start, oldest;
	u16 largest = 0;

	while (pos - start < map->end - start) {
		const struct perf_event_header *header = word_at(map, pos);
		u64 next = pos + header->size;

		if (!header->size)
			break;

		if (header->type == PERF_RECORD_LOST) {
			bool is_oldest = map->overwrite ? next == map->end : pos == start;
			u64 since = is_oldest ? ring->latest :
				    time_at(recorder, map, map->overwrite ? next : last);

			if (ring->full && pos == ring->head)
				add_overflow(recorder, ring, since);
			else
				add_gap(recorder, ring, DOUBT_LOST, since,
					time_at(recorder, map, pos));
		}
		if (recorder->has_census)
			count_thread(recorder, map, pos);
		largest = max(largest, header->size);
		last = pos;
		pos = next;
	}

	oldest = time_at(recorder, map, map->overwrite ? last : start);
	if (map->overwrite && map->end != map->prev) {
		add_gap(recorder, ring, DOUBT_OVERWRITTEN, ring->latest, oldest);
		recorder->on_exec = false;
	}

	mutex_lock(&recorder->lock);
	recorder->largest = max(recorder->largest, largest);
	recorder->first = min(recorder->first ?: oldest, oldest);
	mutex_unlock(&recorder->lock);

	ring->latest = time_at(recorder, map, map->overwrite ? start : last);
	ring->start = start;
	ring->taken = true;
}

static struct ring *ring_of(struct gap_recorder *recorder, const struct perf_mmap *map)
{
	struct ring *ring = owning_map__get(&recorder->rings, (long)map, sizeof(*ring));

	if (ring)
		ring->cpu = map->cpu.cpu;
	else
		recorder->failed = true;
	return ring;
}

/*
 * Call this from the callback of perf_mmap__push(), while the kernel cannot yet
 * reuse the data. If that comes in two pieces, both are scanned with the second.
 */
void gap_recorder__scan(struct gap_recorder *recorder, struct perf_mmap *map)
{
	struct ring *ring;

	if (!recorder || !(recorder->has_switches || recorder->has_census) ||
	    map->start != map->end)
		return;

	mutex_lock(&recorder->lock);
	ring = ring_of(recorder, map);
	mutex_unlock(&recorder->lock);
	if (ring)
		scan_ring(recorder, ring, map);
}

/* Call this after perf_mmap__push(). A ring that was full until then may have lost more. */
void gap_recorder__drained(struct gap_recorder *recorder, struct perf_mmap *map)
{
	struct ring *ring;
	u64 head;

	if (!recorder || !recorder->has_switches || map->overwrite)
		return;

	head = map->base ? perf_mmap__read_head(map) : map->prev;

	mutex_lock(&recorder->lock);
	ring = ring_of(recorder, map);
	if (ring) {
		ring->full &= head == ring->head;
		if (ring->taken &&
		    head - ring->start + recorder->largest + NOTICE_SIZE > (u64)map->mask) {
			ring->full = true;
			ring->freed = rdclock();
		}
		ring->behind = map->flush > 1 && head != map->prev;
		ring->head = head;
		ring->taken = false;
	}
	mutex_unlock(&recorder->lock);
}

static u64 record_time(struct gap_recorder *recorder, u64 mono)
{
	return clock_map__time_of(perf_session__clock_map(recorder->session), CLOCK_MONOTONIC,
				  mono);
}

static int list_notes(struct gap_recorder *recorder, struct notes *notes)
{
	u64 start = record_time(recorder, recorder->watched.start);
	u64 end = record_time(recorder, recorder->watched.end);
	struct hashmap *rings = &recorder->rings;
	struct hashmap_entry *entry;
	size_t bucket;
	int err;

	notes__for_each(&recorder->pauses, pause) {
		pause->time.start = record_time(recorder, pause->time.start);
		pause->time.end = record_time(recorder, pause->time.end);
	}
	if (!recorder->has_switches)
		return notes__append(notes, &recorder->pauses);

	if (recorder->on_exec && !recorder->previous)
		start = min(recorder->first ?: end, end);

	hashmap__for_each_entry(rings, entry, bucket) {
		const struct ring *ring = entry->pvalue;

		if (ring->behind)
			add_gap(recorder, ring, DOUBT_LOST, ring->latest, end);
		else if (ring->full)
			add_overflow(recorder, ring, ring->latest);
	}

	notes__for_each(&recorder->overflows, gap) {
		gap->time.end = record_time(recorder, gap->time.end);
		recorder->failed |= notes__add_gap(&recorder->gaps, *gap);
	}

	err = notes__append(notes, &recorder->gaps);
	if (recorder->previous)
		err = err ?: notes__add(notes, note__of(NOTE_BRIDGE, recorder->previous, start));
	if (recorder->other_cpus)
		err = err ?: notes__add(notes, note__gap(DOUBT_OTHER_CPUS, GAP_OTHER_CPUS,
							 recorder->previous ?: start, end));
	if (recorder->hides_switches)
		err = err ?: notes__add(notes, note__gap(DOUBT_MISSING, RANGE_ANY,
							 recorder->previous ?: start, end));
	if (recorder->hides_wakeups)
		err = err ?: notes__add(notes, note__of(NOTE_FILTERED, start, end));

	notes__for_each(&recorder->siblings, sibling)
		sibling->time = (struct time_range){ recorder->previous ?: start, end };

	/* This comes last, so that a file which is cut short does not claim too much. */
	recorder->previous = end;
	return err ?: notes__append(notes, &recorder->pauses) ?:
	       notes__append(notes, &recorder->siblings) ?:
	       notes__add(notes, note__of(NOTE_WATCHED, start, end));
}

struct output {
	struct perf_data	*data;
	size_t			size;
};

static int write_record(void *arg, union perf_event *event)
{
	struct output *out = arg;

	if (perf_data__write(out->data, event, event->header.size) < 0) {
		pr_err("failed to write when switches were recorded, error: %m\n");
		return -EIO;
	}
	out->size += event->header.size;
	return 0;
}

/* As a file ends, after its last clock snapshot. Return: the bytes written. */
size_t gap_recorder__write(struct gap_recorder *recorder)
{
	struct output out = { recorder ? recorder->session->data : NULL, 0 };
	struct notes notes = {};

	if (!recorder || !recorder->watched.end)
		return 0;

	for (int i = 0; i < 2; i++) {
		bool goes_on = recorder->paused[i];

		end_pause(recorder, i, recorder->watched.end);
		recorder->paused[i] = goes_on ? recorder->watched.end : 0;
	}
	if (!list_notes(recorder, &notes) && !recorder->failed &&
	    !census__write(&recorder->census, write_record, &out))
		notes__write(&notes, write_record, &out);
	if (!recorder->ended)
		recorder->failed |= census__renew(&recorder->census);

	/* Until now, some rings were being drained into this file. */
	recorder->watched.start = rdclock();
	recorder->watched.end = recorder->watched.start;
	notes__exit(&recorder->pauses);
	notes__exit(&recorder->gaps);
	notes__exit(&recorder->overflows);
	notes__exit(&notes);
	return out.size;
}
