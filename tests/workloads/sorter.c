/* sorter ROUNDS: a fixed amount of work, whose time is as the machine makes it. */
#include <stdint.h>
#include <stdlib.h>

enum { COUNT = 20000 };

static int compare(const void *left, const void *right)
{
	return (*(const uint32_t *)left > *(const uint32_t *)right) -
	       (*(const uint32_t *)left < *(const uint32_t *)right);
}

int main(int argc, char **argv)
{
	static uint32_t numbers[COUNT];
	uint32_t state = 1;

	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 0; left--) {
		for (size_t i = 0; i < COUNT; i++)
			numbers[i] = state = state * 1664525 + 1013904223;
		qsort(numbers, COUNT, sizeof(*numbers), compare);
	}
	return 0;
}
