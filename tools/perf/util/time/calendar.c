// SPDX-License-Identifier: GPL-2.0
/*
 * From a date to the one instant that it names, and back.
 *
 * mktime() will not do. It turns 30 February into a day in March, and picks one
 * side of a repeated hour in silence. This file needs only libc, so that it can
 * be fuzzed alone.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "time/calendar.h"

#define MIN_YEAR	1970
#define MAX_YEAR	2261	/* the last whole year in 63 bits of nanoseconds */

static const char no_such_day[] = "is not a day in the calendar";
static const char no_such_year[] = "is outside the years 1970 to 2261";

/* Store @d as if its zone were UTC. Returns its weekday, or 0 if there is no such day. */
static int naive_seconds(const struct date *d, s64 *sec)
{
	struct tm tm = { .tm_year = d->year - 1900, .tm_mon = d->month - 1, .tm_mday = d->day };

	*sec = (s64)timegm(&tm) + d->second;
	return tm.tm_mon == d->month - 1 && tm.tm_mday == d->day ? tm.tm_wday + 1 : 0;
}

static struct tm local_tm(s64 sec)
{
	time_t t = sec;
	struct tm tm = {};

	localtime_r(&t, &tm);
	return tm;
}

static s64 offset_at(const struct date_zone *zone, s64 sec)
{
	return zone->fixed ? zone->offset : local_tm(sec).tm_gmtoff;
}

/**
 * date__complete - supply the year or the day that a date lacks.
 * @d: the date.
 * @first: the start of the time that it should be in or near, in Unix seconds.
 * @last: the end of that time.
 *
 * A weekday chooses among the days of that time, but does not lead out of it.
 *
 * Return: NULL, or what is wrong.
 */
const char *date__complete(struct date *d, s64 first, s64 last)
{
	/* Enough to find the date twice, if it is there twice. */
	int tries = d->weekday && !d->has_day ? 15 : 3;
	s64 best_gap = INT64_MAX;
	struct date best = *d;

	for (int i = -1; i < tries; i++) {
		time_t t = first + offset_at(&d->zone, first) + (d->has_day ? 0 : i * SEC_PER_DAY);
		struct date try = *d;
		struct tm tm = {};
		s64 sec, gap;
		int weekday;

		gmtime_r(&t, &tm);
		try.year = tm.tm_year + 1900 + (d->has_day ? i : 0);
		if (!d->has_day) {
			try.month = tm.tm_mon + 1;
			try.day = tm.tm_mday;
		}
		weekday = naive_seconds(&try, &sec);
		if (!weekday)
			continue;

		sec -= offset_at(&d->zone, sec - offset_at(&d->zone, sec));
		gap = sec < first ? first - sec : sec > last ? sec - last : 0;
		gap += d->weekday && d->weekday != weekday;
		if (!gap && !best_gap)
			return "is ambiguous: the dates of the recording contain it more than once; give the full date";
		if (gap < best_gap) {
			best_gap = gap;
			best = try;
		}
	}
	*d = best;
	return best_gap == INT64_MAX ? no_such_day : NULL;
}

/* Find the one instant at which the local clock showed @sec, and return it there. */
static const char *resolve_local(const struct date_zone *zone, s64 *sec)
{
	s64 offsets[] = {
		offset_at(zone, *sec - SEC_PER_DAY),
		offset_at(zone, *sec + SEC_PER_DAY),
	};
	int exists = 0, matches = 0;
	s64 found = 0;

	for (int i = 0; i < (offsets[0] == offsets[1] ? 1 : 2); i++) {
		struct tm tm = local_tm(*sec - offsets[i]);

		if (tm.tm_gmtoff != offsets[i])
			continue;
		exists++;
		if (zone->name[0] && (!tm.tm_zone || strcasecmp(zone->name, tm.tm_zone)))
			continue;
		matches++;
		found = *sec - offsets[i];
	}

	if (!exists)
		return "does not exist in the local time zone: daylight saving time skipped it";
	if (!matches)
		return "is ambiguous: its zone name is not the local one, and such names are not unique; give a UTC offset or set TZ";
	if (matches > 1)
		return "is ambiguous: it came twice in the local time zone, as daylight saving time ended; add a UTC offset";
	*sec = found;
	return NULL;
}

/**
 * date__resolve - find the instant that a date names.
 * @d: a full date, or one that date__complete() has completed.
 * @ns: set to the instant, in CLOCK_REALTIME.
 *
 * Return: NULL, or what is wrong.
 */
const char *date__resolve(const struct date *d, u64 *ns)
{
	const char *why = NULL;
	int weekday;
	s64 sec;

	if (d->year < MIN_YEAR || d->year > MAX_YEAR)
		return no_such_year;

	weekday = naive_seconds(d, &sec);
	if (!weekday)
		return no_such_day;
	if (d->weekday && d->weekday != weekday) {
		return d->has_year ? "has a weekday that is not that of its date" :
				     "has a weekday that does not fit the dates of the recording";
	}

	if (d->zone.fixed)
		sec -= d->zone.offset;
	else
		why = resolve_local(&d->zone, &sec);
	if (why)
		return why;
	if (sec < 0)
		return no_such_year;

	*ns = sec * NSEC_PER_SEC + d->nsec;
	return NULL;
}

/* Print a CLOCK_REALTIME value as an RFC 3339 local time. @size is not 0. */
int date__scnprintf(u64 realtime, char *buf, size_t size)
{
	struct tm tm = local_tm(realtime / NSEC_PER_SEC);
	long minutes = labs(tm.tm_gmtoff) / 60;
	char date[32];
	size_t n;

	strftime(date, sizeof(date), "%FT%T", &tm);
	n = snprintf(buf, size, "%s.%09" PRIu64 "%c%02ld:%02ld", date,
		     (u64)(realtime % NSEC_PER_SEC), tm.tm_gmtoff < 0 ? '-' : '+',
		     minutes / 60, minutes % 60);
	return min(n, size - 1);
}
