/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_READER_H
#define __PERF_MULTI_READER_H

struct recording;
struct recording_reader;
union perf_event;

struct recording_reader *recording_reader__new(struct recording *rec);
void recording_reader__delete(struct recording_reader *reader);
int recording_reader__next(struct recording_reader *reader, union perf_event **event);

#endif /* __PERF_MULTI_READER_H */
