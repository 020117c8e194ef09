// SPDX-License-Identifier: GPL-2.0
/*
 * A time line in the Trace Event format. Each host is a group. A thread has one
 * track for its stacks, and one for its states.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "addr_location.h"
#include "callchain.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "machine.h"
#include "multi/timeline.h"
#include "multi/trace-json.h"
#include "period/streams.h"
#include "requests/frames.h"
#include "requests/stacks.h"
#include "session.h"
#include "strbuf.h"
#include "thread.h"
#include "time/calendar.h"
#include "time/owning-map.h"

/* Above any thread id. The tracks of a thread differ by multiples of it. */
#define TRACK_STRIDE	10000000ULL

/* Perfetto takes the thread id 0 for that of the process. */
#define IDLE_TRACK	(TRACK_STRIDE - 1)

/**
 * struct row - what is drawn for a thread.
 * @stacks: the track of its stacks.
 * @name: its command and its ids, if they are known.
 * @frames: the frames that are open, from the outermost; each ends in a NUL.
 * @since: the position of its latest sample.
 * @until: the position at which that sample ends, if no other follows.
 * @undrawn: how much longer it has run than its slices show, or less than 0.
 */
struct row {
	struct trace_track	stacks;
	char			name[64];
	struct strbuf		frames;
	u64			since;
	u64			until;
	s64			undrawn;
};

/**
 * struct json_sink - the state of the output.
 * @sink: the callbacks.
 * @tl: the time line.
 * @json: the file.
 * @rows: for each source, each struct row by thread id.
 * @frames: those of the present sample, as in a row.
 * @drawing: the source whose states are being drawn.
 * @named: the ids of its threads whose track of states has a name.
 * @widest: for each host, its widest bound.
 */
struct json_sink {
	struct timeline_sink	sink;
	struct timeline		*tl;
	struct trace_json	json;
	struct hashmap		*rows;
	struct strbuf		frames;
	struct timeline_source	*drawing;
	struct hashmap		named;
	u64			*widest;
};

static struct trace_track track_of(const struct json_sink *out,
				   const struct timeline_source *source, u64 number)
{
	return (struct trace_track){
		source->host - out->tl->hosts + 1, number + 2 * TRACK_STRIDE * source->number
	};
}

static struct row *row_of(struct json_sink *out, struct timeline_source *source, s32 tid)
{
	struct hashmap *rows = &out->rows[source - out->tl->sources];
	struct thread *thread = machine__find_thread(&source->set->session->machines.host, -1, tid);
	struct row *row;

	if (!hashmap__find(rows, tid, &row)) {
		row = zalloc(sizeof(*row));
		if (!row || hashmap__add(rows, tid, row)) {
			zfree(&row);
			goto out;
		}
		row->stacks = track_of(out, source, (u32)tid ?: IDLE_TRACK);
		strbuf_init(&row->frames, 0);
	}

	/* After its exit a thread runs on for a moment, without a name. */
	if (!tid)
		strcpy(row->name, "idle");
	else if (thread && thread__comm_set(thread))
		scnprintf(row->name, sizeof(row->name), "%s %d/%d", thread__comm_str(thread),
			  thread__pid(thread), tid);
out:
	thread__put(thread);
	return row;
}

/* End the frames of @row after its first @keep bytes, from the innermost. */
static void close_frames(struct json_sink *out, struct row *row, size_t keep, u64 position)
{
	struct strbuf *frames = &row->frames;

	row->since = max(row->since, position);
	while (frames->len > keep) {
		char *nul = memrchr(frames->buf, '\0', frames->len - 1);

		frames->len = nul ? nul + 1 - frames->buf : 0;
		trace_json__event(&out->json, 'E', row->stacks, row->since,
				  frames->buf + frames->len);
	}
}

static void finish_row(struct json_sink *out, struct row *row)
{
	close_frames(out, row, 0, row->until);
	strbuf_release(&row->frames);

	if (*row->name)
		trace_json__name(&out->json, "thread_name", row->stacks, row->name);
}

/*
 * The stacks come from the first event that samples a thread as it runs, and from
 * any that count the same for another kind of CPU or privilege. Others are marks.
 */
static bool has_stacks(const struct timeline_sample *sample)
{
	struct evsel *evsel;

	evlist__for_each_entry(sample->source->set->session->evlist, evsel) {
		if (evsel__samples_running(evsel))
			return evsel__samples_running(sample->evsel) &&
			       evsel__counts_alike(evsel, sample->evsel);
	}
	return false;
}

/* The usual time between two samples. If the period is not a time, assume a millisecond. */
static u64 interval_of(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (attr->freq && attr->sample_freq)
		return NSEC_PER_SEC / attr->sample_freq;
	return evsel__is_clock(evsel) ? attr->sample_period : NSEC_PER_MSEC;
}

/*
 * The previous sample lasts for as long as its thread has run since, which a clock's
 * period tells. A short gap is drawn over, and a later slice makes up for it.
 */
static void end_previous(struct json_sink *out, struct row *row,
			 const struct timeline_sample *sample)
{
	struct evsel *evsel = sample->evsel;
	s64 gap = sample->position - min(sample->position, row->since);
	s64 interval = interval_of(evsel);
	u64 period = sample->sample->period;

	if (!evsel__is_clock(evsel) || evsel__weights_unknown(evsel) ||
	    evsel__came_late(evsel, period))
		row->undrawn = interval;
	else
		row->undrawn = min(row->undrawn, interval) + period;

	if (gap > row->undrawn + interval / 2) {
		gap = max_t(s64, row->undrawn, 0);
		close_frames(out, row, 0, row->since + gap);
	}
	row->undrawn -= gap;
}

static int draw_stack(struct json_sink *out, struct row *row, const struct timeline_sample *sample)
{
	const struct strbuf *frames = &out->frames;
	size_t same = 0;

	end_previous(out, row, sample);

	while (same < min(frames->len, row->frames.len) &&
	       !strcmp(frames->buf + same, row->frames.buf + same))
		same += strlen(frames->buf + same) + 1;

	close_frames(out, row, same, sample->position);
	for (size_t i = same; i < frames->len; i += strlen(frames->buf + i) + 1)
		trace_json__event(&out->json, 'B', row->stacks, row->since, frames->buf + i);

	row->until = row->since + interval_of(sample->evsel);
	return strbuf_add(&row->frames, frames->buf + same, frames->len - same);
}

static int draw_mark(struct json_sink *out, struct row *row, const struct timeline_sample *sample)
{
	struct strbuf *frames = &out->frames;
	char *fields = NULL;
	size_t size;
	FILE *fp = open_memstream(&fields, &size);

	if (!fp)
		return -ENOMEM;

	timeline_sample__fprintf_fields(sample, fp);
	fclose(fp);

	for (size_t i = 0; i + 1 < frames->len; i++)
		frames->buf[i] = frames->buf[i] ?: ';';

	trace_json__event(&out->json, 'i', row->stacks, sample->position,
			  evsel__name(sample->evsel));
	trace_json__arg(&out->json, "stack", frames->buf);
	if (fields && *fields)
		trace_json__arg(&out->json, "fields", fields);
	free(fields);
	return 0;
}

static int add_sample(struct timeline_sink *sink, const struct timeline_sample *sample)
{
	struct json_sink *out = container_of(sink, struct json_sink, sink);
	u64 *widest = &out->widest[sample->source->host - out->tl->hosts];
	bool is_stack = has_stacks(sample);
	s32 tid = sample->sample->tid;
	struct row *row;
	size_t kernel;

	if (sample->trust == DATE_SYNCHRONIZED)
		*widest = max(*widest, sample->bound);

	/* The idle tasks of all CPUs are thread 0, so their stacks would not nest. */
	if (is_stack && tid <= 0)
		return 0;

	row = row_of(out, sample->source, max(tid, 0));
	if (!row ||
	    evsel__list_frames(sample->evsel, sample->sample, sample->al, &out->frames, &kernel))
		return -ENOMEM;

	return is_stack ? draw_stack(out, row, sample) : draw_mark(out, row, sample);
}

/* Return: the track of the states of @who, which is named after @thread if that is not NULL. */
static struct trace_track states_track(struct json_sink *out, struct timeline_source *source,
				       struct range_scope who, const struct task *thread)
{
	struct trace_track track = track_of(out, source, who.tid + TRACK_STRIDE);
	char name[64];

	if (out->drawing != source)
		hashmap__clear(&out->named);
	out->drawing = source;

	if (thread && *thread->comm && !hashmap__add(&out->named, who.tid, 0L)) {
		scnprintf(name, sizeof(name), "%s %d/%d states", thread->comm, who.pid, who.tid);
		trace_json__name(&out->json, "thread_name", track, name);
	}
	return track;
}

static int add_phase(struct timeline_sink *sink, struct timeline_source *source,
		     const struct phase *phase, struct time_range positions)
{
	static const char * const names[] = {
		[RUN_STATE_RUNNING]	= "running",
		[RUN_STATE_RUNNABLE]	= "runnable",
		[RUN_STATE_BLOCKED]	= "blocked",
		[RUN_STATE_UNKNOWN]	= "unknown",
	};
	struct json_sink *out = container_of(sink, struct json_sink, sink);
	const struct task *waker;
	struct trace_track track;

	/* Most threads of a machine sleep through a recording, and would only fill the screen. */
	if (phase->doubt == DOUBT_IDLE)
		return 0;

	track = states_track(out, source, phase->who, phase->thread);
	trace_json__slice(&out->json, track, positions.start, positions.end, names[phase->state]);
	if (phase->doubt)
		trace_json__arg(&out->json, "why", doubt__text(phase->doubt));
	if (phase->stack)
		trace_json__arg(&out->json, "stack", stacks__text(source->stacks, phase->stack));

	if (phase->link != LINK_WAKER ||
	    positions.end != timeline_source__position(source, phase->time.end))
		return 0;

	waker = source->states.tasks[phase->other];
	if (waker->who.tid > 0)
		trace_json__arrow(&out->json, states_track(out, source, waker->who, waker), track,
				  positions.end, "wakes");
	return 0;
}

static int forget_thread(struct timeline_sink *sink, struct timeline_source *source, s32 tid,
			 u64 position)
{
	struct json_sink *out = container_of(sink, struct json_sink, sink);
	struct row *row;

	if (hashmap__delete(&out->rows[source - out->tl->sources], tid, NULL, &row)) {
		row->until = min(row->until, position);
		finish_row(out, row);
		free(row);
	}
	return 0;
}

static void name_hosts(struct json_sink *out)
{
	for (size_t i = 0; i < out->tl->nr_hosts; i++) {
		const struct timeline_host *host = &out->tl->hosts[i];
		struct trace_track group = { i + 1, 0 };
		char name[512];

		if (host->nr_samples[DATE_UNSYNCHRONIZED] || !host->nr_samples[DATE_SYNCHRONIZED] ||
		    host->nr_samples[DATE_UNKNOWN])
			scnprintf(name, sizeof(name), "%s (not %ssynchronized)", host->name,
				  host->nr_samples[DATE_UNSYNCHRONIZED] ? "" : "known to be ");
		else
			scnprintf(name, sizeof(name), "%s (+-%" PRIu64 " us)", host->name,
				  (u64)DIV_ROUND_UP(out->widest[i], NSEC_PER_USEC));
		trace_json__name(&out->json, "process_name", group, name);
	}
}

/* Slices on one track must not overlap, so each range takes the lane that was free first. */
static int draw_ranges(struct json_sink *out, struct time_range shown)
{
	const struct time_ranges *ranges = &time_selection__spec(out->tl->selection)->ranges;
	struct trace_track lane = { out->tl->nr_hosts + 1, 0 };
	struct time_heap starts = {}, lanes = {};
	int err = 0;

	for (u32 i = 0; !err && i < ranges->nr; i++) {
		struct time_range range = ranges->range[i];

		if (range.end >= shown.start && range.start <= shown.end)
			err = time_heap__push(&starts, (struct timed){ range.start, i, NULL });
	}
	if (starts.nr)
		trace_json__name(&out->json, "process_name", lane, "ranges");

	while (!err && starts.nr) {
		u32 number = time_heap__pop(&starts).order;
		struct time_range range = ranges->range[number];

		range.end = min(range.end, shown.end);
		if (lanes.nr && lanes.entry->time <= range.start) {
			lane.tid = time_heap__pop(&lanes).order;
		} else {
			lane.tid = lanes.nr + 1;
			trace_json__name(&out->json, "thread_name", lane, "ranges");
		}
		trace_json__slice(&out->json, lane, range.start, range.end,
				  time_selection__label(out->tl->selection, number));
		err = time_heap__push(&lanes, (struct timed){ range.end, lane.tid, NULL });
	}
	time_heap__exit(&starts);
	time_heap__exit(&lanes);
	return err;
}

static int draw(struct json_sink *out, struct time_range shown)
{
	int err;

	for (size_t i = 0; i < out->tl->nr_sources; i++)
		owning_map__init(&out->rows[i]);
	owning_map__init(&out->named);

	callchain_param.order = ORDER_CALLER;
	err = out->tl->selection ? draw_ranges(out, shown) : 0;
	err = err ?: timeline__read(out->tl, &out->sink);

	for (struct hashmap *rows = out->rows; rows < out->rows + out->tl->nr_sources; rows++) {
		struct hashmap_entry *entry;
		size_t bucket;

		hashmap__for_each_entry(rows, entry, bucket)
			finish_row(out, entry->pvalue);
		owning_map__exit(rows);
	}
	hashmap__clear(&out->named);
	name_hosts(out);
	return err;
}

/* Return: 0, -ENOMEM, or an error that has been reported. @fp has any failure to write. */
int timeline__write_json(struct timeline *tl, FILE *fp)
{
	struct json_sink out = {
		.sink	= { add_sample, add_phase, forget_thread },
		.tl	= tl,
		.frames	= STRBUF_INIT,
	};
	struct time_range shown = tl->extent;
	char date[48];
	int err;

	if (tl->selection)
		time_ranges__cut(&time_selection__spec(tl->selection)->ranges, &shown);
	if (shown.end - shown.start > (u64)TRACE_JSON_MAX_DAYS * SEC_PER_DAY * NSEC_PER_SEC) {
		pr_err("The time line is longer than %d days, so a viewer would lose its nanoseconds. Use --time, or --offset for a wrong clock.\n",
		       TRACE_JSON_MAX_DAYS);
		return -EINVAL;
	}

	shown.start -= shown.start % NSEC_PER_SEC;
	timeline__scnprintf(tl, shown.start, date, sizeof(date));
	err = trace_json__open(&out.json, fp, shown.start, date);
	if (err)
		return err;

	out.rows = calloc(tl->nr_sources, sizeof(*out.rows));
	out.widest = calloc(tl->nr_hosts, sizeof(*out.widest));
	err = out.rows && out.widest ? draw(&out, shown) : -ENOMEM;

	trace_json__close(&out.json);
	strbuf_release(&out.frames);
	free(out.rows);
	free(out.widest);
	return err;
}
