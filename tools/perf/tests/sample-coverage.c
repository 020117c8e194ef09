// SPDX-License-Identifier: GPL-2.0
/* The time throttled, and the sections of perf report --stats, from made-up records */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "env.h"
#include "made-up.h"
#include "period/count.h"
#include "tests.h"
#include "ui/util.h"
#include "util/period/coverage.h"
#include "util/period/streams.h"
#include "util/period/throttle.h"

#define US	((u64)NSEC_PER_USEC)
#define MS	((u64)NSEC_PER_MSEC)
#define SEC	((u64)NSEC_PER_SEC)

#define STOP	PERF_RECORD_THROTTLE
#define GO	PERF_RECORD_UNTHROTTLE

static const struct made_up_id ids[2][3] = {
	{ { 11, 0, 100 }, { 12, 1, 100 } },
	{ { 21, 0, 100 }, { 22, 1, 100 } },
};

static int add_throttle(struct throttles *throttles, struct evlist *evlist, u32 type, u64 time,
			u64 id, u64 stream_id)
{
	const struct perf_record_throttle record = {
		.header = { .type = type, .size = sizeof(record) },
		.time = time,
		.id = id,
		.stream_id = stream_id,
	};

	return throttles__add(throttles, evlist, &record);
}

/* Records of two events, and what they must come to for the first. */
struct spans {
	struct {
		u32	type;
		u64	time;
		u64	id;
		u64	stream_id;
	} records[10];
	u64			nr;
	u64			uncounted;	/* the time if the file has no count */
	struct event_count	count;
	u64			counted;	/* the time with @count */
};

static bool same(const char *what, u64 value, u64 expected)
{
	if (value != expected)
		pr_debug("%s is %" PRIu64 ", expected %" PRIu64 "\n", what, value, expected);
	return value == expected;
}

static int check_spans(struct evlist *evlist, const void *arg)
{
	const struct spans *spans = arg;
	const struct perf_event_attr attr = { .sample_period = 1000 };
	struct evsel *evsel = made_up__event(evlist, "first", &attr, ids[0]);
	bool ok = evsel && made_up__event(evlist, "second", &attr, ids[1]);
	struct throttles throttles = {};

	for (size_t i = 0; ok && i < ARRAY_SIZE(spans->records) && spans->records[i].type; i++)
		ok = !add_throttle(&throttles, evlist, spans->records[i].type,
				   spans->records[i].time, spans->records[i].id,
				   spans->records[i].stream_id);

	ok = ok && same("The number", throttles__nr(&throttles, evsel), spans->nr) &&
	     same("The time", throttles__time(&throttles, evsel, NULL), spans->uncounted) &&
	     same("The time with a count", throttles__time(&throttles, evsel, &spans->count),
		  spans->counted);
	throttles__exit(&throttles);
	return ok ? TEST_OK : TEST_FAIL;
}

static int test__streams(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct spans spans = {
		.records = {
			{ STOP,	1000, 11, 11 },
			{ STOP,	1010, 12, 12 },
			{ STOP,	1020, 11, 51 },		/* a child */
			{ STOP,	1030, 21, 21 },		/* the other event */
			{ STOP,	1040, 99, 99 },		/* no event */
			{ GO,	1017, 12, 12 },
			{ GO,	1100, 11, 11 },
			{ GO,	3020, 11, 51 },
			{ GO,	9000, 21, 21 },
			{ GO,	9000, 99, 99 },
		},
		.nr = 3,
		.uncounted = 7 + 100 + 2000,
		.counted = 7 + 100 + 2000,
	};

	return made_up__run(check_spans, &spans);
}

static int test__unpaired(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct spans spans = {
		.records = {
			{ GO,	1000, 11, 11 },		/* its start was lost */
			{ STOP,	2000, 11, 11 },		/* its end was lost */
			{ STOP,	3000, 11, 11 },
			{ GO,	3050, 11, 11 },
			{ GO,	4000, 11, 11 },
			{ STOP,	5000, 11, 11 },
			{ GO,	4500, 11, 11 },		/* the clock was set back */
		},
		.nr = 3,
		.uncounted = 50,
		.counted = 50,
	};

	return made_up__run(check_spans, &spans);
}

static int test__sleep(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct spans spans = {
		.records = {
			{ STOP,	1 * SEC, 11, 11 }, { GO, 1 * SEC + 300 * US, 11, 11 },
			{ STOP,	2 * SEC, 11, 11 }, { GO, 2 * SEC + 3900 * US, 11, 11 },
			{ STOP,	3 * SEC, 11, 11 }, { GO, 3 * SEC + 4100 * US, 11, 11 },
			{ STOP,	4 * SEC, 11, 11 }, { GO, 4 * SEC + 9500 * US, 11, 11 },
			{ STOP,	5 * SEC, 11, 11 }, { GO, 7 * SEC, 11, 11 },
		},
		.nr = 5,
		.uncounted = 2 * SEC + 17800 * US,
	};
	static const struct {
		struct event_count	count;
		u64			counted;
	} limits[] = {
		{ { .tick = 1 * MS },				300 * US + 4 * MS },
		{ { .tick = 4 * MS },				4200 * US + 3 * 4 * MS },
		{ { .tick = 10 * MS, .running = SEC },		17800 * US + 10 * MS },
		{ { .tick = 10 * MS, .running = 20 * MS },	20 * MS },
		/* A CPU-wide event does not sleep. */
		{ { .running = 8 * SEC },			2 * SEC + 17800 * US },
	};
	int ret = TEST_OK;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(limits); i++) {
		spans.count = limits[i].count;
		spans.counted = limits[i].counted;
		ret = made_up__run(check_spans, &spans);
	}
	return ret;
}

static int test__unfinished(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* They last until the latest record of any event, and a tick at most. */
	static const struct spans spans = {
		.records = {
			{ STOP,	10 * MS, 11, 51 },
			{ STOP,	20 * MS, 21, 21 },
			{ STOP,	50 * MS, 22, 22 },
			{ STOP,	49 * MS, 12, 12 },
		},
		.nr = 2,
		.uncounted = 0,
		.count = { .tick = 4 * MS },
		.counted = 4 * MS + 1 * MS,
	};

	return made_up__run(check_spans, &spans);
}

/*
 * One event. It has @samples of @period each, 2 ms apart, and was throttled
 * @throttles times for 2 ms. Each of @counts with a value or a time is a record.
 */
struct recording {
	struct perf_event_attr	attr;
	int			samples;
	u64			period;
	int			throttles;
	struct event_count	counts[2];
	const char		*section;
	const char		*warning;
};

#define CLOCK_1KHZ	.config = PERF_COUNT_SW_TASK_CLOCK, .freq = 1, .sample_freq = 1000, \
			.sample_type = PERF_SAMPLE_PERIOD
#define FAULTS_100	.config = PERF_COUNT_SW_PAGE_FAULTS, .sample_period = 100
/* The count after a second of running time. */
#define COUNT(n, ...)	{ .value = (n), .running = SEC, __VA_ARGS__ }

static int add_count(struct coverage *coverage, struct evlist *evlist, u64 id,
		     const struct event_count *count)
{
	const u64 fields[] = {
		PERF_EVENT_UPDATE__COUNT, id,
		count->value, count->running, count->lost, count->filtered, count->tick,
		count->stolen,
	};
	union perf_event event = { .header.type = PERF_RECORD_EVENT_UPDATE };

	event.header.size = sizeof(event.header) + sizeof(fields);
	memcpy((void *)&event + sizeof(event.header), fields, sizeof(fields));
	/* A record may end before the last field, and what follows it is then not its own. */
	if (!count->stolen) {
		event.header.size -= sizeof(u64);
		memset((void *)&event + event.header.size, 1, sizeof(u64));
	}
	return coverage__add_count(coverage, evlist, &event);
}

#define SECTION_SIZE	2048

/* Print the sections into @text, without their indentation. */
static bool print(const struct coverage *coverage, struct evlist *evlist, char *text)
{
	FILE *fp = fmemopen(text, SECTION_SIZE, "w");
	char *to = text;

	if (!fp)
		return false;
	coverage__fprintf(coverage, evlist, fp);
	fclose(fp);

	for (const char *from = text; *from; from++) {
		if (*from != ' ' || (to > text && to[-1] != '\n'))
			*to++ = *from;
	}
	*to = '\0';
	return true;
}

static bool prints(const struct coverage *coverage, struct evlist *evlist, const char *expected)
{
	char text[SECTION_SIZE] = "";

	return print(coverage, evlist, text) && made_up__same_text(text, expected);
}

static char warning[512];

static int __printf(1, 0) keep_warning(const char *format, va_list args)
{
	return vsnprintf(warning, sizeof(warning), format, args);
}

/* @cause is the start of the warning, or NULL if there must be none. */
static bool warns(const struct coverage *coverage, struct evlist *evlist, const char *cause)
{
	struct perf_error_ops ops = { .error = keep_warning, .warning = keep_warning };
	char expected[sizeof(warning)] = "";

	warning[0] = '\0';
	if (perf_error__register(&ops))
		return false;
	coverage__warn(coverage, evlist);
	perf_error__unregister(&ops);

	if (cause)
		scnprintf(expected, sizeof(expected), "%s, and took no samples then.\n%s\n\n",
			  cause, "See 'perf report --stats' for what the samples cover.");
	return made_up__same_text(warning, expected);
}

static int check_recording(struct evlist *evlist, const void *arg)
{
	const struct recording *rec = arg;
	struct evsel *evsel = made_up__event(evlist, "event", &rec->attr, ids[0]);
	struct coverage coverage = {};
	bool ok = evsel;

	for (int i = 0; ok && i < rec->samples; i++) {
		const struct period_step step = {
			.time = SEC + i * 2 * MS,
			.gap = i ? 2 * MS : 0,
			.period = rec->period,
			.overflow = true,
		};

		coverage__add_time(&coverage, step.time);
		ok = !coverage__add_sample(&coverage, evsel, rec->period, &step);
	}
	for (int i = 0; ok && i < rec->throttles; i++) {
		u64 time = SEC + i * 4 * MS;

		ok = !add_throttle(&coverage.throttles, evlist, STOP, time, 11, 11) &&
		     !add_throttle(&coverage.throttles, evlist, GO, time + 2 * MS, 11, 11);
	}
	for (int i = 0; ok && i < 2 && (rec->counts[i].value || rec->counts[i].running); i++)
		ok = !add_count(&coverage, evlist, 11, &rec->counts[i]);

	ok = ok && (!rec->section || prints(&coverage, evlist, rec->section)) &&
	     warns(&coverage, evlist, rec->warning);
	coverage__exit(&coverage);
	return ok ? TEST_OK : TEST_FAIL;
}

static int check_recordings(const struct recording *recs, size_t nr)
{
	int ret = TEST_OK;

	for (size_t i = 0; i < nr; i++) {
		if (made_up__run(check_recording, &recs[i])) {
			pr_debug("Recording %zu went wrong\n", i);
			ret = TEST_FAIL;
		}
	}
	return ret;
}

/* How the sections start for 600 samples in a second, of CLOCK_1KHZ and of FAULTS_100. */
#define CLOCK_HEAD	"event sampling:\n"						\
			"requested rate: 1000 Hz\n"					\
			"achieved rate: 600.0 Hz (600 samples in 1.000 s of running time)\n" \
			"period range: 1000000 .. 1000000\n"				\
			"period changes: 0\n"
#define FAULTS_HEAD	"event sampling:\n"						\
			"requested rate: 1 in 100 events\n"				\
			"achieved rate: 600.0 Hz (600 samples in 1.000 s of running time)\n" \
			"period range: 100 .. 100\n"					\
			"period changes: 0 (fixed period)\n"

static int test__causes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording recs[] = {
		{
			{ FAULTS_100 }, 600, 100, 0, { COUNT(60000) },
			FAULTS_HEAD
			"time throttled: 0.000 s\n"
			"coverage: 100.0% (60000 of 60000)\n",
			NULL,
		}, {
			/* Two counts add up. */
			{ CLOCK_1KHZ }, 600, MS, 100,
			{ { 300 * MS, 300 * MS, 30, 20, 4 * MS, 0 },
			  { 700 * MS, 700 * MS, 70, 40, 4 * MS, 0 } },
			CLOCK_HEAD
			"time throttled: 0.200 s (100 times, 20.0% of running time)\n"
			"coverage: 60.0% (600000000 of 1000000000)\n"
			"while throttled: 20.0%\n"
			"lost: 10.0% (100 records did not fit in the buffer)\n"
			"filtered: 6.0% (60 samples, dropped on request)\n"
			"remainder: 4.0% (such as throttling beyond the time shown)\n",
			"event was throttled for 0.200 s, 20.0% of its running time",
		}, {
			/* An estimate cannot exceed what is missing. */
			{ FAULTS_100 }, 600, 100, 0, { COUNT(80000, .lost = 500) },
			FAULTS_HEAD
			"time throttled: 0.000 s\n"
			"coverage: 75.0% (60000 of 80000)\n"
			"lost: 25.0% (500 records did not fit in the buffer)\n",
			NULL,
		}, {
			{ FAULTS_100 }, 600, 100, 0, { COUNT(60060) },
			FAULTS_HEAD
			"time throttled: 0.000 s\n"
			"coverage: 99.9% (60000 of 60060)\n"
			"remainder: 0.1% (such as periods that were never finished)\n",
			NULL,
		}, {
			{ FAULTS_100, .write_backward = 1 }, 600, 100, 0, { COUNT(240000) },
			FAULTS_HEAD
			"time throttled: 0.000 s\n"
			"coverage: 25.0% (60000 of 240000)\n"
			"overwritten: 75.0% (only the newest samples were to be kept)\n",
			NULL,
		}, {
			/* The count of a clock stands in for its running time. */
			{ CLOCK_1KHZ, .exclude_kernel = 1 }, 600, MS, 0, { { .value = SEC } },
			CLOCK_HEAD
			"time throttled: 0.000 s\n"
			"coverage: 60.0% (600000000 of 1000000000)\n"
			"excluded: 40.0% (time in the kernel is counted but, as requested, not sampled)\n",
			NULL,
		}, {
			/* Time is no measure of the faults that were missed. */
			{ FAULTS_100, .exclude_kernel = 1 }, 600, 100, 100,
			{ COUNT(80000, .tick = MS) },
			FAULTS_HEAD
			"time throttled: 0.100 s (100 times, 10.0% of running time)\n"
			"coverage: 75.0% (60000 of 80000)\n"
			"remainder: 25.0% (such as throttling beyond the time shown)\n"
			"note: the count itself may lack what happened while throttled\n",
			"event was throttled for 0.100 s, 10.0% of its running time",
		},
	};

	return check_recordings(recs, ARRAY_SIZE(recs));
}

/* The count of a throttled clock is believed within 10% of its running time. */
static int test__miscount(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		u64		count;
		const char	*lines;
	} bands[] = {
		{ 890 * MS,
		  "coverage: 67.4% (600000000 of 890000000)\n"
		  "note: the kernel miscounted: the count is 89% of the running time\n" },
		{ 900 * MS,
		  "coverage: 66.7% (600000000 of 900000000)\n"
		  "while throttled: 33.3%\n" },
		{ 1100 * MS,
		  "coverage: 54.5% (600000000 of 1100000000)\n"
		  "while throttled: 36.4%\n"
		  "remainder: 9.1% (such as throttling beyond the time shown)\n" },
		{ 1110 * MS,
		  "coverage: 54.1% (600000000 of 1110000000)\n"
		  "note: the kernel miscounted: the count is 111% of the running time\n" },
	};
	char section[512];
	struct recording rec = {
		{ CLOCK_1KHZ }, 600, MS, 200, { COUNT(0) }, section,
		"event was throttled for 0.400 s, 40.0% of its running time",
	};
	int ret = TEST_OK;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(bands); i++) {
		rec.counts[0].value = bands[i].count;
		scnprintf(section, sizeof(section), "%s%s%s", CLOCK_HEAD,
			  "time throttled: 0.400 s (200 times, 40.0% of running time)\n",
			  bands[i].lines);
		ret = made_up__run(check_recording, &rec);
	}
	return ret;
}

static int test__unknown(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording recs[] = {
		{
			{ .config = PERF_COUNT_SW_CPU_CLOCK, .sample_period = 250 * US },
			11, 250 * US, 4, {},
			"event sampling:\n"
			"requested rate: 4000.0 Hz (period 250000)\n"
			"achieved rate: 500.0 Hz (from the time between samples, sleep included)\n"
			"period range: 250000 .. 250000\n"
			"period changes: 0 (fixed period)\n"
			"time throttled: 0.008 s (4 times, may include sleep)\n"
			"coverage: unknown (the file lacks the final count of this event)\n",
			"event was throttled for 0.008 s",
		}, {
			{ .config = PERF_COUNT_SW_PAGE_FAULTS, .freq = 1, .sample_freq = 99 },
			1, 1, 0, { { .value = 700 } },
			"event sampling:\n"
			"requested rate: 99 Hz\n"
			"achieved rate: unknown\n"
			"period range: unknown (no periods were recorded)\n"
			"time throttled: 0.000 s\n"
			"coverage: unknown (no periods were recorded; the count is 700)\n",
			NULL,
		}, {
			{ FAULTS_100 }, 600, 100, 0, { COUNT(0) },
			FAULTS_HEAD
			"time throttled: 0.000 s\n"
			"coverage: unknown (the count is 0)\n",
			NULL,
		}, {
			{ .config = PERF_COUNT_SW_PAGE_FAULTS }, 0, 0, 0, { COUNT(700) },
			"event sampling:\n"
			"requested rate: none\n"
			"time throttled: 0.000 s\n"
			"coverage: none (not sampled; the count is 700)\n",
			NULL,
		}, {
			{ FAULTS_100 }, 0, 0, 0, {}, "", NULL,
		},
	};

	return check_recordings(recs, ARRAY_SIZE(recs));
}

/* It takes more than 3% of the running time, or else of the time that the samples span. */
static int test__warning(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording recs[] = {
		{ { CLOCK_1KHZ }, 10, MS, 15, { COUNT(SEC) }, NULL, NULL },
		{ { CLOCK_1KHZ }, 10, MS, 16, { COUNT(SEC) }, NULL,
		  "event was throttled for 0.032 s, 3.2% of its running time" },
		{ { CLOCK_1KHZ }, 501, MS, 15, {}, NULL, NULL },
		{ { CLOCK_1KHZ }, 501, MS, 16, {}, NULL, "event was throttled for 0.032 s" },
		{ { CLOCK_1KHZ }, 1, MS, 1, { { .value = MS, .running = MS, .tick = 400 * US } },
		  NULL, "event was throttled for 0.4 ms, 40.0% of its running time" },
	};

	return check_recordings(recs, ARRAY_SIZE(recs));
}

/* The leader's period varies, and each of its samples reads the member. */
static int check_group(struct evlist *evlist, const void *arg __maybe_unused)
{
	static const struct period_step steps[] = {
		{ .time = 1 * SEC, .period = 30, .overflow = true },
		{ .time = 2 * SEC, .period = 10, .overflow = true, .changed = true },
		{ .time = 3 * SEC, .period = 10, .overflow = true },
		{ .time = 4 * SEC, .period = 50, .overflow = true, .changed = true },
		{ .time = 5 * SEC, .period = 20, .overflow = true, .changed = true },
	};
	static const struct event_count counts[] = {
		{ .value = 125, .running = 2 * SEC },
		{ .value = 1000, .running = 2 * SEC },
	};
	struct perf_event_attr attr = {
		.config		= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type	= PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ,
		.sample_freq	= 2,
		.freq		= 1,
	};
	struct evsel *member, *leader = made_up__event(evlist, "leader", &attr, ids[0]);
	struct coverage coverage = {};
	bool ok = true;

	attr.sample_freq = 0;
	attr.freq = 0;
	member = made_up__event(evlist, "member", &attr, ids[1]);
	TEST_ASSERT_VAL("cannot add the events", leader && member);
	evsel__set_leader(member, leader);

	for (size_t i = 0; ok && i < ARRAY_SIZE(steps); i++) {
		const struct period_step read = { .time = steps[i].time };

		/* The weights are differences of counts, not the periods. */
		ok = !coverage__add_sample(&coverage, leader, steps[i].period + 1, &steps[i]) &&
		     !coverage__add_sample(&coverage, member, 180, &read);
	}
	ok = ok && !add_throttle(&coverage.throttles, evlist, STOP, 2 * SEC, 12, 12) &&
	     !add_throttle(&coverage.throttles, evlist, GO, 2 * SEC + 8 * MS, 12, 12) &&
	     !add_count(&coverage, evlist, 11, &counts[0]) &&
	     !add_count(&coverage, evlist, 21, &counts[1]) &&
	     !add_count(&coverage, evlist, 99, &counts[1]) &&
	     prints(&coverage, evlist,
		    "leader sampling:\n"
		    "requested rate: 2 Hz\n"
		    "achieved rate: 2.5 Hz (5 samples in 2.000 s of running time)\n"
		    "period range: 10 .. 50\n"
		    "period changes: 3\n"
		    "time throttled: 0.008 s (1 times, 0.4% of running time)\n"
		    "coverage: 100.0% (125 of 125)\n"
		    "note: the count itself may lack what happened while throttled\n"
		    "member sampling:\n"
		    "requested rate: none (read with its group)\n"
		    "time throttled: 0.000 s, unless together with its group leader, leader\n"
		    "coverage: 90.0% (900 of 1000)\n"
		    "remainder: 10.0% (such as throttling beyond the time shown)\n");
	coverage__exit(&coverage);
	return ok ? TEST_OK : TEST_FAIL;
}

static int test__group(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return made_up__run(check_group, NULL);
}

/* Three samples, and a line that their section must have. */
struct story {
	struct perf_event_attr	attr;
	struct period_step	steps[3];
	struct event_count	count;
	const char		*line;
	u64			throttled;
	const char		*option;
	bool			no_index;
};

static int check_story(struct evlist *evlist, const void *arg)
{
	static const struct made_up_id unindexed[] = { { 11, 0, 0 }, {} };
	const struct story *story = arg;
	struct evsel *evsel = made_up__event(evlist, "event", &story->attr,
					     story->no_index ? unindexed : ids[0]);
	const char *option = story->option ?: "-a", *argv[] = { "perf", "record", option };
	struct coverage coverage = {};
	char text[SECTION_SIZE] = "";
	struct perf_env *env;
	bool ok = true;

	TEST_ASSERT_VAL("cannot add the event", evsel);
	for (size_t i = 0; ok && i < ARRAY_SIZE(story->steps); i++) {
		struct period_step step = story->steps[i];

		step.overflow = true;
		ok = !coverage__add_sample(&coverage, evsel, step.period, &step);
	}
	if (ok && story->throttled)
		ok = !add_throttle(&coverage.throttles, evlist, STOP, SEC, 11, 11) &&
		     !add_throttle(&coverage.throttles, evlist, GO, SEC + story->throttled, 11, 11);
	if (ok && story->count.value)
		ok = !add_count(&coverage, evlist, 11, &story->count);

	env = evsel__env(evsel);
	env->cmdline_argv = argv;
	env->nr_cmdline = ARRAY_SIZE(argv);
	ok = ok && print(&coverage, evlist, text) &&
	     (strstr(text, story->line) || made_up__same_text(text, story->line));
	env->cmdline_argv = NULL;
	env->nr_cmdline = 0;

	coverage__exit(&coverage);
	return ok ? TEST_OK : TEST_FAIL;
}

static int check_stories(const struct story *stories, size_t nr)
{
	int ret = TEST_OK;

	for (size_t i = 0; !ret && i < nr; i++)
		ret = made_up__run(check_story, &stories[i]);
	return ret;
}

#define PERIODS(a, b, c)	{ { .period = (a) }, { .period = (b) }, { .period = (c) } }

static int test__small(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct story stories[] = {
		{ { FAULTS_100 }, .throttled = MS, .line = "time throttled: 0.001 s (" },
		{ { FAULTS_100 }, .throttled = 400 * US, .line = "time throttled: 0.4 ms (" },
		{ { FAULTS_100 }, .throttled = 2500, .line = "time throttled: 2.5 us (" },
		{ { FAULTS_100 }, .throttled = 40, .line = "time throttled: 40 ns (" },
		{ { FAULTS_100 }, .count = { 300, 300 * US },
		  .line = "10000.0 Hz (3 samples in 0.3 ms of running time)" },
		{ { FAULTS_100 }, .count = { 300, 1000 * SEC }, .line = "rate: 0.003 Hz (3 " },
		{ { .sample_period = 50 * SEC }, .line = "requested rate: 0.02 Hz (" },
	};
	char buf[DURATION_SIZE];

	TEST_ASSERT_VAL("no time", made_up__same_text(duration_str(0, buf), "0.000 s"));
	return check_stories(stories, ARRAY_SIZE(stories));
}

static int test__varying(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct story stories[] = {
		{ { .sample_period = MS }, PERIODS(MS, 2 * MS, 5 * MS),
		  .line = "changes: 0 (the range is that of 2 samples that came late)\n" },
		{ { CLOCK_1KHZ },
		  { { .period = 2 * MS }, { .period = 2 * MS }, { .period = MS, .changed = true } },
		  .line = "changes: 1 (a clock is not adjusted, but 2 samples came late)\n" },
		{ { CLOCK_1KHZ }, PERIODS(MS / 2, 2 * MS - 1, MS),
		  .line = "changes: 0 (a clock is not adjusted; the kernel spaces its samples" },
		/* The kernel raises the period to 10 us. */
		{ { .sample_period = US }, PERIODS(10 * US, 10 * US, 10 * US),
		  .line = "changes: 0 (fixed period)\n" },
		{ { FAULTS_100 }, PERIODS(100, 700, 100),
		  .line = "changes: 0 (the range is that of the weights of the samples)\n" },
	};

	return check_stories(stories, ARRAY_SIZE(stories));
}

static int test__stolen(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct story stories[] = {
		{ { CLOCK_1KHZ }, PERIODS(MS, MS, MS), { 10 * MS, 10 * MS, .stolen = 6 * MS },
		  .line = "60.0% (the host did not run the virtual CPU)\nremainder: 10.0%" },
		{ { CLOCK_1KHZ }, PERIODS(MS, MS, MS), { 10 * MS, 10 * MS, .stolen = 7 * MS },
		  .line = "1000.0 Hz (3 samples in 0.003 s of running time that was not stolen)" },
		{ { .sample_period = MS, .sample_type = PERF_SAMPLE_READ },
		  PERIODS(MS, 8 * MS, MS), { 10 * MS, 10 * MS, .stolen = 7 * MS },
		  .line = "note: 70.0% of the count was stolen; with :S, that is in the weights" },
	};

	return check_stories(stories, ARRAY_SIZE(stories));
}

static int test__switched(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct story stories[] = {
		{ { FAULTS_100 }, PERIODS(100, 100, 100), COUNT(286),
		  .line = "note: the periods add up to more than was counted\n" },
		{ { FAULTS_100 }, PERIODS(100, 100, 100), COUNT(286),
		  .line = "286)\nnote: some samples stand for events that the previous file counted\n",
		  .option = "--switch-output=1s" },
		{ { FAULTS_100 }, PERIODS(100, 100, 100), COUNT(400),
		  .line = "remainder: 25.0% (such as samples that are in the next file)\n",
		  .option = "--switch-output-event" },
		{ { FAULTS_100 }, PERIODS(100, 100, 100), COUNT(400),
		  .line = "remainder: 25.0% (such as periods that were never finished)\n",
		  .option = "--switch-events" },
	};

	return check_stories(stories, ARRAY_SIZE(stories));
}

static int test__doubts(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct story stories[] = {
		{ { CLOCK_1KHZ }, { { .changed = true, .backward = true } }, COUNT(SEC),
		  .line =
		  "note: samples were read out of order, so the changes are approximate\n" },
		{ { FAULTS_100, .sample_type = PERF_SAMPLE_CPU }, { { .gap = MS } },
		  .line = "note: the file does not say whether the event was CPU-wide; it is taken to be\n",
		  .no_index = true },
	};

	return check_stories(stories, ARRAY_SIZE(stories));
}

/* A clock at 1 kHz with a sibling, that was throttled for 0.4 s. */
struct clock_group {
	u64			sibling;
	struct event_count	count;
	const char		*section;
};

static int check_clock_group(struct evlist *evlist, const void *arg)
{
	const struct period_step step = { .period = MS, .overflow = true };
	const struct clock_group *group = arg;
	const struct perf_event_attr clock = { CLOCK_1KHZ }, other = { .config = group->sibling };
	struct evsel *leader = made_up__event(evlist, "event", &clock, ids[0]);
	struct evsel *member = made_up__event(evlist, "member", &other, ids[1]);
	struct coverage coverage = {};
	bool ok;

	TEST_ASSERT_VAL("cannot add the events", leader && member);
	evsel__set_leader(member, leader);

	ok = !add_throttle(&coverage.throttles, evlist, STOP, SEC, 11, 11) &&
	     !add_throttle(&coverage.throttles, evlist, GO, SEC + 400 * MS, 11, 11) &&
	     !add_count(&coverage, evlist, 11, &group->count);
	for (int i = 0; ok && i < 600; i++)
		ok = !coverage__add_sample(&coverage, leader, MS, &step);

	ok = ok && prints(&coverage, evlist, group->section);
	coverage__exit(&coverage);
	return ok ? TEST_OK : TEST_FAIL;
}

static int test__clock_group(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct clock_group groups[] = {
		{
			PERF_COUNT_SW_PAGE_FAULTS, COUNT(600 * MS),
			CLOCK_HEAD
			"time throttled: 0.400 s (1 times, 40.0% of running time)\n"
			"coverage: 100.0% (600000000 of 600000000)\n"
			"note: the count itself may lack what happened while throttled\n",
		}, {
			/* This kernel throttles each event alone. */
			PERF_COUNT_SW_PAGE_FAULTS, COUNT(SEC),
			CLOCK_HEAD
			"time throttled: 0.400 s (1 times, 40.0% of running time)\n"
			"coverage: 60.0% (600000000 of 1000000000)\n"
			"while throttled: 40.0%\n",
		}, {
			/* Clocks have no reason to stop for each other. */
			PERF_COUNT_SW_CPU_CLOCK, COUNT(600 * MS),
			CLOCK_HEAD
			"time throttled: 0.400 s (1 times, 40.0% of running time)\n"
			"coverage: 100.0% (600000000 of 600000000)\n"
			"note: the kernel miscounted: the count is 60% of the running time\n",
		}, {
			/* A count that may have stopped is no running time. */
			PERF_COUNT_SW_PAGE_FAULTS, { .value = 600 * MS },
			"event sampling:\n"
			"requested rate: 1000 Hz\n"
			"achieved rate: unknown\n"
			"period range: 1000000 .. 1000000\n"
			"period changes: 0\n"
			"time throttled: 0.400 s (1 times)\n"
			"coverage: 100.0% (600000000 of 600000000)\n"
			"note: the count itself may lack what happened while throttled\n",
		},
	};
	int ret = TEST_OK;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(groups); i++)
		ret = made_up__run(check_clock_group, &groups[i]);
	return ret;
}

/* Two samples of @period, in a count of ten seconds, and the lines from "stalls" on. */
struct stall {
	struct perf_event_attr	attr;
	u64			period;
	u64			gaps[2];
	const char		*lines;
};

static int check_stall(struct evlist *evlist, const void *arg)
{
	const struct event_count count = { .value = 10 * SEC, .running = 10 * SEC };
	const struct stall *stall = arg;
	struct evsel *evsel = made_up__event(evlist, "event", &stall->attr, ids[0]);
	struct coverage coverage = {};
	bool ok = evsel && !add_count(&coverage, evlist, 11, &count);
	char text[SECTION_SIZE] = "";

	for (int i = 0; ok && i < 2; i++) {
		const struct period_step step = {
			.gap = stall->gaps[i], .period = stall->period, .overflow = true,
		};

		ok = !coverage__add_sample(&coverage, evsel, stall->period, &step);
	}
	ok = ok && print(&coverage, evlist, text) &&
	     made_up__same_text(strstr(text, "stalls: ") ?: "", stall->lines);
	coverage__exit(&coverage);
	return ok ? TEST_OK : TEST_FAIL;
}

#define CLOCK_EVERY(ns)	.config = PERF_COUNT_SW_CPU_CLOCK, .sample_period = (ns), \
			.sample_type = PERF_SAMPLE_PERIOD
#define TWO_STALLS	"stalls: 2 (samples that reached the limit of 100 ms of missed periods)\n" \
			"time throttled: 0.000 s\n"

static int test__stalls(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct stall stalls[] = {
		{
			{ CLOCK_1KHZ }, 101 * MS, { 3101 * MS, 1101 * MS },
			TWO_STALLS
			"coverage: 2.0% (202000000 of 10000000000)\n"
			"while stalled: up to 40.0%\n"
			"remainder: 58.0% (such as periods that were never finished)\n",
		}, {
			/* In frequency mode, the sample's own period can be any. */
			{ CLOCK_1KHZ }, 100 * MS + 600 * US, { 0, 0 },
			TWO_STALLS
			"coverage: 2.0% (201200000 of 10000000000)\n"
			"while stalled: up to 98.0%\n",
		}, {
			/* Three whole periods fit in the limit. One stall has no known start. */
			{ CLOCK_EVERY(30 * MS) }, 120 * MS, { 0, 120 * MS },
			TWO_STALLS
			"coverage: 2.4% (240000000 of 10000000000)\n"
			"while stalled: up to 97.6%\n",
		}, {
			/* The kernel raises the period to 10 us. A gap may include sleep. */
			{ CLOCK_EVERY(US) }, 100 * MS + 10 * US, { 60 * SEC, 100 * MS },
			TWO_STALLS
			"coverage: 2.0% (200020000 of 10000000000)\n"
			"while stalled: up to 98.0%\n",
		},
		/* Below the limit, without a limit, at a period above it, and not a clock. */
		{ { CLOCK_1KHZ }, 100 * MS, { SEC, SEC }, "" },
		{ { CLOCK_1KHZ }, 102 * MS, { SEC, SEC }, "" },
		{ { CLOCK_EVERY(101 * MS) }, 101 * MS, { SEC, SEC }, "" },
		{ { .config = PERF_COUNT_SW_PAGE_FAULTS, .sample_period = MS }, 101 * MS, {}, "" },
	};
	int ret = TEST_OK;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(stalls); i++)
		ret = made_up__run(check_stall, &stalls[i]);
	return ret;
}

static struct test_case sample_coverage_tests[] = {
	TEST_CASE("Throttles of several streams", streams),
	TEST_CASE("Throttles with a record missing", unpaired),
	TEST_CASE("Throttles that include sleep", sleep),
	TEST_CASE("Throttles that never end", unfinished),
	TEST_CASE("Causes of a shortfall", causes),
	TEST_CASE("A miscounted clock", miscount),
	TEST_CASE("Figures that are unknown", unknown),
	TEST_CASE("The threshold of the warning", warning),
	TEST_CASE("A group that is read", group),
	TEST_CASE("Short times and low rates", small),
	TEST_CASE("Periods that vary without being adjusted", varying),
	TEST_CASE("Files of a switched output", switched),
	TEST_CASE("Figures that are in doubt", doubts),
	TEST_CASE("A throttled clock in a group", clock_group),
	TEST_CASE("Stalls of a clock", stalls),
	TEST_CASE("Stolen time", stolen),
	{ .name = NULL, }
};

struct test_suite suite__sample_coverage = {
	.desc = "Coverage of made-up recordings",
	.test_cases = sample_coverage_tests,
};
