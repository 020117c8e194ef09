/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_SETUP_H
#define __PERF_REQUESTS_SETUP_H

struct evlist;
struct record_opts;

int evlist__add_for_requests(struct evlist *evlist, struct record_opts *opts);

#endif /* __PERF_REQUESTS_SETUP_H */
