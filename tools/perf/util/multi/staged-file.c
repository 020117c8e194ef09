// SPDX-License-Identifier: GPL-2.0
/* An output that gets its name only once it is whole. A process has one at a time. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "debug.h"
#include "multi/staged-file.h"

static char staged[PATH_MAX];

/*
 * May @path be written? In "-o *.data" the shell makes an output of what was
 * meant as an input, so a file is replaced only with @force.
 *
 * Return: 0, or an error that has been reported.
 */
int staged_file__check(const char *path, int nr_inputs, const char **inputs, bool force)
{
	struct stat out, in;

	if (stat(path, &out))
		return 0;

	for (int i = 0; i < nr_inputs; i++) {
		if (!stat(inputs[i], &in) && in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
			pr_err("The output would replace the input %s.\n", inputs[i]);
			return -EINVAL;
		}
	}

	if (!S_ISREG(out.st_mode))
		pr_err("The output %s is not a regular file.\n", path);
	else if (!force)
		pr_err("The output %s exists. Remove it, or use -f to replace it.\n", path);
	return S_ISREG(out.st_mode) && force ? 0 : -EINVAL;
}

static void remove_staged(int sig)
{
	unlink(staged);
	signal(sig, SIG_DFL);
	raise(sig);
}

/* Return: a stream for staged_file__close(), or NULL after a message. */
FILE *staged_file__open(const char *path)
{
	static const int signals[] = { SIGBUS, SIGHUP, SIGINT, SIGTERM };
	FILE *fp;
	int fd;

	snprintf(staged, sizeof(staged), "%s.part-XXXXXX", path);
	fd = mkstemp(staged);
	fp = fd < 0 ? NULL : fdopen(fd, "w");
	if (!fp)
		pr_err("Cannot create %s: %m.\n", path);

	for (size_t i = 0; fp && i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], remove_staged) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
	return fp;
}

/* Give the file its name, or with @err remove it. Return: @err, or one that has been reported. */
int staged_file__close(FILE *fp, const char *path, int err)
{
	bool failed = ferror(fp);

	failed |= fclose(fp) != 0;
	if (!err && (failed || rename(staged, path))) {
		pr_err("Cannot write %s: %m.\n", path);
		err = -EIO;
	}

	if (err)
		unlink(staged);
	return err;
}
