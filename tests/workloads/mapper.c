/*
 * mapper MAPPINGS CHILDREN SECONDS: makes that many mappings of code, and then children that map
 * one more page and sleep. With 0 seconds they run one after another.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Neighbours differ in their permissions, so that the kernel does not merge them. */
static void map_code(long number)
{
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC | (number % 2 ? PROT_WRITE : 0),
		 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(EXIT_FAILURE, "usage: mapper MAPPINGS CHILDREN SECONDS");

	const unsigned int seconds = strtoul(argv[3], NULL, 10);

	for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
		map_code(left);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		if (fork() == 0) {
			map_code(0);
			_exit(seconds ? (int)sleep(seconds) : 0);
		}
		if (!seconds)
			wait(NULL);
	}
	while (wait(NULL) > 0)
		continue;
	return 0;
}
