// SPDX-License-Identifier: GPL-2.0
/* Read the sources of a time line in turns, so that their samples come in one order. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "addr_location.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "machine.h"
#include "multi/timeline.h"
#include "requests/frames.h"
#include "requests/stacks.h"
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

static bool wants(struct thread_states *states, struct time_range times)
{
	struct timeline_source *source = container_of(states, struct timeline_source, states);

	return !source->host->selection ||
	       time_selection__meets(source->host->selection, NULL,
				     timeline_source__positions(source, times), TIME_LOOK);
}

static int pass_phase(struct phase_reader *reader, const struct phase *phase)
{
	struct timeline_source *source = container_of(reader, struct timeline_source, phases);
	struct time_selection *selection = source->host->selection;
	struct timeline_sink *sink = source->timeline->sink;
	struct time_range positions = {
		timeline_source__position(source, max(phase->time.start, reader->extent.start)),
		timeline_source__position(source, min(phase->time.end, reader->extent.end)),
	};

	if (positions.start >= positions.end || phase->doubt == DOUBT_NO_THREAD ||
	    phase->who.tid <= 0)
		return 0;

	if (selection && (!time_selection__meets(selection, &phase->who, positions, TIME_LOOK) ||
			  !time_ranges__cut(&time_selection__spec(selection)->ranges, &positions)))
		return 0;
	return sink->phase(sink, source, phase, positions);
}

static int pass_sample(struct timeline_source *source, struct evsel *evsel,
		       struct perf_sample *sample, u64 position)
{
	struct range_scope who = perf_sample__scope(sample);
	struct time_selection *selection = source->host->selection;
	struct time_range moment = { position, position };
	struct timeline *tl = source->timeline;
	struct addr_location al;
	struct timeline_sample out = { source, evsel, sample, &al, .position = position };
	int err;

	/* The sums of --off-cpu have no time. */
	if (!time_is_stamp(sample->time) ||
	    (selection && !time_selection__meets(selection, &who, moment, TIME_TAKE)))
		return 0;

	timeline__place(&out);
	addr_location__init(&al);
	err = machine__resolve(&source->set->session->machines.host, &al, sample) ? -ENOMEM :
	      tl->sink->sample(tl->sink, &out);
	addr_location__exit(&al);
	return err;
}

static int pass_sideband(struct timeline_source *source, union perf_event *event, u64 position)
{
	struct timeline_sink *sink = source->timeline->sink;
	int err = 0;

	if (event->header.type == PERF_RECORD_LOST)
		pr_warning_once("WARNING: Records were lost while %s was being recorded.\n",
				source->host->name);
	if (event->header.type == PERF_RECORD_EXIT && sink->exit)
		err = sink->exit(sink, source, event->fork.tid, position);
	if (source->stacks)
		return err ?: stacks__follow_maps(source->stacks, event);
	return err ?: perf_session__follow_maps(source->set->session, event);
}

static int pass_record(struct timeline_source *source, u64 position)
{
	struct perf_session *session = source->set->session;
	union perf_event *event = source->join.event;
	struct event_origin origin = perf_session__origin(session, event);
	struct perf_sample sample;
	int err = 0;

	if (source->has_states)
		err = stacks__name_wait(source->stacks, &source->states, event, &origin) ?:
		      thread_states__add(&source->states, event, &origin);
	if (err || event->header.type != PERF_RECORD_SAMPLE)
		return err ?: pass_sideband(source, event, position);

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(session->evlist, event, &sample) ?:
	      pass_sample(source, evlist__event2evsel(session->evlist, event), &sample, position);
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
	if (ret || !source->has_states)
		return ret;
	return thread_states__finish(&source->states) ?:
	       thread_states__replay(&source->states, &source->phases);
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
		s->states.wants = wants;
		s->phases.take = pass_phase;
		if (!err && s->has_states) {
			s->stacks = stacks__new(s->set->session, INT_MAX, /*brief=*/false);
			err = s->stacks ? recording_set__notes(s->set, &s->states.notes) : -ENOMEM;
		}
		err = err ?: advance(&turns, s);
	}

	while (!err && turns.nr) {
		struct timed turn = time_heap__pop(&turns);

		err = pass_record(turn.item, turn.time) ?: advance(&turns, turn.item);
	}

	for (struct timeline_source *s = tl->sources; s < tl->sources + tl->nr_sources; s++) {
		recording_join__exit(&s->join);
		thread_states__exit(&s->states);
		stacks__delete(s->stacks);
	}
	time_heap__exit(&turns);
	return err;
}

void timeline__exit(struct timeline *tl)
{
	for (size_t i = 0; i < tl->nr_hosts; i++) {
		if (tl->hosts[i].selection != tl->selection)
			time_selection__delete(tl->hosts[i].selection);
		free(tl->hosts[i].name);
	}
	free(tl->hosts);
	free(tl->sources);
	time_selection__delete(tl->selection);
	recordings__exit(&tl->all);
}
