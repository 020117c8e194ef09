// SPDX-License-Identifier: GPL-2.0
/* perf record --requests: all that perf report --breakdown can use, and this user may record. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "../perf-sys.h"
#include "callchain.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "parse-events.h"
#include "record.h"
#include "requests/events.h"
#include "requests/setup.h"

/* Switches give the times. The profile only has to name what ran for long. */
#define PROFILE_HZ	49

/* Which futex a thread waits at, and how deep its stack is: the first argument, and SP. */
#if defined(__x86_64__)
#define FUTEX_REGS	0xa0
#elif defined(__aarch64__)
#define FUTEX_REGS	0x80000001
#else
#define FUTEX_REGS	0
#endif

/* A busy server fills the usual ring in a few milliseconds. */
#define RING_SIZE	(2 << 20)

static bool may_open(u32 type, u64 config, u64 sample_type)
{
	struct perf_event_attr attr = {
		.type		= type,
		.size		= sizeof(attr),
		.config		= config,
		.sample_period	= 1,
		.sample_type	= sample_type,
		.disabled	= true,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Return: why the scheduler's tracepoints cannot be recorded, or NULL. */
static const char *tracepoint_obstacle(void)
{
#ifdef HAVE_LIBTRACEEVENT
	char *path = get_tracing_file("events/sched/sched_switch/id");
	int id, err = path ? filename__read_int(path, &id) : -1;

	put_tracing_file(path);
	if (!err && may_open(PERF_TYPE_TRACEPOINT, id, PERF_SAMPLE_RAW))
		return NULL;
	return geteuid() ? "that needs root" : "the scheduler's tracepoints cannot be opened";
#else
	return "this perf was built without libtraceevent";
#endif
}

/* The user may have named it already. */
static int add_event(struct evlist *evlist, enum sample_role role, const char *event)
{
	if (evlist__find_role(evlist, role) || !parse_event(evlist, event))
		return 0;

	pr_err("--requests cannot add the event %s.\n", event);
	return -EINVAL;
}

static int add_tracepoints(struct evlist *evlist)
{
	int err = add_event(evlist, ROLE_SWITCH, "sched:sched_switch/period=1/") ?:
		  add_event(evlist, ROLE_WAKEUP, "sched:sched_waking/period=1,call-graph=no/");
	struct evsel *evsel = evlist__find_role(evlist, ROLE_SWITCH);

	if (evsel && FUTEX_REGS != 0) {
		evsel__set_sample_bit(evsel, REGS_USER);
		evsel->core.attr.sample_regs_user |= FUTEX_REGS;
	}
	return err;
}

/**
 * evlist__add_for_requests - choose the events, and change the options to suit.
 * @evlist: has the events of -e. If one of those is a profile, it is the only one.
 * @opts: the options, which have been parsed.
 *
 * Return: 0, or an error that has been reported.
 */
int evlist__add_for_requests(struct evlist *evlist, struct record_opts *opts)
{
	bool has_kernel = may_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 0);
	const char *obstacle = tracepoint_obstacle();
	int err;

	if (opts->all_user || opts->all_kernel) {
		pr_err("--requests excludes --all-user and --all-kernel. For shorter stacks, use --user-callchains.\n");
		return -EINVAL;
	}

	opts->record_switch_events = true;
	opts->sample_cpu = true;
	opts->sample_time = true;
	opts->sample_time_set = true;
	if (opts->user_freq == UINT_MAX && opts->user_interval == ULLONG_MAX)
		opts->user_freq = PROFILE_HZ;
	if (opts->mmap_pages == UINT_MAX && !obstacle && !geteuid())
		opts->mmap_pages = RING_SIZE / page_size;

	/* Some kernels refuse their own frames even to an event that would never have any. */
	opts->user_callchains |= !has_kernel;
	callchain_param.enabled = true;
	if (callchain_param.record_mode == CALLCHAIN_NONE)
		callchain_param.record_mode = CALLCHAIN_FP;

	err = add_event(evlist, ROLE_RUNNING, has_kernel ? "cpu-clock" : "cpu-clock:u");
	if (!obstacle)
		return err ?: add_tracepoints(evlist);

	pr_warning("--requests leaves out %swho ended each wait: %s.\n",
		   has_kernel ? "" : "time in the kernel, where threads waited, and ", obstacle);
	if (has_kernel)
		err = err ?: add_event(evlist, ROLE_LEAVING, "context-switches/period=1/");
	return err;
}
