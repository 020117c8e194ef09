/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REQUESTS_FRAMES_H
#define __PERF_REQUESTS_FRAMES_H

#include <stddef.h>

struct addr_location;
struct evsel;
struct perf_sample;
struct perf_session;
struct strbuf;
union perf_event;

int perf_session__follow_maps(struct perf_session *session, union perf_event *event);
int evsel__list_frames(struct evsel *evsel, struct perf_sample *sample, struct addr_location *al,
		       struct strbuf *frames, size_t *kernel);
void frame__make_plain(char *name);
int frame__add_plain(struct strbuf *text, const char *name);

#endif /* __PERF_REQUESTS_FRAMES_H */
