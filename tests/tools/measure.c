/*
 * measure RUNS COMMAND...: runs a command with its output discarded, and prints the median wall
 * time and CPU time in seconds and the peak resident memory in MB.
 */
#include "util/base/clock.h"
#include "util/base/vector.h"

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

static struct rusage run_once(char **argv)
{
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	pid_t pid = 0;
	int status = 0;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	if (posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) ||
	    wait4(pid, &status, 0, &usage) < 0 || status)
		errx(EXIT_FAILURE, "'%s' failed with wait status %#x", argv[0], status);
	posix_spawn_file_actions_destroy(&actions);
	return usage;
}

static int compare_u64(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static double median_seconds(struct u64_vector *times)
{
	const size_t middle = times->count / 2;

	vector__sort(times, compare_u64);
	return (double)times->items[middle] / NSEC_PER_SEC;
}

int main(int argc, char **argv)
{
	AUTO_VECTOR struct u64_vector wall = {};
	AUTO_VECTOR struct u64_vector cpu = {};
	long runs = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
	long peak_kb = 0;

	if (runs < 1)
		errx(EXIT_FAILURE, "usage: measure RUNS COMMAND...");
	while (runs--) {
		const uint64_t start = clock__now();
		const struct rusage usage = run_once(argv + 2);

		vector__push(&wall, clock__now() - start);
		vector__push(&cpu, nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
		peak_kb = MAX(peak_kb, usage.ru_maxrss);
	}
	printf("%.4f %.4f %.1f\n", median_seconds(&wall), median_seconds(&cpu), peak_kb / 1024.0);
	return 0;
}
