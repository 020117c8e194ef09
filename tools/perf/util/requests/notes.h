/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording says about itself: when the switches of its threads were
 * recorded, and when not. The numbers of these three enums are stored in files.
 */
#ifndef __PERF_REQUESTS_NOTES_H
#define __PERF_REQUESTS_NOTES_H

#include <stdbool.h>
#include <linux/types.h>
#include "time/ranges.h"

union perf_event;

/* A type of PERF_RECORD_EVENT_UPDATE: "SWITCHES" when stored little-endian. */
#define PERF_EVENT_UPDATE__NOTES	0x5345484354495753ULL

enum run_state {
	RUN_STATE_RUNNING,
	RUN_STATE_RUNNABLE,
	RUN_STATE_BLOCKED,
	RUN_STATE_UNKNOWN,
	NR_RUN_STATES
};

/* Why a state is unknown. */
enum doubt {
	DOUBT_NONE,
	DOUBT_OUTSIDE,
	DOUBT_OLD_PERF,
	DOUBT_PAUSED,
	DOUBT_OVERWRITTEN,
	DOUBT_LOST,
	DOUBT_OTHER_CPUS,
	DOUBT_MISSING,
	DOUBT_CUT,
	DOUBT_SILENT,
	DOUBT_OFF_CPU,
	DOUBT_UNFOLLOWED,
	/* With the last two, the thread takes no part in the state of its process. */
	DOUBT_IDLE,
	DOUBT_NO_THREAD,
	NR_DOUBTS
};

/**
 * enum note_kind - what holds for the time of a note.
 * @NOTE_WATCHED: switches were being recorded, but for the gaps.
 * @NOTE_BRIDGE: they were too, if the file whose watch ended as this starts is read as well.
 * @NOTE_GAP: some may be missing, on one CPU or on all.
 * @NOTE_EXCERPT: the records count only where they are kept.
 * @NOTE_KEPT: in an excerpt, the records tell the state of this thread.
 * @NOTE_STATE: the thread was in this state, which the records do not show.
 * @NOTE_FILTERED: a filter left out some wakeups.
 * @NOTE_UNSAMPLED: some event was disabled.
 * @NOTE_SAMPLED: an excerpt has all samples of this time and scope, and need have no others.
 * @NR_NOTE_KINDS: this and any later kind is read as a gap.
 */
enum note_kind {
	NOTE_WATCHED,
	NOTE_BRIDGE,
	NOTE_GAP,
	NOTE_EXCERPT,
	NOTE_KEPT,
	NOTE_STATE,
	NOTE_FILTERED,
	NOTE_UNSAMPLED,
	NOTE_SAMPLED,
	NR_NOTE_KINDS
};

/* The end of @time is not included. */
struct note {
	struct time_range	time;
	struct range_scope	who;
	u8			kind;
	u8			state;
	u8			doubt;
};

/* All zeroes are an empty list. */
struct notes {
	struct note	*note;
	size_t		nr;
	size_t		nr_alloc;
};

#define notes__for_each(notes, pos) \
	for (struct note *(pos) = (notes)->note; (pos) < (notes)->note + (notes)->nr; (pos)++)

static inline struct note note__of(enum note_kind kind, u64 start, u64 end)
{
	return (struct note){ { start, end }, RANGE_SCOPE_ANY, kind, RUN_STATE_UNKNOWN,
			      DOUBT_NONE };
}

static inline struct note note__gap(enum doubt doubt, s32 cpu, u64 start, u64 end)
{
	struct note note = note__of(NOTE_GAP, start, end);

	note.doubt = doubt;
	note.who.cpu = cpu;
	return note;
}

int notes__add(struct notes *notes, struct note note);
int notes__append(struct notes *notes, const struct notes *more);
void notes__exit(struct notes *notes);

bool perf_event__has_notes(const union perf_event *event);
int notes__read(struct notes *notes, const union perf_event *event);
int notes__write(const struct notes *notes, int (*write)(void *arg, union perf_event *event),
		 void *arg);

#endif /* __PERF_REQUESTS_NOTES_H */
