// SPDX-License-Identifier: GPL-2.0
/* perf report --breakdown: the wall time of some ranges, by state and by cause. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "data.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "off_cpu.h"
#include "requests/account.h"
#include "requests/breakdown.h"
#include "requests/causes.h"
#include "requests/evidence.h"
#include "requests/replay.h"
#include "requests/stacks.h"
#include "requests/table.h"
#include "session.h"
#include "symbol_conf.h"
#include "time-utils.h"
#include "time/calendar.h"
#include "time/task-scan.h"
#include "time/view.h"

/**
 * struct breakdown - the state of the command.
 * @opts: what it is to print.
 * @view: has the ranges.
 * @other: has those of --versus.
 * @evidence: what the recording says.
 * @accounts: the states in the ranges of each side.
 * @causes: and their causes.
 */
struct breakdown {
	const struct breakdown_opts	*opts;
	struct time_view		*view;
	struct time_view		other;
	struct evidence			evidence;
	struct account			accounts[2];
	struct causes			causes;
};

/* @sort is taken over, and set to NULL. Return: 0, or an error that has been reported. */
int breakdown_opts__check(struct breakdown_opts *opts, const char **sort, const char *fields)
{
	bool is_list = opts->folded || opts->versus.time_str;
	const char *why = NULL;

	if (!opts->enabled && !is_list)
		return 0;

	opts->by_label = *sort && !strcasecmp(*sort, "range");
	opts->by_cause = *sort && !strcasecmp(*sort, "cause");
	if (!opts->enabled)
		why = "--versus and --folded need --breakdown. For profiles, use perf diff";
	else if (fields || (*sort && !opts->by_label && !opts->by_cause))
		why = "--breakdown excludes --fields, and sorts by 'range' or 'cause'";
	else if (is_list && opts->by_label)
		why = "--versus and --folded are about causes, and exclude --sort range";
	else if (opts->folded && symbol_conf.field_sep)
		why = "--folded has a format of its own, and excludes -t";

	*sort = NULL;
	if (why)
		pr_err("Error: %s\n", why);
	return why ? -EINVAL : 0;
}

/* Are causes all that is printed? */
static bool is_list(const struct breakdown_opts *opts)
{
	return opts->folded || opts->by_cause || opts->versus.time_str;
}

/* Return: whether there is such an event. */
static bool explain_thinned(struct perf_session *session, FILE *fp)
{
	struct evsel *evsel =
		session->evlist ? evlist__find_role(session->evlist, ROLE_THINNED) : NULL;

	if (evsel)
		fprintf(fp, "# %s was sampled at a frequency or a period, so it lacks most of its hits and is not used.\n"
			"#   Record it with /period=1/, or give -F to the profile alone: -e cpu-clock/freq=99/.\n",
			evsel__name(evsel));
	return evsel;
}

static int check_events(struct perf_session *session)
{
	if (evlist__switch_event(session->evlist) ||
	    (session->evlist && evlist__find_evsel_by_str(session->evlist, OFFCPU_EVENT)))
		return 0;

	ui__error("--breakdown needs to know when threads were switched, and %s does not say.\n"
		  "Record with perf record --requests, or at least with perf record --switch-events (and -T, with --per-thread).\n",
		  session->data->path);
	explain_thinned(session, stderr);
	return -EINVAL;
}

static void print_unknown(struct breakdown *breakdown, enum doubt doubt, FILE *fp)
{
	static const char * const advice[NR_DOUBTS] = {
		[DOUBT_OVERWRITTEN]	= " Record with a larger -m.",
		[DOUBT_LOST]		= " Record with a larger -m.",
		[DOUBT_OTHER_CPUS]	= " Record without -C.",
		[DOUBT_MISSING]		= " Record with --requests.",
		[DOUBT_SILENT]		= " Also record cpu-clock.",
		[DOUBT_UNFOLLOWED]	= " Give ranges a tid=, or record with -p and without -i or --per-thread.",
		[DOUBT_NO_THREAD]	= " Check pid=, tid=, comm= and cgroup=.",
	};
	struct time_selection *selection = time_view__selection(breakdown->view);
	const struct unknown_time *unknown = &breakdown->accounts->unknown[doubt];
	char first[48];

	if (time_selection__spec(selection)->wall)
		date__scnprintf(unknown->first, first, sizeof(first));
	else
		timestamp__scnprintf_nsec(unknown->first, first, sizeof(first));

	fprintf(fp, "# %.3f ms are unknown, first at %s in '%s':\n#   %s.%s\n",
		(double)unknown->length / NSEC_PER_MSEC, first,
		time_selection__label(selection, unknown->range), doubt__text(doubt),
		advice[doubt] ?: "");
}

static void print_notes(struct breakdown *breakdown, FILE *fp)
{
	const struct account *account = breakdown->accounts;
	const struct evidence *evidence = &breakdown->evidence;

	if (account->shared)
		fprintf(fp, "# A range without tid= runs while any of its threads does, and is blocked while all are.\n");
	if (account->total.in[RUN_STATE_BLOCKED] && !account->has_wakeups)
		fprintf(fp, "# Blocked can include the wait for a CPU after a wakeup. For every wakeup, record with --requests -a.\n");
	if (!explain_thinned(breakdown->view->session, fp) &&
	    account->total.in[RUN_STATE_BLOCKED] && evidence->stacks &&
	    !stacks__has_waits(evidence->stacks))
		fprintf(fp, "# To see where threads blocked, record with --requests, as root.\n");

	if (!gap_finder__is_noted(&evidence->states.finder) &&
	    breakdown->view->session->header.env.nr_cmdline < 2)
		fprintf(fp, "# The file does not say how it was recorded. This assumes no pause by --control, and no --filter.\n");

	for (enum doubt doubt = DOUBT_OUTSIDE; doubt < NR_DOUBTS; doubt++) {
		if (account->unknown[doubt].length >= NSEC_PER_USEC)
			print_unknown(breakdown, doubt, fp);
	}
}

/* A stream says only at its end which ids its containers had. */
static void warn_of_containers(struct breakdown *breakdown)
{
	const struct time_selection *selection = time_view__selection(breakdown->view);
	const struct task_table *tasks = &breakdown->evidence.tasks;
	u32 groups[RANGE_MAX_GROUPS];

	if (perf_data__can_reread(breakdown->view->session->data))
		return;

	for (const struct task_life *life = tasks->lives; life < tasks->lives + tasks->nr; life++) {
		struct range_scope inner = { life->inner_pid, life->inner_tid, RANGE_ANY };

		if (task_life__is_contained(life) &&
		    time_selection__groups(selection, &inner, groups) >
		    time_selection__groups(selection, &RANGE_SCOPE_ANY, groups)) {
			ui__warning("The ranges name an id that thread %d has in its namespace. A stream is read with the ids that perf record saw, so save the recording to a file.\n",
				    life->tid);
			break;
		}
	}
}

static int print_all(struct breakdown *breakdown, FILE *fp)
{
	const struct breakdown_opts *opts = breakdown->opts;
	bool for_programs = opts->folded || symbol_conf.field_sep;
	const struct causes *causes = &breakdown->causes;
	int err = 0;

	if (causes->compares && !(causes->units[0].nr && causes->units[1].nr)) {
		ui__error("Nothing is known of the threads in the ranges of %s, so there is nothing to compare.\n",
			  causes->units[0].nr ? "--versus" : "--time");
		print_notes(breakdown, stderr);
		return -EINVAL;
	}

	if (!is_list(opts))
		err = account__fprintf(breakdown->accounts, breakdown->view, opts->by_label, fp);
	if (!err && breakdown->evidence.stacks) {
		fputs(is_list(opts) ? "" : "\n", fp);
		err = opts->folded ? causes__fprintf_folded(causes, fp) :
				     causes__fprintf(causes, opts->by_cause || for_programs, fp);
	}

	if (!quiet) {
		fputs(for_programs ? "" : "\n", fp);
		print_notes(breakdown, for_programs ? stderr : fp);
	}
	warn_of_containers(breakdown);
	return err;
}

static int open_versus(struct breakdown *breakdown)
{
	const struct time_opts *versus = &breakdown->opts->versus;

	breakdown->causes.compares = true;
	if (!strcasecmp(versus->time_str, "rest")) {
		breakdown->causes.with_rest = true;
		breakdown->evidence.wants_all = true;
		return 0;
	}

	breakdown->evidence.views[1] = &breakdown->other;
	return time_view__attach_versus(&breakdown->other, breakdown->view, versus);
}

static int settle(struct breakdown *breakdown)
{
	struct evidence *evidence = &breakdown->evidence;
	struct causes *causes = evidence->stacks ? &breakdown->causes : NULL;
	int err = time_view__finish(evidence->views[1], 0);

	for (int side = 0; !err && side < 2 && evidence->views[side]; side++)
		err = account__settle(&breakdown->accounts[side], evidence, side, causes);
	return err;
}

/**
 * breakdown__fprintf - read a recording, and print the breakdown of its ranges.
 * @view: that of a session which has not been processed.
 * @opts: have been checked.
 * @max_stack: the most frames to show of a stack.
 * @fp: the output.
 *
 * Return: 0 or a negative errno.
 */
int breakdown__fprintf(struct time_view *view, const struct breakdown_opts *opts, int max_stack,
		       FILE *fp)
{
	struct breakdown breakdown = { opts, view, .evidence.views[0] = view };
	struct evidence *evidence = &breakdown.evidence;
	struct perf_session *session = view->session;
	bool is_pipe = perf_data__is_pipe(session->data);
	int err;

	if (!view->opts.time_str || time_view__in_cycles(view)) {
		ui__error("--breakdown needs --time, in another clock than the counter. For the whole recording, use '--time ,'.\n");
		return -EINVAL;
	}

	view->opts.no_samples = true;
	view->opts.skip = false;
	causes__init(&breakdown.causes);

	/* The events of a pipe are yet to come. */
	err = is_pipe ? 0 : check_events(session);
	if (!err && opts->versus.time_str)
		err = open_versus(&breakdown);
	if (!err && (is_list(opts) || !(quiet || symbol_conf.field_sep))) {
		evidence->stacks = stacks__new(session, max_stack, /*brief=*/!opts->folded);
		breakdown.causes.stacks = evidence->stacks;
		breakdown.causes.tasks = &evidence->tasks;
		breakdown.causes.by_stack = opts->folded;
		err = evidence->stacks ? 0 : -ENOMEM;
	}

	err = err ?: evidence__read(evidence) ?: check_events(session) ?: settle(&breakdown) ?:
	      print_all(&breakdown, fp);

	free(breakdown.accounts[0].ranges);
	free(breakdown.accounts[1].ranges);
	causes__exit(&breakdown.causes);
	evidence__exit(evidence);
	time_view__close(&breakdown.other);
	return err;
}
