/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_STAGED_FILE_H
#define __PERF_MULTI_STAGED_FILE_H

#include <stdbool.h>
#include <stdio.h>

int staged_file__check(const char *path, int nr_inputs, const char **inputs, bool force);
FILE *staged_file__open(const char *path);
int staged_file__close(FILE *fp, const char *path, int err);

#endif /* __PERF_MULTI_STAGED_FILE_H */
