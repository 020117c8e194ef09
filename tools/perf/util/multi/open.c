// SPDX-License-Identifier: GPL-2.0
/* One session for a set: open it on the model, and add what the other files know. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "evlist.h"
#include "evsel.h"
#include "multi/byte-set.h"
#include "multi/reader.h"
#include "multi/set.h"
#include "multi/sorter.h"
#include "session.h"
#include "strbuf.h"
#include "time-utils.h"

/* These differ from file to file, so those of the model do not hold for the set. */
static bool is_per_file(int feat)
{
	return feat == HEADER_BUILD_ID || feat == HEADER_SAMPLE_TIME ||
	       feat == HEADER_COMPRESSED || feat == HEADER_CLOCK_DATA;
}

static int open_model(struct recording_set *set)
{
	int fd = recording__open(set->model);
	struct perf_session *session;

	if (fd < 0)
		return fd;

	/* perf record may have renamed the file since it was probed. */
	scnprintf(set->path, sizeof(set->path), "/proc/self/fd/%d", fd);
	set->data = (struct perf_data){
		.path		= set->path,
		.mode		= PERF_DATA_MODE_READ,
		.force		= true,
		.unfinished	= !set->model->finished,
		.skip_feat	= is_per_file,
	};
	perf_tool__init(&set->tool, /*ordered_events=*/false);
	session = perf_session__new(&set->data, &set->tool);
	close(fd);
	if (IS_ERR(session))
		return recording__refuse(set->model, "has a header that cannot be read");

	session->header.env.clock.map = set->map;
	session->header.env.clock.enabled = set->map;
	set->session = session;
	return 0;
}

/* Ids are unique in a boot, so the records of every run of perf record keep theirs. */
static int join_ids(struct recording_set *set, struct evsel *evsel, size_t idx)
{
	struct strbuf ids = STRBUF_INIT;
	struct byte_set seen;
	int nr, ret = 0;

	byte_set__init(&seen);
	for (size_t i = 0; i < set->nr; i++) {
		const struct recording *rec = set->files[i];

		for (size_t j = 0; ret >= 0 && rec->nr_events && j < rec->events[idx].nr_ids; j++) {
			ret = byte_set__add(&seen, &rec->events[idx].ids[j], sizeof(u64), NULL);
			if (ret > 0)
				ret = strbuf_add(&ids, &rec->events[idx].ids[j], sizeof(u64));
		}
	}
	byte_set__clear(&seen);

	nr = ids.len / sizeof(u64);
	perf_evsel__free_id(&evsel->core);
	ret = ret ?: perf_evsel__alloc_id(&evsel->core, 1, nr);
	for (int i = 0; !ret && i < nr; i++)
		perf_evlist__id_add(evlist__core(set->session->evlist), &evsel->core, 0, i,
				    ((u64 *)ids.buf)[i]);
	strbuf_release(&ids);
	return ret;
}

static int widen_span(void *span, struct perf_session *session, union perf_event *event)
{
	time_range__widen(span, perf_session__stamp(session, event));
	return 0;
}

static int by_start(const void *p, const void *q)
{
	const struct recording *a = *(void * const *)p, *b = *(void * const *)q;

	return COMPARE(a->span.start, b->span.start) ?: strcmp(a->path, b->path);
}

/* Give @set its session, and sort its files. Return: 0, -ENOMEM, or a reported error. */
int recording_set__open(struct recording_set *set)
{
	struct time_range all = {};
	int err = open_model(set);
	struct evsel *evsel;
	size_t idx = 0;

	if (err)
		return err;

	perf_evlist__reset_id_hash(evlist__core(set->session->evlist));
	evlist__for_each_entry(set->session->evlist, evsel)
		err = err ?: join_ids(set, evsel, idx++);

	for (size_t i = 0; !err && i < set->nr; i++) {
		struct recording *rec = set->files[i];

		if (!rec->span.end)
			err = recording__scan(rec, set->session, widen_span, &rec->span);
		time_range__widen(&all, rec->span.start);
		time_range__widen(&all, rec->span.end);
	}
	perf_time__set_sample_bounds(set->session,
				     (struct perf_time_interval){ all.start, all.end });
	qsort(set->files, set->nr, sizeof(*set->files), by_start);
	return err;
}

void recording_set__close(struct recording_set *set)
{
	/* The map is the set's to free. */
	if (set->session)
		set->session->header.env.clock.map = NULL;
	perf_session__delete(set->session);
}
