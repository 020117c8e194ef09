// SPDX-License-Identifier: GPL-2.0
/* How much of each event its samples stand for, and where the rest went */
#include "period/coverage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "data.h"
#include "debug.h"
#include "env.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "period/count.h"
#include "period/streams.h"
#include "session.h"
#include "strbuf.h"
#include "symbol_conf.h"
#include "util.h"

/* The kernel charges a late clock sample no more than this for the periods that it missed. */
#define CLOCK_MAX_MISSED_MS	100

/**
 * struct event_coverage - the totals of one event
 * @count:	its final count, if @has_count
 * @has_count:	the file holds a count for it
 * @samples:	its samples, including those that another group member took
 * @weight:	the sum of their weights
 * @overflows:	the samples that it took itself
 * @min_period:	their lowest period
 * @max_period:	their highest period
 * @changes:	how many of them changed the period of their stream
 * @late:	how many of them, from a clock, include periods that were missed
 * @backward:	how many of them were earlier than the previous one in their stream
 * @gaps:	how many of them followed another in their stream
 * @gap_time:	the sum of the times by which they did
 * @stalls:	how many of them were charged the most that a late sample can be
 * @stall_time:	the most time that those can have left uncharged
 */
struct event_coverage {
	struct event_count	count;
	bool			has_count;
	u64			samples;
	u64			weight;
	u64			overflows;
	u64			min_period;
	u64			max_period;
	u64			changes;
	u64			late;
	u64			backward;
	u64			gaps;
	u64			gap_time;
	u64			stalls;
	double			stall_time;
};

/*
 * The directory of 'perf record --threads' has no rounds, so sorting it means
 * holding all of it in memory. The records of each ring buffer are in order as
 * they are, unless the ring was written backward.
 */
bool coverage__can_sort(struct perf_session *session)
{
	const unsigned long affordable = 4 * 1024 * 1024;
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.write_backward)
			return true;
	}
	return !perf_data__is_dir(session->data) || perf_data__size(session->data) <= affordable;
}

static struct event_coverage *coverage__findnew(struct coverage *coverage,
						const struct evsel *evsel)
{
	size_t idx = evsel->core.idx;

	if (realloc_array_as_needed(coverage->events, coverage->nr_events, idx, NULL))
		return NULL;
	return &coverage->events[idx];
}

static const struct event_coverage *coverage__find(const struct coverage *coverage,
						   const struct evsel *evsel)
{
	static const struct event_coverage empty;
	size_t idx = evsel->core.idx;

	return idx < coverage->nr_events ? &coverage->events[idx] : &empty;
}

/* A late sample is charged its own period and the whole ones that it missed, up to a limit. */
static bool ends_stall(const struct evsel *evsel, u64 charged)
{
	const u64 limit = CLOCK_MAX_MISSED_MS * NSEC_PER_MSEC;
	u64 period = evsel__clock_period(evsel);

	if (!period || period > limit)
		return false;
	/* Its own can be of any length that is not late. */
	if (evsel->core.attr.freq)
		return evsel__came_late(evsel, charged) && charged > limit &&
		       !evsel__came_late(evsel, charged - limit);

	return charged == period + limit / period * period;
}

int coverage__add_sample(struct coverage *coverage, const struct evsel *evsel, u64 weight,
			 const struct period_step *step)
{
	struct event_coverage *ec = coverage__findnew(coverage, evsel);

	if (!ec)
		return -ENOMEM;

	ec->samples++;
	ec->weight += weight;
	if (!step->overflow)
		return 0;

	if (!ec->overflows++ || step->period < ec->min_period)
		ec->min_period = step->period;
	ec->max_period = max(ec->max_period, step->period);
	ec->changes += step->changed;
	ec->late += evsel__came_late(evsel, step->period);
	ec->backward += step->backward;
	ec->gaps += !!step->gap;
	ec->gap_time += step->gap;

	if (ends_stall(evsel, step->period)) {
		ec->stalls++;
		/* Without an earlier sample, the stall may have been of any length. */
		ec->stall_time += step->gap ? step->gap - min(step->gap, step->period) : UINT64_MAX;
	}
	return 0;
}

/* Take any PERF_RECORD_EVENT_UPDATE, and keep the count if it holds one. */
int coverage__add_count(struct coverage *coverage, struct evlist *evlist,
			const union perf_event *event)
{
	struct event_count count = perf_event__count(event);
	struct event_coverage *ec;
	struct evsel *evsel;

	if (!perf_event__count_size(event))
		return 0;

	evsel = evlist__id2evsel(evlist, event->event_update.id);
	if (!evsel)
		return 0;

	ec = coverage__findnew(coverage, evsel);
	if (!ec)
		return -ENOMEM;

	ec->has_count = true;
	ec->count.value += count.value;
	ec->count.running += count.running;
	ec->count.lost += count.lost;
	ec->count.filtered += count.filtered;
	ec->count.stolen += count.stolen;
	ec->count.tick = count.tick;
	return 0;
}

static void __printf(3, 4) line(FILE *fp, const char *label, const char *format, ...)
{
	va_list args;

	fprintf(fp, "%27s: ", label);
	va_start(args, format);
	vfprintf(fp, format, args);
	va_end(args);
	fputc('\n', fp);
}

static double percent(u64 part, u64 whole)
{
	return 100.0 * part / whole;
}

static double seconds(u64 ns)
{
	return (double)ns / NSEC_PER_SEC;
}

/* The decimals for a rate: one, or as many as it takes not to show 0.0. */
static int decimals(double rate)
{
	int nr = 1;

	for (; rate > 0 && rate < 0.1; rate *= 10)
		nr++;
	return nr;
}

static void print_rates(const struct coverage *coverage, struct evsel *evsel, FILE *fp)
{
	const struct event_coverage *ec = coverage__find(coverage, evsel);
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 running = throttles__running(&coverage->throttles, evsel, &ec->count);
	u64 request = attr->sample_period;
	char buf[DURATION_SIZE];
	double rate;

	if (!request) {
		line(fp, "requested rate", "none%s", ec->samples ? " (read with its group)" : "");
		return;
	}

	if (attr->freq)
		line(fp, "requested rate", "%" PRIu64 " Hz", request);
	else if (evsel__is_clock(evsel))
		line(fp, "requested rate", "%.*f Hz (period %" PRIu64 ")",
		     decimals(1 / seconds(request)), 1 / seconds(request), request);
	else
		line(fp, "requested rate", "1 in %" PRIu64 " events", request);

	running -= min(running, ec->count.stolen);
	if (running) {
		rate = ec->overflows / seconds(running);
		line(fp, "achieved rate", "%.*f Hz (%" PRIu64 " samples in %s of running time%s)",
		     decimals(rate), rate, ec->overflows, duration_str(running, buf),
		     ec->count.stolen ? " that was not stolen" : "");
	} else if (ec->gap_time) {
		rate = ec->gaps / seconds(ec->gap_time);
		line(fp, "achieved rate", "%.*f Hz (from the time between samples, sleep included)",
		     decimals(rate), rate);
	} else {
		line(fp, "achieved rate", "unknown");
	}
}

/* Changes are looked for only in frequency mode, but periods differ for other reasons too. */
static void print_changes(const struct event_coverage *ec, struct evsel *evsel, FILE *fp)
{
	const char *label = "period changes";
	bool freq = evsel->core.attr.freq;

	if (ec->late && freq)
		line(fp, label, "%" PRIu64 " (a clock is not adjusted, but %" PRIu64 " samples came late)",
		     ec->changes, ec->late);
	else if (ec->late)
		line(fp, label, "0 (the range is that of %" PRIu64 " samples that came late)",
		     ec->late);
	else if (freq && evsel__is_clock(evsel) && ec->min_period != ec->max_period)
		line(fp, label, "0 (a clock is not adjusted; the kernel spaces its samples at random)");
	else if (freq)
		line(fp, label, "%" PRIu64, ec->changes);
	else if (ec->min_period != ec->max_period)
		line(fp, label, "0 (the range is that of the weights of the samples)");
	else
		line(fp, label, "0 (fixed period)");
}

static void print_periods(const struct event_coverage *ec, struct evsel *evsel, FILE *fp)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!ec->overflows)
		return;

	if (evsel__weights_unknown(evsel)) {
		line(fp, "period range", "unknown (no periods were recorded)");
		return;
	}

	line(fp, "period range", "%" PRIu64 " .. %" PRIu64, ec->min_period, ec->max_period);
	if (!attr->freq || (attr->sample_type & PERF_SAMPLE_PERIOD))
		print_changes(ec, evsel, fp);

	if (ec->stalls)
		line(fp, "stalls", "%" PRIu64 " (samples that reached the limit of %d ms of missed periods)",
		     ec->stalls, CLOCK_MAX_MISSED_MS);
}

static bool leader_throttled(const struct coverage *coverage, struct evsel *evsel)
{
	struct evsel *leader = evsel__leader(evsel);

	return !leader->forced_leader && throttles__nr(&coverage->throttles, leader);
}

/* Return the time throttled. */
static u64 print_throttled(const struct coverage *coverage, struct evsel *evsel, FILE *fp)
{
	const struct event_coverage *ec = coverage__find(coverage, evsel);
	const struct throttles *throttles = &coverage->throttles;
	u64 ns = throttles__time(throttles, evsel, ec->has_count ? &ec->count : NULL);
	u64 running = throttles__running(throttles, evsel, &ec->count);
	u64 nr = throttles__nr(throttles, evsel);
	char buf[DURATION_SIZE];

	if (nr && running)
		line(fp, "time throttled", "%s (%" PRIu64 " times, %.1f%% of running time)",
		     duration_str(ns, buf), nr, percent(ns, running));
	else if (nr)
		line(fp, "time throttled", "%s (%" PRIu64 " times%s)", duration_str(ns, buf), nr,
		     ec->has_count ? "" : ", may include sleep");
	else if (leader_throttled(coverage, evsel))
		line(fp, "time throttled", "0.000 s, unless together with its group leader, %s",
		     evsel__name(evsel__leader(evsel)));
	else
		line(fp, "time throttled", "0.000 s");
	return ns;
}

/* A clock counts all the time, even where it may not take samples. */
static const char *excluded_time(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!evsel__is_clock(evsel) || (attr->sample_type & PERF_SAMPLE_READ))
		return NULL;
	if (attr->exclude_kernel)
		return "time in the kernel";
	if (attr->exclude_user)
		return attr->exclude_idle ? "user and idle time" : "time in user space";
	return attr->exclude_idle ? "idle time" : NULL;
}

/* Whether the count includes the time @throttled. Kernels differ, so go by the figures. */
static bool counted_throttled(const struct event_count *count, struct evsel *evsel, u64 throttled)
{
	if (!throttled || !evsel__is_clock(evsel))
		return false;

	return !evsel__may_stop_counting(evsel) ||
	       (count->running && count->value + throttled / 2 > count->running);
}

/*
 * Counters and ring buffers cannot be read at the same instant. When perf record
 * switches files, the samples that are still in a ring go to the next file, but
 * their events are in the count of this one.
 */
static bool output_was_switched(struct evsel *evsel)
{
	const struct perf_env *env = evsel__env(evsel);

	for (int i = 0; env && env->cmdline_argv && i < env->nr_cmdline; i++) {
		if (env->cmdline_argv[i] && strstarts(env->cmdline_argv[i], "--switch-o"))
			return true;
	}
	return false;
}

/* Put up to @estimate of the @rest down to one cause. Return its share of @count. */
static double take(u64 *rest, double estimate, u64 count)
{
	u64 part = estimate < *rest ? (u64)estimate : *rest;

	*rest -= part;
	return percent(part, count);
}

/* With PERF_SAMPLE_READ, a weight is a difference of counts. */
static bool weights_have_stolen(const struct event_coverage *ec, const struct evsel *evsel)
{
	return ec->count.stolen && (evsel->core.attr.sample_type & PERF_SAMPLE_READ);
}

static void print_shortfall(const struct coverage *coverage, struct evsel *evsel,
			    u64 throttled, FILE *fp)
{
	const struct event_coverage *ec = coverage__find(coverage, evsel);
	const struct perf_event_attr *attr = &evsel->core.attr;
	const char *excluded = excluded_time(evsel);
	u64 count = ec->count.value, rest = count - ec->weight;
	double period = ec->samples ? (double)ec->weight / ec->samples :
			attr->freq ? 0 : attr->sample_period;
	double share;

	if (ec->count.stolen && !weights_have_stolen(ec, evsel))
		line(fp, "stolen", "%.1f%% (the host did not run the virtual CPU)",
		     take(&rest, ec->count.stolen, count));
	if (counted_throttled(&ec->count, evsel, throttled))
		line(fp, "while throttled", "%.1f%%", take(&rest, throttled, count));
	if (ec->count.lost)
		line(fp, "lost", "%.1f%% (%" PRIu64 " records did not fit in the buffer)",
		     take(&rest, ec->count.lost * period, count), ec->count.lost);
	if (ec->count.filtered)
		line(fp, "filtered", "%.1f%% (%" PRIu64 " samples, dropped on request)",
		     take(&rest, ec->count.filtered * period, count), ec->count.filtered);
	if (ec->stalls)
		line(fp, "while stalled", "up to %.1f%%", take(&rest, ec->stall_time, count));

	share = percent(rest, count);
	if (share < 0.05)
		return;

	if (attr->write_backward)
		line(fp, "overwritten", "%.1f%% (only the newest samples were to be kept)", share);
	else if (excluded)
		line(fp, "excluded", "%.1f%% (%s is counted but, as requested, not sampled)",
		     share, excluded);
	else if (throttled || leader_throttled(coverage, evsel))
		line(fp, "remainder", "%.1f%% (such as throttling beyond the time shown)", share);
	else if (output_was_switched(evsel))
		line(fp, "remainder", "%.1f%% (such as samples that are in the next file)", share);
	else
		line(fp, "remainder", "%.1f%% (such as periods that were never finished)", share);
}

static void print_coverage(const struct coverage *coverage, struct evsel *evsel,
			   u64 throttled, FILE *fp)
{
	const struct event_coverage *ec = coverage__find(coverage, evsel);
	u64 count = ec->count.value, running = ec->count.running;
	bool counted = counted_throttled(&ec->count, evsel, throttled);

	if (!ec->has_count) {
		line(fp, "coverage", "unknown (the file lacks the final count of this event)");
		return;
	}
	if (evsel__weights_unknown(evsel)) {
		line(fp, "coverage", "unknown (no periods were recorded; the count is %" PRIu64 ")",
		     count);
		return;
	}
	if (!count) {
		line(fp, "coverage", "unknown (the count is 0)");
		return;
	}
	if (!ec->samples && !evsel->core.attr.sample_period) {
		line(fp, "coverage", "none (not sampled; the count is %" PRIu64 ")", count);
		return;
	}

	line(fp, "coverage", "%.1f%% (%" PRIu64 " of %" PRIu64 ")",
	     percent(ec->weight, count), ec->weight, count);

	/* Some kernels get the count of a throttled clock badly wrong. */
	if (counted && running && (percent(count, running) < 90 || percent(count, running) > 110))
		line(fp, "note", "the kernel miscounted: the count is %.0f%% of the running time",
		     percent(count, running));
	else if (ec->weight < count)
		print_shortfall(coverage, evsel, throttled, fp);
	else if (ec->weight > count && output_was_switched(evsel))
		line(fp, "note", "some samples stand for events that the previous file counted");
	else if (percent(ec->weight, count) > 101)
		line(fp, "note", "the periods add up to more than was counted");

	if (weights_have_stolen(ec, evsel))
		line(fp, "note", "%.1f%% of the count was stolen; with :S, that is in the weights",
		     percent(ec->count.stolen, count));
	if (throttled && !counted)
		line(fp, "note", "the count itself may lack what happened while throttled");
}

static void print_doubts(const struct event_coverage *ec, struct evsel *evsel, FILE *fp)
{
	bool rate_from_gaps = ec->gaps && !ec->has_count;

	if (!rate_from_gaps && !ec->changes)
		return;

	if (evsel__guessed_cpu_wide(evsel))
		line(fp, "note", "the file does not say whether the event was CPU-wide; it is taken to be");
	if (ec->backward)
		line(fp, "note", "samples were read out of order, so the %s approximate",
		     rate_from_gaps ? "rate and the changes are" : "changes are");
}

void coverage__fprintf(const struct coverage *coverage, struct evlist *evlist, FILE *fp)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct event_coverage *ec = coverage__find(coverage, evsel);
		u64 throttled;

		if (!ec->samples && !ec->count.value && (symbol_conf.skip_empty || !ec->has_count))
			continue;

		fprintf(fp, "%s sampling:\n", evsel__name(evsel));
		print_rates(coverage, evsel, fp);
		print_periods(ec, evsel, fp);
		throttled = print_throttled(coverage, evsel, fp);
		print_coverage(coverage, evsel, throttled, fp);
		print_doubts(ec, evsel, fp);
	}
}

void coverage__warn(const struct coverage *coverage, struct evlist *evlist)
{
	struct strbuf sb = STRBUF_INIT;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct event_coverage *ec = coverage__find(coverage, evsel);

		throttles__describe(&coverage->throttles, evsel, ec->has_count ? &ec->count : NULL,
				    coverage->last - coverage->first, &sb);
		if (weights_have_stolen(ec, evsel) &&
		    percent(ec->count.stolen, ec->count.value) > 3)
			strbuf_addf(&sb, "The host stole %.1f%% of %s. With :S, that weighs on the samples that followed.\n",
				    percent(ec->count.stolen, ec->count.value), evsel__name(evsel));
	}
	if (sb.len)
		ui__warning("%sSee 'perf report --stats' for what the samples cover.\n\n", sb.buf);
	strbuf_release(&sb);
}

void coverage__exit(struct coverage *coverage)
{
	throttles__exit(&coverage->throttles);
	zfree(&coverage->events);
	coverage->nr_events = 0;
}
