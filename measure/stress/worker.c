// SPDX-License-Identifier: GPL-2.0
/* The events of each worker, and what it does to make them fire. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "audit.h"

#define CGROUPS		"/tmp/cgroups"
#define CGROUP		CGROUPS "/stress"
#define NMI_HANDLER	"nmi/nmi_handler"
#define MAX_FAULTS	64

static struct audit audits[40];
static int nr_audits;

/* Where the next events are opened. */
static struct {
	pid_t pid;
	int cpu;
	unsigned long flags;
	unsigned int origins;
} target;

static clockid_t any_clock(void)
{
	return clocks[random() % ARRAY_SIZE(clocks)];
}

/* A @period of 0 asks for 250 Hz. */
static void add(const char *name, struct perf_event_attr attr, __u64 period, enum origin origin,
		bool single_hits)
{
	struct audit *audit = &audits[nr_audits];

	if (nr_audits == ARRAY_SIZE(audits))
		errx(1, "too many CPUs");
	attr.freq = !period;
	attr.sample_period = period ?: 250;
	attr.inherit = !!(target.origins & 1 << INHERITED);
	*audit = (struct audit){
		.name = name,
		.attr = attr,
		.clock = attr.use_clockid ? attr.clockid : CLOCK_DEFAULT,
		.origins = target.origins | 1 << origin | (origin == IN_COUNTER) << IN_NMI,
		.single_hits = single_hits,
	};
	nr_audits += audit_open(audit, target.pid, target.cpu, target.flags);
}

static void add_faults(clockid_t clock, __u64 period)
{
	add("page-faults", source_attr(FAULT, clock), period, IN_TASK, true);
}

static void add_clocks(void)
{
	struct perf_event_attr attr = source_attr(CPU_CLOCK, any_clock());

	add("cpu-clock", attr, 2 * MSEC, IN_IRQ, false);
	attr.config = PERF_COUNT_SW_TASK_CLOCK;
	if (target.cpu < 0 || target.origins & 1 << INHERITED)
		add("task-clock", attr, 0, IN_IRQ, false);
}

static void add_cycles(void)
{
	if (source_exists(CYCLES))
		add("cycles", source_attr(CYCLES, any_clock()), random() % 2 * 2 * MSEC,
		    IN_COUNTER, false);
}

static void open_own(void)
{
	for (int i = 0; i < 4 * NR_CLOCKS; i++)
		add_faults(clocks[i % NR_CLOCKS], 1);
	add_faults(any_clock(), 7);
	add_faults(any_clock(), 0);
	add("sched_stat_runtime", tracepoint_attr("sched/sched_stat_runtime", any_clock()),
	    random() % 2 * MSEC, IN_TASK, false);
	add_cycles();
	add_clocks();
}

static void open_on_cpu(void)
{
	add_faults(any_clock(), 1);
	add_faults(any_clock(), random() % 2 * 3);
	add_cycles();
	add_clocks();
}

/* The host sends x86 some NMIs too; arm64's PMU has pseudo-NMIs. */
static void open_nmi(void)
{
	add_cycles();
	for (size_t i = 0; i < ARRAY_SIZE(clocks) && tracepoint_id(NMI_HANDLER) >= 0; i++)
		add("nmi_handler", tracepoint_attr(NMI_HANDLER, clocks[i]), 1, IN_NMI, true);
	add_clocks();
}

static void on_each_cpu(void (*open)(void))
{
	for (target.cpu = 0; target.cpu < sysconf(_SC_NPROCESSORS_CONF); target.cpu++)
		open();
}

static void fault(int count)
{
	size_t page = getpagesize();
	static char *pages;
	static int next;

	if (!pages)
		pages = mmap(NULL, MAX_FAULTS * page, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
	while (count--) {
		__atomic_load_n(pages + next * page, __ATOMIC_RELAXED);
		next = (next + 1) % MAX_FAULTS;
		if (!next)
			madvise(pages, MAX_FAULTS * page, MADV_DONTNEED);
	}
}

static void nap(void)
{
	sleep_ns(random() % MSEC);
}

/* Each fault has a bracket of its own. */
static void run_own(void)
{
	struct audit *one = &audits[random() % nr_audits];

	for (int i = 0; i < MAX_FAULTS; i++) {
		fault(1);
		audit_samples(audits, nr_audits, false);
		audit_page(&audits[random() % nr_audits]);
	}

	if (random() % 4) {
		nap();
	} else {
		ioctl(one->event.fd, PERF_EVENT_IOC_DISABLE, 0);
		nap();
		ioctl(one->event.fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	audit_page(one);
}

/* For long enough that the task-clocks of two children come to share their moments. */
static void take_turns(int cpu)
{
	move_to_cpu(cpu);
	for (__s64 end = now(CLOCK_MONOTONIC) + 200 * MSEC; now(CLOCK_MONOTONIC) < end;) {
		for (int i = 0; i < 20000; i++)
			asm("");
		sched_yield();
	}
}

static void run_children(void)
{
	bool in_turns = !(random() % 32);
	int cpu = sched_getcpu();

	for (int i = 0; i < 2; i++) {
		int rounds = random() % 8;

		if (fork())
			continue;
		if (in_turns)
			take_turns(cpu);
		while (rounds--) {
			fault(MAX_FAULTS);
			nap();
		}
		_exit(0);
	}
	audit_samples(audits, nr_audits, true);
	while (wait(NULL) > 0)
		;
	sleep_ns(100 * MSEC);
}

static void run_in_and_out_of_cgroup(void)
{
	if (!write_text(random() % 4 ? CGROUP "/cgroup.procs" : CGROUPS "/cgroup.procs", "0"))
		err(1, "cgroup.procs");
	for (int i = 0; i < 4; i++) {
		fault(MAX_FAULTS);
		nap();
	}
	sleep_ns(50 * MSEC);
}

static void run_idle(void)
{
	sleep_ns(20 * MSEC);
}

typedef void (*run_fn)(void);

/* Return what makes the events fire. */
static run_fn open_events(int worker)
{
	target = (typeof(target)){ .cpu = -1 };

	switch (worker) {
	case 0:
		target.origins = 1 << INHERITED;
		on_each_cpu(open_on_cpu);
		return run_children;
	case 1:
		mkdir(CGROUPS, 0700);
		mount("cgroup", CGROUPS, "cgroup", 0, "perf_event");
		mkdir(CGROUP, 0700);
		target.pid = open(CGROUP, O_RDONLY);
		target.flags = PERF_FLAG_PID_CGROUP;
		target.origins = 1 << IN_CGROUP;
		on_each_cpu(open_on_cpu);
		close(target.pid);
		return run_in_and_out_of_cgroup;
	case 2:
		target.pid = -1;
		on_each_cpu(open_nmi);
		return run_idle;
	default:
		open_own();
		return run_own;
	}
}

void work(int worker)
{
	while (!LOAD(shared->stop)) {
		run_fn run = open_events(worker);

		for (int rounds = 1 + random() % 40; rounds && !LOAD(shared->stop); rounds--) {
			run();
			audit_samples(audits, nr_audits, true);
		}
		while (nr_audits)
			event_close(&audits[--nr_audits].event);
	}
}
