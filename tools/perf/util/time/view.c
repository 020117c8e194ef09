// SPDX-License-Identifier: GPL-2.0
/*
 * Set up --time and --clock for a session.
 *
 * Records keep their own time stamps, by which they are sorted and matched with
 * hardware traces. A stamp is converted only to be shown or to be compared with
 * a range, so a range selects exactly the samples that are shown inside it.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "auxtrace.h"
#include "clock/feature.h"
#include "data.h"
#include "debug.h"
#include "evlist.h"
#include "off_cpu.h"
#include "session.h"
#include "time-utils.h"
#include "time/file.h"
#include "time/identity.h"
#include "time/state.h"
#include "time/task-scan.h"

static const struct time_clock record_clock;

static bool is_pipe(const struct time_view *view)
{
	return perf_data__is_pipe(view->session->data);
}

static bool in_percent(const struct time_view *view)
{
	return view->opts.time_str && !view->opts.file && strchr(view->opts.time_str, '%');
}

static int parse_percent(struct time_view *view, struct time_spec *spec)
{
	struct perf_time_interval *slices;
	int size, nr, err;

	err = perf_time__parse_for_ranges(view->opts.time_str, view->session, &slices, &size, &nr);
	if (err)
		return err;

	for (int i = 0; !err && i < nr; i++)
		err = time_ranges__add(&spec->ranges, slices[i].start, slices[i].end);
	free(slices);
	return err;
}

/* Before the view is ready, this only looks for typing errors. */
static int parse_times(struct time_view *view, struct time_clock clock, struct time_spec *spec)
{
	const struct clock_map *map = perf_session__clock_map(view->session);
	struct time_context context = {
		.wall		= time_clock__bounds(TIME_CLOCK_WALL, view->session),
		.clock		= time_clock__bounds(clock, view->session),
		.unfinished	= !view->state->ready,
		.named		= view->opts.clock.set,
		.relative	= view->opts.reltime,
		.cycles		= time_view__in_cycles(view),
	};

	if (map && !perf_time__sample_bounds(view->session).end)
		context.unfinished = is_pipe(view) || map->pair_only;

	return time_opts__to_spec(&view->opts, &context, !view->state->ready, spec);
}

static int count_from_first_sample(struct time_view *view, struct time_ranges *ranges)
{
	u64 origin = perf_time__sample_bounds(view->session).start;

	if (!origin) {
		ui__error("--time cannot count from the first sample, as the recording does not say when that is.\n"
			  "Record to a file, without -B or -N; with --buildid-all, add --timestamp-boundary.\n");
		return -EINVAL;
	}

	origin = time_clock__convert(&view->state->range_clock, origin);
	for (u32 i = 0; i < ranges->nr; i++) {
		ranges->range[i].start = time__later(ranges->range[i].start, origin);
		ranges->range[i].end = time__later(ranges->range[i].end, origin);
	}
	return 0;
}

/* Parse --time, and settle the clock of its ranges. */
static int read_ranges(struct time_view *view, struct time_spec *spec)
{
	struct time_clock *clock = &view->state->range_clock;
	int err;

	if (in_percent(view))
		return parse_percent(view, spec);

	*clock = view->opts.clock;
	err = time_clock__bind(clock, view->session) ?: parse_times(view, *clock, spec);
	if (err)
		return err;

	if (spec->wall) {
		*clock = TIME_CLOCK_WALL;
		return time_clock__bind(clock, view->session);
	}
	return view->opts.reltime ? count_from_first_sample(view, &spec->ranges) : 0;
}

static int check_scopes(const struct time_view *view)
{
	const struct time_selection *selection = view->state->selection;
	struct evlist *evlist = view->session->evlist;
	u64 type = evlist ? __evlist__combined_sample_type(evlist) : 0;

	if (time_selection__any_names(selection, RANGE_CPU) && !(type & PERF_SAMPLE_CPU)) {
		ui__error("%s has cpu=, but the samples do not name their CPU. Record with --sample-cpu.\n",
			  view->opts.file->name);
		return -EINVAL;
	}
	if (time_selection__any_names(selection, RANGE_PID | RANGE_TID) &&
	    !(type & PERF_SAMPLE_TID)) {
		ui__error("%s has pid= or tid=, but the samples do not name their thread.\n",
			  view->opts.file->name);
		return -EINVAL;
	}
	return 0;
}

/* This needs all snapshots, which a pipe has only at its end. */
static int check_steps(struct time_view *view)
{
	return time_inverse__find_steps(&view->state->inverse) ?: time_view__refuse_repeats(view);
}

static u64 to_range_clock(const void *clock, u64 time)
{
	return time_clock__convert(clock, time);
}

static int list_tasks(struct time_view *view, struct task_table *table)
{
	const struct time_file *file = view->opts.file;

	table->convert = to_range_clock;
	table->arg = &view->state->range_clock;
	if (!time_file__needs_tasks(file, view->session->evlist))
		return 0;
	if (view->opts.list_tasks)
		return view->opts.list_tasks(view, table);
	if (perf_data__can_reread(view->session->data))
		return perf_data__scan_tasks(view->session->data, table);
	if (!time_file__needs_tasks(file, NULL))
		return 0;

	ui__error("%s has comm=, cgroup= or pidns=, but a stream cannot be searched for those tasks. Save the recording to a file.\n",
		  file->name);
	return -EINVAL;
}

/* Give the ranges of a file their tasks. The ids of another host say nothing about this one. */
static int select_here(struct time_view *view, struct time_spec *spec)
{
	const char *host = view->session->header.env.hostname;
	const struct time_file *file = view->opts.file;
	struct range_scope *scopes = calloc(file->nr, sizeof(*scopes));
	struct time_selection **selection = &view->state->selection;
	struct identity identity;
	int err;

	identity__init(&identity, file);
	err = scopes ? list_tasks(view, &identity.tasks) : -ENOMEM;
	for (u32 i = 0; !err && i < file->nr; i++) {
		scopes[i] = RANGE_SCOPE_ANY;
		if (host && file->lines[i].host && !time_line__is_of_host(&file->lines[i], host))
			pr_warning_once("The recording is of %s, so ranges with host=%s have all of its tasks.\n",
					host, file->lines[i].host);
		else
			err = identity__resolve(&identity, i, spec->ranges.range[i], &scopes[i]);
	}

	if (err) {
		time_spec__exit(spec);
	} else {
		*selection = time_selection__new(spec, file, scopes);
		err = *selection ? identity__fill_sets(&identity, *selection) : -ENOMEM;
	}
	identity__exit(&identity);
	free(scopes);
	return err;
}

static int select_ranges(struct time_view *view)
{
	struct evlist *evlist = view->session->evlist;
	struct time_state *state = view->state;
	struct time_spec spec = {};
	int err = read_ranges(view, &spec);

	if (err) {
		time_spec__exit(&spec);
		return err;
	}

	if (view->opts.file)
		err = select_here(view, &spec);
	else
		state->selection = time_selection__new(&spec, NULL, NULL);
	if (err || !state->selection)
		return err ?: -ENOMEM;

	state->off_cpu = evlist ? evlist__find_evsel_by_str(evlist, OFFCPU_EVENT) : NULL;
	state->inverse = (struct time_inverse){
		.clock	= &state->range_clock,
		.ranges	= &time_selection__spec(state->selection)->ranges,
		.pipe	= is_pipe(view),
	};
	return check_scopes(view) ?: is_pipe(view) ? 0 : check_steps(view);
}

/*
 * Settle the clocks and the ranges, once. That is done as a file is opened. A
 * pipe brings its clocks as records, so it waits until it is asked about a time.
 *
 * Return: 0, or an error that has been reported.
 */
int time_view__prepare(struct time_view *view)
{
	struct time_state *state = view->state;

	if (!state || state->ready)
		return view->err;

	state->ready = true;
	state->shown = view->opts.tod ? TIME_CLOCK_WALL : view->opts.clock;
	view->err = time_clock__bind(&state->shown, view->session);
	if (!view->err && view->opts.time_str)
		view->err = select_ranges(view);
	return view->err;
}

/**
 * time_view__open - open a recording, and apply --time and --clock to it.
 * @view: holds the options, and must outlive the session.
 * @data: as for perf_session__new().
 * @tool: likewise.
 *
 * Return: the session, or an ERR_PTR() whose cause has been reported.
 */
struct perf_session *time_view__open(struct time_view *view, struct perf_data *data,
				     struct perf_tool *tool)
{
	const struct time_file *file = view->opts.file;
	struct perf_session *session;
	int err;

	if (file && !strcmp(view->opts.time_str, "@-") && data->path && !strcmp(data->path, "-")) {
		pr_err("The time ranges and the recording cannot both come from standard input.\n");
		return ERR_PTR(-EINVAL);
	}

	session = perf_session__new(data, tool);
	if (IS_ERR(session))
		return session;

	err = time_view__attach(view, session);
	if (!err)
		return session;

	perf_session__delete(session);
	return ERR_PTR(err);
}

/* The second half of time_view__open(), for a session that is open already. */
int time_view__attach(struct time_view *view, struct perf_session *session)
{
	struct time_spec spec = {};
	int err;

	*view = (struct time_view){ .opts = view->opts, .session = session };
	session->view = view;
	if (!time_opts__are_used(&view->opts))
		return 0;

	if (view->opts.tod && view->opts.clock.set && view->opts.clock.id != CLOCK_REALTIME) {
		pr_err("You cannot specify both --tod and a --clock other than real.\n");
		return -EINVAL;
	}

	view->state = zalloc(sizeof(*view->state));
	if (!view->state)
		return -ENOMEM;
	if (!is_pipe(view) || in_percent(view))
		return time_view__prepare(view);

	/* The clocks of a pipe are yet to come, but a typing error need not wait. */
	err = view->opts.time_str ? parse_times(view, view->opts.clock, &spec) : 0;
	time_spec__exit(&spec);
	return err;
}

/* Give the session of @view a second one, with the ranges of @versus. The caller closes it. */
int time_view__attach_versus(struct time_view *other, struct time_view *view,
			     const struct time_opts *versus)
{
	int err;

	other->opts = view->opts;
	other->opts.time_str = versus->time_str;
	other->opts.file = versus->file;
	other->opts.name = "--versus";
	err = time_view__attach(other, view->session);
	view->session->view = view;
	return err;
}

void time_view__close(struct time_view *view)
{
	struct time_state *state = view ? view->state : NULL;

	if (state) {
		if (state->decoded)
			itrace_synth_opts__clear_time_range(view->session->itrace_synth_opts);
		free(state->decoded);
		time_inverse__exit(&state->inverse);
		time_selection__delete(state->selection);
		*state = (struct time_state){ .ready = true, .shown = state->shown };

		/* To go on converting, the view keeps the session's map until perf exits. */
		if (view->opts.outlives && state->shown.set)
			view->session->header.env.clock.map = NULL;
		else
			zfree(&state);
	}
	if (view)
		*view = (struct time_view){ .opts = view->opts, .state = state };
}

/* The session is about to be processed. Spare the AUX decoders what is not wanted. */
int time_view__start(struct time_view *view)
{
	struct time_state *state = view ? view->state : NULL;
	const struct time_ranges *spans;
	int err;

	if (!state || !state->selection || !view->session->itrace_synth_opts || state->decoded)
		return 0;

	spans = &state->inverse.spans;
	err = time_inverse__update(&state->inverse);
	if (err || !spans->nr_spans)
		return err;

	state->decoded = calloc(spans->nr_spans, sizeof(*state->decoded));
	if (!state->decoded)
		return -ENOMEM;

	/* An interval is open where it has 0. */
	for (u32 i = 0; i < spans->nr_spans; i++) {
		state->decoded[i].start = spans->span[i].start;
		if (spans->span[i].end != TIME_RANGE_OPEN_END)
			state->decoded[i].end = spans->span[i].end ?: 1;
	}
	itrace_synth_opts__set_time_range(view->session->itrace_synth_opts, state->decoded,
					  spans->nr_spans);
	return 0;
}

/**
 * time_view__finish - tell the user what only the whole recording shows.
 * @view: the view of a session that has been processed, or NULL.
 * @err: the result of processing it.
 *
 * An empty selection is explained, but is not an error.
 *
 * Return: @err, or an error that has been reported.
 */
int time_view__finish(struct time_view *view, int err)
{
	if (!view || !view->state || err)
		return err;
	if (time_view__prepare(view))
		return view->err;

	if (is_pipe(view) && view->state->selection)
		view->err = check_steps(view);
	if (!view->err && !session_done())
		time_view__explain(view);
	return view->err;
}

/* Return: the clock that time_view__show() converts to. */
const struct time_clock *time_view__clock(const struct time_view *view)
{
	return view->state ? &view->state->shown : &record_clock;
}

/* Return: the clock of the ranges of time_view__selection(). */
const struct time_clock *time_view__range_clock(const struct time_view *view)
{
	return view->state ? &view->state->range_clock : &record_clock;
}

u64 __time_view__show(struct time_view *view, u64 time)
{
	if (time)
		time_view__prepare(view);
	return time_clock__convert(&view->state->shown, time);
}
