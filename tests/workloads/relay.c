/*
 * relay ROUNDS STEPS: two threads take turns to count so many steps, and hand over through
 * semaphores. Prints the seconds that it took, and the switches of both.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

static sem_t turns[2];
static long rounds, steps;

__attribute__((noinline)) static void take_turn(int side)
{
	sem_wait(&turns[side]);
	for (volatile long step = 0; step < steps; step++)
		continue;
	sem_post(&turns[!side]);
	__asm__ volatile("");
}

static void *run(void *is_second)
{
	for (long round = 0; round < rounds; round++)
		take_turn(is_second != NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	struct timespec start, end;
	struct rusage usage;
	pthread_t second;

	if (argc != 3)
		return 2;
	rounds = strtol(argv[1], NULL, 10);
	steps = strtol(argv[2], NULL, 10);
	sem_init(&turns[0], 0, 1);
	sem_init(&turns[1], 0, 0);
	clock_gettime(CLOCK_MONOTONIC, &start);
	pthread_create(&second, NULL, run, turns);
	run(NULL);
	pthread_join(second, NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	getrusage(RUSAGE_SELF, &usage);
	printf("%.6f %ld\n",
	       (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9,
	       usage.ru_nvcsw + usage.ru_nivcsw);
	return 0;
}
