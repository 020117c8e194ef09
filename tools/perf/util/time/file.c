// SPDX-License-Identifier: GPL-2.0
/*
 * Read a file of time ranges, as a script, an editor or a spreadsheet saved it.
 *
 *	line := range { tag } ["label=" text]
 *	tag  := ("pid=" | "tid=" | "cpu=" | "pidns=") number | "host=" word |
 *		("comm=" | "cgroup=") (word | '"' text '"')
 *
 * If the first row names its columns, the others are cells without those keys.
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
#define BLANKS		" \t"
#define SEPARATORS	" \t,;"

enum key {
	KEY_PID, KEY_TID, KEY_CPU, KEY_PIDNS, KEY_HOST, KEY_COMM, KEY_CGROUP, KEY_LABEL, NR_KEYS,
	KEY_START, KEY_END
};

static const char * const key_names[NR_KEYS] = {
	"pid", "tid", "cpu", "pidns", "host", "comm", "cgroup", "label"
};

/* What each column has, if the file has said so, and the character between them. */
struct columns {
	enum key	key[KEY_END + 1];
	int		nr;
	char		separator;
};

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

/* Return: the length of the character at @s, and its @code. A stray byte stands for itself. */
static int decode(const unsigned char *s, u32 *code)
{
	int length = *s < 0xc2 ? 1 : *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : 4;

	*code = length == 1 ? *s : *s & (0x7f >> length);
	for (int i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80) {
			*code = *s;
			return 1;
		}
		*code = *code << 6 | (s[i] & 0x3f);
	}
	return length;
}

/*
 * Labels come from logs and go to terminals. So no control character but the tab
 * stays, and nothing that breaks a line or turns its direction.
 */
static char *plain_line(char *line)
{
	char *to = line;
	int length;

	for (const char *s = line; *s; s += length) {
		u32 code;

		length = decode((const unsigned char *)s, &code);
		if ((code < ' ' && code != '\t') || (code >= 0x7f && code <= 0xa0) ||
		    code == 0x2028 || code == 0x2029)
			*to++ = ' ';
		else if (code != 0xfeff && code != 0x61c && code != 0x200e && code != 0x200f &&
			 (code < 0x202a || code > 0x202e) && (code < 0x2066 || code > 0x2069))
			to = (char *)memmove(to, s, length) + length;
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
		if (!file->tag_in_label && key_at(s + 1, &value) < KEY_HOST && nr_digits(value))
			file->tag_in_label = number;
	}
}

/* Set one field of a line from the @length bytes at @s. */
static int set_field(struct time_file *file, enum key key, char *s, size_t length,
		     struct time_line *line, struct range_scope *scope)
{
	const char **texts[NR_KEYS] = { [KEY_HOST] = &line->host, &line->comm, &line->cgroup };
	s32 *fields[NR_KEYS] = { &scope->pid, &scope->tid, &scope->cpu };
	unsigned long long number;
	bool valid;

	/* That is how the link in /proc reads. */
	if (key == KEY_PIDNS && length > 5 && !strncasecmp(s, "pid:[", 5) && s[length - 1] == ']') {
		s += 5;
		length -= 6;
	}
	number = strtoull(s, NULL, 10);
	valid = length;

	if (key >= NR_KEYS)
		return file_fail(file, "line %u: expected pid=, tid=, cpu=, comm=, cgroup=, pidns=, host= or label= at '%.40s'",
				 line->number, s);
	if (key == KEY_LABEL) {
		line->label = length ? s : NULL;
		plain_label(file, s, line->number);
		return 0;
	}
	if (texts[key] ? !!*texts[key] : fields[key] ? *fields[key] != RANGE_ANY : !!line->pidns)
		return file_fail(file, "line %u: it has %s= twice", line->number, key_names[key]);

	if (key == KEY_HOST)
		valid &= strcspn(s, SEPARATORS) >= length;
	else if (texts[key])
		valid &= !memchr(s, '"', length);
	else
		valid &= (size_t)nr_digits(s) == length &&
			 number <= (fields[key] ? INT_MAX : UINT_MAX);
	if (!valid)
		return file_fail(file, "line %u: expected a %s for %s= at '%.40s'", line->number,
				 texts[key] ? "name" : "number", key_names[key], s);

	if (texts[key])
		*texts[key] = s;
	else if (fields[key])
		*fields[key] = number;
	else
		line->pidns = number ?: PIDNS_OUTER;
	return 0;
}

static int parse_tags(struct time_file *file, char *s, struct time_line *line,
		      struct range_scope *scope)
{
	while (*s && *s != '#') {
		enum key key = key_at(s, &s);
		char *value = s + strspn(s, BLANKS);
		bool quoted = (key == KEY_COMM || key == KEY_CGROUP) && is_one_of(*value, "\"'") &&
			      strchr(value + 1, *value);
		size_t length = key == KEY_LABEL ? strlen(trim(value)) :
				strcspn(value, SEPARATORS);

		if (quoted) {
			value++;
			length = strchr(value, value[-1]) - value;
		}
		if (set_field(file, key, value, length, line, scope))
			return -EINVAL;

		s = value + length + quoted;
		s += strspn(s, SEPARATORS);
		value[length] = '\0';
	}
	return 0;
}

/*
 * Where a formula fails, a spreadsheet writes a word in capitals such as #N/A or
 * #VALUE!, in its own language. Is the '#' at @s one of those, and no comment?
 */
static bool is_error_value(const char *text, char *s)
{
	size_t length = strcspn(s, SEPARATORS "\"");
	char *next = s + length + strspn(s + length, " \""), *value;

	if (length < 2 || nr_digits(s + 1) || strcspn(s, "abcdefghijklmnopqrstuvwxyz") < length ||
	    (*next && !is_one_of(*next, SEPARATORS) && key_at(next, &value) == NR_KEYS))
		return false;
	return is_one_of(s[length - 1], "!?") || memchr(s, '/', length) ||
	       (length == 3 && !strncmp(s, "#NV", 3)) || (s > text && is_one_of(s[-1], ",;"));
}

/* Return: the cell at @rest, without its quotes. @rest moves to the next, or becomes NULL. */
static char *take_cell(char **rest, char separator)
{
	char *cell = *rest + strspn(*rest, " "), *to = cell, *s = cell;
	bool quoted = *s == '"';

	for (s += quoted; *s && (quoted || *s != separator); s++) {
		if (quoted && *s == '"' && s[1] != '"')
			quoted = false;
		else
			*to++ = *(s += quoted && *s == '"');
	}
	*rest = *s ? s + 1 : NULL;
	*to = '\0';
	return trim(cell);
}

static enum key column_called(const char *name)
{
	static const char * const ends[] = { "start", "end", "begin", "stop", "from", "to" };
	enum key key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!strcasecmp(name, ends[i]))
			return KEY_START + i % 2;
	}
	while (key < NR_KEYS && strcasecmp(name, key_names[key]))
		key++;
	return key;
}

/* Return: 1 if @text names the columns, 0 if it is another line, or -EINVAL. */
static int read_header(struct time_file *file, struct columns *columns, const char *text,
		       u32 number)
{
	struct columns found = { .separator = text[strcspn(text, ",;\t")] };
	const char *unknown = NULL;
	char copy[256], *rest = copy;
	int seen = 0;

	if (!found.separator || strpbrk(text, "0123456789#=") || strlen(text) >= sizeof(copy))
		return 0;

	for (strcpy(copy, text); rest;) {
		const char *name = take_cell(&rest, found.separator);
		enum key key = column_called(name);

		if (!*name && (!rest || !rest[strspn(rest, SEPARATORS)]))
			break;
		if (key == NR_KEYS || (seen & 1 << key))
			unknown = unknown ?: name;
		else
			found.key[found.nr++] = key;
		seen |= 1 << key;
	}

	/* Files that were joined have their header again. */
	if (!(seen & ~(1 << NR_KEYS)) || (file->nr && !columns->nr))
		return 0;
	if (unknown || !(seen & 1 << KEY_START) || !(seen & 1 << KEY_END))
		return file_fail(file, "line %u: the columns must be start and end, and can be pid, tid, cpu, comm, cgroup, pidns, host and label, once each%s%.40s%s",
				 number, unknown ? "; not '" : "", unknown ?: "",
				 unknown ? "'" : "");
	*columns = found;
	return 1;
}

/* Take a row apart. What is kept of it is put back in its place, which is never too short. */
static int parse_cells(struct time_file *file, const struct columns *columns, char *text,
		       struct time_line *line, struct range_scope *scope)
{
	char *copy = strdup(text), *rest = copy, *cells[KEY_END + 1] = {}, *value = NULL;
	int err = copy ? 0 : file_fail(file, "out of memory");

	for (int i = 0; rest && i < columns->nr; i++) {
		enum key key = columns->key[i];
		bool takes_rest = key == KEY_LABEL && i == columns->nr - 1 && *rest != '"';

		cells[key] = take_cell(&rest, takes_rest ? '\0' : columns->separator);
		if (key < NR_KEYS && key_at(cells[key], &value) == key)
			cells[key] = trim(value);
	}

	if (rest && rest[strspn(rest, SEPARATORS)])
		err = file_fail(file, "line %u: it has more cells than the header", line->number);
	else if (!err &&
		 (!cells[KEY_START] || !cells[KEY_END] || !(*cells[KEY_START] | *cells[KEY_END])))
		err = file_fail(file, "line %u: it has no range", line->number);

	line->range = text;
	if (!err)
		text += sprintf(text, "%s,%s", cells[KEY_START], cells[KEY_END]) + 1;
	for (enum key key = 0; !err && key < NR_KEYS; key++) {
		if (!cells[key] || !*cells[key])
			continue;

		value = strcpy(text, cells[key]);
		text += strlen(value) + 1;
		err = set_field(file, key, value, strlen(value), line, scope);
	}
	free(copy);
	return err;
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

/* Empty cells can follow a label, which takes the rest of its line. */
static void drop_last_cells(char *text)
{
	char *end = text + strlen(text), *label = strcasestr(text, "label"), separator = ',';

	if (label > text && is_one_of(label[-1], "\";"))
		separator = memchr(text, ';', label - text) ? ';' : ',';
	while (label && end > label && end[-1] == separator)
		*--end = '\0';
}

static int parse_words(struct time_file *file, char *text, struct time_line *line,
		       struct range_scope *scope)
{
	char *tags;

	drop_last_cells(text);
	if (strchr(text, '"'))
		unquote_cells(text);

	tags = find_tags(text);
	if (text + strspn(text, SEPARATORS) >= tags && !memchr(text, ',', tags - text))
		return file_fail(file, "line %u: it has no range", line->number);
	if (parse_tags(file, tags, line, scope))
		return -EINVAL;

	*tags = '\0';
	line->range = plain_range(text);
	return 0;
}

static int add_line(struct time_file *file, struct columns *columns, char *text, u32 number)
{
	char *first = text + strspn(text, SEPARATORS "\""), *value;
	struct time_line line = { .number = number };
	struct range_scope scope = RANGE_SCOPE_ANY;
	int ret;

	/* A label can be anything. In a row of cells, any other '#' is refused as it is read. */
	for (char *s = first; *s && key_at(s, &value) != KEY_LABEL; s = next_word(s)) {
		s += *s == '"';
		if (*s == '#' && is_error_value(text, s))
			return file_fail(file, "line %u: a cell has the error %.*s", number,
					 (int)strcspn(s, SEPARATORS "\""), s);
		if (*s == '#' || columns->nr > 2)
			break;
	}

	/* An empty row of a spreadsheet would be the range of all times. */
	if (!*first || *first == '#')
		return 0;

	ret = read_header(file, columns, text, number);
	if (ret)
		return min(ret, 0);

	if (columns->nr > 2 || (columns->nr && columns->key[0] == KEY_END))
		ret = parse_cells(file, columns, text, &line, &scope);
	else
		ret = parse_words(file, text, &line, &scope);

	if (!ret && line.pidns && (scope.pid & scope.tid) == RANGE_ANY)
		return file_fail(file, "line %u: pidns= says whose pid= or tid= it is, and needs one",
				 number);
	if (!ret && line.host && !line.comm && !line.cgroup &&
	    (scope.pid & scope.tid & scope.cpu) == RANGE_ANY)
		return file_fail(file, "line %u: host= says whose pid=, tid= or cpu= it is, and needs one",
				 number);
	if (ret || make_room(file))
		return -EINVAL;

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
	struct columns columns = {};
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
		if (add_line(file, &columns, plain_line(line), ++number))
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

/* "web" is the host "WEB.example.com", and the other way round. */
bool time_line__is_of_host(const struct time_line *line, const char *name)
{
	size_t length = name ? min(strlen(name), strlen(line->host)) : 0;

	return length && !strncasecmp(name, line->host, length) &&
	       (name[length] ?: line->host[length] ?: '.') == '.';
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
		if (file->lines[i].pidns)
			fprintf(fp, " pidns=%u", file->lines[i].pidns);
		if (file->lines[i].comm)
			fprintf(fp, " comm=\"%s\"", file->lines[i].comm);
		if (file->lines[i].cgroup)
			fprintf(fp, " cgroup=\"%s\"", file->lines[i].cgroup);
		if (file->lines[i].host)
			fprintf(fp, " host=%s", file->lines[i].host);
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
