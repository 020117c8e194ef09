/* SPDX-License-Identifier: GPL-2.0 */
/* A sampling event and its ring buffer. Failures leave their cause in errno. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include <linux/perf_event.h>
#include <stdbool.h>

struct sampler {
	int fd;
	bool has_ip, has_period;
	struct perf_event_mmap_page *page;
};

/* A sample has all of these, a READ has tid and count, the rest only a type. */
struct record {
	__u32 type;
	__u32 tid;
	__u64 ip;	/* 0 without PERF_SAMPLE_IP */
	__u64 time;
	__u64 id;
	__u64 period;	/* 0 without PERF_SAMPLE_PERIOD */
	__u64 count;
	__u64 running;
};

/* Adds the fields of struct record to attr->sample_type, except the ip and the period. */
bool sampler_open(struct sampler *sampler, struct perf_event_attr *attr,
		  int pid, int cpu, int group_fd);
void sampler_close(struct sampler *sampler);

/* Returns false if the ring is empty. */
bool sampler_next(struct sampler *sampler, struct record *record);

/* Fills in count and running, which include the children. */
bool sampler_read(struct sampler *sampler, struct record *record);

#endif /* SAMPLER_H */
