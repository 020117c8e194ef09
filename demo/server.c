// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in for a server. It works through three requests, each in a function
 * of its own, and logs their start and end in wall-clock and monotonic time.
 */
#include <stdio.h>
#include <time.h>

static void log_line(const char *what, const char *request)
{
	struct timespec real, mono;
	char date[32];

	clock_gettime(CLOCK_REALTIME, &real);
	clock_gettime(CLOCK_MONOTONIC, &mono);
	strftime(date, sizeof(date), "%FT%T", gmtime(&real.tv_sec));
	printf("%s.%06ldZ %ld.%06ld %s %s\n", date, real.tv_nsec / 1000,
	       mono.tv_sec, mono.tv_nsec / 1000, what, request);
}

#define HANDLER(name, rounds)						\
	static __attribute__((noinline)) void handle_##name(void)	\
	{								\
		for (long i = 0; i < (rounds); i++)			\
			asm volatile("");				\
	}

HANDLER(login, 10000000)
HANDLER(search, 40000000)
HANDLER(logout, 5000000)

static void serve(const char *request, void (*handler)(void))
{
	log_line("start", request);
	handler();
	log_line("end", request);
}

int main(void)
{
	serve("/login", handle_login);
	serve("/search", handle_search);
	serve("/logout", handle_logout);
	return 0;
}
