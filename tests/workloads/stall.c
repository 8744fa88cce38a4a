/*
 * stall [SECONDS]: three workers serve requests from a cache, which a janitor locks for 200 ms of
 * each second, from 600 ms on.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STEP static __attribute__((noinline))

enum { WORKERS = 3 };

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int is_over;

static inline __attribute__((always_inline)) void work(int rounds)
{
	for (volatile int left = rounds; left; left--)
		continue;
}

static uint64_t now_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000ULL + time.tv_nsec / 1000000;
}

STEP void parse_request(void)
{
	work(1500000);
}

STEP void look_up(void)
{
	pthread_mutex_lock(&cache_lock);
	work(1000);
	pthread_mutex_unlock(&cache_lock);
}

STEP void render_reply(void)
{
	work(3000000);
}

STEP void handle_request(void)
{
	parse_request();
	look_up();
	render_reply();
}

static void *serve(void *name)
{
	pthread_setname_np(pthread_self(), name);
	while (!is_over) {
		handle_request();
		usleep(4000);
	}
	return NULL;
}

STEP void compact_cache(void)
{
	pthread_mutex_lock(&cache_lock);
	for (const uint64_t end = now_ms() + 200; now_ms() < end;)
		work(100000);
	pthread_mutex_unlock(&cache_lock);
}

int main(int argc, char **argv)
{
	pthread_t workers[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		pthread_create(&workers[i], NULL, serve, "worker");
	pthread_setname_np(pthread_self(), "janitor");
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 0; left--) {
		usleep(600000);
		compact_cache();
		usleep(200000);
	}
	is_over = 1;
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	return 0;
}
