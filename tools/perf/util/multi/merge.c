// SPDX-License-Identifier: GPL-2.0
/* perf data merge: make one ordinary perf.data of the files of a boot. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "multi/join.h"
#include "multi/merge.h"
#include "multi/set.h"
#include "multi/sorter.h"
#include "multi/staged-file.h"
#include "requests/events.h"
#include "requests/excerpt.h"
#include "requests/notes.h"
#include "session.h"
#include "strbuf.h"
#include "time/origin.h"
#include "time/view.h"

/* A reader holds up to two rounds in memory. */
#define RECORDS_PER_ROUND	4096

/**
 * struct merge - the state of the command.
 * @view: --time and --clock.
 * @set: the inputs.
 * @excerpt: for --time, chooses the records.
 * @out: the output.
 * @command: what its header adds to the command line.
 * @in_round: the records with a time since the last end of a round.
 * @latest: the time of the last of those.
 * @totals: the kernel's records that have no time and belong at the end.
 * @notes: those of the inputs.
 * @nr_samples: the samples that have been written.
 */
struct merge {
	struct time_view	view;
	struct recording_set	*set;
	struct excerpt		*excerpt;
	struct joined_file	out;
	const char		*command[7];
	u32			in_round;
	u64			latest;
	struct strbuf		totals;
	struct notes		notes;
	u64			nr_samples;
};

static bool view_meets(void *arg, const struct range_scope *who, struct time_range times)
{
	return time_view__has_interval(arg, who, times, NULL, TIME_LOOK);
}

static int list_tasks(struct time_view *view, struct task_table *table)
{
	return recording_set__list_tasks(container_of(view, struct merge, view)->set, table);
}

/* Return: the number of files that are needed, or a negative errno. */
static int choose_files(struct merge *merge)
{
	struct recording_filter filter = { view_meets, &merge->view };
	struct perf_session *session = merge->set->session;

	if (!merge->view.opts.time_str)
		return recording_set__choose(merge->set, NULL);

	if (__evlist__combined_sample_type(session->evlist) & PERF_SAMPLE_READ) {
		pr_err("Cannot apply --time: the samples hold running counts, so the first one kept would stand for all before it.\n");
		return -EINVAL;
	}

	merge->view.opts.list_tasks = list_tasks;

	/* A wait can begin in any file before the ranges, and end in any after them. */
	return time_view__attach(&merge->view, session) ?:
	       recording_set__choose(merge->set,
				     evlist__switch_event(session->evlist) ? NULL : &filter);
}

static int survey(struct merge *merge)
{
	struct excerpt *excerpt = excerpt__new();
	int ret = excerpt ? excerpt__begin_survey(excerpt, &merge->view, &merge->notes) : -ENOMEM;
	struct recording_join join;

	merge->excerpt = excerpt;
	if (ret)
		return ret;

	recording_join__init(&join, merge->set);
	do {
		ret = recording_join__next(&join);
	} while (ret > 0 && !(ret = excerpt__survey(excerpt, join.event)));

	recording_join__exit(&join);
	return ret ?: excerpt__end_survey(excerpt);
}

static void end_round(struct merge *merge)
{
	const struct perf_event_header round = { PERF_RECORD_FINISHED_ROUND, 0, sizeof(round) };

	fwrite(&round, sizeof(round), 1, merge->out.fp);
	merge->in_round = 0;
}

static int write_record(void *arg, union perf_event *event)
{
	struct merge *merge = arg;
	u64 *stamp = perf_session__origin(merge->set->session, event).time;

	/* A reader would act at once on the names and maps that begin a later file. */
	if (stamp && !*stamp && perf_event__is_total(event, 0))
		return strbuf_add(&merge->totals, event, event->header.size);
	if (stamp && !*stamp)
		*stamp = merge->latest;

	fwrite(event, event->header.size, 1, merge->out.fp);
	if (stamp && time_is_stamp(*stamp)) {
		merge->latest = *stamp;
		if (++merge->in_round == RECORDS_PER_ROUND)
			end_round(merge);
	}

	if (event->header.type == PERF_RECORD_SAMPLE) {
		time_range__widen(&merge->out.samples, stamp ? *stamp : 0);
		merge->nr_samples++;
	}
	return 0;
}

static int write_if_wanted(struct merge *merge, union perf_event *event)
{
	if (perf_event__has_notes(event))
		return 0;
	if (merge->excerpt)
		event = excerpt__filter(merge->excerpt, &merge->view, event);
	return event ? write_record(merge, event) : 0;
}

static int write_records(struct merge *merge)
{
	struct recording_join join;
	int ret = 0;

	recording_join__init(&join, merge->set);
	while (ret >= 0 && !ferror(merge->out.fp) && (ret = recording_join__next(&join)) > 0)
		ret = write_if_wanted(merge, join.event);

	end_round(merge);
	fwrite(merge->totals.buf, merge->totals.len, 1, merge->out.fp);

	recording_join__warn(&join);
	recording_join__exit(&join);
	return min(ret, 0) ?: merge->view.err ?:
	       notes__write(excerpt__notes(merge->excerpt) ?: &merge->notes, write_record, merge);
}

static int write_output(struct merge *merge, const char *output)
{
	const char *time_str = merge->view.opts.time_str;
	int err;

	merge->command[4] = time_str ? "--time" : NULL;
	merge->command[5] = time_str;
	merge->out.command = merge->command;
	merge->out.path = output;
	merge->out.fp = staged_file__open(output);
	if (!merge->out.fp)
		return -EIO;

	recording_set__begin_file(merge->set, &merge->out);
	err = write_records(merge) ?: recording_set__end_file(merge->set, &merge->out);
	if (time_str)
		err = time_view__finish(&merge->view, err);
	return staged_file__close(merge->out.fp, output, err);
}

static int merge_set(struct merge *merge, const char *output)
{
	int nr = recording_set__open(merge->set) ?: choose_files(merge);
	int err = min(nr, 0);

	err = err ?: recording_set__notes(merge->set, &merge->notes);
	if (!err && merge->view.opts.time_str)
		err = survey(merge);
	err = err ?: write_output(merge, output);
	if (!err && !quiet)
		fprintf(stderr, "[ perf data merge: Wrote %" PRIu64 " samples from %d of %zu files to %s ]\n",
			merge->nr_samples, nr, merge->set->nr, output);

	excerpt__delete(merge->excerpt);
	notes__exit(&merge->notes);
	strbuf_release(&merge->totals);
	return err;
}

int cmd_data_merge(int argc, const char **argv)
{
	static const char * const usage[] = {
		"perf data merge [<options>] -o <output> <file>...",
		NULL
	};
	struct recordings all = {};
	const char *output = NULL;
	struct merge merge = { .command = { "|", "perf", "data", "merge" }, .totals = STRBUF_INIT };
	bool force = false;
	const struct option options[] = {
		OPT_STRING('o', "output", &output, "file", "output file name"),
		OPT_BOOLEAN('f', "force", &force,
			    "replace the output, and read other users' files"),
		OPT_BOOLEAN('q', "quiet", &quiet, "do not say what was written"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPTS_TIME_VIEW(&merge.view),
		OPT_END()
	};
	int err;

	argc = parse_options(argc, argv, options, usage, 0);
	if (!argc || !output)
		usage_with_options_msg(usage, options, "Name the output with -o, and the files to merge.");

	if (!strcmp(output, "-")) {
		pr_err("The output must be a file.\n");
		return -1;
	}
	if (merge.view.opts.clock.set && !merge.view.opts.time_str) {
		pr_err("Here --clock only says how to read --time. 'perf inject --clock' rewrites stamps.\n");
		return -1;
	}

	err = staged_file__check(output, argc, argv, force) ?:
	      recordings__init(&all, argc, argv, force, /*one_set=*/true);
	if (!err) {
		merge.set = all.sets;
		err = merge_set(&merge, output);
	}
	if (err == -ENOMEM)
		pr_err("Out of memory.\n");

	recordings__exit(&all);
	return err ? -1 : 0;
}
