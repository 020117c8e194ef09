// SPDX-License-Identifier: GPL-2.0
/* Files of time ranges as people save them, and the search among their ranges. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "debug.h"
#include "seeded.h"
#include "tests.h"
#include "time/file.h"
#include "time/selection.h"

#define MS	((u64)NSEC_PER_MSEC)
#define SEC	((u64)NSEC_PER_SEC)
#define NOON	(1798200000 * SEC)	/* 2026-12-25T12:00:00Z */

static const struct time_context context = {
	.wall	= { NOON - 60 * SEC, NOON + 60 * SEC },
	.clock	= { 5000 * SEC, 5120 * SEC },
};

struct text {
	const char	*bytes;
	size_t		size;
};

#define TEXT(s)	{ s, sizeof(s) - 1 }

static struct time_file file;
static struct time_spec spec;
static char error[TIME_SPEC_ERROR_LEN + 32];

/* Return: 0, or -1 with the message in @error. */
static int load(struct text text)
{
	FILE *fp = fmemopen((void *)text.bytes, text.size, "r");
	u32 line;
	int err;

	time_file__exit(&file);
	time_spec__exit(&spec);
	if (!fp)
		return -1;

	err = time_file__read(&file, fp);
	fclose(fp);
	scnprintf(error, sizeof(error), "%s", file.error);
	if (!err && time_file__parse(&file, &spec, &context, &line))
		err = scnprintf(error, sizeof(error), "line %u: %s", line, spec.error);
	pr_debug2("%s\n", error);
	return err ? -1 : 0;
}

static int load_string(const char *str)
{
	return load((struct text){ str, strlen(str) });
}

static int test__saved_forms(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct text forms[] = {
		TEXT("1,2 tid=7 label=a \"b\" #c\n3,4\n"),
		TEXT("1,2 tid=7 label=a \"b\" #c\n3,4"),
		TEXT("1,2 tid=7 label=a \"b\" #c\r\n3,4\r\n"),
		TEXT("1,2 tid=7 label=a \"b\" #c\r3,4\r"),
		TEXT("\357\273\2771,2 tid=7 label=a \"b\" #c\n\357\273\2773,4\n"),
		TEXT("\n# first\n  1,2\tTID = 7\tLabel= a \"b\" #c\t\n"
		     "\n,,\n;\n\"\"\n3,4 # last\n\x1a"),
		TEXT("1, 2\xc2\xa0tid=7 label=a \"b\" #c\n3,4 label=\n"),
		TEXT("\"1,2 tid=7 label=a \"\"b\"\" #c\"\r\n\"3,4\"\r\n"),
		TEXT("\"1\",\"2\",\"tid=7\",\"label=a \"\"b\"\" #c\"\n3,4\n"),
		TEXT("1,2;tid=7;label=a \"b\" #c\n3,4\n"),
		TEXT("1;2;tid=7;label=a \"b\" #c\n3;4;;\n"),
		TEXT("1\t2\ttid=7\tlabel=a\t\"b\" #c\n3\t4\t\t\n"),
		TEXT("1,2,,tid=7,\"label=a \"\"b\"\" #c\"\n3,4,,,\n"),
		TEXT("1,2,tid=7,label=a \"b\" #c,,\n3,4,,,\n"),
		TEXT("1;2;tid=7;label=a \"b\" #c;\n#START,END\n#TODO! more\n3;4;;;\n"),
		TEXT("start,end\n1,2 tid=7 label=a \"b\" #c\n3,4\n"),
		TEXT("start,end,tid,label\n1,2,7,a \"b\" #c\n3,4,,\n"),
		TEXT("Label;TID;From;To;\r\n\"a \"\"b\"\" #c\";7;1;2;\r\n;;;;\r\n;;3;4;\r\n"),
		TEXT("from\tto\ttid\tlabel\n1\t2\ttid=7\tlabel=a \"b\" #c\nfrom\tto\ttid\n3\t4\n"),
		TEXT("1,2 tid=7 label=a\xc2\x9b\"b\"\x9b#\xe2\x80\256c\n3,4\n"),
	};
	char wide[128];

	for (size_t i = 0; i < ARRAY_SIZE(forms) + 2; i++) {
		/* The last two are the first in UTF-16. */
		int big = i - ARRAY_SIZE(forms);
		struct text utf16 = { wide, 2 + 2 * forms[0].size };

		if (big >= 0) {
			memset(wide, 0, sizeof(wide));
			memcpy(wide, big ? "\xfe\xff" : "\xff\xfe", 2);
			for (size_t k = 0; k < forms[0].size; k++)
				wide[2 + 2 * k + big] = forms[0].bytes[k];
		}

		pr_debug("form %zu\n", i);
		TEST_ASSERT_VAL(error, !load(big < 0 ? forms[i] : utf16));
		TEST_ASSERT_VAL("ranges", file.nr == 2 && spec.ranges.range[0].start == SEC &&
				spec.ranges.range[0].end == 2 * SEC &&
				spec.ranges.range[1].end == 4 * SEC);
		TEST_ASSERT_VAL("scopes", file.scopes[0].tid == 7 &&
				file.scopes[0].pid == RANGE_ANY && file.scopes[1].tid == RANGE_ANY);
		TEST_ASSERT_VAL("labels", !strcmp(file.lines[0].label, "a \"b\" #c") &&
				!file.lines[1].label);
	}
	return TEST_OK;
}

static int test__task_names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char * const forms[] = {
		"1,2 tid=7 pidns=4026531836 comm=\"GC Thread#0\" cgroup=/a/b label=c\n",
		"1,2, CGROUP = \"/a/b\", Comm=\"GC Thread#0\", PIDNS=4026531836, tid=7\r\n",
		"1;2;tid=7;\"comm=\"\"GC Thread#0\"\"\";cgroup=/a/b;pidns=4026531836;\n",
		"1,2 tid=7 pidns=pid:[4026531836] comm='GC Thread#0' cgroup='/a/b'\n",
		"start,end,comm,cgroup,pidns,tid\n1,2,GC Thread#0,/a/b,4026531836,7\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		TEST_ASSERT_VAL(error, !load_string(forms[i]));
		TEST_ASSERT_VAL(forms[i], !strcmp(file.lines->comm, "GC Thread#0") &&
				!strcmp(file.lines->cgroup, "/a/b") &&
				file.lines->pidns == 4026531836U && file.scopes->tid == 7);
	}
	return TEST_OK;
}

static int test__bad_files(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		struct text text;
		const char *error;
	} cases[] = {
		{ TEXT("# nothing\n\n"), "no ranges" },
		{ TEXT("1,2\r\n\r\nstart,end\r\n"), "line 3: expected a number or a date" },
		{ TEXT("1,2\n2,1\n"), "line 2: the range ends before" },
		{ TEXT("1,2 3,4\n"), "line 1: it has more than one range" },
		{ TEXT("1,2 tid=\n"), "line 1: expected a number for tid=" },
		{ TEXT("1,2 pid=-1\n"), "line 1: expected a number for pid=" },
		{ TEXT("1,2 cpu=0x1\n"), "line 1: expected a number for cpu=" },
		{ TEXT("1,2 tid=4294967297\n"), "line 1: expected a number for tid=" },
		{ TEXT("1,2 tid=1 tid=2\n"), "line 1: it has tid= twice" },
		{ TEXT("1,2 tid=1 url=/\n"), "line 1: expected pid=" },
		{ TEXT("1,2 url=/\n"), "line 1: expected a number or a date at 'url=/'" },
		{ TEXT("1,#N/A,pid=7\n"), "line 1: a cell has the error #N/A" },
		{ TEXT("1,2\n#VALUE!;2;pid=7\n"), "line 2: a cell has the error #VALUE!" },
		{ TEXT("1,2,\"#WERT!\"\n"), "line 1: a cell has the error #WERT!" },
		{ TEXT("1,#####\n"), "line 1: a cell has the error #####" },
		{ TEXT("start,end,pid\n1,2,#REF!\n"), "line 2: expected a number for pid=" },
		{ TEXT("start,end,process\n1,2,7\n"), "not 'process'" },
		{ TEXT("start,end,pid\n1,2,7,8\n"), "line 2: it has more cells" },
		{ TEXT("1,2 host=web\n"), "line 1: host= says whose" },
		{ TEXT("1,2 pidns=7\n"), "line 1: pidns= says whose" },
		{ TEXT("1,2 comm=\"a b\n"), "line 1: expected a name for comm=" },
		{ TEXT("1,2 cgroup=/a cgroup=/b\n"), "line 1: it has cgroup= twice" },
		{ TEXT("tid=1\n"), "line 1: it has no range" },
		{ TEXT("5001,5002\n2026-12-25T12:00:00Z,+1s\n"), "line 2: wall-clock times and" },
		{ TEXT("1\0,\0002\0"), "not text" },
		{ TEXT("PERFILE2"), "is a recording" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		TEST_ASSERT_VAL(cases[i].error, load(cases[i].text));
		TEST_ASSERT_VAL(error, strstr(error, cases[i].error));
	}
	return TEST_OK;
}

static int test__limit(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	size_t size = 3 * (TIME_RANGES_MAX + 1);
	char *text = malloc(size);
	bool refused;

	TEST_ASSERT_VAL("out of memory", text);
	for (size_t i = 0; i < size; i++)
		text[i] = "1,\n"[i % 3];
	refused = load((struct text){ text, size }) && strstr(error, "more than 1000000 ranges");
	free(text);
	TEST_ASSERT_VAL(error, refused);
	TEST_ASSERT_EQUAL("ranges before the refusal", (int)file.nr, TIME_RANGES_MAX);
	return TEST_OK;
}

static int test__early_lines(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* Alone, the first is not near the recording in any unit. */
	TEST_ASSERT_VAL(error, !load_string("1790000000000,+1s\n1798200000250,+1s\n"));
	TEST_ASSERT_VAL("unit", spec.wall && spec.ranges.range[0].start == 1790000000 * SEC);
	return TEST_OK;
}

static int test__grains(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* The coarse grain or 0, and the end of the first range once it is widened. */
	static const struct {
		const char *text;
		u64 coarse, end;
	} cases[] = {
		{ "2026-12-25T12:00:00Z,+40ms", SEC, NOON + 1040 * MS },
		{ "-40ms,2026-12-25T12:00:00Z", SEC, NOON + SEC },
		{ "2026-12-25T12:00Z,+40ms", 60 * SEC, NOON + 60040 * MS },
		{ "2026-12-25T12:00:00Z,+10s", 0, NOON + 11 * SEC },
		{ "2026-12-25T12:00:00Z,2026-12-25T12:00:00.250Z", SEC, NOON + 251 * MS },
		{ "2026-12-25T12:00:00.000Z,+40ms", 0, NOON + 41 * MS },
		{ "1798200000000,+5ms", MS, NOON + 6 * MS },
		{ "1798200000.0,+5ms", 100 * MS, NOON + 105 * MS },
		{ "1798200000000000000,+5ns", 0, NOON + 6 },
		{ "1798200000000,+40ms\n1798200001000,+40ms\n1798200002000,+40ms\n"
		  "1798200003000,+40ms\n1798200005000,+40ms\n1798200008000,+40ms",
		  SEC, NOON + 1040 * MS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		u64 coarse = 0, start;

		TEST_ASSERT_VAL(error, !load_string(cases[i].text));
		time_grains__nr_coarse(&spec.grains, &spec.ranges, &coarse);
		start = spec.ranges.range->start;
		time_grains__widen(&spec.grains, &spec.ranges);
		TEST_ASSERT_VAL(cases[i].text, coarse == cases[i].coarse &&
				spec.ranges.range->start == start &&
				spec.ranges.range->end == cases[i].end - 1);
	}
	return TEST_OK;
}

#define NR_RANGES	60

static int note_range(u32 number, const struct time_range *range __maybe_unused, void *found)
{
	*(u64 *)found += 1ULL << number;
	return 0;
}

static bool field_fits(s32 wanted, s32 value)
{
	return wanted == RANGE_ANY || wanted == value;
}

static struct range_scope any_scope(u64 *seed)
{
	return (struct range_scope){ seeded_below(seed, 3) - 1, seeded_below(seed, 3) - 1,
				     seeded_below(seed, 3) - 1 };
}

/* The index must find what a look at every range does. */
static bool search_agrees(u64 *seed, struct time_selection *selection,
			  const struct range_scope *scopes)
{
	const struct time_range *ranges = time_selection__spec(selection)->ranges.range;
	u64 missed = ~0ULL >> (64 - NR_RANGES);

	for (int i = 0; i < 40; i++) {
		struct range_scope who = any_scope(seed);
		u64 time = seeded_below(seed, 330), expected = 0, found = 0;
		struct time_range interval = { time, time + (i % 2) * seeded_below(seed, 20) };
		enum time_use use = i % 3 ? TIME_LOOK : TIME_TAKE;
		struct time_misses misses;

		for (int k = 0; k < NR_RANGES; k++) {
			if (field_fits(scopes[k].pid, who.pid) &&
			    field_fits(scopes[k].tid, who.tid) &&
			    field_fits(scopes[k].cpu, who.cpu) &&
			    ranges[k].start <= interval.end && ranges[k].end >= interval.start)
				expected |= 1ULL << k;
		}

		time_selection__walk(selection, &who, interval, note_range, &found);
		if (found != expected ||
		    time_selection__meets(selection, &who, interval, use) != !!expected)
			return false;

		missed &= use == TIME_TAKE ? ~expected : ~0ULL;
		misses = time_selection__misses(selection, (struct time_range){});
		if (misses.nr != hweight64(missed) ||
		    (missed && misses.first != (u32)__builtin_ctzll(missed)))
			return false;
	}
	return true;
}

static int test__search(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct range_scope scopes[NR_RANGES];
	const struct time_file scoped = { .scopes = scopes };
	u64 seed = 1;

	for (int round = 0; round < 200; round++) {
		struct time_selection *selection;
		struct time_spec made_up = {};
		bool agrees;

		for (int k = 0; k < NR_RANGES; k++) {
			u64 start = seeded_below(&seed, 300);
			u64 end = start + seeded_below(&seed, k % 8 ? 10 : 200);

			TEST_ASSERT_VAL("out of memory",
					!time_ranges__add(&made_up.ranges, start, end));
			scopes[k] = round % 2 ? any_scope(&seed) : RANGE_SCOPE_ANY;
		}

		selection = time_selection__new(&made_up, &scoped, scoped.scopes);
		TEST_ASSERT_VAL("out of memory", selection);
		agrees = search_agrees(&seed, selection, scopes);
		time_selection__delete(selection);
		TEST_ASSERT_VAL("the index differs from a plain search", agrees);
	}
	return TEST_OK;
}

static struct test_case time_file_tests[] = {
	TEST_CASE("As editors and spreadsheets save them", saved_forms),
	TEST_CASE("Names of tasks", task_names),
	TEST_CASE("Bad files", bad_files),
	TEST_CASE("More than a million", limit),
	TEST_CASE("Lines from long before the recording", early_lines),
	TEST_CASE("Coarse stamps", grains),
	TEST_CASE("Overlaps and scopes", search),
	{ .name = NULL, }
};

struct test_suite suite__time_file = {
	.desc = "Files of time ranges",
	.test_cases = time_file_tests,
};
