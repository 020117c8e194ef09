// SPDX-License-Identifier: GPL-2.0
/*
 * No system call reads the kernel's local clock. It takes an event that uses it:
 * either its page converts the CPU's counter, or it stamps a page fault.
 *
 * A mapping keeps its event alive, so the descriptors are closed at once. A
 * recording may need all that there are.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include "../perf-sys.h"
#include "clock/local.h"
#include "clockid.h"
#include "tsc.h"

struct fault_sample {
	struct perf_event_header	header;
	u64				time;
};

/* A read-only ring overwrites itself, and needs no draining. */
static struct perf_event_mmap_page *map_event(u64 config, int nr_pages)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= PERF_ATTR_SIZE_VER3,
		.config		= config,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_TIME,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.use_clockid	= 1,
		.clockid	= CLOCKID_LOCAL,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *mem;

	/* A kernel that has no number for the local clock has no other default. */
	if (fd < 0 && errno == EINVAL) {
		attr.use_clockid = 0;
		attr.clockid = 0;
		fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	}
	if (fd < 0)
		return NULL;

	mem = mmap(NULL, nr_pages * page_size, PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	return mem == MAP_FAILED ? NULL : mem;
}

void clock_local__close(struct clock_local *local)
{
	if (local->page)
		munmap(local->page, page_size);
	if (local->bait)
		munmap(local->bait, page_size);

	for (int i = 0; i < 2; i++) {
		if (local->ring[i])
			munmap(local->ring[i], 2 * page_size);
	}
	memset(local, 0, sizeof(*local));
}

static int clock_local__open_faults(struct clock_local *local)
{
	u64 heads[2], stamps[2];
	void *mem;

	for (int i = 0; i < 2; i++) {
		local->ring[i] = map_event(i ? PERF_COUNT_SW_PAGE_FAULTS_MIN :
					       PERF_COUNT_SW_PAGE_FAULTS, 2);
		if (!local->ring[i])
			return -errno;
	}

	mem = mmap(NULL, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mem == MAP_FAILED)
		return -errno;
	local->bait = mem;

	/* The first tries may also fault on this code. */
	for (int i = 0; i < 4; i++) {
		clock_local__arm(local, heads);
		(void)READ_ONCE(*local->bait);
		if (clock_local__stamps(local, heads, stamps))
			return 0;
	}
	return -EOPNOTSUPP;
}

/* Return: 0, or a negative errno with @local closed. */
int clock_local__open(struct clock_local *local)
{
	struct perf_tsc_conversion tc;
	int err;

	local->page = map_event(PERF_COUNT_SW_DUMMY, 1);
	if (rdtsc() && clock_local__conversion(local, &tc))
		return 0;

	clock_local__close(local);
	err = clock_local__open_faults(local);
	if (err)
		clock_local__close(local);
	return err;
}

/* Get the conversion from the counter to the local clock, if the kernel offers one. */
bool clock_local__conversion(struct clock_local *local, struct perf_tsc_conversion *tc)
{
	return local->page && !perf_read_tsc_conversion(local->page, tc);
}

/* Make the next read of @local->bait fault. */
void clock_local__arm(struct clock_local *local, u64 heads[2])
{
	madvise(local->bait, page_size, MADV_DONTNEED);

	for (int i = 0; i < 2; i++)
		heads[i] = ring_buffer_read_head(local->ring[i]);
}

/* Get the times at which that fault began and ended, unless there was another too. */
bool clock_local__stamps(struct clock_local *local, const u64 heads[2], u64 stamps[2])
{
	for (int i = 0; i < 2; i++) {
		const struct fault_sample *sample;

		if (ring_buffer_read_head(local->ring[i]) != heads[i] + sizeof(*sample))
			return false;

		sample = (void *)local->ring[i] + page_size + heads[i] % page_size;
		stamps[i] = sample->time;
	}
	return true;
}
