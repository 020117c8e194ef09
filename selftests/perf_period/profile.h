/* SPDX-License-Identifier: GPL-2.0 */
/* Code in five phases, and what the samples of a clock event say about them. */
#ifndef PROFILE_H
#define PROFILE_H

#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "../kselftest_harness.h"
#include "sampler.h"
#include "source.h"

#define PHASES	5

/* Each has a section of its own, so that the linker tells where it ends. */
#define PHASE(name)									\
	extern char __start_in_##name[], __stop_in_##name[];				\
	static __attribute__((__noinline__, __section__("in_" #name))) void name(long turns) \
	{										\
		while (turns--)								\
			asm volatile("");						\
	}

PHASE(phase_0)
PHASE(phase_1)
PHASE(phase_2)
PHASE(phase_3)
PHASE(phase_4)

#define PHASE_CODE(name)	{ name, __start_in_##name, __stop_in_##name }

static const struct {
	void (*run)(long turns);
	const char *start, *end;
} phases[PHASES] = {
	PHASE_CODE(phase_0), PHASE_CODE(phase_1), PHASE_CODE(phase_2), PHASE_CODE(phase_3),
	PHASE_CODE(phase_4),
};

/* How many turns of a phase's loop take @ns. */
static inline long turns_in(__u64 ns)
{
	const long turns = 20000;
	__u64 least = ~0ULL;

	for (int i = 0; i < 5; i++) {
		__u64 start = now_ns(), time;

		phase_0(turns);
		time = now_ns() - start;
		least = time < least ? time : least;
	}
	return turns * ns / least + 1;
}

enum { BY_NUMBER, BY_PERIOD, BY_COUNT, WEIGHTS };

static const char *const weight_names[WEIGHTS] = { "number", "period", "difference of counts" };

struct profile {
	struct sampler sampler;
	__u64 mean;
	__u64 phases[WEIGHTS][PHASES], total[WEIGHTS];
	__u64 shortest, longest;
	unsigned int late;
};

static inline struct perf_event_attr clock_attr(__u64 config, bool freq, __u64 mean)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = config,
		.disabled = 1,
		.freq = freq,
		.sample_period = freq ? SEC / mean : mean,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD,
	};
}

/* Start to sample @pid, or with -1 all of this CPU. */
static inline void profile_open(struct profile *profile, struct perf_event_attr attr, pid_t pid)
{
	*profile = (struct profile){
		.mean = attr.freq ? SEC / attr.sample_freq : attr.sample_period,
		.shortest = ~0ULL,
	};
	if (!move_to_cpu(sched_getcpu()) ||
	    !sampler_open(&profile->sampler, &attr, pid, pid < 0 ? sched_getcpu() : -1, -1) ||
	    ioctl(profile->sampler.fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "cannot sample");
}

/* Stop the event, add up its samples, and return its count. */
static inline __u64 profile_stop(struct profile *profile)
{
	struct record record;

	ioctl(profile->sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	while (sampler_next(&profile->sampler, &record)) {
		__u64 weights[] = { 1, record.period, record.count - profile->total[BY_COUNT] };
		const char *ip = (const char *)(uintptr_t)record.ip;

		if (record.type != PERF_RECORD_SAMPLE)
			continue;

		profile->late += record.period >= 2 * profile->mean;
		profile->shortest = MIN(profile->shortest, record.period);
		profile->longest = MAX(profile->longest, record.period);
		for (int by = 0; by < WEIGHTS; by++) {
			profile->total[by] += weights[by];
			for (int i = 0; i < PHASES; i++) {
				if (ip >= phases[i].start && ip < phases[i].end)
					profile->phases[by][i] += weights[by];
			}
		}
	}
	if (!sampler_read(&profile->sampler, &record))
		err(1, "read");
	return record.count;
}

static inline __u64 in_phases(const struct profile *profile, int by)
{
	__u64 sum = 0;

	for (int i = 0; i < PHASES; i++)
		sum += profile->phases[by][i];
	return sum;
}

/* Each phase must have 20% of what all five have, within 5 points, however it is weighed. */
static inline void expect_equal_phases(struct __test_metadata *_metadata,
				       const struct profile *profile)
{
	for (int by = 0; by < WEIGHTS; by++) {
		__u64 least = ~0ULL, most = 0, all = in_phases(profile, by);

		ASSERT_GT(all, 0);
		for (int i = 0; i < PHASES; i++) {
			least = MIN(least, 1000 * profile->phases[by][i] / all);
			most = MAX(most, 1000 * profile->phases[by][i] / all);
		}
		TH_LOG("by %s, phases of 20%% read %.1f%% to %.1f%%", weight_names[by],
		       least / 10.0, most / 10.0);
		EXPECT_GE(least, 150);
		EXPECT_LE(most, 250);
	}
}

/* The periods must add up to @time, but for an unfinished one, and their number within 1%. */
static inline void expect_covers(struct __test_metadata *_metadata, const struct profile *profile,
				 __u64 time)
{
	__s64 samples = profile->total[BY_NUMBER], wanted = time / profile->mean;

	TH_LOG("%lld samples of %lld, whose periods are %.1f%% of the time that it ran", samples,
	       wanted, 100.0 * profile->total[BY_PERIOD] / time);
	EXPECT_LE(profile->total[BY_PERIOD], time);
	EXPECT_GE(profile->total[BY_PERIOD] + 2 * profile->mean, time);
	EXPECT_LE(llabs(samples - wanted), wanted / 100);
}

/* The phases took @ns of the @time that the event ran. */
static inline void expect_share(struct __test_metadata *_metadata, const struct profile *profile,
				int by, __u64 ns, __u64 time)
{
	int sampled = 100 * in_phases(profile, by) / profile->total[by], timed = 100 * ns / time;

	TH_LOG("by %s, code that took %d%% reads %d%%", weight_names[by], timed, sampled);
	EXPECT_LE(abs(sampled - timed), 5);
}

/* Run each phase once, and return how long that took. */
static inline __u64 run_phases(long turns)
{
	__u64 start = now_ns();

	for (int i = 0; i < PHASES; i++)
		phases[i].run(turns);
	return now_ns() - start;
}

#endif /* PROFILE_H */
