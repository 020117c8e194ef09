// SPDX-License-Identifier: GPL-2.0
/* Turn the stacks of samples into text, and give each different text a number. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "addr_location.h"
#include "callchain.h"
#include "event.h"
#include "evsel.h"
#include "hashmap.h"
#include "requests/frames.h"
#include "requests/stacks.h"
#include "requests/states.h"
#include "sample.h"
#include "session.h"
#include "strbuf.h"
#include "symbol_conf.h"
#include "util.h"

#define RECENT_BITS	13
#define NR_VERSIONS	1024

/* So many of the program's functions say in brief where a wait began. */
#define BRIEF_CALLERS	3

struct known_stack {
	u64	hash;
	u32	number;
	bool	is_futex;
	bool	in_task_work;
};

/**
 * struct stacks - all of them.
 * @session: has the maps.
 * @max_frames: the most that a text has.
 * @brief: a text is a few words for people, and not all frames from the outermost.
 * @has_waits: some wait had a stack.
 * @texts: by their numbers. The first is unused.
 * @nr: the highest number.
 * @nr_alloc: room in @texts.
 * @numbers: by their texts.
 * @frames: those of the latest sample.
 * @text: its text.
 * @versions: counts the changes to the maps of the processes with each remainder of their id.
 * @recent: a program waits in few places, so most addresses need not be looked up again.
 */
struct stacks {
	struct perf_session	*session;
	int			max_frames;
	bool			brief;
	bool			has_waits;
	char			**texts;
	u32			nr;
	size_t			nr_alloc;
	struct hashmap		numbers;
	struct strbuf		frames;
	struct strbuf		text;
	u32			versions[NR_VERSIONS];
	struct known_stack	recent[1 << RECENT_BITS];
};

static size_t text_hash(long text, void *ctx __maybe_unused)
{
	return str_hash((const char *)text);
}

static bool text_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

struct stacks *stacks__new(struct perf_session *session, int max_frames, bool brief)
{
	struct stacks *stacks = zalloc(sizeof(*stacks));

	if (stacks) {
		stacks->session = session;
		stacks->max_frames = max_frames;
		stacks->brief = brief;
		hashmap__init(&stacks->numbers, text_hash, text_equal, NULL);
		strbuf_init(&stacks->frames, 0);
		strbuf_init(&stacks->text, 0);
	}
	callchain_param.order = ORDER_CALLER;

	/* In brief, a function is what a profile would call it, and not a helper inside that. */
	symbol_conf.inline_name &= !brief;
	return stacks;
}

void stacks__delete(struct stacks *stacks)
{
	if (!stacks)
		return;

	for (u32 i = 1; i <= stacks->nr; i++)
		free(stacks->texts[i]);
	free(stacks->texts);
	hashmap__clear(&stacks->numbers);
	strbuf_release(&stacks->frames);
	strbuf_release(&stacks->text);
	free(stacks);
}

/* For each record that is not a sample. Return: 0 or a negative errno. */
int stacks__follow_maps(struct stacks *stacks, union perf_event *event)
{
	u32 type = event->header.type;

	if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)
		stacks->versions[event->mmap.pid % NR_VERSIONS]++;
	else if (type == PERF_RECORD_FORK && event->fork.pid != event->fork.ppid)
		stacks->versions[event->fork.pid % NR_VERSIONS]++;
	return perf_session__follow_maps(stacks->session, event);
}

/* Return: the frame that called the one at @frame, which may be the end of all; or NULL. */
static const char *caller_of(const struct strbuf *frames, const char *frame)
{
	const char *nul;

	if (frame == frames->buf)
		return NULL;

	nul = memrchr(frames->buf, '\0', frame - 1 - frames->buf);
	return nul ? nul + 1 : frames->buf;
}

static int add_frame(struct strbuf *text, const char *separator, const char *frame)
{
	return strbuf_addstr(text, text->len ? separator : "") ?: frame__add_plain(text, frame);
}

static int write_all(struct stacks *stacks)
{
	const struct strbuf *frames = &stacks->frames;
	const char *end = frames->buf + frames->len, *frame = end;
	int err = 0;

	for (int nr = 0; nr < stacks->max_frames && frame > frames->buf; nr++)
		frame = caller_of(frames, frame);
	for (; !err && frame < end; frame += strlen(frame) + 1)
		err = add_frame(&stacks->text, ";", frame);
	return err;
}

/* Return: the name of the system call among the frames from @kernel on, or NULL. */
static const char *system_call(const struct strbuf *frames, const char *kernel)
{
	for (; kernel < frames->buf + frames->len; kernel += strlen(kernel) + 1) {
		const char *infix = strstarts(kernel, "__") ? strstr(kernel, "_sys_") : NULL;

		if (infix)
			return infix + strlen("_sys_");

		/* A tail call leaves no frame of __x64_sys_read() and its like. */
		if (strstarts(kernel, "ksys_"))
			return kernel + strlen("ksys_");
	}
	return NULL;
}

/* A wait goes by its system call, or else by what called the scheduler, and then by its callers. */
static int write_place(struct stacks *stacks, const char *kernel)
{
	const struct strbuf *frames = &stacks->frames;
	const char *end = frames->buf + frames->len, *call = system_call(frames, kernel), *frame;
	int left = min(stacks->max_frames, BRIEF_CALLERS), err;

	for (frame = caller_of(frames, end); !call && frame && frame >= kernel;
	     frame = caller_of(frames, frame)) {
		if (*frame != '[' && !strstr(frame, "sched"))
			call = frame;
	}

	err = call ? add_frame(&stacks->text, "", call) : 0;
	for (frame = caller_of(frames, kernel); !err && frame && left > 0;
	     frame = caller_of(frames, frame)) {
		if (*frame == '[' || (call && strstr(frame, call)))
			continue;

		err = add_frame(&stacks->text, " from ", frame);
		left--;
	}
	if (err || stacks->text.len)
		return err;
	return add_frame(&stacks->text, "", caller_of(frames, kernel) ?: caller_of(frames, end));
}

/* A system call spreads over many functions, and is the one that the program can change. */
static int write_function(struct stacks *stacks, const char *kernel, u8 cpumode)
{
	const struct strbuf *frames = &stacks->frames;
	const char *call = cpumode == PERF_RECORD_MISC_KERNEL ? system_call(frames, kernel) : NULL;

	return add_frame(&stacks->text, "", call ?: caller_of(frames, frames->buf + frames->len));
}

static int intern(struct stacks *stacks, u32 *number)
{
	const char *own = stacks->text.len ? stacks->text.buf : "";
	long known;
	char *text;

	if (hashmap__find(&stacks->numbers, own, &known)) {
		*number = known;
		return 0;
	}

	text = strdup(own);
	if (!text ||
	    realloc_array_as_needed(stacks->texts, stacks->nr_alloc, stacks->nr + 1, NULL) ||
	    hashmap__add(&stacks->numbers, text, (long)stacks->nr + 1)) {
		free(text);
		return -ENOMEM;
	}

	*number = ++stacks->nr;
	stacks->texts[*number] = text;
	return 0;
}

/* Since Linux 6.18 a quota is a task work, which asks for a switch as its last act. */
static bool is_in_task_work(const struct strbuf *frames, const char *frame)
{
	for (const char *callee; frame < frames->buf + frames->len; frame = callee) {
		callee = frame + strlen(frame) + 1;
		if (!strcmp(frame, "task_work_run") && callee < frames->buf + frames->len)
			return strstr(callee, "sched") || strstr(callee, "throttle");
	}
	return false;
}

static int look_up(struct stacks *stacks, struct evsel *evsel, struct perf_sample *sample,
		   bool is_wait, struct known_stack *known)
{
	struct strbuf *frames = &stacks->frames;
	struct addr_location al;
	const char *inner;
	size_t kernel;
	int err;

	addr_location__init(&al);
	err = machine__resolve(&stacks->session->machines.host, &al, sample) ? -ENOMEM :
	      evsel__list_frames(evsel, sample, &al, frames, &kernel);
	addr_location__exit(&al);
	if (err)
		return err;

	/* With --user-callchains, only the name of the C library's function can tell. */
	inner = caller_of(frames, frames->buf + kernel) ?: frames->buf;
	known->is_futex = memmem(inner, frames->buf + frames->len - inner, "futex", 5);
	known->in_task_work = is_in_task_work(frames, frames->buf + kernel);
	stacks->text.len = 0;
	if (!stacks->brief)
		err = write_all(stacks);
	else if (is_wait)
		err = write_place(stacks, frames->buf + kernel);
	else
		err = write_function(stacks, frames->buf + kernel, sample->cpumode);
	return err ?: intern(stacks, &known->number);
}

/*
 * Without frame pointers, all waits of a C library have one stack. The registers of
 * --requests tell them apart. With all of them, as for DWARF, hardly two are alike.
 */
static u64 futex_of(const struct perf_sample *sample, u64 hash)
{
	const struct regs_dump *regs = sample->user_regs;

	if (!regs || !regs->abi)
		return 0;

	for (unsigned int i = 0; i < hweight64(regs->mask); i++)
		hash = hash__mix(hash, regs->regs[i]);
	return hash;
}

/* @is_wait tells a thread that leaves the CPU from one that runs. Return: 0 or a negative errno. */
int stacks__find(struct stacks *stacks, struct evsel *evsel, struct perf_sample *sample,
		 bool is_wait, struct found_stack *found)
{
	u64 hash = (u64)stacks->versions[sample->pid % NR_VERSIONS] << 32 | sample->pid;
	struct known_stack *recent;
	int err = 0;

	*found = (struct found_stack){};
	if (is_wait && !sample->callchain)
		return 0;

	stacks->has_waits |= is_wait;
	hash = hash__mix(hash__mix(hash, is_wait), sample->ip);
	for (u64 i = 0; sample->callchain && i < sample->callchain->nr; i++)
		hash = hash__mix(hash, sample->callchain->ips[i]);
	recent = &stacks->recent[hash >> (64 - RECENT_BITS)];

	/* The addresses are not all of a stack that has to be unwound. */
	if (!recent->number || recent->hash != hash ||
	    (evsel->core.attr.sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK))) {
		err = look_up(stacks, evsel, sample, is_wait, recent);
		recent->hash = hash;
	}

	found->number = recent->number;
	found->futex = recent->is_futex ? futex_of(sample, hash) : 0;
	found->in_task_work = recent->in_task_work;
	return err;
}

/* The same for a sample that has not been parsed. */
int stacks__find_in(struct stacks *stacks, struct evsel *evsel, union perf_event *event,
		    bool is_wait, struct found_stack *found)
{
	struct perf_sample sample;
	int err;

	perf_sample__init(&sample, /*all=*/false);
	err = evsel__parse_sample(evsel, event, &sample) ?:
	      stacks__find(stacks, evsel, &sample, is_wait, found);
	perf_sample__exit(&sample);
	return err;
}

/* If @event has the stack of a thread that leaves its CPU, tell @states ahead of the record. */
int stacks__name_wait(struct stacks *stacks, struct thread_states *states, union perf_event *event,
		      const struct event_origin *origin)
{
	struct found_stack found = {};
	enum sample_role role;

	if (event->header.type != PERF_RECORD_SAMPLE || origin->who.tid <= 0 ||
	    !evsel__has_callchain(origin->evsel))
		return 0;

	role = thread_states__role(states, origin->evsel);
	if (role != ROLE_SWITCH && role != ROLE_LEAVING)
		return 0;

	return stacks__find_in(stacks, origin->evsel, event, /*is_wait=*/true, &found) ?:
	       thread_states__set_stack(states, origin->who, found);
}

bool stacks__has_waits(const struct stacks *stacks)
{
	return stacks->has_waits;
}

/* Return: the text of a stack, which is empty for the number 0. */
const char *stacks__text(const struct stacks *stacks, u32 number)
{
	return number ? stacks->texts[number] : "";
}
