# SPDX-License-Identifier: GPL-2.0
# The programs behind "make bench", "make bench-perf", "make stress",
# "make compare", "make test-hosts" and "make test-upstream". O is for the output.

HELPERS := ../selftests/perf_clock
CFLAGS := -O2 -Wall -Werror -D_GNU_SOURCE -I $(HELPERS)
PROGRAMS := $(addprefix $(O)/,client compare cost faults ntp-server requests stress turns workload)

all: $(PROGRAMS)
	cp compare/*.sh clients/*.sh $(O)

$(O)/client: $(filter-out %/workload.c,$(wildcard clients/*.[ch]))
$(O)/compare: compare/kernel.c
$(O)/cost: cost.c
$(O)/faults: faults.c
$(O)/ntp-server: ntp-server.c
$(O)/requests: requests.c
$(O)/stress: $(wildcard stress/*)
$(O)/turns: turns.c $(addprefix $(HELPERS)/../perf_period/,turns.c turns.h)
$(O)/workload: $(addprefix clients/,work.c work.h workload.c)

$(addprefix $(O)/,compare cost stress): $(addprefix $(HELPERS)/,clocks.c event.c page.c)

$(PROGRAMS): $(wildcard $(HELPERS)/*.h $(HELPERS)/../perf_common/*.h)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^)
