// SPDX-License-Identifier: GPL-2.0
/* Read the sources of a time line in turns, so that their samples come in one order. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "addr_location.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "machine.h"
#include "multi/timeline.h"
#include "session.h"
#include "time/origin.h"
#include "trace-event.h"

/* If @sample is of a tracepoint, print its fields and return true. */
bool timeline_sample__fprintf_fields(const struct timeline_sample *sample __maybe_unused,
				     FILE *fp __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	struct tep_handle *formats = sample->source->set->session->tevent.pevent;
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	struct perf_sample *fields = sample->sample;
	struct tep_event *format;

	if (attr->type != PERF_TYPE_TRACEPOINT || !fields->raw_data || !formats)
		return false;

	format = tep_find_event(formats, attr->config);
	if (format) {
		event_format__fprintf(format, fields->cpu, fields->raw_data, fields->raw_size, fp);
		return true;
	}
#endif
	return false;
}

static int pass_span(struct thread_states *states, const struct state_span *span)
{
	struct timeline_source *source = container_of(states, struct timeline_source, states);
	struct timeline *tl = source->timeline;
	u64 length = span->time.end - span->time.start;
	struct time_range recorded = span->time, positions = {
		timeline_source__position(source, span->time.start),
		timeline_source__position(source, span->time.end),
	};

	/* Between two recordings the thread may have done anything. */
	if (time_ranges__cut(&source->set->covered, &recorded) < length ||
	    positions.start >= positions.end)
		return 0;

	if (tl->selection &&
	    (!time_selection__meets(tl->selection, &span->who, positions, TIME_LOOK) ||
	     !time_ranges__cut(&time_selection__spec(tl->selection)->ranges, &positions)))
		return 0;
	return tl->sink->span(tl->sink, source, span, positions);
}

static int pass_sample(struct timeline_source *source, struct evsel *evsel,
		       struct perf_sample *sample, u64 position)
{
	struct range_scope who = perf_sample__scope(sample);
	struct time_range moment = { position, position };
	struct timeline *tl = source->timeline;
	struct addr_location al;
	struct timeline_sample out = { source, evsel, sample, &al, .position = position };
	int err = 0;

	if (source->has_states)
		err = thread_states__add_sample(&source->states, evsel, sample);

	/* The sums of --off-cpu have no time. */
	if (err || !time_is_stamp(sample->time) ||
	    (tl->selection && !time_selection__meets(tl->selection, &who, moment, TIME_TAKE)))
		return err;

	timeline__place(&out);
	addr_location__init(&al);
	err = machine__resolve(&source->set->session->machines.host, &al, sample) ? -ENOMEM :
	      tl->sink->sample(tl->sink, &out);
	addr_location__exit(&al);
	return err;
}

static int pass_sideband(struct timeline_source *source, union perf_event *event,
			 struct perf_sample *sample, u64 position)
{
	struct timeline_sink *sink = source->timeline->sink;
	int err = 0;

	if (source->has_states)
		err = thread_states__add_record(&source->states, event, sample);

	switch (event->header.type) {
	case PERF_RECORD_LOST:
		pr_warning_once("WARNING: Records were lost while %s was being recorded.\n",
				source->host->name);
		return err;
	case PERF_RECORD_EXIT:
		if (!err && sink->exit)
			err = sink->exit(sink, source, event->fork.tid, position);
		fallthrough;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
		machine__process_event(&source->set->session->machines.host, event, sample);
		return err;
	default:
		return err;
	}
}

static int pass_record(struct timeline_source *source, u64 position)
{
	struct evlist *evlist = source->set->session->evlist;
	union perf_event *event = source->join.event;
	struct perf_sample sample;
	int err;

	if (event->header.type >= PERF_RECORD_USER_TYPE_START)
		return 0;

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(evlist, event, &sample);
	if (!err && event->header.type == PERF_RECORD_SAMPLE)
		err = pass_sample(source, evlist__event2evsel(evlist, event), &sample, position);
	else if (!err)
		err = pass_sideband(source, event, &sample, position);
	perf_sample__exit(&sample);
	return err;
}

/* Have @source wait with its next record, if it has one. */
static int advance(struct time_heap *turns, struct timeline_source *source)
{
	struct timeline *tl = source->timeline;
	int ret = recording_join__next(&source->join);

	if (ret > 0) {
		struct timed turn = { .order = source - tl->sources, .item = source };

		turn.time = timeline_source__position(source, source->join.time);
		return time_heap__push(turns, turn);
	}

	recording_join__warn(&source->join);
	return ret ?: source->has_states ? thread_states__finish(&source->states) : 0;
}

/* Hand all that timeline__choose() has chosen to @sink. Return: 0 or a negative errno. */
int timeline__read(struct timeline *tl, struct timeline_sink *sink)
{
	struct time_heap turns = {};
	int err = 0;

	tl->sink = sink;
	for (struct timeline_source *s = tl->sources; s < tl->sources + tl->nr_sources; s++) {
		recording_join__init(&s->join, s->set);
		thread_states__init(&s->states, s->set->session);
		s->states.emit = pass_span;
		s->has_states = sink->span && thread_states__are_recorded(s->set->session);
		err = err ?: advance(&turns, s);
	}

	while (!err && turns.nr) {
		struct timed turn = time_heap__pop(&turns);

		err = pass_record(turn.item, turn.time) ?: advance(&turns, turn.item);
	}

	for (struct timeline_source *s = tl->sources; s < tl->sources + tl->nr_sources; s++) {
		recording_join__exit(&s->join);
		thread_states__exit(&s->states);
	}
	time_heap__exit(&turns);
	return err;
}

void timeline__exit(struct timeline *tl)
{
	for (size_t i = 0; i < tl->nr_hosts; i++)
		free(tl->hosts[i].name);
	free(tl->hosts);
	free(tl->sources);
	time_selection__delete(tl->selection);
	recordings__exit(&tl->all);
}
