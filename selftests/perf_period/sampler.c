// SPDX-License-Identifier: GPL-2.0
#include "../perf_common/common.h"
#include "../perf_common/ring.h"
#include "sampler.h"

#define RING_SIZE	(256 * 1024)

bool sampler_open(struct sampler *sampler, struct perf_event_attr *attr,
		  int pid, int cpu, int group_fd)
{
	attr->size = sizeof(*attr);
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			     PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;

	sampler->has_ip = attr->sample_type & PERF_SAMPLE_IP;
	sampler->has_period = attr->sample_type & PERF_SAMPLE_PERIOD;
	sampler->fd = sys_perf_event_open(attr, pid, cpu, group_fd, 0);
	if (sampler->fd < 0)
		return false;

	sampler->page = ring_map(sampler->fd, RING_SIZE);
	if (!sampler->page)
		close(sampler->fd);
	return sampler->page;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler->page)
		return;
	ring_unmap(sampler->page);
	close(sampler->fd);
	sampler->page = NULL;
}

bool sampler_next(struct sampler *sampler, struct record *record)
{
	struct ring_record raw;
	const __u64 *word = raw.words;
	__u32 pid_and_tid[2];

	if (!ring_read(sampler->page, ring_head(sampler->page), &raw))
		return false;

	*record = (struct record){ .type = raw.header.type };
	if (record->type != PERF_RECORD_SAMPLE && record->type != PERF_RECORD_READ)
		return true;

	if (record->type == PERF_RECORD_SAMPLE && sampler->has_ip)
		record->ip = *word++;
	memcpy(pid_and_tid, word++, sizeof(pid_and_tid));
	record->tid = pid_and_tid[1];
	if (record->type == PERF_RECORD_SAMPLE) {
		record->time = *word++;
		record->id = *word++;
		if (sampler->has_period)
			record->period = *word++;
	}
	record->count = *word++;
	record->running = *word++;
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
