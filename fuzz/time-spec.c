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
#include "time-spec.h"

/* Recordings: of unknown date, across the end of summer time, and at the limits. */
static const uint64_t spans[][2] = {
	{ 0, 0 },
	{ 1792880000ULL * NSEC_PER_SEC, 1792900000ULL * NSEC_PER_SEC },
	{ 1, 1 },
	{ INT64_MAX, INT64_MAX },
};

static bool same_ranges(const struct time_spec *a, const struct time_spec *b)
{
	return a->dates == b->dates && a->nr == b->nr &&
	       !memcmp(a->range, b->range, a->nr * sizeof(a->range[0]));
}

static void check_printed(uint64_t ns)
{
	time_t sec = ns / NSEC_PER_SEC;
	struct time_spec spec;
	char text[64];
	struct tm tm;
	size_t n;

	gmtime_r(&sec, &tm);
	if (tm.tm_year + 1900 > 2261)
		return;

	n = strftime(text, sizeof(text), "%FT%T", &tm);
	sprintf(text + n, ",%09" PRIu64 "Z,", ns % NSEC_PER_SEC);
	check(!time_spec__parse(&spec, text, 0, 0) && spec.range[0].start == ns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint64_t *span = spans[size % 4];
	char *text = strndup((const char *)data, size);
	struct time_spec spec, other;
	int err = time_spec__parse(&spec, text, span[0], span[1]);

	check(!err || err == -EINVAL || (err == -EAGAIN && !span[1]));
	check(!err == !spec.error[0]);
	check(err || (spec.nr > 0 && spec.nr <= TIME_SPEC_MAX_RANGES));

	for (int i = 0; !err && i < spec.nr; i++) {
		check(spec.range[i].start <= spec.range[i].end);
		check(!i || spec.range[i - 1].end < spec.range[i].start);
		check_printed(spec.range[i].start);
	}

	for (char *c = text; *c; c++)
		*c = isupper((unsigned char)*c) ? tolower(*c) : toupper((unsigned char)*c);
	check(time_spec__parse(&other, text, span[0], span[1]) == err);
	check(err || same_ranges(&spec, &other));

	free(text);
	return 0;
}
