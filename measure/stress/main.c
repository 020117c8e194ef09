// SPDX-License-Identifier: GPL-2.0
/* stress SEED SAMPLES: check that many samples while the clocks are disturbed; print TAP. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

struct shared *shared;

static const char *const checks[NR_CHECKS] = {
	[STAMP] = "stamps_within_bound", [PAGE] = "page_within_bound",
	[CAPABILITY] = "capability_follows_clocksource", [DECREASE] = "nothing_decreases",
	[WRAP] = "nothing_wraps", [PERIOD] = "periods_charged_once",
};

static const char *const origins[NR_ORIGINS] = {
	[IN_TASK] = "task", [IN_IRQ] = "interrupt", [IN_NMI] = "nmi", [IN_COUNTER] = "counter",
	[INHERITED] = "inherited", [IN_CGROUP] = "cgroup", [SHORT_TASK] = "short_task",
};

static const char *const actions[NR_ACTIONS] = {
	[SLEW] = "slew", [TICK_LENGTH] = "adj_tick", [STEP] = "step", [THROTTLE] = "throttle",
	[CLOCKSOURCE] = "clocksource", [HOTPLUG] = "hotplug", [TRACER] = "function_tracer",
	[SUSPEND] = "suspend",
};

static int nr_cases, nr_failed;

static void verdict(bool ok, const char *group, const char *name, const char *suffix)
{
	printf("%sok %d %s.%s%s\n", ok ? "" : "not ", ++nr_cases, group, name, suffix);
	nr_failed += !ok;
}

/* A check that never ran, or a disturbance that never happened, proves nothing. */
static void report(void)
{
	printf("# %llu samples, %llu times throttled\n", shared->samples, shared->throttles);
	printf("# %llu pages were stale while the kernel held the tick back\n",
	       shared->without_ticks);
	for (int i = 0; i < NR_CHECKS; i++) {
		struct tally *tally = &shared->tallies[i];

		printf("# %s: %llu checked, %llu failed", checks[i], tally->checked, tally->failed);
		if (i == STAMP || i == PAGE)
			printf("; %llu outside the bracket but within the bound, by up to %lld ns",
			       tally->tolerated, tally->worst);
		printf("\n");
		verdict(tally->checked && !tally->failed, "check", checks[i], "");
	}
	for (int i = 0; i < NR_ORIGINS; i++) {
		printf("# %s: %llu samples\n", origins[i], shared->origins[i]);
		if (i == IN_COUNTER && !source_exists(CYCLES))
			verdict(true, "sampled", origins[i], " # SKIP not on this machine");
		else
			verdict(shared->origins[i], "sampled", origins[i], "");
	}
	for (int i = 0; i < NR_ACTIONS; i++) {
		printf("# %s: %llu times\n", actions[i], shared->actions[i]);
		if (!chaos_supports(i))
			verdict(true, "did", actions[i], " # SKIP not on this machine");
		else
			verdict(shared->actions[i] && (i != THROTTLE || shared->throttles), "did",
				actions[i], "");
	}
	printf("1..%d\n", nr_cases);
}

int main(int argc, char **argv)
{
	unsigned int seed;
	__u64 samples;
	int status;

	if (argc != 3)
		errx(1, "usage: stress SEED SAMPLES");
	seed = strtoul(argv[1], NULL, 10);
	samples = strtoull(argv[2], NULL, 10);
	if (!may_set_clock())
		errx(1, "this wrecks the machine's time, and needs PERF_TEST_SET_CLOCK=1");

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
	if (shared == MAP_FAILED)
		err(1, "mmap");
	setlinebuf(stdout);
	printf("# seed %u\n", seed);
	drive_clocks_apart();

	for (int worker = 0; worker <= NR_WORKERS; worker++) {
		if (fork())
			continue;
		srandom(seed * (NR_WORKERS + 1) + worker + 1);
		if (worker < NR_WORKERS)
			work(worker);
		else
			work_briefly();
		return 0;
	}

	srandom(seed * (NR_WORKERS + 1));
	chaos_nmis(true);
	do {
		chaos_round();
		if (waitpid(-1, &status, WNOHANG))
			errx(1, "a worker has ended early, with status %#x", status);
		printf("# %llu samples so far\n", LOAD(shared->samples));
	} while (LOAD(shared->samples) < samples);

	chaos_nmis(false);
	__atomic_store_n(&shared->stop, true, __ATOMIC_RELEASE);
	while (wait(&status) > 0) {
		if (status)
			errx(1, "a worker has ended with status %#x", status);
	}
	report();
	return !!nr_failed;
}
