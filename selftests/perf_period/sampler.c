// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler.h"

#define RING_SIZE	(256 * 1024)

bool sampler_open(struct sampler *sampler, struct perf_event_attr *attr,
		  int pid, int cpu, int group_fd)
{
	void *page;

	attr->size = sizeof(*attr);
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			     PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;

	sampler->has_period = attr->sample_type & PERF_SAMPLE_PERIOD;
	sampler->fd = syscall(__NR_perf_event_open, attr, pid, cpu, group_fd, 0);
	if (sampler->fd < 0)
		return false;

	page = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		    sampler->fd, 0);
	if (page == MAP_FAILED) {
		close(sampler->fd);
		return false;
	}
	sampler->page = page;
	return true;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler->page)
		return;
	munmap(sampler->page, getpagesize() + RING_SIZE);
	close(sampler->fd);
	sampler->page = NULL;
}

/* Records are made of aligned 64-bit words, so no word wraps around the ring. */
static const void *next_word(const struct perf_event_mmap_page *page, __u64 *position)
{
	const char *word = (const char *)page + page->data_offset + *position % RING_SIZE;

	*position += sizeof(__u64);
	return word;
}

static __u64 next_u64(const struct perf_event_mmap_page *page, __u64 *position)
{
	return *(const __u64 *)next_word(page, position);
}

bool sampler_next(struct sampler *sampler, struct record *record)
{
	struct perf_event_mmap_page *page = sampler->page;
	const struct perf_event_header *header;
	__u64 position = page->data_tail;

	if (position == __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE))
		return false;

	header = next_word(page, &position);
	*record = (struct record){ .type = header->type };

	if (header->type == PERF_RECORD_SAMPLE || header->type == PERF_RECORD_READ) {
		const __u32 *pid_and_tid = next_word(page, &position);

		record->tid = pid_and_tid[1];
		if (header->type == PERF_RECORD_SAMPLE) {
			record->time = next_u64(page, &position);
			record->id = next_u64(page, &position);
			if (sampler->has_period)
				record->period = next_u64(page, &position);
		}
		record->count = next_u64(page, &position);
		record->running = next_u64(page, &position);
	}

	__atomic_store_n(&page->data_tail, page->data_tail + header->size, __ATOMIC_RELEASE);
	return true;
}

bool sampler_read(struct sampler *sampler, struct record *record)
{
	__u64 values[2];

	if (read(sampler->fd, values, sizeof(values)) != sizeof(values))
		return false;
	record->count = values[0];
	record->running = values[1];
	return true;
}
