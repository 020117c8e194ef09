// SPDX-License-Identifier: GPL-2.0
/*
 * The records of a file, unpacked, in the order in which they were written. A
 * session hands out all of a file in one call, so it cannot take turns with others.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "compress.h"
#include "debug.h"
#include "event.h"
#include "multi/reader.h"
#include "multi/recording.h"

/* PERF_RECORD_COMPRESSED2, whose bytes follow their number and are padded. */
#define RECORD_COMPRESSED_PADDED	83

#define RECORD_WORDS	(PERF_SAMPLE_MAX_SIZE / sizeof(u64))

/**
 * struct recording_reader - a position in a file.
 * @rec: the file.
 * @fp: reads it.
 * @left: the bytes of its data that have not been read.
 * @stored: the latest record that was read.
 * @zstd: unpacks the compressed records, which form one stream.
 * @packed: what is left of the latest of them.
 * @unpacked: the record that is being unpacked.
 * @filled: how many of its bytes have been.
 */
struct recording_reader {
	struct recording	*rec;
	FILE			*fp;
	u64			left;
	u64			stored[RECORD_WORDS];
#ifdef HAVE_ZSTD_SUPPORT
	struct ZSTD_DCtx_s	*zstd;
	ZSTD_inBuffer		packed;
	u64			unpacked[RECORD_WORDS];
	size_t			filled;
#endif
};

/* End the file here. An unfinished one is expected to stop in the middle of a record. */
static int give_up(struct recording_reader *reader)
{
	struct recording *rec = reader->rec;

	if (ferror(reader->fp))
		return recording__refuse(rec, "cannot be read: %m");

	if (rec->finished && !rec->damaged)
		pr_warning("WARNING: %s is damaged. Only its records before that are used.\n",
			   rec->path);
	rec->damaged = true;
	reader->left = 0;
	return 0;
}

static bool is_aligned(const struct perf_event_header *header)
{
	return header->type >= PERF_RECORD_USER_TYPE_START || !(header->size % sizeof(u64));
}

#ifdef HAVE_ZSTD_SUPPORT
static int start_unpacking(struct recording_reader *reader, const union perf_event *event)
{
	bool padded = event->header.type == RECORD_COMPRESSED_PADDED;
	size_t head = sizeof(u64) * (1 + padded);
	u64 size = padded ? reader->stored[1] : event->header.size - head;

	if (event->header.size < head || size > event->header.size - head)
		return give_up(reader);

	reader->packed = (ZSTD_inBuffer){ (void *)event + head, size, 0 };
	reader->zstd = reader->zstd ?: ZSTD_createDStream();
	return reader->zstd ? 0 : -ENOMEM;
}

/* Return: as recording_reader__next(), with 0 if more has to be read first. */
static int unpack(struct recording_reader *reader, union perf_event **event)
{
	const struct perf_event_header *header = (void *)reader->unpacked;

	while (reader->zstd) {
		ZSTD_outBuffer out = { reader->unpacked, sizeof(*header), reader->filled };

		if (reader->filled >= sizeof(*header))
			out.size = header->size;

		if (out.size == reader->filled && is_aligned(header)) {
			reader->filled = 0;
			*event = (void *)reader->unpacked;
			return 1;
		}

		if (out.size <= reader->filled ||
		    ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &reader->packed)))
			return give_up(reader);

		reader->filled = out.pos;
		if (out.pos < out.size && reader->packed.pos == reader->packed.size)
			break;
	}
	return 0;
}

static void stop_unpacking(struct recording_reader *reader)
{
	ZSTD_freeDStream(reader->zstd);
}
#else
static int start_unpacking(struct recording_reader *reader,
			   const union perf_event *event __maybe_unused)
{
	return recording__refuse(reader->rec, "is compressed, and this perf was built without zstd");
}

static int unpack(struct recording_reader *reader __maybe_unused,
		  union perf_event **event __maybe_unused)
{
	return 0;
}

static void stop_unpacking(struct recording_reader *reader __maybe_unused)
{
}
#endif

/* Return: the reader, or an ERR_PTR(). */
struct recording_reader *recording_reader__new(struct recording *rec)
{
	struct recording_reader *reader;
	int fd = recording__open(rec);

	if (fd < 0)
		return ERR_PTR(fd);

	reader = calloc(1, sizeof(*reader));
	if (reader && lseek(fd, rec->header.data.offset, SEEK_SET) >= 0)
		reader->fp = fdopen(fd, "r");
	if (!reader || !reader->fp) {
		free(reader);
		close(fd);
		return ERR_PTR(-ENOMEM);
	}

	reader->rec = rec;
	reader->left = rec->header.data.size;
	return reader;
}

void recording_reader__delete(struct recording_reader *reader)
{
	stop_unpacking(reader);
	fclose(reader->fp);
	free(reader);
}

static bool take(struct recording_reader *reader, void *buf, size_t size)
{
	if (size > reader->left || fread(buf, 1, size, reader->fp) != size)
		return false;

	reader->left -= size;
	return true;
}

/* A file that perf inject made of a pipe can have the parts of its header as records too. */
static int skip_header_record(struct recording_reader *reader, const union perf_event *event)
{
	u64 tail = event->header.type == PERF_RECORD_HEADER_TRACING_DATA ?
		   event->tracing_data.size : 0;

	if (tail > reader->left || (tail && fseeko(reader->fp, tail, SEEK_CUR)))
		return give_up(reader);

	reader->left -= tail;
	return 0;
}

static int read_record(struct recording_reader *reader, union perf_event **event)
{
	union perf_event *stored = (void *)reader->stored;
	struct perf_event_header *header = &stored->header;

	if (!take(reader, header, sizeof(*header)) || !header->type ||
	    header->size < sizeof(*header) || !is_aligned(header) ||
	    !take(reader, reader->stored + 1, header->size - sizeof(*header)))
		return give_up(reader);

	switch (header->type) {
	case PERF_RECORD_COMPRESSED:
	case RECORD_COMPRESSED_PADDED:
		return start_unpacking(reader, stored);
	case PERF_RECORD_HEADER_ATTR:
	case PERF_RECORD_HEADER_FEATURE:
	case PERF_RECORD_HEADER_TRACING_DATA:
		return skip_header_record(reader, stored);
	case PERF_RECORD_AUXTRACE_INFO:
	case PERF_RECORD_AUXTRACE:
		return recording__refuse(reader->rec, "has a hardware trace");
	default:
		*event = stored;
		return 1;
	}
}

/* Return: 1 with @event valid until the next call; 0 at the end; or a negative errno. */
int recording_reader__next(struct recording_reader *reader, union perf_event **event)
{
	int ret = unpack(reader, event);

	while (!ret && reader->left)
		ret = read_record(reader, event) ?: unpack(reader, event);
	return ret;
}
