// SPDX-License-Identifier: GPL-2.0
/* The spans of threads come back from their temporary files as they went in */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "requests/span-log.h"
#include "seeded.h"
#include "tests.h"

#define NR_SPANS	100000

/* Mostly a small number, and otherwise one that is next to a power of two. */
static u64 any_number(u64 *seed, int bits)
{
	if (seeded_below(seed, 8))
		return seeded_below(seed, 100);
	return (1ULL << seeded_below(seed, bits)) + seeded_below(seed, 4) - 2;
}

static struct span any_span(u64 *seed, u64 start)
{
	u64 end = seeded_below(seed, 8) ? start + any_number(seed, 40) : TIME_RANGE_OPEN_END;

	return (struct span){
		.time		= { start, end },
		.seen		= seeded_below(seed, 3) ? 0 : start + any_number(seed, 40),
		.task		= any_number(seed, 32),
		.stack		= seeded_below(seed, 3) ? 0 : any_number(seed, 32),
		.other		= any_number(seed, 32),
		.link		= seeded_below(seed, LINK_QUOTA + 1),
		.cpu		= any_number(seed, 15),
		.state		= seeded_below(seed, 4),
		.ending		= seeded_below(seed, END_BORN + 1),
		.woken_before	= seeded_below(seed, 2),
		.woken_within	= seeded_below(seed, 2),
		.exited		= seeded_below(seed, 2),
		.last		= seeded_below(seed, 2),
	};
}

static int expect(void *arg, const struct span *span)
{
	struct span **next = arg;

	/* The rest is padding. */
	return memcmp((*next)++, span, offsetof(struct span, last) + sizeof(span->last)) ? -1 : 0;
}

static int test__span_log(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct span *spans = calloc(NR_SPANS, sizeof(*spans)), *next = spans;
	u64 seed = 1, start = 1ULL << 60;
	struct span_log log = {};
	int err = !spans;
	long nr_read;

	for (u64 i = 0; !err && i < NR_SPANS; i++) {
		u64 earlier = seeded_below(&seed, i + 1);

		start += any_number(&seed, 40);
		spans[i] = any_span(&seed, start);
		err = span_log__reserve(&log, start) ?: span_log__set(&log, i, &spans[i]);
		if (err || i % 4)
			continue;

		spans[earlier] = any_span(&seed, spans[earlier].time.start);
		err = span_log__set(&log, earlier, &spans[earlier]);
	}

	err = err ?: span_log__read(&log, expect, &next);
	nr_read = next - spans;
	span_log__exit(&log);
	free(spans);

	TEST_ASSERT_EQUAL("spans read", (int)nr_read, NR_SPANS);
	TEST_ASSERT_VAL("the last span", !err);
	return TEST_OK;
}

DEFINE_SUITE("Keep the states of threads in a file", span_log);
