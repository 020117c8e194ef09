// SPDX-License-Identifier: GPL-2.0
/* Name the frames of a sample, for a command that takes the records of a session by itself. */
#include "addr_location.h"
#include "callchain.h"
#include "dso.h"
#include "event.h"
#include "evlist.h"
#include "machine.h"
#include "map.h"
#include "requests/frames.h"
#include "sample.h"
#include "session.h"
#include "strbuf.h"
#include "symbol.h"

/* If @event is about names or maps, apply it. Return: 0 or a negative errno. */
int perf_session__follow_maps(struct perf_session *session, union perf_event *event)
{
	struct perf_sample sample;
	int err;

	switch (event->header.type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
		break;
	default:
		return 0;
	}

	/* A map is made ready for unwinding as it is added. */
	dwarf_callchain_users = true;

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(session->evlist, event, &sample);
	if (!err)
		machine__process_event(&session->machines.host, event, &sample);
	perf_sample__exit(&sample);
	return err;
}

static int add_frame(struct strbuf *frames, struct symbol *sym, struct map *map)
{
	int err = sym ? strbuf_addstr(frames, sym->name) :
		  strbuf_addf(frames, "[%s]", map ? dso__short_name(map__dso(map)) : "unknown");

	return err ?: strbuf_addch(frames, '\0');
}

/**
 * evsel__list_frames - name the functions on the stack of a sample.
 * @evsel: its event.
 * @sample: the sample.
 * @al: where machine__resolve() has put it, which is its one frame if it has no call chain.
 * @frames: is set to the names, in the order of callchain_param. Each ends in a NUL.
 * @kernel: in the order of callers, is set to where the kernel's begin in @frames.
 *
 * Return: 0 or -ENOMEM.
 */
int evsel__list_frames(struct evsel *evsel, struct perf_sample *sample, struct addr_location *al,
		       struct strbuf *frames, size_t *kernel)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node *node;
	int err = 0;

	frames->len = 0;
	*kernel = 0;
	if (cursor && sample->callchain &&
	    !evsel__resolve_stack(evsel, sample, al->thread, cursor)) {
		callchain_cursor_commit(cursor);
		for (; !err && (node = callchain_cursor_current(cursor));
		     callchain_cursor_advance(cursor)) {
			err = add_frame(frames, node->ms.sym, node->ms.map);
			if (node->ms.map && !dso__kernel(map__dso(node->ms.map)))
				*kernel = frames->len;
		}
	}
	return err ?: frames->len ? 0 : add_frame(frames, al->sym, al->map);
}

/* Programs choose their own names, and those go to terminals and between semicolons. */
void frame__make_plain(char *name)
{
	for (unsigned char *s = (void *)name; *s; s++) {
		if (s[0] == 0xc2 && s[1] >= 0x80 && s[1] < 0xa0)
			*s++ = '?';
		else if (*s >= ' ' && *s != 0x7f && *s != ';')
			continue;
		*s = *s == ';' ? ':' : '?';
	}
}

/* Append @name to @text, made plain. Return: 0 or a negative errno. */
int frame__add_plain(struct strbuf *text, const char *name)
{
	size_t start = text->len;
	int err = strbuf_addstr(text, name);

	if (!err)
		frame__make_plain(text->buf + start);
	return err;
}
