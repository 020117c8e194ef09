// SPDX-License-Identifier: GPL-2.0
/*
 * Parse time ranges whose ends were pasted from a log.
 *
 *	spec  := range { ' ' range }
 *	range := [point] ',' [point] | '-' length ',' point | point ',' '+' length
 *	point := seconds | [weekday] [day] [time [zone]]
 *
 * Documentation/time-ranges.txt lists the spellings. Nothing is guessed: text
 * with two readings is refused, with the reason.
 *
 * strptime() will not do. It knows no fractions, follows the locale, and leaves
 * mktime() to pick one side of a repeated hour in silence. This file needs only
 * libc, so that it can be fuzzed alone.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "time-spec.h"

#define SEC_PER_HOUR	3600
#define SEC_PER_DAY	(24 * SEC_PER_HOUR)
#define MIN_YEAR	1970
#define MAX_YEAR	2261	/* the last whole year in 63 bits of nanoseconds */

struct zone {
	bool fixed;		/* @offset applies, and not the local rules */
	int offset;		/* seconds east of UTC */
	char name[8];		/* an abbreviation, to be one of the local zone's */
};

/* A date as it was written. */
struct date {
	bool has_year, has_day;
	int year, month, day;
	int second;		/* of the day */
	u64 nsec;
	struct zone zone;
};

struct parser {
	struct time_spec *spec;
	const char *pos;
	const char *point;	/* where the point being parsed starts */
	s64 first, last;	/* the recording, in seconds since the epoch */
	bool seen_seconds;
	bool comma_fraction;	/* the last point had a decimal comma */
	struct zone zone;	/* that of the range's start */
};

static const char * const months[] = {
	"january", "february", "march", "april", "may", "june", "july",
	"august", "september", "october", "november", "december", NULL
};

static const char * const weekdays[] = {
	"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", NULL
};

static __printf(2, 3) int fail(struct parser *p, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(p->spec->error, sizeof(p->spec->error), fmt, args);
	va_end(args);
	return -EINVAL;
}

static int syntax_error(struct parser *p, const char *what)
{
	if (!*p->pos)
		return fail(p, "expected %s at the end", what);
	return fail(p, "expected %s at '%.40s'", what, p->pos);
}

/* Complain about the point that has been read so far. */
static int bad_point(struct parser *p, const char *why)
{
	return fail(p, "'%.*s' %s", min((int)(p->pos - p->point), 64), p->point, why);
}

static int nr_digits(const char *s)
{
	return strspn(s, "0123456789");
}

static int nr_letters(const char *s)
{
	int n = 0;

	while ((s[n] | 0x20) >= 'a' && (s[n] | 0x20) <= 'z')
		n++;
	return n;
}

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static const char *after_blanks(const char *s)
{
	return s + strspn(s, " \t\r\n");
}

static bool accept_char(struct parser *p, const char *set)
{
	if (!is_one_of(*p->pos, set))
		return false;
	p->pos++;
	return true;
}

static bool is_word(const char *s, const char *word)
{
	size_t n = nr_letters(s);

	return n == strlen(word) && !strncasecmp(s, word, n);
}

/* The position, from 1, of the name that @s spells or abbreviates; or 0. */
static int find_name(const char *s, const char * const *names)
{
	int n = nr_letters(s);

	for (int i = 0; n >= 3 && names[i]; i++) {
		if (!strncasecmp(s, names[i], n))
			return i + 1;
	}
	return 0;
}

static int take_name(struct parser *p, const char * const *names)
{
	int found = find_name(p->pos, names);

	if (found)
		p->pos += nr_letters(p->pos);
	return found;
}

/* The caller has seen that there are @n digits, at most nine. */
static int take_digits(struct parser *p, int n)
{
	int val = 0;

	while (n--)
		val = val * 10 + *p->pos++ - '0';
	return val;
}

static bool take_field(struct parser *p, int min_digits, int max_digits, int *val)
{
	int n = nr_digits(p->pos);

	if (n < min_digits || n > max_digits)
		return false;
	*val = take_digits(p, n);
	return true;
}

/* The digits after a decimal mark, in billionths. */
static int parse_fraction(struct parser *p, u64 *frac)
{
	int n = nr_digits(p->pos);

	if (n > 9) {
		p->pos += n;
		return bad_point(p, "has more than nine decimals");
	}
	for (*frac = take_digits(p, n); n < 9; n++)
		*frac *= 10;
	return 0;
}

static int parse_decimal(struct parser *p, u64 *whole, u64 *frac)
{
	int n = nr_digits(p->pos);

	*whole = 0;
	*frac = 0;
	if (!n && !(*p->pos == '.' && nr_digits(p->pos + 1)))
		return syntax_error(p, "a number or a date");

	/* This saturates, which add_scaled() then refuses. */
	if (n)
		*whole = strtoull(p->pos, NULL, 10);
	p->pos += n;
	return accept_char(p, ".") ? parse_fraction(p, frac) : 0;
}

/* Add @whole.@frac times @unit nanoseconds to @ns. Returns false on overflow. */
static bool add_scaled(u64 *ns, u64 whole, u64 frac, u64 unit)
{
	u64 part = unit >= NSEC_PER_SEC ? frac * (unit / NSEC_PER_SEC) : frac * unit / NSEC_PER_SEC;

	if (whole >= (INT64_MAX - *ns) / unit)
		return false;
	*ns += whole * unit + part;
	return true;
}

static u64 take_unit(struct parser *p)
{
	static const struct {
		const char *name;
		u64 ns;
	} units[] = {
		{ "ns", 1 },
		{ "nsec", 1 },
		{ "us", NSEC_PER_USEC },
		{ "usec", NSEC_PER_USEC },
		{ "\xc2\xb5s", NSEC_PER_USEC },		/* micro sign */
		{ "\xce\xbcs", NSEC_PER_USEC },		/* Greek mu */
		{ "ms", NSEC_PER_MSEC },
		{ "msec", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC },
		{ "sec", NSEC_PER_SEC },
		{ "m", 60ULL * NSEC_PER_SEC },
		{ "min", 60ULL * NSEC_PER_SEC },
		{ "h", 3600ULL * NSEC_PER_SEC },
	};
	const char *s = after_blanks(p->pos);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		size_t n = strlen(units[i].name);

		if (!strncasecmp(s, units[i].name, n) && !nr_letters(s + n)) {
			p->pos = s + n;
			return units[i].ns;
		}
	}
	return 0;
}

/* A sign, then "50ms", "1.5 s" or "1m30s". */
static int parse_length(struct parser *p, u64 *ns)
{
	p->point = p->pos;
	p->pos = after_blanks(p->pos + 1);
	*ns = 0;
	do {
		u64 whole, frac, unit;

		if (parse_decimal(p, &whole, &frac))
			return -EINVAL;
		unit = take_unit(p);
		if (!unit)
			return bad_point(p, "needs a unit: ns, us, ms, s, m or h");
		if (!add_scaled(ns, whole, frac, unit))
			return bad_point(p, "is too long");
	} while (nr_digits(p->pos));
	return 0;
}

static bool starts_time(const char *s)
{
	int n = nr_digits(s);

	return (n == 1 || n == 2) && s[n] == ':';
}

/* Tells a date from seconds, and from the digits after a decimal comma. */
static bool starts_date(const char *s)
{
	int n = nr_digits(s), m;

	if (!n)
		return find_name(s, months) || find_name(s, weekdays);
	if (starts_time(s))
		return true;
	if (n == 8 && (is_one_of(s[n], "Tt_") || (s[n] == ' ' && starts_time(s + n + 1))))
		return true;
	if (n <= 2 && s[n] == ' ')
		return find_name(s + n + 1, months);
	if (!is_one_of(s[n], "-/."))
		return false;

	m = nr_digits(s + n + 1);
	return m ? s[n + 1 + m] == s[n] : find_name(s + n + 1, months);
}

/* A year that stands alone, as in "Dec 25 2026" and at the end of date(1)'s output. */
static void take_lone_year(struct parser *p, struct date *d)
{
	const char *s = after_blanks(p->pos + (*p->pos == ',' && p->pos[1] == ' '));

	if (d->has_year || s == p->pos || nr_digits(s) != 4 || starts_date(s))
		return;
	p->pos = s;
	d->year = take_digits(p, 4);
	d->has_year = true;
}

/* "2026-12-25", "2026/12/25", "25/Dec/2026", "25.12.2026" or "12/25/2026". */
static int parse_separated_day(struct parser *p, struct date *d)
{
	bool year_first = nr_digits(p->pos) == 4, named;
	int head, tail;

	if (!take_field(p, 1, year_first ? 4 : 2, &head) || !accept_char(p, "-/."))
		return syntax_error(p, "a date such as 2026-12-25");
	d->month = take_name(p, months);
	named = d->month;
	if ((!named && !take_field(p, 1, 2, &d->month)) || !accept_char(p, "-/."))
		return syntax_error(p, "a month and a day");

	d->has_year = true;
	if (year_first) {
		d->year = head;
		return take_field(p, 1, 2, &d->day) ? 0 : syntax_error(p, "a day of the month");
	}

	if (take_field(p, 1, 2, &tail))
		return bad_point(p, "is ambiguous: the year could be at either end; write YYYY-MM-DD");
	if (!take_field(p, 4, 4, &d->year))
		return syntax_error(p, "a year");

	d->day = head;
	if (!named && d->month > 12) {
		d->day = d->month;
		d->month = head;
	} else if (!named && d->day <= 12 && d->day != d->month) {
		return bad_point(p, "is ambiguous: the day or the month could come first; write YYYY-MM-DD");
	}
	return 0;
}

static int parse_day(struct parser *p, struct date *d)
{
	int n = nr_digits(p->pos);

	d->has_day = true;
	if (n == 8) {
		d->has_year = true;
		d->year = take_digits(p, 4);
		d->month = take_digits(p, 2);
		d->day = take_digits(p, 2);
		return 0;
	}

	if (!n) {
		d->month = take_name(p, months);
		p->pos = after_blanks(p->pos);
		if (!d->month || !take_field(p, 1, 2, &d->day))
			return syntax_error(p, "a month and a day");
	} else if (n <= 2 && p->pos[n] == ' ') {
		d->day = take_digits(p, n);
		p->pos = after_blanks(p->pos);
		d->month = take_name(p, months);
		if (!d->month)
			return syntax_error(p, "a month");
	} else {
		return parse_separated_day(p, d);
	}
	take_lone_year(p, d);
	return 0;
}

/* In "12:00:00,250,12:00:01" the first comma is a decimal mark and the second is not. */
static bool at_decimal_comma(const char *s)
{
	int n = *s == ',' ? nr_digits(s + 1) : 0;

	return n && s[1 + n] != '.' && !starts_date(s + 1);
}

static int parse_time(struct parser *p, struct date *d)
{
	int n = nr_digits(p->pos), hour, minute, second = 0;
	bool has_second;
	const char *s;

	if (n == 4 || n == 6) {
		has_second = n == 6;
		hour = take_digits(p, 2);
		minute = take_digits(p, 2);
		second = take_digits(p, n - 4);
	} else {
		if (!take_field(p, 1, 2, &hour) || !accept_char(p, ":") ||
		    !take_field(p, 2, 2, &minute))
			return syntax_error(p, "a time such as 12:30:05");
		has_second = accept_char(p, ":");
		if (has_second && !take_field(p, 2, 2, &second))
			return syntax_error(p, "two digits of seconds");
	}

	p->comma_fraction = has_second && at_decimal_comma(p->pos);
	if (p->comma_fraction || (has_second && *p->pos == '.')) {
		p->pos++;
		if (parse_fraction(p, &d->nsec))
			return -EINVAL;
	}

	s = after_blanks(p->pos);
	if (is_word(s, "am") || is_word(s, "pm")) {
		p->pos = s + 2;
		if (hour < 1 || hour > 12)
			return bad_point(p, "is not a time of day");
		hour = hour % 12 + (is_word(s, "pm") ? 12 : 0);
	}

	if (second == 60)
		return bad_point(p, "is ambiguous: the system clock shows a leap second as a repeat of second 59");
	d->second = hour * SEC_PER_HOUR + minute * 60 + second;
	if (minute > 59 || second > 59 || d->second + !!d->nsec > SEC_PER_DAY)
		return bad_point(p, "is not a time of day");
	return 0;
}

/* "+01", "+0100" or "+01:00", but not the "-10ms" that starts another range. */
static bool starts_offset(const char *s)
{
	int n = is_one_of(*s, "+-") ? nr_digits(s + 1) : 0;

	return n && n <= 4 && n != 3 && (!s[1 + n] || strchr(":, \t\r\n[]\"", s[1 + n]));
}

static int zone_name_len(const char *s)
{
	return starts_date(s) ? 0 : nr_letters(s);
}

static int parse_zone(struct parser *p, struct zone *zone)
{
	const char *s = after_blanks(p->pos);
	int n = zone_name_len(s), hours, minutes = 0;

	if (is_word(s, "z") || is_word(s, "utc") || is_word(s, "gmt")) {
		zone->fixed = true;
		s += n;
		p->pos = s;
	} else if (n) {
		if (n >= (int)sizeof(zone->name))
			return syntax_error(p, "a time zone");
		memcpy(zone->name, s, n);
		p->pos = s + n;
		return 0;
	}

	if (!starts_offset(s))
		return 0;

	p->pos = s + 1;
	n = nr_digits(p->pos);
	hours = take_digits(p, min(n, 2));
	if ((n == 4 || accept_char(p, ":")) && !take_field(p, 2, 2, &minutes))
		return syntax_error(p, "the minutes of a UTC offset");
	if (hours > 23 || minutes > 59)
		return bad_point(p, "has an impossible UTC offset");
	zone->fixed = true;
	zone->offset = (hours * SEC_PER_HOUR + minutes * 60) * (*s == '-' ? -1 : 1);

	/* The offset settles it, so skip the name in "+0100 CET" or "+01:00[Europe/Paris]". */
	s = after_blanks(p->pos);
	if (*p->pos == '[' && strchr(p->pos, ']'))
		p->pos = strchr(p->pos, ']') + 1;
	else if (zone_name_len(s))
		p->pos = s + zone_name_len(s);
	return 0;
}

static int parse_date(struct parser *p, struct date *d)
{
	if (take_name(p, weekdays)) {
		accept_char(p, ",");
		p->pos = after_blanks(p->pos);
	}

	if (!starts_time(p->pos)) {
		if (parse_day(p, d))
			return -EINVAL;
		if (starts_time(after_blanks(p->pos)))
			p->pos = after_blanks(p->pos);
		else if (!accept_char(p, "Tt_:"))
			return 0;
	}

	if (parse_time(p, d) || parse_zone(p, &d->zone))
		return -EINVAL;
	if (d->has_day)
		take_lone_year(p, d);
	return 0;
}

/* @d as if its zone were UTC. Returns false if the calendar has no such day. */
static bool naive_seconds(const struct date *d, s64 *sec)
{
	struct tm tm = { .tm_year = d->year - 1900, .tm_mon = d->month - 1, .tm_mday = d->day };

	*sec = (s64)timegm(&tm) + d->second;
	return tm.tm_mon == d->month - 1 && tm.tm_mday == d->day;
}

static struct tm local_tm(s64 sec)
{
	time_t t = sec;
	struct tm tm = {};

	localtime_r(&t, &tm);
	return tm;
}

static s64 offset_at(const struct zone *zone, s64 sec)
{
	return zone->fixed ? zone->offset : local_tm(sec).tm_gmtoff;
}

/*
 * Supply the year or the day that @d lacks: the one that puts it nearest to the
 * seconds from @first to @last. Four tries span any unambiguous case.
 */
static int complete_date(struct parser *p, struct date *d, s64 first, s64 last)
{
	s64 best_gap = INT64_MAX;
	struct date best = *d;

	for (int i = -1; i <= 2; i++) {
		time_t t = first + offset_at(&d->zone, first) + (d->has_day ? 0 : i * SEC_PER_DAY);
		struct date try = *d;
		struct tm tm = {};
		s64 sec, gap;

		gmtime_r(&t, &tm);
		try.year = tm.tm_year + 1900 + (d->has_day ? i : 0);
		if (!d->has_day) {
			try.month = tm.tm_mon + 1;
			try.day = tm.tm_mday;
		}
		if (!naive_seconds(&try, &sec))
			continue;

		sec -= offset_at(&d->zone, sec - offset_at(&d->zone, sec));
		gap = sec < first ? first - sec : sec > last ? sec - last : 0;
		if (!gap && !best_gap)
			return bad_point(p, "is ambiguous: the dates of the recording contain it more than once; give the full date");
		if (gap < best_gap) {
			best_gap = gap;
			best = try;
		}
	}
	*d = best;
	return best_gap == INT64_MAX ? bad_point(p, "is not a day in the calendar") : 0;
}

/* Find the one instant at which the local clock showed @sec, and return it there. */
static int resolve_local(struct parser *p, const struct zone *zone, s64 *sec)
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
		return bad_point(p, "does not exist in the local time zone: daylight saving time skipped it");
	if (!matches)
		return bad_point(p, "is ambiguous: its zone name is not the local one, and such names are not unique; give a UTC offset or set TZ");
	if (matches > 1)
		return bad_point(p, "is ambiguous: it came twice in the local time zone, as daylight saving time ended; add a UTC offset");
	*sec = found;
	return 0;
}

/* @start is that of the range if @d is its end, or else 0. */
static int resolve_date(struct parser *p, struct date *d, u64 start, u64 *ns)
{
	s64 sec = start / NSEC_PER_SEC;
	int err = 0;

	/* As in an ISO 8601 interval, an offset on the start holds for the end too. */
	if (!d->zone.fixed && !d->zone.name[0] && p->zone.fixed)
		d->zone = p->zone;
	p->zone = d->zone;

	if (!d->has_year && start) {
		/* An end shortly before the start is a slip, not a time on the next day. */
		err = complete_date(p, d, sec - SEC_PER_HOUR, sec + 21 * SEC_PER_HOUR);
	} else if (!d->has_year && p->last) {
		err = complete_date(p, d, p->first, p->last);
	} else if (!d->has_year) {
		bad_point(p, "is not a full date, and that of the recording is unknown");
		err = -EAGAIN;
	}
	if (err)
		return err;

	if (d->year < MIN_YEAR || d->year > MAX_YEAR)
		return bad_point(p, "is outside the years 1970 to 2261");
	if (!naive_seconds(d, &sec))
		return bad_point(p, "is not a day in the calendar");

	if (d->zone.fixed)
		sec -= d->zone.offset;
	else if (resolve_local(p, &d->zone, &sec))
		return -EINVAL;

	if (sec < 0)
		return bad_point(p, "is outside the years 1970 to 2261");
	*ns = sec * NSEC_PER_SEC + d->nsec;
	return 0;
}

static int parse_point(struct parser *p, u64 start, u64 *ns)
{
	bool enclosed = accept_char(p, "[\"");
	struct date d = {};
	u64 whole, frac;
	int err;

	p->pos = after_blanks(p->pos);
	p->point = p->pos;
	if (starts_date(p->pos)) {
		p->spec->dates = true;
		err = parse_date(p, &d) ?: resolve_date(p, &d, start, ns);
	} else {
		p->seen_seconds = true;
		*ns = 0;
		err = parse_decimal(p, &whole, &frac);
		if (!err && !add_scaled(ns, whole, frac, NSEC_PER_SEC))
			err = bad_point(p, "is too large for a number of seconds");
	}
	if (err)
		return err;

	if (p->spec->dates && p->seen_seconds)
		return fail(p, "dates and seconds cannot be mixed; for a length, write START,+50ms");
	if (enclosed && !accept_char(p, "]\""))
		return syntax_error(p, "a closing bracket or quote");
	return 0;
}

static int parse_range(struct parser *p, u64 *start, u64 *end)
{
	bool has_start = *p->pos != ',', backwards = *p->pos == '-';
	u64 length = 0;
	int err = 0;

	p->zone = (struct zone){};
	p->comma_fraction = false;
	*start = 0;
	*end = TIME_SPEC_OPEN_END;

	if (has_start)
		err = backwards ? parse_length(p, &length) : parse_point(p, 0, start);
	if (err)
		return err;

	p->pos = after_blanks(p->pos);
	if (!accept_char(p, ",")) {
		if (p->comma_fraction && !*p->pos)
			return bad_point(p, "is one time with a decimal comma; a range is START,END");
		return syntax_error(p, "the comma of START,END");
	}
	p->pos = after_blanks(p->pos);

	if (*p->pos == '+') {
		if (!has_start || backwards)
			return fail(p, "a length needs a start to count from");
		err = parse_length(p, &length);
		*end = *start + length;
	} else if (*p->pos || backwards) {
		err = parse_point(p, *start, end);
		if (backwards)
			*start = *end - min(length, *end);
	}

	if (!err && *end < *start)
		return fail(p, "the range ends before it starts");
	return err;
}

/**
 * time_spec__parse - parse the argument of --time.
 * @spec: filled in.
 * @str: the argument.
 * @first: the earliest CLOCK_REALTIME of the recording, in nanoseconds.
 * @last: the latest, or 0 if they are not known.
 *
 * @first and @last place a date that lacks its year or its day. A date without
 * a zone is in local time.
 *
 * Return: 0; -EAGAIN if @str needs the @first and @last that were not given; or
 * -EINVAL. After a failure @spec->error has the cause.
 */
int time_spec__parse(struct time_spec *spec, const char *str, u64 first, u64 last)
{
	struct parser p = {
		.spec = spec,
		.first = first / NSEC_PER_SEC,
		.last = last ? last / NSEC_PER_SEC + 1 : 0,
	};

	memset(spec, 0, sizeof(*spec));
	if (strnlen(str, TIME_SPEC_MAX_LEN + 1) > TIME_SPEC_MAX_LEN)
		return fail(&p, "it is longer than %d bytes", TIME_SPEC_MAX_LEN);

	tzset();
	p.pos = after_blanks(str);
	do {
		int i = spec->nr, err;

		if (i == TIME_SPEC_MAX_RANGES)
			return fail(&p, "it has more than %d ranges", TIME_SPEC_MAX_RANGES);

		err = parse_range(&p, &spec->range[i].start, &spec->range[i].end);
		if (err)
			return err;
		if (*p.pos && p.pos == after_blanks(p.pos))
			return syntax_error(&p, "the end of the range");
		if (i && spec->range[i].start <= spec->range[i - 1].end)
			return fail(&p, "the ranges overlap or are out of order");

		spec->nr++;
		p.pos = after_blanks(p.pos);
	} while (*p.pos);

	return 0;
}
