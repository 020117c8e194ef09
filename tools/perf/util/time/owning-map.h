/* SPDX-License-Identifier: GPL-2.0 */
/* A hashmap whose values were allocated for it, and go with it. */
#ifndef __PERF_TIME_OWNING_MAP_H
#define __PERF_TIME_OWNING_MAP_H

#include <stdlib.h>
#include <linux/compiler.h>
#include "hashmap.h"

static inline size_t owning_map__hash_id(long id, void *ctx __maybe_unused)
{
	return id;
}

static inline bool owning_map__same_id(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

/* For keys that are numbers. */
static inline void owning_map__init(struct hashmap *map)
{
	hashmap__init(map, owning_map__hash_id, owning_map__same_id, NULL);
}

/* Return: the value for @id, which is @size zeroes if it is new; or NULL without memory. */
static inline void *owning_map__get(struct hashmap *map, long id, size_t size)
{
	void *value;

	if (hashmap__find(map, id, &value))
		return value;

	value = calloc(1, size);
	if (!value || !hashmap__add(map, id, value))
		return value;

	free(value);
	return NULL;
}

static inline void owning_map__exit(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

#endif /* __PERF_TIME_OWNING_MAP_H */
