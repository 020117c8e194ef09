// SPDX-License-Identifier: GPL-2.0
/*
 * Write one header for a set of files. Most of it is copied from the set's model
 * byte for byte, so it keeps features that this perf does not know.
 *
 * The header is for the files that are used; or while none is, for all of them,
 * but without their build ids.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>

#include "debug.h"
#include "event.h"
#include "multi/byte-set.h"
#include "multi/set.h"
#include "multi/snapshots.h"

static bool any_used(const struct recording_set *set)
{
	for (size_t i = 0; i < set->nr; i++) {
		if (set->files[i]->used)
			return true;
	}
	return false;
}

static int bad_header(const struct recording *rec)
{
	return recording__refuse(rec, "has a damaged header");
}

/* Set @bytes to those of a section, to be freed. */
static int load(const struct recording *rec, struct perf_file_section section, char **bytes)
{
	int fd = recording__open(rec);

	*bytes = NULL;
	if (fd < 0)
		return fd;

	*bytes = recording__load(rec, fd, section);
	close(fd);
	return *bytes ? 0 : bad_header(rec);
}

/* Ids are unique in a boot, so the records of every run keep theirs. */
static int write_ids(const struct recording_set *set, size_t idx, FILE *fp)
{
	bool all = !any_used(set);
	struct byte_set seen;
	int ret = 0;

	byte_set__init(&seen);
	for (size_t i = 0; ret >= 0 && i < set->nr; i++) {
		const struct recording *rec = set->files[i];

		if (!rec->nr_events || !(all || rec->used || rec == set->model))
			continue;

		for (size_t j = 0; ret >= 0 && j < rec->events[idx].nr_ids; j++) {
			ret = byte_set__add(&seen, &rec->events[idx].ids[j], sizeof(u64), NULL);
			if (ret > 0)
				fwrite(&rec->events[idx].ids[j], sizeof(u64), 1, fp);
		}
	}
	byte_set__clear(&seen);
	return min(ret, 0);
}

/* Write all that comes before the records. Return: 0, -ENOMEM, or a reported error. */
int recording_set__begin_file(const struct recording_set *set, struct joined_header *out)
{
	struct perf_file_header *header = &out->header;
	const struct recording *model = set->model;
	char *attrs;
	int err;

	*header = model->header;
	header->event_types = (struct perf_file_section){};
	fwrite(header, sizeof(*header), 1, out->fp);

	err = load(model, model->header.attrs, &attrs);
	for (size_t i = 0; !err && i < model->nr_events; i++) {
		struct perf_file_section ids = { .offset = ftello(out->fp) };

		err = write_ids(set, i, out->fp);
		ids.size = ftello(out->fp) - ids.offset;
		memcpy(attrs + (i + 1) * header->attr_size - sizeof(ids), &ids, sizeof(ids));
	}

	header->attrs.offset = ftello(out->fp);
	if (!err)
		fwrite(attrs, header->attrs.size, 1, out->fp);
	header->data.offset = ftello(out->fp);
	free(attrs);
	return err;
}

/**
 * struct build_ids - the entries of HEADER_BUILD_ID that have been written.
 * @entries: their bytes.
 * @names: the names in them.
 */
struct build_ids {
	struct byte_set	entries;
	struct byte_set	names;
};

static int add_build_ids(struct build_ids *ids, struct recording *rec, FILE *fp)
{
	struct perf_file_section section = recording__feature(rec, HEADER_BUILD_ID);
	const size_t head = offsetof(struct perf_record_header_build_id, filename);
	struct perf_event_header entry = {};
	char *bytes = NULL;
	int ret = section.size ? load(rec, section, &bytes) : 0;

	for (u64 pos = 0; ret >= 0 && pos + head < section.size; pos += entry.size) {
		const char *name = bytes + pos + head;
		void *first = rec;

		memcpy(&entry, bytes + pos, sizeof(entry));
		if (entry.size <= head || entry.size > section.size - pos) {
			ret = bad_header(rec);
			break;
		}

		ret = byte_set__add(&ids->entries, bytes + pos, entry.size, NULL);
		if (ret <= 0)
			continue;

		fwrite(bytes + pos, entry.size, 1, fp);
		ret = byte_set__add(&ids->names, name, strlen(name), &first);
		if (first != rec)
			pr_warning("WARNING: %s is another build in %s than in %s. Unless they were recorded with --buildid-mmap, only the later build is used for symbols.\n",
				   name, rec->path, ((struct recording *)first)->path);
	}
	free(bytes);
	return min(ret, 0);
}

static int write_build_ids(const struct recording_set *set, FILE *fp)
{
	struct build_ids ids;
	int err = 0;

	byte_set__init(&ids.entries);
	byte_set__init(&ids.names);
	for (size_t i = 0; !err && i < set->nr; i++) {
		if (set->files[i]->used)
			err = add_build_ids(&ids, set->files[i], fp);
	}
	byte_set__clear(&ids.entries);
	byte_set__clear(&ids.names);
	return err;
}

/* Leave out the snapshots that only files which are not used need. */
static int write_snapshots(const struct recording_set *set, FILE *fp)
{
	struct clock_map map = *set->map;
	u64 start = UINT64_MAX, end = 0;
	u32 first = 0, last = map.nr - 1;
	size_t size;
	void *buf;

	for (size_t i = 0; i < set->nr; i++) {
		if (set->files[i]->used) {
			start = min(start, set->files[i]->span.start);
			end = max(end, set->files[i]->span.end);
		}
	}

	/* A clock that can be set back does not order them. */
	if (end && !map.pair_only && map.clockid != CLOCK_REALTIME && map.clockid != CLOCK_TAI) {
		while (first + 1 < last && map.snapshots[first + 1].time <= start)
			first++;
		while (first + 1 < last && map.snapshots[last - 1].time >= end)
			last--;
		map.ref_time = map.snapshots[first].time;
		map.ref_tod = map.snapshots[first].clock[SNAPSHOT_REAL];
	}

	size = clock_map__section_size(&map, last - first + 1);
	buf = malloc(size);
	if (!buf)
		return -ENOMEM;

	clock_map__write_section(&map, first, last - first + 1, buf);
	fwrite(buf, size, 1, fp);
	free(buf);
	return 0;
}

/* A command line is the number of its words, and then each word after its padded size. */
static void write_command(char *bytes, size_t size, const char * const *words, FILE *fp)
{
	for (int i = 0; words[i]; i++)
		++*(u32 *)bytes;
	fwrite(bytes, size, 1, fp);

	for (; *words; words++) {
		u32 length = strlen(*words), padded = PERF_ALIGN(length + 1, sizeof(u64));
		const u64 zeroes = 0;

		fwrite(&padded, sizeof(padded), 1, fp);
		fputs(*words, fp);
		fwrite(&zeroes, padded - length, 1, fp);
	}
}

static int write_feature(const struct recording_set *set, struct joined_header *out, int feat)
{
	struct perf_file_section section = recording__feature(set->model, feat);
	char *bytes;
	int err;

	switch (feat) {
	case HEADER_BUILD_ID:
		return write_build_ids(set, out->fp);
	case HEADER_CLOCK_DATA:
		return write_snapshots(set, out->fp);
	case HEADER_SAMPLE_TIME:
		fwrite(&out->samples, sizeof(out->samples), 1, out->fp);
		return 0;
	default:
		err = load(set->model, section, &bytes);
		if (err)
			return err;
	}

	if (feat == HEADER_CMDLINE && out->command && section.size >= sizeof(u32))
		write_command(bytes, section.size, out->command, out->fp);
	else
		fwrite(bytes, section.size, 1, out->fp);
	free(bytes);
	return 0;
}

static void choose_features(const struct recording_set *set, unsigned long *features)
{
	__clear_bit(HEADER_COMPRESSED, features);
	__clear_bit(HEADER_BUILD_ID, features);
	__clear_bit(HEADER_CLOCK_DATA, features);
	__set_bit(HEADER_SAMPLE_TIME, features);

	if (set->map)
		__set_bit(HEADER_CLOCK_DATA, features);
	for (size_t i = 0; i < set->nr; i++) {
		if (set->files[i]->used && recording__feature(set->files[i], HEADER_BUILD_ID).size)
			__set_bit(HEADER_BUILD_ID, features);
	}
}

/*
 * Write all that comes after the records, and complete the start of the file.
 * Return: as recording_set__begin_file(). The stream has any failure to write.
 */
int recording_set__end_file(const struct recording_set *set, struct joined_header *out)
{
	struct perf_file_section sections[HEADER_FEAT_BITS] = {};
	struct perf_file_header *header = &out->header;
	off_t table = ftello(out->fp);
	int feat, nr = 0, err = 0;

	header->data.size = table - header->data.offset;
	choose_features(set, header->adds_features);
	fwrite(sections, sizeof(*sections), bitmap_weight(header->adds_features, HEADER_FEAT_BITS),
	       out->fp);

	for_each_set_bit(feat, header->adds_features, HEADER_FEAT_BITS) {
		sections[nr].offset = ftello(out->fp);
		err = err ?: write_feature(set, out, feat);
		sections[nr].size = ftello(out->fp) - sections[nr].offset;
		nr++;
	}

	fseeko(out->fp, table, SEEK_SET);
	fwrite(sections, sizeof(*sections), nr, out->fp);
	fseeko(out->fp, 0, SEEK_SET);
	fwrite(header, sizeof(*header), 1, out->fp);
	fflush(out->fp);
	return err;
}
