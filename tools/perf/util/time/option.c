// SPDX-License-Identifier: GPL-2.0
/*
 * The argument of --time. A file is read as the option is parsed, since it may
 * be a stream, and a command may open several recordings or one twice.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>

#include "debug.h"
#include "time/file.h"
#include "time/option.h"

static int read_file(struct time_file *file, const char *path)
{
	bool is_stdin = !strcmp(path, "-") || !strcmp(path, "/dev/stdin");
	FILE *fp = is_stdin ? stdin : fopen(path, "re");
	struct stat st;
	int err;

	file->name = is_stdin ? "standard input" : path;
	if (!fp) {
		/* The shell leaves the tilde of @~/file alone. */
		snprintf(file->error, sizeof(file->error), "%m%s",
			 *path == '~' ? "; write $HOME for the ~" : "");
		return -EINVAL;
	}

	file->once = is_stdin || fstat(fileno(fp), &st) || !S_ISREG(st.st_mode);
	err = time_file__read(file, fp);

	/* A command that finds a pipe there would take it for the recording. */
	if (is_stdin)
		return freopen("/dev/null", "r", stdin) ? err : -errno;

	fclose(fp);
	return err;
}

/* @str can be NULL. Return: 0, or an error that has been reported. */
int time_opts__set_time(struct time_opts *opts, const char *str)
{
	struct time_file *file;

	opts->time_str = str;
	opts->file = NULL;
	if (!str || *str != '@')
		return 0;

	file = zalloc(sizeof(*file));
	if (!file)
		return -ENOMEM;

	if (read_file(file, str + 1)) {
		pr_err("Cannot read time ranges from %s: %s.\n", file->name, file->error);
		time_file__exit(file);
		free(file);
		return -EINVAL;
	}
	opts->file = file;
	return 0;
}

int time_opts__parse_time(const struct option *opt, const char *str, int unset)
{
	struct time_opts *opts = opt->value;
	char *range;

	if (unset || (opts->bare_start && !*str))
		str = NULL;
	else if (opts->bare_start && !str[strspn(str, "0123456789.")])
		str = asprintf(&range, "%s,", str) < 0 ? str : range;

	return time_opts__set_time(opts, str) ? -1 : 0;
}

static bool has_input(int argc, const char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--"); i++) {
		if (strstarts(argv[i], "-i") || strstarts(argv[i], "--input"))
			return true;
	}
	return false;
}

/**
 * time_opts__extract_time - take --time and its ranges out of a command line.
 * @opts: gets them.
 * @argc: is reduced.
 * @argv: keeps a --time that no ranges follow, and any that is not beside -i.
 *
 * This is for perf trace, in which a bare --time has always meant something else.
 *
 * Return: 0, or an error that has been reported.
 */
int time_opts__extract_time(struct time_opts *opts, int *argc, const char **argv)
{
	if (!has_input(*argc, argv))
		return 0;

	for (int i = 1; i < *argc && strcmp(argv[i], "--"); i++) {
		const char *str = NULL;
		int nr = 1;

		if (strstarts(argv[i], "--time=")) {
			str = argv[i] + strlen("--time=");
		} else if (!strcmp(argv[i], "--time") && i + 1 < *argc) {
			/* Anything else is the next option, or a command to run. */
			str = argv[i + nr++];
			if (str[0] == '-' ? !isdigit(str[1]) :
					    !isdigit(str[0]) && !strpbrk(str, "@,"))
				continue;
		} else {
			continue;
		}

		*argc -= nr;
		memmove(&argv[i], &argv[i + nr], (*argc - i) * sizeof(*argv));
		argv[*argc] = NULL;
		return time_opts__set_time(opts, str);
	}
	return 0;
}

/**
 * time_opts__to_spec - parse --time, and apply --widen.
 * @opts: has a --time.
 * @context: what its text is measured against.
 * @provisional: it is no error if the text needs more of the recording than is known.
 * @spec: zeroed. It needs time_spec__exit(), even after a failure.
 *
 * Return: 0, or an error that has been reported.
 */
int time_opts__to_spec(const struct time_opts *opts, const struct time_context *context,
		       bool provisional, struct time_spec *spec)
{
	u32 line = 0;
	int err = opts->file ? time_file__parse(opts->file, spec, context, &line) :
			       time_spec__parse(spec, opts->time_str, context);

	if (!err && opts->widen)
		time_grains__widen(&spec->grains, &spec->ranges);
	if (!err || (err == -EAGAIN && provisional))
		return 0;

	if (opts->file)
		ui__error("Invalid time range in %s, line %u: %s.\n", opts->file->name, line,
			  spec->error);
	else
		ui__error("Invalid time string: %s.\n", spec->error);
	return -EINVAL;
}
