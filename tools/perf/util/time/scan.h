/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of the parser of --time share: spec.c and date.c. */
#ifndef __PERF_TIME_SCAN_H
#define __PERF_TIME_SCAN_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/types.h>

#include "time/spec.h"

struct date;

/**
 * struct time_scan - a position in the text.
 * @pos: the next character.
 * @point: the start of the time or the length that is being read.
 * @inner_comma: the last date had a comma inside it.
 * @error: TIME_SPEC_ERROR_LEN bytes for the cause of a failure.
 */
struct time_scan {
	const char	*pos;
	const char	*point;
	bool		inner_comma;
	char		*error;
};

bool starts_date(const char *s);
int scan_date(struct time_scan *p, struct date *d);

static inline __printf(2, 3) int scan_fail(struct time_scan *p, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(p->error, TIME_SPEC_ERROR_LEN, fmt, args);
	va_end(args);
	return -EINVAL;
}

static inline int syntax_error(struct time_scan *p, const char *what)
{
	if (!*p->pos)
		return scan_fail(p, "expected %s at the end", what);
	return scan_fail(p, "expected %s at '%.40s'", what, p->pos);
}

/* Complain about the point that has been read so far. */
static inline int bad_point(struct time_scan *p, const char *why)
{
	return scan_fail(p, "'%.*s' %s", min((int)(p->pos - p->point), 64), p->point, why);
}

static inline int nr_digits(const char *s)
{
	return strspn(s, "0123456789");
}

static inline int nr_letters(const char *s)
{
	int n = 0;

	while ((s[n] | 0x20) >= 'a' && (s[n] | 0x20) <= 'z')
		n++;
	return n;
}

static inline bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* Every kind of blank has been made a space. */
static inline const char *after_blanks(const char *s)
{
	return s + strspn(s, " ");
}

static inline bool accept_char(struct time_scan *p, const char *set)
{
	if (!is_one_of(*p->pos, set))
		return false;
	p->pos++;
	return true;
}

/* The caller has seen that there are @n digits, at most nine. */
static inline int take_digits(struct time_scan *p, int n)
{
	int val = 0;

	while (n--)
		val = val * 10 + *p->pos++ - '0';
	return val;
}

/* Into how many parts the digits after a decimal mark divide a unit. */
static inline u64 decimals_at(const char *s)
{
	u64 parts = 1;

	for (int n = min(nr_digits(s), 9); n; n--)
		parts *= 10;
	return parts;
}

/* The digits after a decimal mark, in billionths. */
static inline int scan_fraction(struct time_scan *p, u64 *frac)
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

#endif /* __PERF_TIME_SCAN_H */
