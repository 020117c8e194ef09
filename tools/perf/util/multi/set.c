// SPDX-License-Identifier: GPL-2.0
/* Sort files into sets that can be read as one recording. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "multi/set.h"
#include "multi/snapshots.h"
#include "util.h"

/* Snapshots are joined in the order of their monotonic clock. Unfinished files come last. */
static int by_first_snapshot(const void *p, const void *q)
{
	const struct recording *a = p, *b = q;
	u64 x = a->map ? a->map->snapshots->clock[SNAPSHOT_MONO] : UINT64_MAX;
	u64 y = b->map ? b->map->snapshots->clock[SNAPSHOT_MONO] : UINT64_MAX;

	return b->finished - a->finished ?: COMPARE(x, y) ?: strcmp(a->path, b->path);
}

/* Return: NULL if @rec can join @set, or else why not, for "FILE ... MODEL". */
static const char *misfit(const struct recording_set *set, const struct recording *rec)
{
	const struct recording *model = set->model;

	if (rec->host && model->host && strcmp(rec->host, model->host))
		return "is from another host than";
	if (clock_map__match_boot(set->map, rec->map) == BOOT_OTHER)
		return "is from another boot than";
	if (!recording__same_events(model, rec))
		return "has other events, event options or another clock than";
	return NULL;
}

static int add_file(struct recording_set *set, struct recording *rec)
{
	int err = 0;

	if (realloc_array_as_needed(set->files, set->nr_alloc, set->nr, NULL))
		return -ENOMEM;

	set->files[set->nr++] = rec;
	if (!set->model || rec->finished)
		set->model = rec;

	if (rec->map) {
		set->map = set->map ?: clock_map__new(rec->map->clockid);
		err = set->map ? clock_map__join(set->map, rec->map) : -ENOMEM;
	}
	if (err == -E2BIG)
		return recording__refuse(rec, "brings the clock snapshots to more than %u; name fewer files",
					 CLOCK_MAP_MAX_SNAPSHOTS);
	if (err == -EINVAL || (!err && rec->map && !clock_map__agrees(set->map, rec->map)))
		return recording__refuse(rec, "has clocks that disagree with those of %s",
					 set->files[0]->path);
	return err;
}

static int place(struct recordings *all, struct recording *rec, bool one_set)
{
	for (size_t i = 0; i < all->nr_sets; i++) {
		struct recording_set *set = &all->sets[i];
		const char *why = misfit(set, rec);

		if (why && one_set)
			return recording__refuse(rec, "%s %s", why, set->model->path);
		if (why)
			continue;

		if (clock_map__match_boot(set->map, rec->map) == BOOT_UNKNOWN &&
		    !recording__has_id(set->model, rec->run))
			pr_warning("WARNING: Nothing shows whether %s is from the same boot as %s.\n",
				   rec->path, set->model->path);
		return add_file(set, rec);
	}
	return add_file(&all->sets[all->nr_sets++], rec);
}

static bool same_folder(const char *a, const char *b)
{
	size_t length = (strrchr(a, '/') ?: a) - a;

	return (strrchr(b, '/') ?: b) == b + length && !strncmp(a, b, length);
}

/* How likely is it that the perf record which wrote @rec also wrote a file of @set? */
static int kinship(const struct recording_set *set, const struct recording *rec)
{
	int best = 0;

	if (rec->nr_events && !recording__same_events(set->model, rec))
		return 0;

	/* Two hosts can hand out the same ids. */
	for (size_t i = 0; i < set->nr; i++) {
		if (recording__has_id(set->files[i], rec->run))
			best = max(best, 1 + same_folder(set->files[i]->path, rec->path));
	}
	return best;
}

/* An unfinished file names neither its host nor its boot, so it joins the others of its run. */
static int place_unfinished(struct recordings *all, struct recording *rec, bool one_set)
{
	struct recording_set *found = NULL;
	int best = 0;

	for (size_t i = 0; i < all->nr_sets; i++) {
		int score = kinship(&all->sets[i], rec);

		if (score >= best)
			found = score > best ? &all->sets[i] : NULL;
		best = max(best, score);
	}

	if (found) {
		pr_warning("WARNING: %s is still being written, or was cut short. What it has is used, as part of the recording of %s.\n",
			   rec->path, found->model->path);
		return add_file(found, rec);
	}
	if (one_set && rec->nr_events) {
		pr_warning("WARNING: %s is still being written, or was cut short. What it has is used.\n",
			   rec->path);
		return place(all, rec, one_set);
	}

	pr_warning("WARNING: %s is still being written, or was cut short. It is left out, as no finished file shows where it belongs.\n",
		   rec->path);
	return 0;
}

/**
 * recordings__init - read the headers of some files, and sort them into sets.
 * @all: needs recordings__exit(), even after a failure.
 * @argc: the number of files.
 * @argv: their names, which must outlive @all.
 * @force: they may belong to another user.
 * @one_set: a file that does not fit the others is an error.
 *
 * Return: 0 with at least one set, -ENOMEM, or an error that has been reported.
 */
int recordings__init(struct recordings *all, int argc, const char **argv, bool force, bool one_set)
{
	int err = 0;

	all->files = calloc(argc, sizeof(*all->files));
	all->sets = calloc(argc, sizeof(*all->sets));
	if (!all->files || !all->sets)
		return -ENOMEM;

	for (int i = 0; i < argc; i++) {
		err = recording__init(&all->files[all->nr++], argv[i], force);
		if (err == -ENODATA) {
			pr_warning("WARNING: %s has no records: it is still being written, or was cut short.\n",
				   argv[i]);
			recording__exit(&all->files[--all->nr]);
			err = 0;
		} else if (err) {
			return err;
		}
	}

	qsort(all->files, all->nr, sizeof(*all->files), by_first_snapshot);
	for (size_t i = 0; !err && i < all->nr; i++) {
		struct recording *rec = &all->files[i];

		err = rec->finished ? place(all, rec, one_set) :
				      place_unfinished(all, rec, one_set);
	}

	if (!err && !all->nr_sets) {
		pr_err("None of the files can be used.\n");
		return -EINVAL;
	}
	return err;
}

void recordings__exit(struct recordings *all)
{
	for (size_t i = 0; i < all->nr_sets; i++) {
		recording_set__close(&all->sets[i]);
		clock_map__delete(all->sets[i].map);
		free(all->sets[i].files);
	}
	for (size_t i = 0; i < all->nr; i++)
		recording__exit(&all->files[i]);
	free(all->sets);
	free(all->files);
}
