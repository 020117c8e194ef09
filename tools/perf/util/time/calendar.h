/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIME_CALENDAR_H
#define __PERF_TIME_CALENDAR_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define SEC_PER_HOUR	3600
#define SEC_PER_DAY	(24 * SEC_PER_HOUR)

/**
 * struct date_zone - the time zone of a date. All zeroes mean local time.
 * @fixed: @offset applies, and not the local rules.
 * @offset: seconds east of UTC.
 * @name: without @fixed, an abbreviation that must be one of the local zone's.
 */
struct date_zone {
	bool	fixed;
	int	offset;
	char	name[8];
};

/**
 * struct date - a date as it was written.
 * @has_year: @year was given, and then the day was too.
 * @has_day: @month and @day were given.
 * @year: in full.
 * @month: from 1.
 * @day: from 1.
 * @weekday: from 1 for Sunday, or 0 if none was given.
 * @second: of the day.
 * @nsec: of that second.
 * @grain: what its last digit is worth, in nanoseconds, or 0 if it is only a day.
 * @zone: its zone.
 */
struct date {
	bool			has_year;
	bool			has_day;
	int			year;
	int			month;
	int			day;
	int			weekday;
	int			second;
	u64			nsec;
	u64			grain;
	struct date_zone	zone;
};

/* These return NULL, or what is wrong, as words that can follow the date. */
const char *date__complete(struct date *date, s64 first, s64 last);
const char *date__resolve(const struct date *date, u64 *ns);

int date__scnprintf(u64 realtime, char *buf, size_t size);

#endif /* __PERF_TIME_CALENDAR_H */
