// SPDX-License-Identifier: GPL-2.0
/* Read a recording ahead of its command, for the sake of its tasks. */
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "compress.h"
#include "data.h"
#include "debug.h"
#include "event.h"
#include "header.h"
#include "sample.h"
#include "session.h"
#include "time/task-scan.h"
#include "time/tasks.h"
#include "time/view.h"
#include "tool.h"

struct scan {
	struct perf_tool	tool;
	struct task_table	*table;
};

bool perf_data__can_reread(const struct perf_data *data)
{
	struct stat st;

	return data->path && strcmp(data->path, "-") && !stat(data->path, &st) &&
	       (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode));
}

static int take_record(const struct perf_tool *tool, union perf_event *event,
		       struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	return task_table__add(container_of(tool, struct scan, tool)->table, event,
			       sample ? sample->time : 0);
}

static int take_update(const struct perf_tool *tool, union perf_event *event,
		       struct evlist **evlist __maybe_unused)
{
	return take_record(tool, event, NULL, NULL);
}

/* Add the records of the file of @input to @table. Return: 0 or a negative errno. */
int perf_data__scan_tasks(const struct perf_data *input, struct task_table *table)
{
	struct perf_data data = { .path = input->path, .mode = input->mode, .force = input->force };
	struct time_view view = { .opts.drop = true, .opts.tasks_only = true };
	struct scan scan = { .table = table };
	struct perf_session *session;
	bool dumps = dump_trace;
	int err;

	perf_tool__init(&scan.tool, /*ordered_events=*/false);
	scan.tool.no_warn	= true;
	scan.tool.comm		= take_record;
	scan.tool.fork		= take_record;
	scan.tool.exit		= take_record;
	scan.tool.event_update	= take_update;
	scan.tool.attr		= perf_event__process_attr;
	scan.tool.feature	= perf_event__process_feature;
#ifdef HAVE_LIBTRACEEVENT
	scan.tool.tracing_data	= perf_event__process_tracing_data;
#endif

	session = perf_session__new(&data, &scan.tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	session->view = &view;
	dump_trace = false;
	zstd_init(&session->zstd_data, 0);
	err = perf_session__process_events(session);
	zstd_fini(&session->zstd_data);
	dump_trace = dumps;

	/* A session leaves its file mapped, and the command is about to map it again. */
	if (session->one_mmap_addr)
		munmap(session->one_mmap_addr,
		       session->header.data_offset + session->header.data_size);
	perf_session__delete(session);
	return err;
}
