// SPDX-License-Identifier: GPL-2.0
/* Which samples make up a stream, and what each tells about its period */
#include <inttypes.h>
#include <stdio.h>
#include <linux/kernel.h>

#include "made-up.h"
#include "sample.h"
#include "symbol_conf.h"
#include "tests.h"
#include "util/period/streams.h"

#define BASIC	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

/* A sample of one of two like events, and then the step that it must make. */
struct row {
	struct {
		int	event;
		u64	time;
		u64	id;
		u32	cpu;
		u32	tid;
		u64	period;
	} in;
	struct {
		u64	id;
		u64	gap;
		u64	old;
		bool	changed;
	} out;
};

struct recording {
	u64			sample_type;
	bool			fixed;
	bool			on_exec;
	bool			clock;
	pid_t			mapped_thread;	/* 0 if there is no thread map */
	struct made_up_id	ids[2][MADE_UP_MAX_IDS];
	struct row		rows[8];
};

static bool same_step(const struct period_step *a, const struct period_step *b)
{
	if (a->time == b->time && a->id == b->id && a->gap == b->gap && a->old == b->old &&
	    a->period == b->period && a->overflow == b->overflow && a->changed == b->changed)
		return true;

	for (int i = 0; i < 2; i++, a = b)
		pr_debug("%s time %" PRIu64 ", id %" PRIu64 ", gap %" PRIu64 ", %" PRIu64
			 " -> %" PRIu64 ", overflow %d, changed %d\n", i ? "Expected" : "Got",
			 a->time, a->id, a->gap, a->old, a->period, a->overflow, a->changed);
	return false;
}

static bool check_row(struct period_streams *streams, struct evsel *evsel, const struct row *row)
{
	u64 type = evsel->core.attr.sample_type;
	/* Like the parser, leave -1 in the fields that were not recorded. */
	const struct perf_sample sample = {
		.time		= type & PERF_SAMPLE_TIME ? row->in.time : -1ULL,
		.id		= type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER) ?
				  row->in.id : -1ULL,
		.stream_id	= type & PERF_SAMPLE_STREAM_ID ? row->in.id : -1ULL,
		.cpu		= type & PERF_SAMPLE_CPU ? row->in.cpu : -1U,
		.tid		= row->in.tid,
		.period		= row->in.period,
	};
	const struct period_step expected = {
		.time		= row->in.time,
		.id		= row->out.id,
		.gap		= row->out.gap,
		.old		= row->out.old,
		.period		= row->in.period,
		.overflow	= true,
		.changed	= row->out.changed,
	};
	union perf_event event = { .header.type = PERF_RECORD_SAMPLE };
	struct period_step step;

	return !period_streams__add(streams, evsel, &event, &sample, &step) &&
	       same_step(&step, &expected);
}

static void add_thread_map(struct evlist *evlist, pid_t thread)
{
	union perf_event event = { .header.type = PERF_RECORD_THREAD_MAP };
	const u64 fields[] = { 1, thread, 0, 0 };

	event.header.size = sizeof(event.header) + sizeof(fields);
	memcpy((void *)&event + sizeof(event.header), fields, sizeof(fields));
	evlist__note_thread_map(evlist, &event);
}

static int replay(struct evlist *evlist, const void *arg)
{
	const struct recording *rec = arg;
	const struct perf_event_attr attr = {
		.config		= rec->clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type	= rec->sample_type,
		.sample_period	= 1000,
		.freq		= !rec->fixed,
		.enable_on_exec	= rec->on_exec,
	};
	struct period_streams streams = {};
	struct evsel *evsels[2] = {};
	int ret = TEST_OK;

	for (int i = 0; i < 2 && rec->ids[i][0].id; i++) {
		evsels[i] = made_up__event(evlist, "faults", &attr, rec->ids[i]);
		TEST_ASSERT_VAL("cannot add an event", evsels[i]);
	}

	if (rec->mapped_thread)
		add_thread_map(evlist, rec->mapped_thread);

	for (size_t i = 0; i < ARRAY_SIZE(rec->rows) && rec->rows[i].in.period; i++) {
		if (!check_row(&streams, evsels[rec->rows[i].in.event], &rec->rows[i])) {
			pr_debug("Sample %zu went wrong\n", i);
			ret = TEST_FAIL;
		}
	}
	period_streams__exit(&streams);
	return ret;
}

static int test__per_thread(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording rec = {
		.sample_type = BASIC | PERF_SAMPLE_CPU,
		.ids = { { { 11, -1, 100 }, { 12, -1, 200 } } },
		.rows = {
			/* event, time, id, cpu, tid, period;	id, gap, old, changed */
			{ { 0, 1000, 0, 0, 100, 5 },		{ 11, 0, 0, false } },
			{ { 0, 1100, 0, 0, 200, 9 },		{ 12, 0, 0, false } },
			/* The period follows a thread to another CPU. */
			{ { 0, 1300, 0, 1, 100, 5 },		{ 11, 300, 5, false } },
			{ { 0, 1700, 0, 1, 200, 8 },		{ 12, 600, 9, true } },
			{ { 0, 1800, 0, 0, 100, 1ULL << 32 | 5 }, { 11, 500, 5, true } },
			/* The clock was set back. */
			{ { 0, 400, 0, 0, 200, 9 },		{ 12, 0, 8, true } },
			{ { 0, 450, 0, 0, 200, 9 },		{ 12, 50, 9, false } },
		},
	};

	return made_up__run(replay, &rec);
}

static int test__cpu_wide(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording rec = {
		.sample_type = BASIC | PERF_SAMPLE_CPU,
		.ids = { { { 11, 0, -1 }, { 12, 1, -1 } }, { { 21, 0, -1 }, { 22, 1, -1 } } },
		.rows = {
			{ { 0, 1000, 0, 0, 100, 5 },		{ 11, 0, 0, false } },
			{ { 0, 1100, 0, 1, 100, 9 },		{ 12, 0, 0, false } },
			{ { 1, 1200, 0, 1, 100, 3 },		{ 22, 0, 0, false } },
			/* The period stays with the CPU when the thread changes. */
			{ { 0, 1400, 0, 0, 200, 5 },		{ 11, 400, 5, false } },
			{ { 0, 1800, 0, 1, 300, 7 },		{ 12, 700, 9, true } },
			{ { 1, 2000, 0, 1, 300, 3 },		{ 22, 800, 3, false } },
		},
	};

	return made_up__run(replay, &rec);
}

static int test__inherited(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording rec = {
		.sample_type = BASIC | PERF_SAMPLE_CPU,
		.ids = { { { 11, 0, 100 }, { 12, 0, 200 }, { 13, 1, 100 }, { 14, 1, 200 } } },
		.rows = {
			{ { 0, 1000, 0, 0, 100, 5 },		{ 11, 0, 0, false } },
			{ { 0, 1100, 0, 1, 100, 6 },		{ 13, 0, 0, false } },
			{ { 0, 1200, 0, 1, 200, 7 },		{ 14, 0, 0, false } },
			/* A child is not in the index, and gets the first id of its CPU. */
			{ { 0, 1300, 0, 1, 300, 8 },		{ 13, 0, 0, false } },
			{ { 0, 1500, 0, 1, 100, 6 },		{ 13, 400, 6, false } },
			{ { 0, 1900, 0, 1, 300, 2 },		{ 13, 600, 8, true } },
			{ { 0, 2000, 0, 0, 100, 4 },		{ 11, 1000, 5, true } },
		},
	};

	return made_up__run(replay, &rec);
}

static int test__no_index(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		pid_t	mapped_thread;
		bool	on_exec;
		bool	cpu_wide;
	} files[] = {
		{ -1, true, true }, { 100, false, false }, { 0, false, true }, { 0, true, false },
	};
	int ret = TEST_OK;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(files); i++) {
		bool wide = files[i].cpu_wide;
		const struct recording rec = {
			.sample_type = BASIC | PERF_SAMPLE_CPU,
			.on_exec = files[i].on_exec,
			.mapped_thread = files[i].mapped_thread,
			.ids = { { { 11, 0, 0 } } },
			.rows = {
				{ { 0, 1000, 0, 0, 100, 5 }, { 11, 0, 0, false } },
				{ { 0, 1100, 0, 0, 200, 9 }, { 11, wide * 100, wide * 5, wide } },
			},
		};

		ret = made_up__run(replay, &rec);
	}
	return ret;
}

static int test__ids(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct recording rec = {
		.sample_type = BASIC | PERF_SAMPLE_ID,
		.ids = { { { 11, 0, 100 }, { 12, 1, 100 } } },
		.rows = {
			{ { 0, 1000, 11, 0, 100, 5 },		{ 11, 0, 0, false } },
			{ { 0, 1100, 12, 0, 100, 6 },		{ 12, 0, 0, false } },
			/* A child has the id of its parent, and a period of its own. */
			{ { 0, 1200, 11, 0, 300, 7 },		{ 11, 0, 0, false } },
			{ { 0, 1400, 11, 0, 100, 5 },		{ 11, 400, 5, false } },
			{ { 0, 1800, 12, 0, 100, 5 },		{ 12, 700, 6, true } },
		},
	};
	int ret = made_up__run(replay, &rec);

	rec.sample_type = BASIC | PERF_SAMPLE_IDENTIFIER;
	return ret ?: made_up__run(replay, &rec);
}

static int test__stream_ids(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording rec = {
		.sample_type = BASIC | PERF_SAMPLE_CPU | PERF_SAMPLE_STREAM_ID,
		.ids = { { { 11, 0, 100 } } },
		.rows = {
			{ { 0, 1000, 51, 0, 100, 5 },		{ 51, 0, 0, false } },
			{ { 0, 1100, 52, 0, 100, 6 },		{ 52, 0, 0, false } },
			/* A switch between parent and child can swap their counters. */
			{ { 0, 1300, 51, 0, 300, 6 },		{ 51, 300, 5, true } },
		},
	};

	return made_up__run(replay, &rec);
}

static int test__fixed(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* The hits have weights, but nothing is being adjusted. */
	static const struct recording rec = {
		.sample_type = BASIC,
		.fixed = true,
		.ids = { { { 11, -1, 100 } } },
		.rows = {
			{ { 0, 1000, 0, 0, 100, 1000 },		{ 11, 0, 0, false } },
			{ { 0, 1100, 0, 0, 100, 3000 },		{ 11, 100, 1000, false } },
		},
	};

	return made_up__run(replay, &rec);
}

static int test__no_time(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording rec = {
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
		.ids = { { { 11, -1, 100 } } },
		.rows = {
			{ { 0, 0, 0, 0, 100, 5 },		{ 11, 0, 0, false } },
			{ { 0, 0, 0, 0, 100, 6 },		{ 11, 0, 5, true } },
		},
	};

	return made_up__run(replay, &rec);
}

/* A record of the leader is delivered once for each member, with a difference of counts. */
static int group_read(struct evlist *evlist, const void *arg __maybe_unused)
{
	static const struct made_up_id ids[2][2] = { { { 11, -1, 100 } }, { { 21, -1, 100 } } };
	static const struct period_step expected[2][2] = {
		{
			{ .time = 1000, .id = 11, .period = 70, .overflow = true },
			{ .time = 1000 },
		}, {
			{ .time = 1500, .id = 11, .gap = 500, .old = 70, .period = 90,
			  .overflow = true, .changed = true },
			{ .time = 1500 },
		},
	};
	const struct perf_event_attr attr = {
		.config		= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type	= BASIC | PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_READ,
		.read_format	= PERF_FORMAT_ID | PERF_FORMAT_GROUP,
		.sample_freq	= 1000,
		.freq		= 1,
	};
	struct evsel *leader = made_up__event(evlist, "leader", &attr, ids[0]);
	struct evsel *member = made_up__event(evlist, "member", &attr, ids[1]);
	struct period_streams streams = {};
	bool ok = leader && member;

	for (int i = 0; ok && i < 2; i++) {
		const struct period_step *want = expected[i];
		/* ip, pid and tid, time, id, period */
		const u64 fields[] = { 0x1234, 100ULL << 32 | 100, want->time, 11, want->period };
		union perf_event event = { .header.type = PERF_RECORD_SAMPLE };
		struct perf_sample sample = { .time = want->time, .tid = 100, .period = 333 };
		struct period_step step;

		event.header.size = sizeof(event.header) + sizeof(fields);
		memcpy((void *)&event + sizeof(event.header), fields, sizeof(fields));
		for (int j = 0; ok && j < 2; j++) {
			sample.id = ids[j][0].id;
			ok = !period_streams__add(&streams, j ? member : leader, &event, &sample,
						  &step) && same_step(&step, &want[j]);
		}
	}
	period_streams__exit(&streams);
	return ok ? TEST_OK : TEST_FAIL;
}

static int test__group_read(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return made_up__run(group_read, NULL);
}

static bool counts_as(struct evsel *evsel, bool show_group, const char *expected)
{
	bool saved = symbol_conf.event_group, same;
	char buf[32];

	symbol_conf.event_group = show_group;
	same = made_up__same_text(evsel__event_count_str(evsel, 5000000000, buf, sizeof(buf)),
				  expected);
	symbol_conf.event_group = saved;
	return same;
}

static int weights(struct evlist *evlist, const void *arg __maybe_unused)
{
	static const char unknown[] = "unknown (no periods were recorded, each sample weighs 1)";
	static const struct made_up_id ids[2][2] = { { { 11, -1, 100 } }, { { 21, -1, 100 } } };
	const struct perf_event_attr attr = { .sample_period = 1000 };
	struct evsel *leader = made_up__event(evlist, "leader", &attr, ids[0]);
	struct evsel *member = made_up__event(evlist, "member", &attr, ids[1]);

	TEST_ASSERT_VAL("cannot add the events", leader && member);
	evsel__set_leader(member, leader);
	leader->core.nr_members = 2;
	TEST_ASSERT_VAL("fixed periods", counts_as(leader, true, "5000000000"));

	member->core.attr.freq = 1;
	TEST_ASSERT_VAL("a frequency", counts_as(member, false, unknown));
	TEST_ASSERT_VAL("its group", counts_as(leader, true, unknown));
	TEST_ASSERT_VAL("its leader alone", counts_as(leader, false, "5000000000"));

	member->core.attr.sample_type = PERF_SAMPLE_PERIOD;
	TEST_ASSERT_VAL("with periods", counts_as(member, false, "5000000000"));
	member->core.attr.sample_type = PERF_SAMPLE_READ;
	TEST_ASSERT_VAL("with counts", counts_as(member, false, "5000000000"));
	return TEST_OK;
}

static int test__weights(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return made_up__run(weights, NULL);
}

static int test__clock(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct recording rec = {
		.sample_type = BASIC,
		.clock = true,
		.ids = { { { 11, -1, 100 } } },
		.rows = {
			{ { 0, 1000, 0, 0, 100, 600000 },	{ 11, 0, 0, false } },
			{ { 0, 1100, 0, 0, 100, 1999999 },	{ 11, 100, 600000, false } },
			/* Only a late sample is a change, there and back. */
			{ { 0, 1200, 0, 0, 100, 2000000 },	{ 11, 100, 1999999, true } },
			{ { 0, 1300, 0, 0, 100, 900000 },	{ 11, 100, 2000000, true } },
		},
	};

	return made_up__run(replay, &rec);
}

static int test__line(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct period_step step = { .time = 5000000001, .id = 11, .old = 70, .period = 90 };
	char text[80] = "";
	FILE *fp = fmemopen(text, sizeof(text), "w");

	TEST_ASSERT_VAL("cannot open a stream", fp);
	period_step__fprintf(&step, fp);
	fclose(fp);
	return made_up__same_text(text, "period change: time 5000000001, id 11, 70 -> 90\n") ?
	       TEST_OK : TEST_FAIL;
}

static struct test_case period_streams_tests[] = {
	TEST_CASE("A stream for each thread", per_thread),
	TEST_CASE("A stream for each CPU", cpu_wide),
	TEST_CASE("A stream for each thread on each CPU", inherited),
	TEST_CASE("Streams without an id index", no_index),
	TEST_CASE("Streams by event id", ids),
	TEST_CASE("Streams by stream id", stream_ids),
	TEST_CASE("Weights at a fixed period", fixed),
	TEST_CASE("Samples without a time", no_time),
	TEST_CASE("Samples that read a group", group_read),
	TEST_CASE("Unknown weights", weights),
	TEST_CASE("The random spacing of a clock", clock),
	TEST_CASE("The line for a change", line),
	{ .name = NULL, }
};

struct test_suite suite__period_streams = {
	.desc = "Periods of made-up samples",
	.test_cases = period_streams_tests,
};
