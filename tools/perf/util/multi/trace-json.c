// SPDX-License-Identifier: GPL-2.0
/*
 * Write the Trace Event format. Its times are microseconds, which readers parse
 * as doubles. A Unix time would lose its nanoseconds, so they count from an origin.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "debug.h"
#include "multi/trace-json.h"

#define LAST_CHARACTER	0x10ffff

/* Return: the number of bytes in the character at @s, or 0 if it is not UTF-8. */
static size_t character_size(struct trace_json *json, const char *s)
{
	size_t left = strnlen(s, 4), room = sizeof(wchar_t);
	char *in = (char *)s, *out;
	wchar_t character;

	out = (char *)&character;
	iconv(json->utf8, &in, &left, &out, &room);
	return room || character > LAST_CHARACTER ? 0 : in - s;
}

static void put_string(struct trace_json *json, const char *s)
{
	fputc('"', json->fp);
	while (*s) {
		size_t size = *s & 0x80 ? character_size(json, s) : 1;

		if (!size)
			fputs("\\ufffd", json->fp);
		else if (*s == '"' || *s == '\\' || !(*s & 0xe0))
			fprintf(json->fp, "\\u%04x", *s);
		else
			fwrite(s, size, 1, json->fp);
		s += size ?: 1;
	}
	fputc('"', json->fp);
}

/* @date is @origin as text. Return: 0, or an error that has been reported. */
int trace_json__open(struct trace_json *json, FILE *fp, u64 origin, const char *date)
{
	*json = (struct trace_json){ fp, origin, .utf8 = iconv_open("WCHAR_T", "UTF-8") };
	if (json->utf8 == (iconv_t)-1) {
		pr_err("Cannot decode UTF-8: %m.\n");
		return -EINVAL;
	}

	fprintf(fp, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin\":\"%s\"},\"traceEvents\":[",
		date);
	return 0;
}

static void end_event(struct trace_json *json)
{
	if (json->nr_events)
		fputs(json->in_args ? "}}" : "}", json->fp);
	json->in_args = false;
}

void trace_json__close(struct trace_json *json)
{
	end_event(json);
	fputs("\n]}\n", json->fp);
	iconv_close(json->utf8);
}

void trace_json__event(struct trace_json *json, char phase, struct trace_track track, u64 time,
		       const char *name)
{
	u64 ns = time - min(time, json->origin);

	end_event(json);
	fprintf(json->fp, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%" PRIu64 ",\"name\":",
		json->nr_events++ ? "," : "", phase, track.pid, track.tid);
	put_string(json, name);
	fprintf(json->fp, ",\"ts\":%" PRIu64 ".%03u", (u64)(ns / NSEC_PER_USEC),
		(unsigned int)(ns % NSEC_PER_USEC));
}

/* Write a begin and an end. A start plus a duration, rounded, could overlap the next slice. */
void trace_json__slice(struct trace_json *json, struct trace_track track, u64 start, u64 end,
		       const char *name)
{
	trace_json__event(json, 'B', track, start, name);
	trace_json__event(json, 'E', track, end, name);
}

/* An arrow starts in a slice, so it gets a mark of its own. It ends at the next slice of @to. */
void trace_json__arrow(struct trace_json *json, struct trace_track from, struct trace_track to,
		       u64 time, const char *name)
{
	json->nr_arrows++;
	trace_json__event(json, 'i', from, time, name);
	for (int end = 0; end < 2; end++) {
		trace_json__event(json, end ? 'f' : 's', end ? to : from, time, name);
		fprintf(json->fp, ",\"cat\":\"arrow\",\"id\":%" PRIu64, json->nr_arrows);
	}
}

/* Add an argument to the latest event. */
void trace_json__arg(struct trace_json *json, const char *key, const char *value)
{
	fprintf(json->fp, "%s\"%s\":", json->in_args ? "," : ",\"args\":{", key);
	put_string(json, value);
	json->in_args = true;
}

/* @what is "process_name" for the group of @track, or "thread_name". */
void trace_json__name(struct trace_json *json, const char *what, struct trace_track track,
		      const char *name)
{
	trace_json__event(json, 'M', track, 0, what);
	trace_json__arg(json, "name", name);
}
