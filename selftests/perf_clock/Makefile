# SPDX-License-Identifier: GPL-2.0
# Optimised, the harness of older kernels skips the teardown after a failed ASSERT.
CFLAGS += -O0 -Wall $(KHDR_INCLUDES)

TEST_GEN_PROGS := aux_test boot_test cgroup_test count_test page_test stamp_test suspend_test
LOCAL_HDRS += clocks.h event.h page.h variants.h

# aux_test needs a PMU with an AUX area, and skips without this module.
KDIR ?= /lib/modules/$(shell uname -r)/build
ifneq ($(wildcard $(KDIR)/Module.symvers),)
TEST_GEN_FILES := perf_clock_aux.ko
endif
EXTRA_CLEAN = $(OUTPUT)/module.build

include ../lib.mk

$(TEST_GEN_PROGS): clocks.c event.c page.c

$(OUTPUT)/perf_clock_aux.ko: module/Kbuild module/perf_clock_aux.c $(KDIR)/Module.symvers
	mkdir -p $(OUTPUT)/module.build
	cp module/Kbuild module/perf_clock_aux.c $(OUTPUT)/module.build
	env -u MAKEFLAGS -u O -u KBUILD_OUTPUT $(MAKE) -C $(KDIR) M=$(abspath $(OUTPUT))/module.build modules
	cp $(OUTPUT)/module.build/perf_clock_aux.ko $@
