// SPDX-License-Identifier: GPL-2.0
/* Apply --time and --clock to what perf inject writes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "header.h"
#include "session.h"
#include "time-utils.h"
#include "time/excerpt.h"
#include "time/inject.h"
#include "time/origin.h"
#include "time/restamp.h"
#include "tool.h"

static int refuse(struct inject_time *it, const char *why)
{
	ui__error("Cannot apply --time or --clock: %s.\n", why);
	it->view.err = -EINVAL;
	return -EINVAL;
}

static int refuse_trace(struct inject_time *it)
{
	return refuse(it, "the recording has a hardware trace; decode it with --itrace first");
}

static int check_samples(struct inject_time *it, u64 type)
{
	if (!(type & PERF_SAMPLE_TIME))
		return refuse(it, "the samples have no times");
	if (it->view.opts.time_str && (type & PERF_SAMPLE_READ))
		return refuse(it, "the samples hold running counts, so the first one kept would stand for all before it");
	return 0;
}

/* If the header keeps the command line of perf record, add that this is only a part. */
static int note_excerpt(struct perf_env *env, const char *time_str)
{
	const char *words[] = { "|", "perf", "inject", "--time", time_str };
	size_t size = env->nr_cmdline * sizeof(*words) + sizeof(words);
	const char **argv = realloc(env->cmdline_argv, size);

	if (!argv)
		return -ENOMEM;

	memcpy(argv + env->nr_cmdline, words, sizeof(words));
	env->cmdline_argv = argv;
	env->nr_cmdline += ARRAY_SIZE(words);
	return 0;
}

/**
 * inject_time__start - prepare, before anything is written.
 * @it: the options.
 * @session: the input.
 * @tool: is made to unpack compressed records, which have to be looked into.
 *
 * Return: 0 or a negative errno.
 */
int inject_time__start(struct inject_time *it, struct perf_session *session,
		       struct perf_tool *tool)
{
	struct time_view *view = &it->view;
	struct perf_tool defaults;
	int err;

	if (!inject_time__is_used(it))
		return 0;

	err = time_view__attach(view, session);
	if (err)
		return err;
	if (time_view__in_cycles(view))
		return refuse(it, "a stamp is in nanoseconds, which the counter is not");
	if (perf_header__has_feat(&session->header, HEADER_AUXTRACE))
		return refuse_trace(it);
	if (!perf_data__is_pipe(view->session->data) &&
	    check_samples(it, __evlist__combined_sample_type(session->evlist)))
		return view->err;

	perf_tool__init(&defaults, /*ordered_events=*/false);
	tool->compressed = defaults.compressed;
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
	perf_header__clear_feat(&session->header, HEADER_DIR_FORMAT);

	if (view->opts.time_str) {
		struct excerpt *excerpt = excerpt__new(view);

		if (IS_ERR(excerpt))
			return PTR_ERR(excerpt);
		it->excerpt = excerpt;

		if (note_excerpt(&session->header.env, view->opts.time_str))
			return -ENOMEM;
	}

	if (view->opts.clock.set) {
		it->copy = malloc(PERF_SAMPLE_MAX_SIZE);
		if (!it->copy)
			return -ENOMEM;
	}
	return restamp__check(view, excerpt__end(it->excerpt));
}

/* Set @event to what is to be written in its place, or to NULL. Return: 0 or a negative errno. */
int inject_time__filter(struct inject_time *it, union perf_event **event)
{
	struct time_view *view = &it->view;
	struct event_origin origin;
	bool keep;

	if (!view->session)
		return 0;

	/* A pipe shows only now what it has. */
	if ((*event)->header.type == PERF_RECORD_AUXTRACE_INFO)
		return refuse_trace(it);
	if ((*event)->header.type == PERF_RECORD_SAMPLE && !it->samples.end &&
	    check_samples(it, __evlist__combined_sample_type(view->session->evlist)))
		return view->err;

	keep = !it->excerpt || excerpt__keeps(it->excerpt, *event);
	if (keep && it->copy) {
		*event = memcpy(it->copy, *event, (*event)->header.size);
		keep = restamp__record(view, *event);
	}

	if (keep && (*event)->header.type == PERF_RECORD_SAMPLE) {
		origin = perf_session__origin(view->session, *event);
		time_range__widen(&it->samples, origin.time ? *origin.time : 0);
	}
	*event = keep ? *event : NULL;
	return view->err;
}

/* Bring the header up to date, after the last record. Return: 0 or a negative errno. */
int inject_time__finish(struct inject_time *it)
{
	struct perf_time_interval bounds = { it->samples.start, it->samples.end };
	struct time_view *view = &it->view;

	if (!view->session)
		return 0;

	perf_time__set_sample_bounds(view->session, bounds);
	return restamp__check(view, excerpt__end(it->excerpt)) ?: restamp__header(view);
}

void inject_time__exit(struct inject_time *it)
{
	excerpt__delete(it->excerpt);
	free(it->copy);
}
