// SPDX-License-Identifier: GPL-2.0
/* The records of a file that can be joined with others, up to any damage in it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <linux/err.h>

#include "debug.h"
#include "multi/reader.h"
#include "multi/recording.h"
#include "session.h"

/* Return: 0, -ENOMEM, or an error that has been reported. */
int recording_reader__init(struct recording_reader *reader, struct recording *rec,
			   struct perf_session *session)
{
	reader->rec = rec;
	reader->session = session;
	reader->fd = recording__open(rec);
	if (reader->fd < 0)
		return reader->fd;

	reader->rd = perf_reader__new(reader->fd, rec->header.data.offset, rec->header.data.size);
	if (reader->rd)
		return 0;

	close(reader->fd);
	return -ENOMEM;
}

void recording_reader__exit(struct recording_reader *reader)
{
	perf_reader__delete(reader->rd);
	close(reader->fd);
}

/* Damage only ends a file. An unfinished one is expected to stop in the middle of a record. */
static int stop(struct recording *rec, int err)
{
	if (err == -EOPNOTSUPP)
		return recording__refuse(rec, "is compressed, and this perf was built without zstd");
	if (!err || err == -ENOMEM)
		return err;
	if (err != -EBADMSG)
		return recording__refuse(rec, "cannot be read: %s", strerror(-err));

	if (rec->finished && !rec->damaged)
		pr_warning("WARNING: %s is damaged. Only its records before that are used.\n",
			   rec->path);
	rec->damaged = true;
	return 0;
}

static bool has_string(const union perf_event *event, size_t offset)
{
	return offset < event->header.size &&
	       memchr((const char *)event + offset, '\0', event->header.size - offset);
}

/* Does it have the fields that are read without a session to check them? */
static bool is_whole(const union perf_event *event)
{
	size_t size = event->header.size;

	if (event->header.type < PERF_RECORD_USER_TYPE_START && size % sizeof(u64))
		return false;

	switch (event->header.type) {
	case PERF_RECORD_COMM:
		return has_string(event, offsetof(struct perf_record_comm, comm));
	case PERF_RECORD_MMAP:
		return has_string(event, offsetof(struct perf_record_mmap, filename));
	case PERF_RECORD_MMAP2:
		return has_string(event, offsetof(struct perf_record_mmap2, filename));
	case PERF_RECORD_KSYMBOL:
		return has_string(event, offsetof(struct perf_record_ksymbol, name));
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return size >= sizeof(event->fork);
	case PERF_RECORD_BPF_EVENT:
	case PERF_RECORD_EVENT_UPDATE:
	case PERF_RECORD_LOST:
	case PERF_RECORD_NAMESPACES:
		return size >= sizeof(event->lost);
	case PERF_RECORD_LOST_SAMPLES:
		return size >= sizeof(event->lost_samples);
	default:
		return true;
	}
}

/* Return: 1 with @event valid until the next call; 0 at the end; or an error as above. */
int recording_reader__next(struct recording_reader *reader, union perf_event **event)
{
	while (!IS_ERR_OR_NULL(*event = perf_reader__next(reader->rd, reader->session))) {
		struct perf_event_header header = (*event)->header;

		if (!is_whole(*event))
			return stop(reader->rec, -EBADMSG);

		switch (header.type) {
		case PERF_RECORD_HEADER_ATTR:
		case PERF_RECORD_HEADER_FEATURE:
		case PERF_RECORD_HEADER_TRACING_DATA:
			/* perf inject leaves these in a file that it makes of a pipe. */
			continue;
		case PERF_RECORD_AUXTRACE_INFO:
		case PERF_RECORD_AUXTRACE:
			return recording__refuse(reader->rec, "has a hardware trace");
		default:
			*event = memcpy(reader->copy, *event, header.size);
			return 1;
		}
	}
	return stop(reader->rec, PTR_ERR(*event));
}

/* Give @take each record of @rec, until it fails. Return: 0, its error, or one as above. */
int recording__scan(struct recording *rec, struct perf_session *session,
		    int (*take)(void *arg, struct perf_session *session, union perf_event *event),
		    void *arg)
{
	struct recording_reader reader;
	int ret = recording_reader__init(&reader, rec, session);
	union perf_event *event;

	if (ret)
		return ret;

	do {
		ret = recording_reader__next(&reader, &event);
	} while (ret > 0 && !(ret = take(arg, session, event)));

	recording_reader__exit(&reader);
	return ret;
}
