/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_BYTE_SET_H
#define __PERF_MULTI_BYTE_SET_H

#include <stddef.h>
#include "hashmap.h"

/* Copies of byte strings, each with a value. */
struct byte_set {
	struct hashmap	map;
};

void byte_set__init(struct byte_set *set);
void byte_set__clear(struct byte_set *set);
int byte_set__add(struct byte_set *set, const void *bytes, size_t size, void **value);

#endif /* __PERF_MULTI_BYTE_SET_H */
