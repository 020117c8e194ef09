// SPDX-License-Identifier: GPL-2.0
/* Join the HEADER_BUILD_ID sections of the files of a set that are used. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "debug.h"
#include "event.h"
#include "multi/byte-set.h"
#include "multi/set.h"
#include "session.h"
#include "strbuf.h"

/* @entries and @names are those in @table. Each name has the first file that had it. */
static int add_file(struct strbuf *table, struct byte_set *entries, struct byte_set *names,
		    struct recording *rec)
{
	struct perf_file_section section = recording__feature(rec, HEADER_BUILD_ID);
	const size_t head = offsetof(struct perf_record_header_build_id, filename);
	struct perf_event_header entry;
	int fd, ret;
	char *bytes;

	if (!section.size)
		return 0;

	fd = recording__open(rec);
	if (fd < 0)
		return fd;

	bytes = recording__load(rec, fd, section);
	close(fd);
	ret = bytes ? 0 : recording__refuse(rec, "has a damaged header");

	for (u64 pos = 0; ret >= 0 && pos + head < section.size; pos += entry.size) {
		const char *name = bytes + pos + head;
		struct recording *first = rec;

		memcpy(&entry, bytes + pos, sizeof(entry));
		if (entry.size <= head || entry.size > section.size - pos)
			ret = recording__refuse(rec, "has a damaged header");
		else
			ret = byte_set__add(entries, bytes + pos, entry.size, NULL);
		if (ret > 0)
			ret = strbuf_add(table, bytes + pos, entry.size) ?:
			      byte_set__add(names, name, strlen(name), (void **)&first);
		if (first != rec)
			pr_warning("WARNING: %s is another build in %s than in %s. Unless they were recorded with --buildid-mmap, only the later build is used for symbols.\n",
				   name, rec->path, first->path);
	}
	free(bytes);
	return min(ret, 0);
}

/* Add each entry to @table once. Return: 0, -ENOMEM, or an error that has been reported. */
int recording_set__join_build_ids(const struct recording_set *set, struct strbuf *table)
{
	struct byte_set entries, names;
	int err = 0;

	byte_set__init(&entries);
	byte_set__init(&names);
	for (size_t i = 0; !err && i < set->nr; i++) {
		if (set->files[i]->used)
			err = add_file(table, &entries, &names, set->files[i]);
	}
	byte_set__clear(&entries);
	byte_set__clear(&names);
	return err;
}

/* Give them to the session, as a pipe would. Return: as above. */
int recording_set__load_build_ids(struct recording_set *set)
{
	struct strbuf table = STRBUF_INIT;
	int err = recording_set__join_build_ids(set, &table);
	struct perf_record_header_build_id *entry;

	set->tool.build_id = perf_event__process_build_id;
	for (size_t pos = 0; !err && pos < table.len; pos += entry->header.size) {
		entry = (void *)table.buf + pos;
		entry->header.type = PERF_RECORD_HEADER_BUILD_ID;
		err = perf_session__deliver_synth_event(set->session, (void *)entry, NULL);
	}
	strbuf_release(&table);
	return err;
}
