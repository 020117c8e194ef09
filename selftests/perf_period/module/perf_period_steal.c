// SPDX-License-Identifier: GPL-2.0
/*
 * A steal clock for a kernel that has none. Writing a number to the parameter
 * "steal" takes the CPU away for so many microseconds; "jump" only moves the clock.
 *
 * Modules are not meant to do this, so the loader has to pass in the addresses of
 * paravirt_steal_enabled, and of the key and the trampoline of pv_steal_clock.
 */

#include <linux/delay.h>
#include <linux/irqflags.h>
#include <linux/jump_label.h>
#include <linux/kernel_stat.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/static_call.h>
#include <linux/timekeeping.h>

static unsigned long enabled, key, trampoline;
module_param(enabled, ulong, 0);
module_param(key, ulong, 0);
module_param(trampoline, ulong, 0);

static DEFINE_PER_CPU(u64, stolen);
static void *old_clock;

static u64 steal_clock(int cpu)
{
	return per_cpu(stolen, cpu);
}

static int set_steal(const char *text, const struct kernel_param *param)
{
	bool stalls = strcmp(param->name, "jump");
	unsigned int usecs;
	u64 time, start;

	if (kstrtouint(text, 0, &usecs))
		return -EINVAL;
	time = (u64)usecs * NSEC_PER_USEC;

	guard(irqsave)();
	for (start = ktime_get_ns(); stalls && ktime_get_ns() - start < time;)
		udelay(1);
	__this_cpu_add(stolen, time);
	return 0;
}

static const struct kernel_param_ops steal_ops = { .set = set_steal };
module_param_cb(steal, &steal_ops, NULL, 0200);
module_param_cb(jump, &steal_ops, NULL, 0200);

static int __init steal_init(void)
{
	struct static_call_key *call = (void *)key;
	int cpu;

	if (!enabled || !key || static_key_enabled((struct static_key *)enabled))
		return -EINVAL;

	/* The scheduler remembers how far the clock had got when this was last loaded. */
	for_each_possible_cpu(cpu)
		per_cpu(stolen, cpu) = kcpustat_cpu(cpu).cpustat[CPUTIME_STEAL];

	old_clock = call->func;
	__static_call_update(call, (void *)trampoline, steal_clock);
	static_key_slow_inc((void *)enabled);
	return 0;
}
module_init(steal_init);

static void __exit steal_exit(void)
{
	static_key_slow_dec((void *)enabled);
	synchronize_rcu();
	__static_call_update((void *)key, (void *)trampoline, old_clock);
	synchronize_rcu();
}
module_exit(steal_exit);

MODULE_DESCRIPTION("Test steal clock");
MODULE_LICENSE("GPL");
