// SPDX-License-Identifier: GPL-2.0
/* Tell whether some bytes have been seen before. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "multi/byte-set.h"
#include "time/owning-map.h"

/* The bytes of a member of the set follow it. */
struct member {
	const void	*bytes;
	size_t		size;
	void		*value;
};

static size_t member_hash(long key, void *ctx __maybe_unused)
{
	const struct member *member = (void *)key;
	const unsigned char *bytes = member->bytes;
	size_t hash = 0;

	for (size_t i = 0; i < member->size; i++)
		hash = hash * 257 + bytes[i];
	return hash;
}

static bool member_equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct member *a = (void *)key1, *b = (void *)key2;

	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

void byte_set__init(struct byte_set *set)
{
	hashmap__init(&set->map, member_hash, member_equal, NULL);
}

/* The set can be used again. */
void byte_set__clear(struct byte_set *set)
{
	owning_map__exit(&set->map);
}

/**
 * byte_set__add - add a copy of some bytes, unless the set has them.
 * @set: the set.
 * @bytes: the bytes.
 * @size: their number.
 * @value: NULL, or what to store with them. It is replaced by what was stored before.
 *
 * Return: 1 if they are new, 0 if they are not, or -ENOMEM.
 */
int byte_set__add(struct byte_set *set, const void *bytes, size_t size, void **value)
{
	struct member wanted = { bytes, size, value ? *value : NULL }, *member;

	if (hashmap__find(&set->map, &wanted, &member)) {
		if (value)
			*value = member->value;
		return 0;
	}

	member = malloc(sizeof(*member) + size);
	if (!member)
		return -ENOMEM;

	*member = wanted;
	member->bytes = memcpy(member + 1, bytes, size);
	if (!hashmap__add(&set->map, member, member))
		return 1;

	free(member);
	return -ENOMEM;
}
