// SPDX-License-Identifier: GPL-2.0
/* How much of each event its samples stand for, and where the rest went */
#include "coverage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "event.h"
#include "event-count.h"
#include "evlist.h"
#include "evsel.h"
#include "period.h"
#include "strbuf.h"
#include "symbol_conf.h"
#include "util.h"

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
 * @gaps:	how many of them followed another in their stream
 * @gap_time:	the sum of the times by which they did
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
	u64			gaps;
	u64			gap_time;
};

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

int coverage__add_sample(struct coverage *coverage, const struct evsel *evsel, u64 weight,
			 const struct period_step *step)
{
	struct event_coverage *ec = coverage__findnew(coverage, evsel);

	if (!ec)
		return -ENOMEM;

	if (!coverage->first)
		coverage->first = step->time;
	coverage->last = max(coverage->last, step->time);

	ec->samples++;
	ec->weight += weight;
	if (!step->overflow)
		return 0;

	if (!ec->overflows++ || step->period < ec->min_period)
		ec->min_period = step->period;
	ec->max_period = max(ec->max_period, step->period);
	ec->changes += step->changed;
	ec->gaps += !!step->gap;
	ec->gap_time += step->gap;
	return 0;
}

/* Take any PERF_RECORD_EVENT_UPDATE, and keep the count if it holds one. */
int coverage__add_count(struct coverage *coverage, struct evlist *evlist,
			const union perf_event *event)
{
	const struct event_count *count = perf_event__count(event);
	struct evsel *evsel = count ? evlist__id2evsel(evlist, event->event_update.id) : NULL;
	struct event_coverage *ec;

	if (!evsel)
		return 0;

	ec = coverage__findnew(coverage, evsel);
	if (!ec)
		return -ENOMEM;

	ec->has_count = true;
	ec->count.value += count->value;
	ec->count.running += count->running;
	ec->count.lost += count->lost;
	ec->count.filtered += count->filtered;
	ec->count.tick = count->tick;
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

static void print_rates(const struct event_coverage *ec, struct evsel *evsel, FILE *fp)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 running = event_count__running(&ec->count, evsel);
	u64 request = attr->sample_period;

	if (!request) {
		line(fp, "requested rate", "none%s", ec->samples ? " (read with its group)" : "");
		return;
	}

	if (attr->freq)
		line(fp, "requested rate", "%" PRIu64 " Hz", request);
	else if (evsel__is_clock(evsel))
		line(fp, "requested rate", "%.1f Hz (period %" PRIu64 ")",
		     1 / seconds(request), request);
	else
		line(fp, "requested rate", "1 in %" PRIu64 " events", request);

	if (running)
		line(fp, "achieved rate", "%.1f Hz (%" PRIu64 " samples in %.3f s of running time)",
		     ec->overflows / seconds(running), ec->overflows, seconds(running));
	else if (ec->gap_time)
		line(fp, "achieved rate", "%.1f Hz (from the time between samples, sleep included)",
		     ec->gaps / seconds(ec->gap_time));
	else
		line(fp, "achieved rate", "unknown");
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
	if (!attr->freq)
		line(fp, "period changes", "0 (fixed period)");
	else if (attr->sample_type & PERF_SAMPLE_PERIOD)
		line(fp, "period changes", "%" PRIu64, ec->changes);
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
	u64 running = event_count__running(&ec->count, evsel);
	u64 nr = throttles__nr(throttles, evsel);

	if (nr && running)
		line(fp, "time throttled", "%.3f s (%" PRIu64 " times, %.1f%% of running time)",
		     seconds(ns), nr, percent(ns, running));
	else if (nr)
		line(fp, "time throttled", "%.3f s (%" PRIu64 " times%s)", seconds(ns), nr,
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

/* Put up to @estimate of the @rest down to one cause. Return its share of @count. */
static double take(u64 *rest, double estimate, u64 count)
{
	u64 part = estimate < *rest ? (u64)estimate : *rest;

	*rest -= part;
	return percent(part, count);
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

	if (throttled && evsel__is_clock(evsel))
		line(fp, "while throttled", "%.1f%%", take(&rest, throttled, count));
	if (ec->count.lost)
		line(fp, "lost", "%.1f%% (%" PRIu64 " records did not fit in the buffer)",
		     take(&rest, ec->count.lost * period, count), ec->count.lost);
	if (ec->count.filtered)
		line(fp, "filtered", "%.1f%% (%" PRIu64 " samples, dropped on request)",
		     take(&rest, ec->count.filtered * period, count), ec->count.filtered);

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
	else
		line(fp, "remainder", "%.1f%% (such as events after the last sample of a stream)",
		     share);
}

static void print_coverage(const struct coverage *coverage, struct evsel *evsel,
			   u64 throttled, FILE *fp)
{
	const struct event_coverage *ec = coverage__find(coverage, evsel);
	u64 count = ec->count.value, running = ec->count.running;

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
	if (throttled && running && evsel__is_clock(evsel) &&
	    (percent(count, running) < 90 || percent(count, running) > 110))
		line(fp, "note", "the kernel miscounted: the count is %.0f%% of the running time",
		     percent(count, running));
	else if (ec->weight < count)
		print_shortfall(coverage, evsel, throttled, fp);
	else if (percent(ec->weight, count) > 101)
		line(fp, "note", "the periods add up to more than was counted");

	if (throttled && !evsel__is_clock(evsel))
		line(fp, "note", "the count itself may lack what happened while throttled");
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
		print_rates(ec, evsel, fp);
		print_periods(ec, evsel, fp);
		throttled = print_throttled(coverage, evsel, fp);
		print_coverage(coverage, evsel, throttled, fp);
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
