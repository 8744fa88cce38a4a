/*
 * lives STEP...: a JIT whose code is always at one address. Each step is one of
 *
 *	name=TEXT	empties /tmp/perf-PID.map, names the code so, and closes the map
 *	spin=MS		runs the code
 *	until=FILE	prints its pid, and runs the code until that file exists
 *	unlink		removes the map
 *	exec		sleeps for a moment, and takes the other steps as a new program
 */
#include "tests/workloads/countdown.h"
#include "tests/workloads/spin.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ADDRESS = 0x50000000, ROUNDS = 100000, MOMENT_MICROSECONDS = 100000 };

static void write_map(const char *path, const char *name)
{
	FILE *map = fopen(path, "we");

	if (!map || fprintf(map, "%x %zx %s\n", ADDRESS, sizeof(countdown), name) < 0 ||
	    fclose(map))
		err(EXIT_FAILURE, "%s", path);
}

static void spin(char *code, uint64_t milliseconds)
{
	for (const uint64_t end = cpu_time_ms() + milliseconds; cpu_time_ms() < end;)
		((void (*)(long))code)(ROUNDS);
}

int main(int argc, char **argv)
{
	char *code = mmap((void *)ADDRESS, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	memcpy(code, countdown, sizeof(countdown));
	__builtin___clear_cache(code, code + sizeof(countdown));
	for (int i = 1; i < argc; i++) {
		const char *value = strchrnul(argv[i], '=') + 1;

		if (argv[i][0] == 'n') {
			write_map(path, value);
		} else if (argv[i][0] == 's') {
			spin(code, strtoull(value, NULL, 10));
		} else if (strcmp(argv[i], "unlink") == 0) {
			unlink(path);
		} else if (strcmp(argv[i], "exec") == 0) {
			usleep(MOMENT_MICROSECONDS);
			execv("/proc/self/exe", argv + i);
		} else {
			dprintf(STDOUT_FILENO, "%d\n", getpid());
			while (access(value, F_OK) < 0)
				spin(code, 1);
		}
	}
	return 0;
}
