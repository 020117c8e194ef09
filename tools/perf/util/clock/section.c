// SPDX-License-Identifier: GPL-2.0
/* The form of a clock map in HEADER_CLOCK_DATA. See perf.data-file-format.txt. */
#include <byteswap.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "clock/map.h"

#define CLOCK_DATA_VERSION	1
#define SNAPSHOTS_MAGIC		0x50414e53	/* "SNAP" in little endian */

/* All that a reader which knows no snapshots looks at. */
struct section_head {
	u32	version;
	u32	clockid;
	u64	tod;
	u64	time;
};

struct snapshots_head {
	u32	magic;
	u32	size;
	u64	nr;
};

/* A reader skips what lies beyond the size that it knows, so new fields go last. */
struct stored_snapshot {
	u64	time;
	u64	posix[SNAPSHOT_NR_POSIX];
	u32	error;
	u32	flags;
	u64	local;
	u64	counter;
	u32	local_error;
	u32	sync_status;
	u32	max_error;
	u32	est_error;
};

/* Snapshots of this size have only the POSIX clocks, and no struct clock_host follows. */
#define POSIX_ONLY_SIZE		offsetof(struct stored_snapshot, local)

static u32 get32(u32 value, bool swap)
{
	return swap ? bswap_32(value) : value;
}

static u64 get64(u64 value, bool swap)
{
	return swap ? bswap_64(value) : value;
}

static void snapshot_load(struct clock_snapshot *snap, const void *buf, size_t size, bool swap)
{
	struct stored_snapshot stored = {};

	memcpy(&stored, buf, size);

	snap->time = get64(stored.time, swap);
	for (int i = 0; i < SNAPSHOT_NR_POSIX; i++)
		snap->clock[i] = get64(stored.posix[i], swap);
	snap->clock[SNAPSHOT_LOCAL] = get64(stored.local, swap);
	snap->clock[SNAPSHOT_COUNTER] = get64(stored.counter, swap);
	snap->error = get32(stored.error, swap);
	snap->flags = get32(stored.flags, swap);
	snap->local_error = get32(stored.local_error, swap);
	snap->sync.status = get32(stored.sync_status, swap);
	snap->sync.max_error = get32(stored.max_error, swap);
	snap->sync.est_error = get32(stored.est_error, swap);
}

static void snapshot_store(const struct clock_snapshot *snap, void *buf, size_t size)
{
	struct stored_snapshot stored = {
		.time		= snap->time,
		.error		= snap->error,
		.flags		= snap->flags,
		.local		= snap->clock[SNAPSHOT_LOCAL],
		.counter	= snap->clock[SNAPSHOT_COUNTER],
		.local_error	= snap->local_error,
		.sync_status	= snap->sync.status,
		.max_error	= snap->sync.max_error,
		.est_error	= snap->sync.est_error,
	};

	memcpy(stored.posix, snap->clock, sizeof(stored.posix));
	memcpy(buf, &stored, size);
}

static size_t stored_size(bool posix_only)
{
	return posix_only ? POSIX_ONLY_SIZE : sizeof(struct stored_snapshot);
}

static int refuse(const char **why, const char *reason, int err)
{
	*why = err == -ENOMEM ? "out of memory" : reason;
	return err;
}

static int clock_map__parse_snapshots(struct clock_map *map, const char *buf, size_t size,
				      bool swap, const char **why)
{
	struct clock_snapshot *snapshots;
	bool first = map->pair_only, posix_only;
	struct clock_host host = {};
	struct snapshots_head head;
	int err;

	if (size < sizeof(head))
		return refuse(why, "its snapshots are cut short", -EINVAL);

	memcpy(&head, buf, sizeof(head));
	buf += sizeof(head);
	size -= sizeof(head);
	if (swap) {
		head.magic = bswap_32(head.magic);
		head.size = bswap_32(head.size);
		head.nr = bswap_64(head.nr);
	}

	if (head.magic != SNAPSHOTS_MAGIC)
		return refuse(why, "unknown data follows its reference time", -EINVAL);
	if (head.nr > CLOCK_MAP_MAX_SNAPSHOTS)
		return refuse(why, "it has more than 262144 snapshots", -E2BIG);
	if (!head.nr || head.size < POSIX_ONLY_SIZE)
		return refuse(why, "its snapshots have an invalid number or size", -EINVAL);

	posix_only = head.size < sizeof(struct stored_snapshot);
	if (head.nr * head.size + (posix_only ? 0 : sizeof(host)) > size)
		return refuse(why, "its snapshots are cut short", -EINVAL);
	if (!first && posix_only != map->posix_only)
		return refuse(why, "its snapshots have an invalid number or size", -EINVAL);

	snapshots = calloc(head.nr, sizeof(*snapshots));
	if (!snapshots)
		return refuse(why, NULL, -ENOMEM);

	for (u32 i = 0; i < head.nr; i++, buf += head.size) {
		snapshot_load(&snapshots[i], buf, stored_size(posix_only), swap);
		if (map->clockid == CLOCKID_LOCAL)
			snapshots[i].clock[SNAPSHOT_LOCAL] = snapshots[i].time;
	}
	if (!posix_only) {
		memcpy(&host, buf, sizeof(host));
		host.counter_hz = get64(host.counter_hz, swap);
	}

	err = clock_map__add(map, snapshots, head.nr);
	free(snapshots);

	if (!err && first) {
		map->posix_only = posix_only;
		map->host = host;
	}

	if (err == -E2BIG)
		return refuse(why, "it has more than 262144 snapshots", err);
	return err ? refuse(why, "its snapshots contradict each other", err) : 0;
}

/**
 * clock_map__parse - Add the contents of a HEADER_CLOCK_DATA section to a map
 * @map:	A new map, or one that holds the earlier sections of a pipe
 * @buf:	The section, at any alignment
 * @size:	Its size. Past CLOCK_MAP_MAX_SIZE, @buf is not looked at.
 * @swap:	It is in the other byte order
 * @why:	Set on failure to a phrase that says what is wrong
 *
 * After a failure the map keeps what it had, and gains the section's reference
 * pair if it had nothing and the pair is sound. It is usable if @map->nr is
 * not 0.
 *
 * Return: 0, -EINVAL, -E2BIG or -ENOMEM.
 */
int clock_map__parse(struct clock_map *map, const void *buf, size_t size, bool swap,
		     const char **why)
{
	struct section_head head;

	if (size > CLOCK_MAP_MAX_SIZE)
		return refuse(why, "it is larger than 32 MiB", -E2BIG);
	if (size < sizeof(head))
		return refuse(why, "it is too short", -EINVAL);

	memcpy(&head, buf, sizeof(head));
	if (swap) {
		head.version = bswap_32(head.version);
		head.clockid = bswap_32(head.clockid);
		head.tod = bswap_64(head.tod);
		head.time = bswap_64(head.time);
	}

	if (head.version != CLOCK_DATA_VERSION)
		return refuse(why, "its version is not 1", -EINVAL);
	if (!head.tod || head.tod > INT64_MAX || !head.time || head.time > INT64_MAX)
		return refuse(why, "its reference time is invalid", -EINVAL);
	if (map->nr && map->clockid != (clockid_t)head.clockid)
		return refuse(why, "it names two different clocks", -EINVAL);
	if (!map->nr && clock_map__set_pair(map, head.clockid, head.time, head.tod))
		return refuse(why, NULL, -ENOMEM);

	if (size == sizeof(head))
		return 0;

	return clock_map__parse_snapshots(map, (const char *)buf + sizeof(head),
					  size - sizeof(head), swap, why);
}

/* Return: the size of a section that holds @nr of the map's snapshots. */
size_t clock_map__section_size(const struct clock_map *map, u32 nr)
{
	if (!nr || map->pair_only)
		return sizeof(struct section_head);

	return sizeof(struct section_head) + sizeof(struct snapshots_head) +
	       nr * stored_size(map->posix_only) + (map->posix_only ? 0 : sizeof(map->host));
}

/* Fill @buf with a section that holds @nr snapshots, from @first on. */
void clock_map__write_section(const struct clock_map *map, u32 first, u32 nr, void *buf)
{
	struct snapshots_head snapshots = { SNAPSHOTS_MAGIC, stored_size(map->posix_only), nr };
	struct section_head head = {
		.version	= CLOCK_DATA_VERSION,
		.clockid	= map->clockid,
		.tod		= map->ref_tod,
		.time		= map->ref_time,
	};
	char *pos = buf;

	memcpy(pos, &head, sizeof(head));
	if (!nr || map->pair_only)
		return;

	pos += sizeof(head);
	memcpy(pos, &snapshots, sizeof(snapshots));
	pos += sizeof(snapshots);

	for (u32 i = 0; i < nr; i++, pos += snapshots.size)
		snapshot_store(&map->snapshots[first + i], pos, snapshots.size);

	if (!map->posix_only)
		memcpy(pos, &map->host, sizeof(map->host));
}
