// SPDX-License-Identifier: GPL-2.0
/*
 * Read the record clock and the five POSIX clocks as of one moment.
 *
 * Each clock is measured as an offset from CLOCK_MONOTONIC, between two readings
 * of that. The offsets of BOOTTIME, REALTIME and TAI only ever change in steps,
 * so they are kept free of measuring noise: any change in one is a step.
 */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include <linux/time64.h>
#include "../perf-sys.h"
#include "clock-map.h"
#include "clock-reader.h"
#include "clockid.h"
#include "perf_api_probe.h"
#include "tsc.h"

/* The first attempt runs with cold caches, and any may be interrupted. */
#define MIN_ATTEMPTS	3
#define MAX_ATTEMPTS	16

/* A clock was @value ahead of CLOCK_MONOTONIC, give or take @error. */
struct offset {
	s64	value;
	s64	error;
};

struct attempt {
	s64		mono;
	s64		duration;
	s64		real;
	s64		tai;
	struct offset	raw;
	struct offset	boot;
	struct offset	local;
};

struct fault_sample {
	struct perf_event_header	header;
	u64				time;
};

static s64 now(clockid_t clockid)
{
	struct timespec ts = {};

	clock_gettime(clockid, &ts);
	return (s64)ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

/* A clock read @first after the monotonic time @before, and @last before @after. */
static struct offset bracket(s64 before, s64 first, s64 last, s64 after)
{
	s64 high = first - before, low = last - after;

	return (struct offset){ low + (high - low) / 2, (llabs(high - low) + 1) / 2 };
}

static struct offset posix_offset(clockid_t clockid)
{
	s64 before = now(CLOCK_MONOTONIC), time = now(clockid);

	return bracket(before, time, time, now(CLOCK_MONOTONIC));
}

/* The coarse clocks stand still between ticks, so they give this exactly. */
static s64 real_offset(void)
{
	s64 mono, real;

	do {
		mono = now(CLOCK_MONOTONIC_COARSE);
		real = now(CLOCK_REALTIME_COARSE);
	} while (mono != now(CLOCK_MONOTONIC_COARSE));

	return real - mono;
}

static bool local_offset_by_counter(struct clock_reader *reader, struct offset *offset)
{
	struct perf_tsc_conversion tc;
	s64 before, after, time;
	u64 cycles;

	if (perf_read_tsc_conversion(reader->ring, &tc))
		return false;

	before = now(CLOCK_MONOTONIC);
	cycles = rdtsc();
	after = now(CLOCK_MONOTONIC);
	if (!cycles)
		return false;

	time = tsc_to_perf_time(cycles, &tc);
	*offset = bracket(before, time, time, after);
	return true;
}

static s64 fault_time(struct clock_reader *reader, u64 pos)
{
	const struct fault_sample *sample = (void *)reader->ring + page_size + pos % page_size;

	return sample->time;
}

/* A stamp at each end of the fault takes its duration out of the bracket. */
static bool local_offset_by_fault(struct clock_reader *reader, struct offset *offset)
{
	const size_t size = sizeof(struct fault_sample);
	s64 before, after;
	u64 head;

	madvise(reader->bait, page_size, MADV_DONTNEED);
	head = ring_buffer_read_head(reader->ring);

	before = now(CLOCK_MONOTONIC);
	(void)READ_ONCE(*reader->bait);
	after = now(CLOCK_MONOTONIC);

	if (ring_buffer_read_head(reader->ring) != head + 2 * size)
		return false;

	*offset = bracket(before, fault_time(reader, head), fault_time(reader, head + size), after);
	return true;
}

static bool clock_reader__attempt(struct clock_reader *reader, struct attempt *at)
{
	s64 start = now(CLOCK_MONOTONIC), leap;

	at->real = real_offset();
	at->boot = posix_offset(CLOCK_BOOTTIME);

	/* TAI is a whole number of seconds ahead of the time of day. */
	leap = posix_offset(CLOCK_TAI).value - at->real;
	leap = (leap + (leap < 0 ? -NSEC_PER_SEC : NSEC_PER_SEC) / 2) / NSEC_PER_SEC;
	at->tai = at->real + leap * NSEC_PER_SEC;

	if (reader->ring && !local_offset_by_counter(reader, &at->local) &&
	    !local_offset_by_fault(reader, &at->local))
		return false;

	at->mono = now(CLOCK_MONOTONIC);
	at->raw = posix_offset(CLOCK_MONOTONIC_RAW);
	at->duration = now(CLOCK_MONOTONIC) - start;

	return at->real == real_offset();
}

/* BOOTTIME moves against MONOTONIC only in a sleep, and then as REALTIME does. */
static void clock_reader__track_boot(struct clock_reader *reader, const struct attempt *at)
{
	s64 slack = at->boot.error + reader->boot_error;
	s64 after_sleep = reader->boot + at->real - reader->real;

	reader->real = at->real;

	if (llabs(at->boot.value - reader->boot) <= slack)
		return;

	if (llabs(at->boot.value - after_sleep) <= slack) {
		reader->boot = after_sleep;
	} else {
		reader->boot = at->boot.value;
		reader->boot_error = at->boot.error;
	}
}

/* Return: 0, or -EAGAIN if no attempt succeeded. */
int clock_reader__read(struct clock_reader *reader, struct clock_snapshot *snap)
{
	struct attempt best = { .duration = INT64_MAX };
	int own = snapshot_clock__of(reader->clockid);
	s64 error;

	for (int i = 1; i <= MAX_ATTEMPTS; i++) {
		struct attempt at = {};

		if (clock_reader__attempt(reader, &at) && at.duration < best.duration)
			best = at;
		if (i >= MIN_ATTEMPTS && best.duration / 2 <= reader->fastest)
			break;
	}
	if (best.duration == INT64_MAX)
		return -EAGAIN;

	/* Let the mark rise again, as it must if the clocksource has become slower. */
	if (!reader->fastest || best.duration < reader->fastest)
		reader->fastest = best.duration;
	else
		reader->fastest += (best.duration - reader->fastest) / 16;

	clock_reader__track_boot(reader, &best);

	snap->clock[SNAPSHOT_MONO] = best.mono;
	snap->clock[SNAPSHOT_RAW] = best.mono + best.raw.value;
	snap->clock[SNAPSHOT_BOOT] = best.mono + reader->boot;
	snap->clock[SNAPSHOT_REAL] = best.mono + best.real;
	snap->clock[SNAPSHOT_TAI] = best.mono + best.tai;

	/* The kernel stamps records in the initial time namespace. */
	if (own < 0)
		snap->time = best.mono + best.local.value;
	else if (own == SNAPSHOT_MONO || own == SNAPSHOT_RAW)
		snap->time = snap->clock[own] - reader->ns_mono;
	else if (own == SNAPSHOT_BOOT)
		snap->time = snap->clock[own] - reader->ns_boot;
	else
		snap->time = snap->clock[own];

	error = best.raw.error + best.local.error + reader->boot_error;
	snap->error = min_t(s64, error, UINT32_MAX);
	snap->flags = 0;
	return 0;
}

static void clock_reader__read_namespace(struct clock_reader *reader)
{
	FILE *fp = fopen("/proc/self/timens_offsets", "re");
	long long sec, nsec;
	char name[16];

	/* This kernel has no time namespaces. */
	if (!fp)
		return;

	while (fscanf(fp, "%15s %lld %lld", name, &sec, &nsec) == 3) {
		if (!strcmp(name, "monotonic"))
			reader->ns_mono = sec * NSEC_PER_SEC + nsec;
		else if (!strcmp(name, "boottime"))
			reader->ns_boot = sec * NSEC_PER_SEC + nsec;
	}
	fclose(fp);
}

/* No system call reads the local clock. It takes an event that uses it. */
static int clock_reader__open_local(struct clock_reader *reader)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= PERF_ATTR_SIZE_VER3,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_TIME,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
	};
	void *mem;

	if (perf_can_select_local_clock()) {
		attr.use_clockid = 1;
		attr.clockid = CLOCKID_LOCAL;
	}

	for (int i = 0; i < 2; i++) {
		attr.config = i ? PERF_COUNT_SW_PAGE_FAULTS_MIN : PERF_COUNT_SW_PAGE_FAULTS;
		reader->fd[i] = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
		if (reader->fd[i] < 0)
			return -errno;
	}

	/* A read-only ring overwrites itself, and needs no draining. */
	mem = mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, reader->fd[0], 0);
	if (mem == MAP_FAILED)
		return -errno;
	reader->ring = mem;

	mem = mmap(NULL, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mem == MAP_FAILED)
		return -errno;
	reader->bait = mem;

	return ioctl(reader->fd[1], PERF_EVENT_IOC_SET_OUTPUT, reader->fd[0]) ? -errno : 0;
}

/* Return: 0 or a negative errno. Either way, @reader must be closed. */
int clock_reader__open(struct clock_reader *reader, clockid_t clockid)
{
	*reader = (struct clock_reader){ .clockid = clockid, .fd = { -1, -1 } };

	clock_reader__read_namespace(reader);

	/* This is exact on a machine that has never slept. */
	reader->boot = reader->ns_boot - reader->ns_mono;
	reader->real = real_offset();

	return clockid == CLOCKID_LOCAL ? clock_reader__open_local(reader) : 0;
}

void clock_reader__close(struct clock_reader *reader)
{
	if (reader->bait)
		munmap(reader->bait, page_size);
	if (reader->ring)
		munmap(reader->ring, 2 * page_size);

	for (int i = 0; i < 2; i++) {
		if (reader->fd[i] >= 0)
			close(reader->fd[i]);
	}
}
