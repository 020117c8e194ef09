// SPDX-License-Identifier: GPL-2.0
/* One stream of records from the files of a set, with each record once. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "event.h"
#include "multi/join.h"
#include "multi/set.h"
#include "multi/sorter.h"

/*
 * A rotated file begins with what was left in the ring buffers, which its span
 * may not cover. So open it this much early, unless too many are open already.
 */
#define LEAD_NS			NSEC_PER_SEC
#define MAX_OPENED_EARLY	16

void recording_join__init(struct recording_join *join, struct recording_set *set)
{
	*join = (struct recording_join){ .set = set };
	byte_set__init(&join->moment);
	byte_set__init(&join->timeless);
}

void recording_join__exit(struct recording_join *join)
{
	while (join->open.nr)
		recording_sorter__delete(time_heap__pop(&join->open).item);

	time_heap__exit(&join->open);
	byte_set__clear(&join->moment);
	byte_set__clear(&join->timeless);
	zfree(&join->event);
}

/* Let a file wait for its next turn, or close it. Its @order is its place in the set. */
static int requeue(struct recording_join *join, struct timed file)
{
	int ret = recording_sorter__peek(file.item, &file.time);

	if (ret > 0 && !time_heap__push(&join->open, file))
		return 0;

	recording_sorter__delete(file.item);
	return ret > 0 ? -ENOMEM : ret;
}

static bool is_due(const struct recording_join *join, const struct recording *rec)
{
	u64 lead = join->open.nr < MAX_OPENED_EARLY ? LEAD_NS : 0;

	return !join->open.nr || rec->span.start <= time__later(join->open.entry->time, lead);
}

static int open_due_files(struct recording_join *join)
{
	struct recording_set *set = join->set;
	int err = 0;

	for (; !err && join->nr_begun < set->nr; join->nr_begun++) {
		struct recording *rec = set->files[join->nr_begun];
		struct timed file = { .order = join->nr_begun };

		if (!rec->used)
			continue;
		if (!is_due(join, rec))
			break;

		file.item = recording_sorter__new(rec, set->session);
		err = IS_ERR(file.item) ? PTR_ERR(file.item) : requeue(join, file);
	}
	return err;
}

/* These return 1 if the latest record, which came from @rec, is new; 0 if not; or -ENOMEM. */
static int is_new_in_moment(struct recording_join *join, struct recording *rec)
{
	bool shared = join->open.nr && join->open.entry->time == join->time;
	struct recording *first = rec;
	int ret;

	if (!shared && !hashmap__size(&join->moment.map))
		return 1;

	ret = byte_set__add(&join->moment, join->event, join->event->header.size, (void **)&first);
	if (first == rec)
		return ret ?: 1;

	first->overlaps = true;
	rec->overlaps = true;
	join->nr_repeated += join->event->header.type == PERF_RECORD_SAMPLE;
	return 0;
}

static int is_new(struct recording_join *join, struct recording *rec)
{
	union perf_event *event = join->event;
	u64 stamp = perf_session__stamp(join->set->session, event);
	size_t size = event->header.size;

	if (stamp)
		return is_new_in_moment(join, rec);

	/* Equal totals are a repeat only if the files share records. Otherwise it is chance. */
	if (perf_event__is_total(event, stamp))
		return byte_set__add(&join->timeless, event, size, NULL) ?: !rec->overlaps;

	/* Keep all synthesized names and maps: they may have changed in between. */
	if (event->header.type < PERF_RECORD_USER_TYPE_START)
		return 1;

	/* Readers expect only one of each of these. */
	if (event->header.type == PERF_RECORD_THREAD_MAP ||
	    event->header.type == PERF_RECORD_CPU_MAP ||
	    event->header.type == PERF_RECORD_TIME_CONV)
		size = sizeof(event->header.type);
	return byte_set__add(&join->timeless, event, size, NULL);
}

/* Move on to the next record. Return: 1, or 0 at the end, or a negative errno. */
int recording_join__next(struct recording_join *join)
{
	int ret;

	do {
		struct timed file;

		zfree(&join->event);
		ret = open_due_files(join);
		if (ret || !join->open.nr)
			return ret;

		file = time_heap__pop(&join->open);
		if (file.time != join->time)
			byte_set__clear(&join->moment);

		join->time = file.time;
		join->event = recording_sorter__take(file.item);
		ret = is_new(join, join->set->files[file.order]);
		ret = requeue(join, file) ?: ret;
	} while (!ret);

	return ret;
}

/* After the last record. */
void recording_join__warn(const struct recording_join *join)
{
	for (size_t i = 0; join->nr_repeated && i < join->set->nr; i++) {
		if (!join->set->files[i]->overlaps)
			continue;

		pr_warning("WARNING: %" PRIu64 " samples are in more than one file, such as %s. Each is used once.\n",
			   join->nr_repeated, join->set->files[i]->path);
		break;
	}
}
