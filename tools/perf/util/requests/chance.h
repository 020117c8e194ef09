/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_CHANCE_H
#define __PERF_REQUESTS_CHANCE_H

#include <stddef.h>

/* With fewer units than this, hardly any verdict is more than "noise". */
#define FEW_UNITS	10

/* A block of the rest has to hold several requests, or it would hide how they differ. */
#define RANGES_PER_BLOCK	8

/**
 * struct spread - how much of one row of a profile each unit of one side has.
 * @nr: the number of units, with or without any of it.
 * @sum: of their amounts.
 * @squares: of the squares of those.
 * @products: of each amount times the unit's size, which is its amount of all rows.
 * @size: of the sizes.
 * @size_squares: of their squares.
 */
struct spread {
	double	nr;
	double	sum;
	double	squares;
	double	products;
	double	size;
	double	size_squares;
};

/* Each returns 1 if the first side has more than chance explains, -1 if less, and else 0. */
int spread__compare_amounts(const struct spread sides[2], double grain, size_t nr_rows);
int spread__compare_shares(const struct spread sides[2], double grain, size_t nr_rows);

#endif /* __PERF_REQUESTS_CHANCE_H */
