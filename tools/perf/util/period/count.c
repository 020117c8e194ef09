// SPDX-License-Identifier: GPL-2.0
/* The final counts of sampled events, and the record that stores them */
#include "period/count.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>

#include "bpf-filter.h"
#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "util.h"

struct count_record {
	struct perf_event_header	header;
	u64				type;
	u64				id;
	struct event_count		count;
};

static bool has_count(struct evsel *evsel)
{
	return !evsel__is_dummy_event(evsel) && !evsel__is_bpf_output(evsel) &&
	       !evsel__is_aux_event(evsel);
}

/* Ask for the running time, unless that would add it to every sample. */
void evsel__config_count(struct evsel *evsel)
{
	if (has_count(evsel) && !(evsel->core.attr.sample_type & PERF_SAMPLE_READ))
		evsel->core.attr.read_format |= PERF_FORMAT_TOTAL_TIME_RUNNING;
}

/* The kernel has this line only if it has left some out. */
static u64 stolen_time(int fd)
{
	static const char label[] = "\nstolen_time:";
	char path[32], *text, *line;
	size_t size;
	u64 stolen;

	scnprintf(path, sizeof(path), "self/fdinfo/%d", fd);
	if (procfs__read_str(path, &text, &size))
		return 0;

	line = strstr(text, label);
	stolen = line ? strtoull(line + strlen(label), NULL, 10) : 0;
	free(text);
	return stolen;
}

/* perf_evsel__read() will not do: with PERF_FORMAT_GROUP it only knows the leader. */
static int add_descriptor(struct evsel *evsel, int fd, struct event_count *count)
{
	u64 format = evsel->core.attr.read_format;
	bool group = format & PERF_FORMAT_GROUP;
	bool enabled = format & PERF_FORMAT_TOTAL_TIME_ENABLED;
	bool running = format & PERF_FORMAT_TOTAL_TIME_RUNNING;
	bool id = format & PERF_FORMAT_ID, lost = format & PERF_FORMAT_LOST;
	size_t value = 0, end = 1 + enabled + running + id + lost;
	u64 words[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	ssize_t size = read(fd, words, sizeof(words));

	if (size < 0)
		return -errno;

	if (group) {
		value = 1 + enabled + running + evsel__group_idx(evsel) * (1 + id + lost);
		end = value + 1 + id + lost;
	}
	if (size / sizeof(u64) < end)
		return -ENODATA;

	count->value += words[value];
	if (running)
		count->running += words[1 + enabled];
	if (lost)
		count->lost += words[end - 1];
	if (words[value] && evsel__is_clock(evsel) && evsel->core.attr.sample_period)
		count->stolen += stolen_time(fd);
	return 0;
}

/* Read the totals of an open event, which include those of its inherited copies. */
int evsel__read_count(struct evsel *evsel, struct event_count *count)
{
	int nr_cpus = perf_cpu_map__nr(evsel->core.cpus);
	int nr_threads = perf_thread_map__nr(evsel->core.threads);
	struct timespec tick;

	memset(count, 0, sizeof(*count));
	if (!evsel->core.fd)
		return -EBADF;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		for (int thread = 0; thread < nr_threads; thread++) {
			int *fd = xyarray__entry(evsel->core.fd, cpu, thread);
			int err = fd && *fd >= 0 ? add_descriptor(evsel, *fd, count) : 0;

			if (err)
				return err;
		}
	}
	count->filtered = perf_bpf_filter__lost_count(evsel);

	if (evsel->cgrp || perf_thread_map__pid(evsel->core.threads, 0) != -1) {
		if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
			return -errno;
		count->tick = tick.tv_sec * NSEC_PER_SEC + tick.tv_nsec;
	}
	return 0;
}

/*
 * Write what each event has counted since the previous call, so that every file
 * of --switch-output gets its own share. Return the number of bytes written.
 */
ssize_t event_counts__write(struct event_counts *counts, struct evlist *evlist,
			    struct perf_data *data)
{
	struct evsel *evsel;
	ssize_t size = 0;

	evlist__for_each_entry(evlist, evsel) {
		struct count_record record = {
			.header.type	= PERF_RECORD_EVENT_UPDATE,
			.header.size	= sizeof(record),
			.type		= PERF_EVENT_UPDATE__COUNT,
		};
		size_t idx = evsel->core.idx;
		struct event_count now, *written;
		int err;

		if (!has_count(evsel) || !evsel->core.ids)
			continue;

		err = evsel__read_count(evsel, &now);
		if (err) {
			pr_debug("No count for %s: error %d\n", evsel__name(evsel), err);
			continue;
		}

		if (realloc_array_as_needed(counts->written, counts->nr, idx, NULL))
			return -1;
		written = &counts->written[idx];

		record.id = evsel->core.id[0];
		record.count = (struct event_count) {
			.value		= now.value - written->value,
			.running	= now.running - written->running,
			.lost		= now.lost - written->lost,
			.filtered	= now.filtered - written->filtered,
			.tick		= now.tick,
			.stolen		= now.stolen - min(now.stolen, written->stolen),
		};
		if (perf_data__write(data, &record, sizeof(record)) < 0)
			return -1;

		*written = now;
		size += sizeof(record);
	}
	return size;
}

void event_counts__exit(struct event_counts *counts)
{
	zfree(&counts->written);
	counts->nr = 0;
}

/* How many bytes of a struct event_count a PERF_RECORD_EVENT_UPDATE holds; 0 if too few. */
size_t perf_event__count_size(const union perf_event *event)
{
	const struct count_record *record = (const void *)event;

	if (event->header.size < offsetof(struct count_record, count.stolen) ||
	    record->type != PERF_EVENT_UPDATE__COUNT)
		return 0;
	return event->header.size < sizeof(*record) ? offsetof(struct event_count, stolen) :
						      sizeof(record->count);
}

/* The fields that the record lacks are 0. */
struct event_count perf_event__count(const union perf_event *event)
{
	const struct count_record *record = (const void *)event;
	struct event_count count = {};

	memcpy(&count, &record->count, perf_event__count_size(event));
	return count;
}

size_t perf_event__fprintf_count(const union perf_event *event, FILE *fp)
{
	struct event_count count = perf_event__count(event);
	size_t size;

	if (!perf_event__count_size(event))
		return fprintf(fp, "... count: (truncated)\n");

	size = fprintf(fp, "... count: %" PRIu64 ", running %" PRIu64 ", lost %" PRIu64
		       ", filtered %" PRIu64 ", tick %" PRIu64,
		       count.value, count.running, count.lost, count.filtered, count.tick);
	if (count.stolen)
		size += fprintf(fp, ", stolen %" PRIu64, count.stolen);
	return size + fprintf(fp, "\n");
}
