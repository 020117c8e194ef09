/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TESTS_SEEDED_H
#define __PERF_TESTS_SEEDED_H

#include <linux/types.h>

/* An xorshift generator, so that a seed gives the same cases with any libc. */
static inline u64 seeded_next(u64 *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

static inline u64 seeded_below(u64 *state, u64 limit)
{
	return (seeded_next(state) >> 1) % limit;
}

#endif /* __PERF_TESTS_SEEDED_H */
