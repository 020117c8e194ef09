/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CLOCK_MAP_H
#define __PERF_CLOCK_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>
#include <linux/types.h>

/* The clocks of a snapshot, in the order in which the file stores them. */
enum snapshot_clock {
	SNAPSHOT_MONO,
	SNAPSHOT_RAW,
	SNAPSHOT_BOOT,
	SNAPSHOT_REAL,
	SNAPSHOT_TAI,
	SNAPSHOT_NR_CLOCKS
};

/* Since the previous snapshot, a clock was set or the machine slept. */
#define SNAPSHOT_F_STEP		0x1
/* Since the previous snapshot, a clock changed its rate abruptly. */
#define SNAPSHOT_F_RATE		0x2

/**
 * struct clock_snapshot - One moment, as every clock names it
 * @time:	The record time: what a sample would have been stamped with
 * @clock:	What clock_gettime() returned to the recording process
 * @error:	How far a conversion may be off between the previous snapshot
 *		and this one, not counting a step
 * @flags:	SNAPSHOT_F_*
 *
 * Times are in nanoseconds. This is also the layout in the file.
 */
struct clock_snapshot {
	u64	time;
	u64	clock[SNAPSHOT_NR_CLOCKS];
	u32	error;
	u32	flags;
};

/* The most snapshots that a map holds, and the largest section it parses. */
#define CLOCK_MAP_MAX_SNAPSHOTS	262144U
#define CLOCK_MAP_MAX_SIZE	(32U << 20)

struct clock_piece;

/**
 * struct clock_map - Converts the times of one recording to other clocks
 * @clockid:	The clock that the records are stamped with
 * @ref_time:	The record time of the section's reference pair
 * @ref_tod:	The time of day of that pair
 * @pair_only:	The pair is all there is, and @snapshots[0] stands in for it
 * @nr:		The number of @snapshots. It grows while a pipe is being read.
 * @nr_sent:	How many of them have been written to a pipe
 * @nr_shown:	How many of them have been described to the user
 * @snapshots:	In the order in which they were taken
 * @pieces:	Disjoint ranges of record time, sorted, each with its conversion
 * @nr_pieces:	The number of @pieces
 * @nr_alloc:	Room in @snapshots; @pieces has twice as much
 * @rate:	The snapshot that ends the latest interval without a step, or 0
 */
struct clock_map {
	clockid_t		clockid;
	u64			ref_time;
	u64			ref_tod;
	bool			pair_only;
	u32			nr;
	u32			nr_sent;
	u32			nr_shown;
	struct clock_snapshot	*snapshots;
	struct clock_piece	*pieces;
	u32			nr_pieces;
	u32			nr_alloc;
	u32			rate;
};

/* Both ends are included. */
struct clock_range {
	u64	start;
	u64	end;
};

int snapshot_clock__of(clockid_t clockid);
clockid_t snapshot_clock__id(enum snapshot_clock clock);

bool clock_snapshot__continues(const struct clock_snapshot *prev,
			       const struct clock_snapshot *next);
u64 clock_snapshot__project(const struct clock_snapshot *anchor,
			    const struct clock_snapshot *from,
			    const struct clock_snapshot *to,
			    enum snapshot_clock clock, u64 time);

struct clock_map *clock_map__new(clockid_t clockid);
void clock_map__delete(struct clock_map *map);
int clock_map__add(struct clock_map *map, const struct clock_snapshot *snapshots, u32 nr);
void clock_map__forget(struct clock_map *map, u32 nr);

int clock_map__parse(struct clock_map *map, const void *buf, size_t size, bool swap,
		     const char **why);
size_t clock_map__section_size(const struct clock_map *map, u32 nr);
void clock_map__write_section(const struct clock_map *map, u32 first, u32 nr, void *buf);

bool clock_map__has(const struct clock_map *map, clockid_t clockid);
u64 clock_map__convert(const struct clock_map *map, clockid_t clockid, u64 time);
int clock_map__ranges(const struct clock_map *map, clockid_t clockid, u64 start, u64 end,
		      struct clock_range **ranges);
u64 clock_map__from_monotonic(const struct clock_map *map, u64 mono);

#endif /* __PERF_CLOCK_MAP_H */
