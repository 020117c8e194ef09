# SPDX-License-Identifier: GPL-2.0
# Optimised, the harness of older kernels skips the teardown after a failed ASSERT.
CFLAGS += -O0 -Wall $(KHDR_INCLUDES)

TEST_GEN_PROGS := clock_test matrix_test random_test settle_test swevent_test
LOCAL_HDRS += ledger.h sampler.h session.h source.h variants.h

include ../lib.mk

$(TEST_GEN_PROGS): ledger.c sampler.c session.c source.c
