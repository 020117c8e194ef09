// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "audit.h"

#define MAX_COMPLAINTS	10
/* A task and its children, on a clock that ADJ_TICK has made fast. */
#define MAX_TIME_RATIO	4

const clockid_t clocks[NR_CLOCKS] = {
	CLOCK_DEFAULT, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_REALTIME,
	CLOCK_TAI,
};

struct instant {
	__s64 ns[CLOCK_TAI + 1];
};

struct record {
	__s64 time;
	__u64 stream, period;
	struct reading reading;
};

__attribute__((format(printf, 4, 5)))
static void check(enum check kind, struct audit *audit, bool ok, const char *format, ...)
{
	va_list args;

	COUNT(shared->tallies[kind].checked, 1);
	if (ok || COUNT(shared->tallies[kind].failed, 1) > MAX_COMPLAINTS)
		return;

	printf("# %s, clock %d, at %lld: ", audit->name, audit->clock, now(CLOCK_MONOTONIC_RAW));
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	printf("\n");
}

static void check_error(enum check kind, struct audit *audit, __s64 error, __s64 bound)
{
	struct tally *tally = &shared->tallies[kind];
	bool steps = audit->clock == CLOCK_REALTIME || audit->clock == CLOCK_TAI;

	if (error && llabs(error) <= bound && bound != LLONG_MAX && !steps) {
		COUNT(shared->tallies[kind].tolerated, 1);
		if (llabs(error) > tally->worst)
			tally->worst = llabs(error);
	}
	check(kind, audit, llabs(error) <= bound, "%s off by %lld ns, where %lld is allowed",
	      kind == PAGE ? "page" : "stamp", error, bound);
}

static void check_reading(struct audit *audit, struct reading *last, struct reading next,
			  __s64 raw)
{
	__u64 limit = MAX_TIME_RATIO * (raw - audit->opened);

	check(DECREASE, audit,
	      next.count >= last->count && next.enabled >= last->enabled &&
	      next.running >= last->running,
	      "count %+lld, enabled %+lld, running %+lld", next.count - last->count,
	      next.enabled - last->enabled, next.running - last->running);
	/* Nothing here counts more than one event per nanosecond. */
	check(WRAP, audit, next.count <= limit && next.enabled <= limit && next.running <= limit,
	      "count %llu, enabled %llu, running %llu", next.count, next.enabled, next.running);
	*last = next;
}

static struct stream *find_stream(struct audit *audit, __u64 id)
{
	for (size_t i = 0; i < ARRAY_SIZE(audit->streams); i++) {
		struct stream *stream = &audit->streams[(id + i) % ARRAY_SIZE(audit->streams)];

		if (!stream->id)
			stream->id = id;
		if (stream->id == id)
			return stream;
	}
	errx(1, "%s has too many children", audit->name);
}

static void check_period(struct audit *audit, struct stream *stream, const struct record *record)
{
	__u64 counted = record->reading.count - stream->last.count;
	bool ok;

	stream->periods += record->period;
	ok = record->period && stream->periods <= record->reading.count;
	if (audit->single_hits) {
		ok &= audit->lost ? record->period <= counted : record->period == counted;
	} else if (audit->attr.type == PERF_TYPE_HARDWARE) {
		/*
		 * Only the skid and the interrupt itself are left for the next sample, so
		 * the periods so far have caught up with the last count but one.
		 */
		ok &= audit->lost || stream->periods >= stream->earlier_count;
	} else if (audit->attr.type == PERF_TYPE_SOFTWARE) {
		__u64 armed = audit->attr.freq ? SEC / audit->attr.sample_freq :
						 audit->attr.sample_period;

		/*
		 * Throttling leaves room in the sum. The previous sample left over less
		 * than a period, at some time between its count and the one before.
		 */
		ok &= record->period < record->reading.count - stream->earlier_count + armed;
	}
	stream->earlier_count = stream->last.count;
	check(PERIOD, audit, ok, "period %llu for %llu events; in all %llu for %llu",
	      record->period, counted, stream->periods, record->reading.count);
}

static void check_sample(struct audit *audit, const struct record *record, __s64 latest,
			 struct span span)
{
	struct stream *stream = find_stream(audit, record->stream);
	__s64 error = 0;

	if (record->time < audit->earliest)
		error = record->time - audit->earliest;
	else if (record->time > latest)
		error = record->time - latest;
	check_error(STAMP, audit, error, error ? stamp_bound(audit->clock, span) : 0);
	check_period(audit, stream, record);
	check_reading(audit, &stream->last, record->reading, span.end);
}

bool audit_open(struct audit *audit, pid_t pid, int cpu, unsigned long flags)
{
	/* An inherited event can only read its count beside a TID, which is slow to get. */
	audit->attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD |
				  PERF_SAMPLE_READ | (audit->attr.inherit ? PERF_SAMPLE_TID : 0);
	audit->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	audit->attr.disabled = 1;
	audit->opened = now(CLOCK_MONOTONIC_RAW);
	audit->earliest_raw = audit->opened;
	audit->earliest = now(audit->clock);

	audit->event.fd = syscall(SYS_perf_event_open, &audit->attr, pid, cpu, -1, flags);
	if (audit->event.fd < 0 && errno == ENODEV)
		return false;
	if (audit->event.fd < 0 || event_map(&audit->event) ||
	    ioctl(audit->event.fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "cannot open %s", audit->name);
	return true;
}

static void read_instant(struct instant *instant)
{
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (clocks[i] != CLOCK_DEFAULT)
			instant->ns[clocks[i]] = now(clocks[i]);
	}
}

static void check_ring(struct audit *audit, __s64 latest, __s64 latest_raw)
{
	struct perf_event_mmap_page *page = audit->event.page;
	const __u64 *data = (void *)page + page->data_offset;
	__u64 mask = page->data_size / sizeof(*data) - 1, samples = 0;

	for (__u64 tail = page->data_tail; tail < audit->head;) {
		const struct perf_event_header *header = (void *)&data[tail / sizeof(*data) & mask];
		__u64 first = tail / sizeof(*data) + 1 + audit->attr.inherit;
		union {
			struct record record;
			__u64 words[sizeof(struct record) / sizeof(*data)];
		} copy;

		tail += header->size;
		audit->lost |= header->type == PERF_RECORD_LOST;
		if (header->type == PERF_RECORD_THROTTLE)
			COUNT(shared->throttles, 1);
		if (header->type != PERF_RECORD_SAMPLE)
			continue;

		for (size_t i = 0; i < ARRAY_SIZE(copy.words); i++)
			copy.words[i] = data[(first + i) & mask];
		check_sample(audit, &copy.record, latest,
			     (struct span){ audit->earliest_raw, latest_raw });
		samples++;
	}
	__atomic_store_n(&page->data_tail, audit->head, __ATOMIC_RELEASE);

	COUNT(shared->samples, samples);
	for (int origin = 0; origin < NR_ORIGINS; origin++) {
		if (audit->origins & 1 << origin)
			COUNT(shared->origins[origin], samples);
	}
}

void audit_samples(struct audit *audits, int nr, bool read_counts)
{
	__s64 begin = now(CLOCK_MONOTONIC_RAW), end;
	struct instant before, after;
	struct reading total;

	read_instant(&before);
	for (struct audit *audit = audits; audit < audits + nr; audit++) {
		if (read_counts) {
			if (read(audit->event.fd, &total, sizeof(total)) != sizeof(total))
				err(1, "cannot read %s", audit->name);
			check_reading(audit, &audit->total, total, now(CLOCK_MONOTONIC_RAW));
		}
		audit->head = __atomic_load_n(&audit->event.page->data_head, __ATOMIC_ACQUIRE);
	}
	read_instant(&after);
	end = now(CLOCK_MONOTONIC_RAW);

	for (struct audit *audit = audits; audit < audits + nr; audit++) {
		clockid_t clock = audit->clock == CLOCK_DEFAULT ? CLOCK_MONOTONIC : audit->clock;

		check_ring(audit, after.ns[clock], end);
		audit->earliest = before.ns[clock];
		audit->earliest_raw = begin;
	}
}

void audit_page(struct audit *audit)
{
	struct span span = { now(CLOCK_MONOTONIC_RAW) };
	__s64 error = page_error(&audit->event, audit->clock);
	bool offered = error != LLONG_MAX;
	__s64 bound;

	span.end = now(CLOCK_MONOTONIC_RAW);
	check(CAPABILITY, audit, page_capability(span) != !offered, "cap_user_time_zero is %d",
	      offered);
	if (!offered)
		return;

	bound = page_bound(audit->clock, span);
	if (llabs(error) > bound && tick_is_held_back())
		COUNT(shared->without_ticks, 1);
	else
		check_error(PAGE, audit, error, bound);
}
