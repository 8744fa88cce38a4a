/*
 * Calls whose counts and durations are known.
 *
 *	calls many N	N system calls that do next to nothing; prints the seconds that they took
 *	calls planted	serve() takes 1 ms 96 times, and 20 ms 4 times
 *	calls jumps	descend() recurses 100 deep; leave() is left by longjmp 5 times of 10
 *	calls mixed	threads, a loopback server, a signal that restarts a read, and an exec
 *	calls stuck	reads a pipe that stays empty
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

struct request {
	int number;
	const char *path;
};

static volatile long g_served;
static jmp_buf way_out;
static int ends[2];

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

KEPT static void spin(double length)
{
	for (const double end = seconds() + length; seconds() < end;)
		continue;
}

KEPT static int serve(const struct request *request, int milliseconds)
{
	spin(milliseconds / 1e3);
	g_served = request->number; /* the line of the store */
	return *request->path ? request->number : -1;
}

static void plant(void)
{
	for (int i = 0; i < 100; i++)
		serve(&(struct request){ i, "/index" }, i % 25 ? 1 : 20);
}

KEPT static int descend(int depth)
{
	const int below = depth > 1 ? descend(depth - 1) : 0;

	g_served = below;
	return below + 1;
}

KEPT static void leave(int abruptly)
{
	if (abruptly)
		longjmp(way_out, 1);
}

static void jump(void)
{
	descend(100);
	for (volatile int i = 0; i < 10; i++) {
		if (!setjmp(way_out))
			leave(i % 2);
		else
			usleep(100000);
	}
}

static void *answer(void *listener)
{
	const int peer = accept(*(const int *)listener, NULL, NULL);
	char question[16];

	if (read(peer, question, sizeof(question)) > 0)
		(void)!write(peer, "secret", 6);
	close(peer);
	return NULL;
}

static void feed(int signal)
{
	(void)!write(ends[1], &signal, 1);
}

static void mix(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	char text[16];
	pthread_t server;

	if (bind(listener, &address, sizeof(address)) || listen(listener, 1) || pipe(ends) ||
	    getsockname(listener, &address, &(socklen_t){ sizeof(address) }) ||
	    pthread_create(&server, NULL, answer, &listener) ||
	    connect(client, &address, sizeof(address)) || write(client, "secret", 6) < 0 ||
	    read(client, text, sizeof(text)) < 0)
		exit(1);
	pthread_join(server, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = feed, .sa_flags = SA_RESTART }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { 0, 200000 } }, NULL);
	if (read(ends[0], text, 1) != 1 || open("no \"such\"\033file", O_RDONLY) >= 0)
		exit(1);
	execl("/no/such/program", "first", "second word", NULL);
	execl("/bin/true", "true", "an argument", NULL);
}

static void call_often(long count)
{
	const int zero = open("/dev/zero", O_RDONLY);
	const double start = seconds();
	char byte = 0;

	while (count-- > 0 && read(zero, &byte, 1) == 1)
		continue;
	printf("%f\n", seconds() - start);
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";

	if (strcmp(kind, "many") == 0 && argc > 2)
		call_often(strtol(argv[2], NULL, 10));
	else if (strcmp(kind, "planted") == 0)
		plant();
	else if (strcmp(kind, "jumps") == 0)
		jump();
	else if (strcmp(kind, "mixed") == 0)
		mix();
	else if (strcmp(kind, "stuck") != 0 || pipe(ends) || read(ends[0], ends, 1))
		return 2;
	return 0;
}
