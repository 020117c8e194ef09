/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_TABLE_H
#define __PERF_REQUESTS_TABLE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>

struct account;
struct time_view;

/* A row of cells: with the separator of -t, or else each at least @width wide. */
void table__cell(FILE *fp, int width, const char *fmt, ...) __printf(3, 4);
void table__last_cell(FILE *fp, const char *text);

int account__fprintf(const struct account *account, struct time_view *view, bool by_label,
		     FILE *fp);

#endif /* __PERF_REQUESTS_TABLE_H */
