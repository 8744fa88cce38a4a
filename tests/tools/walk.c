/* walk FILE: the floor of any analysis. Counts the samples of a file-mode recording. */
#include "util/base/cursor.h"
#include "util/data/format.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const int fd = argc == 2 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
	const off_t size = lseek(fd, 0, SEEK_END);
	const uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	uint64_t samples = 0;

	if (bytes == MAP_FAILED || size < (off_t)sizeof(struct file_header))
		errx(EXIT_FAILURE, "usage: walk FILE");

	const struct file_header *header = (const struct file_header *)bytes;
	struct cursor file = cursor__over(bytes, size);

	cursor__bytes(&file, header->data.offset);
	for (struct cursor data = cursor__slice(&file, header->data.size); cursor__left(&data);) {
		samples += cursor__u32(&data) == PERF_RECORD_SAMPLE;
		cursor__u16(&data);
		cursor__bytes(&data, cursor__u16(&data) - sizeof(struct perf_event_header));
	}
	printf("%" PRIu64 "\n", samples);
	return 0;
}
