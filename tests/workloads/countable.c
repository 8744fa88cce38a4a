/*
 * countable CALLS FAULTS WRITES [control]: calls getppid(), takes page faults, and writes to the
 * address 0x10000000, each so many times. With "control" it first warms up, and then brackets the
 * work with commands to descriptor 8, whose answers it reads from 9.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMMAND_FD = 8, ACK_FD = 9 };

static void work(volatile char *page, long calls, long faults, long writes)
{
	for (long i = 0; i < calls; i++)
		getppid();
	for (long i = 0; i < faults; i++) {
		madvise((void *)page, 1, MADV_DONTNEED);
		page[64] = 1;
	}
	for (long i = 0; i < writes; i++)
		page[0] = 1;
}

static void command(const char *line)
{
	char answer[8];

	if (write(COMMAND_FD, line, strlen(line)) < 0 || read(ACK_FD, answer, sizeof(answer)) < 0)
		err(EXIT_FAILURE, "control");
}

int main(int argc, char **argv)
{
	char *page = mmap((void *)0x10000000, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (argc < 4 || page == MAP_FAILED)
		errx(EXIT_FAILURE, "usage: countable CALLS FAULTS WRITES [control]");

	const long calls = strtol(argv[1], NULL, 10);
	const long faults = strtol(argv[2], NULL, 10);
	const long writes = strtol(argv[3], NULL, 10);

	if (argc > 4) {
		work(page, 1, 1, 1);
		command("ping\n");
		command("enable\n");
	}
	work(page, calls, faults, writes);
	if (argc > 4) {
		command("disable\n");
		work(page, 1, 1, 1);
	}
	return 0;
}
