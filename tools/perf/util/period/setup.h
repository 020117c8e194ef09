/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PERIOD_SETUP_H
#define __PERF_PERIOD_SETUP_H

struct evlist;
struct evsel;
struct record_opts;

void evsel__config_period_field(struct evsel *evsel, const struct record_opts *opts);
void evlist__confirm_periods(struct evlist *evlist);
void evlist__warn_thinned_tracepoints(struct evlist *evlist, const struct record_opts *opts);

#endif /* __PERF_PERIOD_SETUP_H */
