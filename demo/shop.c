// SPDX-License-Identifier: GPL-2.0
/*
 * shop WORKERS REQUESTS: a stand-in for a server whose workers share a lock. Each
 * serves so many requests, and logs "$end $seconds $tid $uri". At one request in
 * twenty of the first worker, another thread takes the lock to rebuild an index.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define PAUSE_US	5000

static pthread_mutex_t catalog = PTHREAD_MUTEX_INITIALIZER;
static sem_t stale, locked;
static int nr_requests;

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

#define WORK(name, seconds, rounds)					\
	static __attribute__((noinline)) void name(void)		\
	{								\
		double end = now(CLOCK_THREAD_CPUTIME_ID) + (seconds);	\
									\
		while (now(CLOCK_THREAD_CPUTIME_ID) < end)		\
			for (int i = 0; i < (rounds); i++)		\
				asm volatile("");			\
	}

WORK(look_up_price, 0.00002, 10000)
WORK(rebuild_index, 0.1, 1000000)

static void *index_catalog(void *arg)
{
	pthread_setname_np(pthread_self(), "indexer");
	while (!sem_wait(&stale)) {
		pthread_mutex_lock(&catalog);
		sem_post(&locked);
		rebuild_index();
		pthread_mutex_unlock(&catalog);
	}
	return arg;
}

static __attribute__((noinline)) void show_cart(void)
{
	double start = now(CLOCK_REALTIME), end;

	pthread_mutex_lock(&catalog);
	look_up_price();
	pthread_mutex_unlock(&catalog);

	end = now(CLOCK_REALTIME);
	printf("%.6f %.6f %d /cart\n", end, end - start, gettid());
}

static void *serve(void *is_first)
{
	pthread_setname_np(pthread_self(), "worker");
	for (int i = 0; i < nr_requests; i++) {
		if (is_first && i % 20 == 10) {
			sem_post(&stale);
			sem_wait(&locked);
		}
		show_cart();
		usleep(PAUSE_US);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int nr_workers = argc == 3 ? atoi(argv[1]) : 0;
	pthread_t *threads = calloc(nr_workers + 1, sizeof(*threads));

	if (nr_workers < 1 || !threads)
		errx(2, "usage: shop WORKERS REQUESTS");

	nr_requests = atoi(argv[2]);
	sem_init(&stale, 0, 0);
	sem_init(&locked, 0, 0);
	for (int i = 0; i <= nr_workers; i++) {
		if (pthread_create(&threads[i], NULL, i ? serve : index_catalog,
				   i == 1 ? argv : NULL))
			errx(1, "cannot start a thread");
	}
	for (int i = 1; i <= nr_workers; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
