// SPDX-License-Identifier: GPL-2.0
/*
 * A loss can show long after the time that it affects, so no span can be judged
 * before the recording has been read. They wait here, in a file if they are many.
 * What that costs is the page cache's work for each byte, so they are packed.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "debug.h"
#include "requests/span-log.h"
#include "util.h"

#define WINDOW	32768
#define BATCH	4096
#define LONG	UINT32_MAX

/**
 * struct packed_span - the short form of a span. The other fields are as in that.
 * @step: from the start of the span before, or LONG for the next of the log's jumps.
 * @length: or LONG if the end is open.
 * @detail: the stack if @has_stack; or else from the start to @seen, plus 1, or 0.
 * @cpu: plus 1.
 * @is_whole: it does not fit. Its number among the whole ones is in @detail and @length.
 */
struct packed_span {
	u32	step;
	u32	length;
	u64	detail:22, task:20, cpu:11, state:2, ending:3, woken_before:1, woken_within:1,
		exited:1, last:1, has_stack:1, is_whole:1;
	u32	other:28, link:4;
} __packed __aligned(4);

static int file_error(void)
{
	int err = errno ?: ENOSPC;

	pr_err("Cannot keep the states of threads in a temporary file: %s\n", strerror(err));
	return -err;
}

static int write_at(FILE **file, u64 offset, const void *data, ssize_t size)
{
	errno = 0;
	*file = *file ?: tmpfile();
	return *file && pwrite(fileno(*file), data, size, offset) == size ? 0 : file_error();
}

static int read_at(FILE *file, u64 offset, void *data, ssize_t size)
{
	return pread(fileno(file), data, size, offset) == size ? 0 : file_error();
}

/* Fill in all but the step. */
static int pack(struct span_log *log, const struct span *span, struct packed_span *out)
{
	bool is_open = span->time.end == TIME_RANGE_OPEN_END;
	u64 length = span->time.end - span->time.start;
	u64 detail = span->seen ? span->seen - span->time.start + 1 : span->stack;
	u64 number = log->nr_whole;

	*out = (struct packed_span){
		.step		= out->step,
		.length		= is_open ? LONG : length,
		.detail		= detail,
		.task		= span->task,
		.cpu		= span->cpu + 1,
		.state		= span->state,
		.ending		= span->ending,
		.woken_before	= span->woken_before,
		.woken_within	= span->woken_within,
		.exited		= span->exited,
		.last		= span->last,
		.has_stack	= span->stack != 0,
		.other		= span->other,
		.link		= span->link,
	};
	if ((is_open || length < LONG) && out->detail == detail && out->task == span->task &&
	    out->cpu == span->cpu + 1 && out->other == span->other &&
	    (!span->seen || (detail && !span->stack)))
		return 0;

	*out = (struct packed_span){ out->step, number, number >> 32, .is_whole = true };
	return write_at(&log->whole, log->nr_whole++ * sizeof(*span), span, sizeof(*span));
}

static int unpack(struct span_log *log, struct packed_span packed, u64 start, struct span *span)
{
	u64 number = (u64)packed.detail << 32 | packed.length;
	bool is_seen = !packed.has_stack && packed.detail;
	bool is_open = packed.length == LONG;

	if (packed.is_whole)
		return read_at(log->whole, number * sizeof(*span), span, sizeof(*span));

	*span = (struct span){
		.time.start	= start,
		.time.end	= is_open ? TIME_RANGE_OPEN_END : start + packed.length,
		.seen		= is_seen ? start + packed.detail - 1 : 0,
		.task		= packed.task,
		.stack		= packed.has_stack ? packed.detail : 0,
		.other		= packed.other,
		.link		= packed.link,
		.cpu		= packed.cpu - 1,
		.state		= packed.state,
		.ending		= packed.ending,
		.woken_before	= packed.woken_before,
		.woken_within	= packed.woken_within,
		.exited		= packed.exited,
		.last		= packed.last,
	};
	return 0;
}

/**
 * span_log__reserve - make room for a span, whose number is @log->nr before the call.
 * @log: the log.
 * @start: that of the span.
 *
 * Return: 0, -ENOMEM, or a reported error.
 */
int span_log__reserve(struct span_log *log, u64 start)
{
	u32 step = min_t(u64, start - log->latest, LONG);

	log->window = log->window ?: malloc(WINDOW * sizeof(*log->window));
	if (!log->window)
		return -ENOMEM;

	/* Keep the later ones, among which most of the spans are that have not ended. */
	if (log->nr - log->first == WINDOW) {
		int err = write_at(&log->packed, log->first * sizeof(*log->window),
				   &log->window[log->first % WINDOW], BATCH * sizeof(*log->window));

		if (err)
			return err;
		log->first += BATCH;
	}

	if (step == LONG) {
		if (realloc_array_as_needed(log->jumps, log->nr_alloc, log->nr_jumps, NULL))
			return -ENOMEM;
		log->jumps[log->nr_jumps++] = start;
	}
	log->window[log->nr++ % WINDOW] = (struct packed_span){ .step = step };
	log->latest = start;
	return 0;
}

/* Each span that was reserved must be set, once or more. Return: 0 or a reported error. */
int span_log__set(struct span_log *log, u64 number, const struct span *span)
{
	const size_t kept = offsetof(struct packed_span, length);
	struct packed_span late = {};
	int err = pack(log, span, number < log->first ? &late : &log->window[number % WINDOW]);

	if (err || number >= log->first)
		return err;
	return write_at(&log->packed, number * sizeof(late) + kept, (void *)&late + kept,
			sizeof(late) - kept);
}

/* Give @take each span in the order of their numbers, until it fails. */
int span_log__read(struct span_log *log, int (*take)(void *arg, const struct span *span), void *arg)
{
	struct packed_span stored[BATCH];
	const u64 *jump = log->jumps;
	struct span span;
	u64 start = 0;
	int err = 0;

	for (u64 number = 0; !err && number < log->nr; number += BATCH) {
		const struct packed_span *batch = &log->window[number % WINDOW];

		if (number < log->first) {
			err = read_at(log->packed, number * sizeof(*stored), stored,
				      sizeof(stored));
			batch = stored;
		}
		for (u64 i = 0; !err && i < BATCH && number + i < log->nr; i++) {
			start = batch[i].step == LONG ? *jump++ : start + batch[i].step;
			err = unpack(log, batch[i], start, &span) ?: take(arg, &span);
		}
	}
	return err;
}

void span_log__exit(struct span_log *log)
{
	if (log->packed)
		fclose(log->packed);
	if (log->whole)
		fclose(log->whole);
	free(log->window);
	free(log->jumps);
	*log = (struct span_log){};
}
