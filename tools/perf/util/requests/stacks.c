// SPDX-License-Identifier: GPL-2.0
/* Add up waits by the call chain at which they began. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "addr_location.h"
#include "callchain.h"
#include "dso.h"
#include "event.h"
#include "hist.h"
#include "map.h"
#include "requests/stacks.h"
#include "sample.h"
#include "strbuf.h"
#include "symbol.h"
#include "time/owning-map.h"

#define STACKS_SHOWN	5

static size_t frames_hash(long frames, void *ctx __maybe_unused)
{
	return str_hash((const char *)frames);
}

static bool frames_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

void wait_stacks__init(struct wait_stacks *stacks)
{
	hashmap__init(&stacks->known, frames_hash, frames_equal, NULL);
}

void wait_stacks__exit(struct wait_stacks *stacks)
{
	owning_map__exit(&stacks->known);
}

static int add_nothing(struct hist_entry_iter *iter __maybe_unused,
		       struct addr_location *al __maybe_unused)
{
	return 0;
}

/* With these, hist_entry_iter__add() only resolves the call chain as perf report was told to. */
static const struct hist_iter_ops resolve_only = {
	.prepare_entry		= add_nothing,
	.add_single_entry	= add_nothing,
	.next_entry		= add_nothing,
	.finish_entry		= add_nothing,
};

static int list_frames(struct callchain_cursor *cursor, struct strbuf *frames)
{
	struct callchain_cursor_node *node;
	int err = 0;

	callchain_cursor_commit(cursor);
	while (!err && (node = callchain_cursor_current(cursor))) {
		callchain_cursor_advance(cursor);
		if (node->ms.sym)
			err = strbuf_addf(frames, "%s\n", node->ms.sym->name);
		else
			err = strbuf_addf(frames, "[%s]\n",
					  node->ms.map ? dso__short_name(map__dso(node->ms.map)) : "unknown");
	}
	return err;
}

static int intern(struct wait_stacks *stacks, const struct strbuf *frames,
		  struct wait_stack **stack)
{
	if (hashmap__find(&stacks->known, frames->buf, stack))
		return 0;

	*stack = zalloc(sizeof(**stack) + frames->len + 1);
	if (!*stack)
		return -ENOMEM;

	memcpy((*stack)->frames, frames->buf, frames->len);
	if (!hashmap__add(&stacks->known, (char *)(*stack)->frames, *stack))
		return 0;

	zfree(stack);
	return -ENOMEM;
}

/* Set @stack to that of the sample of @iter, or to NULL if it has none. Return: 0 or an error. */
int wait_stacks__find(struct wait_stacks *stacks, struct hist_entry_iter *iter,
		      struct machine *machine, int max_stack, struct wait_stack **stack)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	enum chain_order order = callchain_param.order;
	struct strbuf frames = STRBUF_INIT;
	struct addr_location al;
	int err;

	*stack = NULL;
	if (!cursor || !iter->sample->callchain)
		return 0;

	iter->ops = &resolve_only;
	callchain_cursor_reset(cursor);
	callchain_param.order = ORDER_CALLEE;
	addr_location__init(&al);
	err = machine__resolve(machine, &al, iter->sample) ?:
	      hist_entry_iter__add(iter, &al, max_stack, NULL) ?:
	      list_frames(cursor, &frames);
	addr_location__exit(&al);
	callchain_param.order = order;

	if (!err && frames.len)
		err = intern(stacks, &frames, stack);
	strbuf_release(&frames);
	return err;
}

static u64 waited(const struct wait_stack *stack)
{
	return stack->blocked + stack->runnable;
}

static bool ranks_above(const struct wait_stack *a, const struct wait_stack *b)
{
	return waited(a) != waited(b) ? waited(a) > waited(b) : strcmp(a->frames, b->frames) < 0;
}

static const struct wait_stack *next_below(struct wait_stacks *stacks,
					   const struct wait_stack *last)
{
	struct hashmap *known = &stacks->known;
	const struct wait_stack *best = NULL;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(known, entry, bucket) {
		const struct wait_stack *stack = entry->pvalue;

		if (waited(stack) && (!last || ranks_above(last, stack)) &&
		    (!best || ranks_above(stack, best)))
			best = stack;
	}
	return best;
}

/* Print those with the longest waits, and return their number. */
int wait_stacks__fprintf(struct wait_stacks *stacks, FILE *fp)
{
	const struct wait_stack *stack = NULL;
	int nr;

	for (nr = 0; nr < STACKS_SHOWN && (stack = next_below(stacks, stack)); nr++) {
		if (!nr)
			fputs("\n# The stacks with the longest waits in the ranges\n", fp);

		fprintf(fp, "\n%12.3f ms: %.3f blocked, %.3f runnable\n",
			waited(stack) / (double)NSEC_PER_MSEC,
			(double)stack->blocked / NSEC_PER_MSEC,
			(double)stack->runnable / NSEC_PER_MSEC);
		for (const char *s = stack->frames; *s; s = strchr(s, '\n') + 1)
			fprintf(fp, "%17s%.*s\n", "", (int)strcspn(s, "\n"), s);
	}
	return nr;
}
