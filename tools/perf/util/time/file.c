// SPDX-License-Identifier: GPL-2.0
/*
 * Read a file of time ranges, as a script, an editor or a spreadsheet saved it.
 *
 *	line := range { ("pid=" | "tid=" | "cpu=") number } ["label=" text]
 *
 * What a time means depends on the recording, so the ranges are kept as text
 * until there is one. Like spec.c, this needs only libc.
 */
#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "time/file.h"
#include "time/scan.h"

#define MAX_SIZE	((size_t)TIME_FILE_MAX_MB << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"
#define BLANKS		" \t"
#define SEPARATORS	" \t,;"

enum key { KEY_PID, KEY_TID, KEY_CPU, KEY_LABEL, NR_KEYS };

static const char * const key_names[NR_KEYS] = { "pid", "tid", "cpu", "label" };

static __printf(2, 3) int file_fail(struct time_file *file, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(file->error, sizeof(file->error), fmt, args);
	va_end(args);
	return -EINVAL;
}

/* Leaves room for a NUL. */
static int read_all(struct time_file *file, FILE *fp, size_t *size)
{
	for (size_t room = BUFSIZ; !feof(fp); room = min(2 * room, MAX_SIZE + 1)) {
		char *text = realloc(file->text, room + 1);

		if (!text)
			return file_fail(file, "out of memory");
		file->text = text;

		*size += fread(text + *size, 1, room - *size, fp);
		if (ferror(fp))
			return file_fail(file, "%m");
		if (*size >= 8 && !memcmp(text, "PERFILE2", 8))
			return file_fail(file, "it is a recording, not a list of ranges");
		if (*size > MAX_SIZE)
			return file_fail(file, "it is larger than %d MiB", TIME_FILE_MAX_MB);
	}
	return 0;
}

/* PowerShell's ">" and the "Unicode text" of spreadsheets write UTF-16. */
static int from_utf16(struct time_file *file, size_t *size)
{
	size_t room = *size / 2 * 3, left = *size;
	char *text = malloc(room + 1), *from = file->text, *to = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	int err = 0;

	if (!text || converter == (iconv_t)-1 ||
	    iconv(converter, &from, &left, &to, &room) == (size_t)-1)
		err = file_fail(file, "it starts like UTF-16, but cannot be converted: %m");
	if (converter != (iconv_t)-1)
		iconv_close(converter);

	free(file->text);
	file->text = text;
	*size = to - text;
	return err;
}

/* End the line at @s with a NUL, and return the next one. */
static char *cut_line(char *s, const char *end)
{
	while (s < end && *s != '\n' && *s != '\r')
		s++;
	if (s + 1 < end && s[0] == '\r' && s[1] == '\n')
		*s++ = '\0';
	*s = '\0';
	return s + 1;
}

static char *trim(char *s)
{
	size_t n;

	s += strspn(s, BLANKS);
	for (n = strlen(s); n && is_one_of(s[n - 1], BLANKS); n--)
		;
	s[n] = '\0';
	return s;
}

/* Labels come from logs and go to terminals, so no control character but the tab stays. */
static char *plain_line(char *line)
{
	char *to = line;

	for (const char *s = line; *s; s++) {
		if (*s >= ' ' && *s <= '~') {
			*to++ = *s;
		} else if (!strncmp(s, BYTE_ORDER_MARK, 3)) {
			s += 2;
		} else if (!strncmp(s, NO_BREAK_SPACE, 2)) {
			*to++ = ' ';
			s++;
		} else {
			*to++ = ((unsigned char)*s < ' ' && *s != '\t') || *s == 0x7f ? ' ' : *s;
		}
	}
	*to = '\0';
	return trim(line);
}

/* If @s starts with a key and its equals sign, return the key and set @value. */
static enum key key_at(char *s, char **value)
{
	enum key key;

	for (key = 0; key < NR_KEYS; key++) {
		size_t n = strlen(key_names[key]);

		if (!strncasecmp(s, key_names[key], n) && s[n + strspn(s + n, BLANKS)] == '=') {
			*value = strchr(s, '=') + 1;
			break;
		}
	}
	return key;
}

/* A spreadsheet quotes a cell that has a comma, and doubles the quotes inside. */
static void unquote_cells(char *line)
{
	bool quoted = false, at_cell = true;
	char *to = line, *s, *value;

	for (s = line; *s && (quoted || key_at(s, &value) != KEY_LABEL); s++) {
		if (*s == '"' && (quoted || at_cell) && !(quoted && s[1] == '"')) {
			quoted = !quoted;
			at_cell = false;
			continue;
		}
		s += quoted && *s == '"';
		at_cell = !quoted && is_one_of(*s, ",;\t");
		*to++ = *s;
	}
	memmove(to, s, strlen(s) + 1);
}

static char *next_word(char *s)
{
	s += strcspn(s, SEPARATORS);
	return s + strspn(s, SEPARATORS);
}

/* Where the range ends: at the first key, or at a comment. */
static char *find_tags(char *line)
{
	char *s, *value;

	for (s = line; *s; s = next_word(s)) {
		if (*s == '#' || key_at(s, &value) != NR_KEYS)
			break;
	}
	return s;
}

static void plain_label(struct time_file *file, char *label, u32 number)
{
	char *value;

	for (char *s = label; *s; s++) {
		if (!is_one_of(*s, BLANKS))
			continue;

		*s = ' ';
		if (!file->tag_in_label && key_at(s + 1, &value) < KEY_LABEL && nr_digits(value))
			file->tag_in_label = number;
	}
}

static int parse_tags(struct time_file *file, char *s, struct time_line *line,
		      struct range_scope *scope)
{
	s32 *fields[] = { &scope->pid, &scope->tid, &scope->cpu };

	for (; *s && *s != '#'; s += strspn(s, SEPARATORS)) {
		enum key key = key_at(s, &s);
		unsigned long number;

		if (key == NR_KEYS)
			return file_fail(file, "line %u: expected pid=, tid=, cpu= or label= at '%.40s'",
					 line->number, s);

		if (key == KEY_LABEL) {
			s = trim(s);
			line->label = *s ? s : NULL;
			plain_label(file, s, line->number);
			break;
		}

		s += strspn(s, BLANKS);
		number = strtoul(s, NULL, 10);
		if (!nr_digits(s) || number > INT_MAX ||
		    (s[nr_digits(s)] && !is_one_of(s[nr_digits(s)], SEPARATORS)))
			return file_fail(file, "line %u: expected a number for %s= at '%.40s'",
					 line->number, key_names[key], s);
		if (*fields[key] != RANGE_ANY)
			return file_fail(file, "line %u: it has %s= twice", line->number,
					 key_names[key]);
		*fields[key] = number;
		s += nr_digits(s);
	}
	return 0;
}

static int make_room(struct time_file *file)
{
	void *mem;

	if (file->nr == TIME_RANGES_MAX)
		return file_fail(file, "it has more than %d ranges", TIME_RANGES_MAX);

	/* The arrays are full at each power of two. */
	if (file->nr & (file->nr - 1))
		return 0;

	mem = realloc(file->lines, (2 * file->nr ?: 1) * sizeof(*file->lines));
	if (mem) {
		file->lines = mem;
		mem = realloc(file->scopes, (2 * file->nr ?: 1) * sizeof(*file->scopes));
	}
	if (!mem)
		return file_fail(file, "out of memory");
	file->scopes = mem;
	return 0;
}

/* Drop the empty cells after a range, but not the comma of an open end. */
static char *plain_range(char *range)
{
	char *end = range + strlen(range), *comma;

	while (end > range && is_one_of(end[-1], SEPARATORS))
		end--;

	comma = strchr(range, ',');
	if (comma && comma >= end && strcspn(range, ";\t") >= (size_t)(end - range))
		end = comma + 1;
	*end = '\0';
	return trim(range);
}

static int add_line(struct time_file *file, char *text, u32 number)
{
	struct time_line line = { .number = number };
	struct range_scope scope = RANGE_SCOPE_ANY;
	char *tags;

	if (strchr(text, '"'))
		unquote_cells(text);

	/* An empty row of a spreadsheet would be the range of all times. */
	tags = find_tags(text);
	if (text + strspn(text, SEPARATORS) >= tags) {
		if (!*tags || *tags == '#')
			return 0;
		if (!memchr(text, ',', tags - text))
			return file_fail(file, "line %u: it has no range", number);
	}

	if (parse_tags(file, tags, &line, &scope) || make_room(file))
		return -EINVAL;

	*tags = '\0';
	line.range = plain_range(text);
	file->lines[file->nr] = line;
	file->scopes[file->nr++] = scope;
	return 0;
}

/**
 * time_file__read - read a file, and take its lines apart.
 * @file: needs time_file__exit(), even after a failure.
 * @fp: is read to its end.
 *
 * Return: 0, or -EINVAL with the cause in @file->error.
 */
int time_file__read(struct time_file *file, FILE *fp)
{
	size_t size = 0;
	u32 number = 0;
	char *next;

	if (read_all(file, fp, &size))
		return -EINVAL;
	if (size >= 2 &&
	    (!memcmp(file->text, "\xff\xfe", 2) || !memcmp(file->text, "\xfe\xff", 2)) &&
	    from_utf16(file, &size))
		return -EINVAL;
	if (memchr(file->text, '\0', size))
		return file_fail(file, "it is not text, in UTF-8 or in UTF-16 with a byte order mark");

	for (char *line = file->text; line < file->text + size; line = next) {
		next = cut_line(line, file->text + size);
		if (add_line(file, plain_line(line), ++number))
			return -EINVAL;
	}
	return file->nr ? 0 : file_fail(file, "it has no ranges");
}

/* The two ends can be cells of their own. But a tab can also be a blank in a date. */
static int parse_line(struct time_spec *spec, const char *range, const struct time_context *context)
{
	const char *cell = strrchr(range, ';') ?: strrchr(range, '\t');
	u32 nr = spec->ranges.nr;
	int err = time_spec__parse(spec, range, context);
	char *joined;

	if (err != -EINVAL || !cell || spec->ranges.nr != nr)
		return err;

	joined = strdup(range);
	if (joined) {
		joined[cell - range] = ',';
		err = time_spec__parse(spec, joined, context);
	}
	free(joined);
	return err;
}

/**
 * time_file__parse - read the times of a file, for one recording.
 * @file: the file.
 * @spec: has no ranges yet, and gets one for each of @file->lines.
 * @context: as for time_spec__parse().
 * @line: after a failure, the number of the line.
 *
 * Return: as time_spec__parse().
 */
int time_file__parse(const struct time_file *file, struct time_spec *spec,
		     const struct time_context *context, u32 *line)
{
	/* A log can begin long before the recording, with numbers that fit it in no way. */
	for (u32 i = 0; i < file->nr && !spec->reading; i++)
		time_spec__survey(spec, file->lines[i].range, context);

	for (u32 i = 0; i < file->nr; i++) {
		int err = parse_line(spec, file->lines[i].range, context);

		*line = file->lines[i].number;
		if (err)
			return err;
		if (spec->ranges.nr != i + 1) {
			snprintf(spec->error, sizeof(spec->error), "it has more than one range");
			return -EINVAL;
		}
	}
	return 0;
}

/* Write what time_file__read() takes for the same, with each range on its old line. */
void time_file__write(const struct time_file *file, FILE *fp)
{
	for (u32 i = 0, number = 1; i < file->nr; i++) {
		const struct range_scope *scope = &file->scopes[i];
		const s32 fields[] = { scope->pid, scope->tid, scope->cpu };

		for (; number < file->lines[i].number; number++)
			fputc('\n', fp);

		fprintf(fp, " %s", file->lines[i].range);
		for (size_t key = 0; key < ARRAY_SIZE(fields); key++) {
			if (fields[key] != RANGE_ANY)
				fprintf(fp, " %s=%d", key_names[key], fields[key]);
		}
		fprintf(fp, " label=%s", file->lines[i].label ?: "");
	}
}

void time_file__exit(struct time_file *file)
{
	free(file->text);
	free(file->lines);
	free(file->scopes);
	*file = (struct time_file){};
}
