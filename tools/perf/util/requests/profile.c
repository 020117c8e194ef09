// SPDX-License-Identifier: GPL-2.0
/* Keep samples until it is known who waited for their threads. */
#include <errno.h>
#include <stdlib.h>

#include "requests/profile.h"
#include "util.h"

/* Return: 0 or -ENOMEM. */
int profile__add(struct profile *profile, struct profile_sample sample)
{
	if (realloc_array_as_needed(profile->samples, profile->nr_alloc, profile->nr, NULL))
		return -ENOMEM;

	profile->samples[profile->nr++] = sample;
	return 0;
}

static int sample_cmp(const void *left, const void *right)
{
	const struct profile_sample *a = left, *b = right;

	return COMPARE(a->task, b->task) ?: COMPARE(a->time, b->time);
}

/* After the last sample. Return: 0 or -ENOMEM. */
int profile__index(struct profile *profile, u32 nr_tasks)
{
	profile->starts = calloc(nr_tasks + 1, sizeof(*profile->starts));
	if (!profile->starts)
		return -ENOMEM;

	if (profile->nr)
		qsort(profile->samples, profile->nr, sizeof(*profile->samples), sample_cmp);
	for (size_t i = 0; i < profile->nr; i++)
		profile->starts[profile->samples[i].task + 1]++;
	for (u32 task = 0; task < nr_tasks; task++)
		profile->starts[task + 1] += profile->starts[task];
	return 0;
}

static size_t first_since(const struct profile *profile, size_t lo, size_t hi, u64 time)
{
	while (lo < hi) {
		size_t mid = lo + (hi - lo) / 2;

		if (profile->samples[mid].time < time)
			lo = mid + 1;
		else
			hi = mid;
	}
	return lo;
}

/* Return: how many samples @task has in @time, without its end. They begin at @first. */
size_t profile__find(const struct profile *profile, u32 task, struct time_range time,
		     const struct profile_sample **first)
{
	size_t end = profile->starts[task + 1];
	size_t start = first_since(profile, profile->starts[task], end, time.start);

	if (start == end || profile->samples[start].time >= time.end)
		return 0;

	*first = &profile->samples[start];
	return first_since(profile, start, end, time.end) - start;
}

void profile__exit(struct profile *profile)
{
	free(profile->samples);
	free(profile->starts);
}
