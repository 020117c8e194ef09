// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzz the parser of --time. Any text must give sound ranges or a reason, the
 * same in either letter case, and the ranges must survive being printed.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <linux/time64.h>

#include "fuzz.h"
#include "time/spec.h"

/* The rest of the parser. */
#include "time/calendar.c"
#include "time/date.c"
#include "time/grain.c"
#include "time/ranges.c"

#define SEC	((uint64_t)NSEC_PER_SEC)

/* Recordings: of unknown date, across the end of summer time, at the limits, and in cycles. */
static const struct time_context contexts[] = {
	{},
	{ .wall = { 1792880000 * SEC, 1792900000 * SEC }, .clock = { 1000 * SEC, 21000 * SEC } },
	{ .wall = { 1, 1 }, .clock = { 1, 1 }, .unfinished = true },
	{ .wall = { INT64_MAX, INT64_MAX }, .clock = { INT64_MAX, INT64_MAX }, .named = true },
	{ .clock = { SEC, 2 * SEC }, .cycles = true },
};

static bool same_ranges(const struct time_spec *a, const struct time_spec *b)
{
	return a->wall == b->wall && a->ranges.nr == b->ranges.nr &&
	       !memcmp(a->ranges.range, b->ranges.range, a->ranges.nr * sizeof(*a->ranges.range));
}

static void check_printed(uint64_t ns)
{
	time_t sec = ns / NSEC_PER_SEC;
	struct time_spec spec = {};
	char text[64];
	struct tm tm;
	size_t n;

	gmtime_r(&sec, &tm);
	if (tm.tm_year + 1900 > 2261)
		return;

	n = strftime(text, sizeof(text), "%FT%T", &tm);
	sprintf(text + n, ",%09" PRIu64 "Z,", ns % NSEC_PER_SEC);
	check(!time_spec__parse(&spec, text, contexts) && spec.ranges.range->start == ns);
	time_spec__exit(&spec);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct time_context *context = &contexts[size % 5];
	char *text = strndup((const char *)data, size);
	struct time_spec spec = {}, other = {};
	int err = time_spec__parse(&spec, text, context);

	check(!err || err == -EINVAL || (err == -EAGAIN && !context->wall.end));
	check(!err == !spec.error[0]);
	check(err || (spec.ranges.nr > 0 && !(spec.wall && spec.clock)));
	check(!time_ranges__index(&spec.ranges));

	for (uint32_t i = 0; !err && i < spec.ranges.nr; i++) {
		const struct time_range *range = &spec.ranges.range[i];

		check(range->start <= range->end);
		check(time_ranges__contain(&spec.ranges, range->start));
		check(time_ranges__contain(&spec.ranges, range->end));
		check_printed(range->start);
	}

	for (char *c = text; *c; c++)
		*c = isupper((unsigned char)*c) ? tolower(*c) : toupper((unsigned char)*c);
	check(time_spec__parse(&other, text, context) == err);
	check(err || same_ranges(&spec, &other));

	time_spec__exit(&spec);
	time_spec__exit(&other);
	free(text);
	return 0;
}
