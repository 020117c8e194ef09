// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU that has an AUX area and traces nothing, for testing which clock the
 * events around a hardware tracer get.
 */

#include <linux/module.h>
#include <linux/perf_event.h>

static int aux_event_init(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static int aux_add(struct perf_event *event, int flags)
{
	return 0;
}

static void aux_nop(struct perf_event *event, int flags)
{
}

static void aux_read(struct perf_event *event)
{
}

static void *aux_setup(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	return pages;
}

static void aux_free(void *pages)
{
}

static struct pmu aux_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_sw_context,
	.capabilities	= PERF_PMU_CAP_ITRACE,
	.event_init	= aux_event_init,
	.add		= aux_add,
	.del		= aux_nop,
	.start		= aux_nop,
	.stop		= aux_nop,
	.read		= aux_read,
	.setup_aux	= aux_setup,
	.free_aux	= aux_free,
};

static int __init aux_init(void)
{
	return perf_pmu_register(&aux_pmu, KBUILD_MODNAME, -1);
}
module_init(aux_init);

static void __exit aux_exit(void)
{
	perf_pmu_unregister(&aux_pmu);
}
module_exit(aux_exit);

MODULE_DESCRIPTION("Test PMU with an AUX area");
MODULE_LICENSE("GPL");
