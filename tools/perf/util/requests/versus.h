/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_VERSUS_H
#define __PERF_REQUESTS_VERSUS_H

#include <stdio.h>

struct evlist;

int versus__fprintf(struct evlist *ranges, struct evlist *others, FILE *fp);

#endif /* __PERF_REQUESTS_VERSUS_H */
