# SPDX-License-Identifier: GPL-2.0
# The programs behind "make bench", "make stress" and "make compare". O is for the output.

HELPERS := ../selftests/perf_clock
CFLAGS := -O2 -Wall -Werror -D_GNU_SOURCE -I $(HELPERS)
PROGRAMS := $(addprefix $(O)/,compare cost stress)

all: $(PROGRAMS)
	cp compare/tools.sh $(O)

$(O)/compare: compare/kernel.c
$(O)/cost: cost.c
$(O)/stress: $(wildcard stress/*)

$(PROGRAMS): $(wildcard $(HELPERS)/*.h) $(addprefix $(HELPERS)/,clocks.c event.c page.c)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^)
