#include "util/event/ring.h"

#include "util/event/evsel.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/* An event on our own process needs no privilege, and never hangs up as one on a target does. */
static int open_owner(int cpu, const struct ring_options *options)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.watermark = 1,
		.wakeup_watermark = options->wake_size,
		.use_clockid = options->use_clock,
		.clockid = options->use_clock ? options->clock : 0,
	};

	return perf_event_open(&attr, getpid(), cpu, -1, 0);
}

struct error *ring__init(struct ring *ring, int cpu, const struct ring_options *options)
{
	const int fd = open_owner(cpu, options);

	if (fd < 0)
		return error__errno(errno, "cannot open the ring of CPU %d", cpu);

	uint8_t *memory = mmap(NULL, getpagesize() + options->size, PROT_READ | PROT_WRITE,
			       MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED) {
		struct error *error = error__errno(errno, "cannot map the ring of CPU %d", cpu);

		close(fd);
		return error;
	}
	*ring = (struct ring){ fd, cpu, (void *)memory, memory + getpagesize(), options->size };
	return NULL;
}

void ring__deinit(struct ring *ring)
{
	munmap(ring->control, getpagesize() + ring->size);
	close(ring->fd);
}

struct error *ring__connect(const struct ring *ring, int event_fd)
{
	if (ioctl(event_fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
		return error__errno(errno, "cannot connect it to the ring of CPU %d", ring->cpu);
	return NULL;
}

void ring__copy(const struct ring *ring, uint64_t position, size_t size, uint8_t *into)
{
	const size_t offset = position & (ring->size - 1);
	const size_t first = MIN(size, ring->size - offset);

	memcpy(into, ring->data + offset, first);
	memcpy(into + first, ring->data, size - first);
}

const uint8_t *ring__bytes(const struct ring *ring, uint64_t position, size_t size, uint8_t *spare)
{
	const size_t offset = position & (ring->size - 1);

	if (size <= ring->size - offset)
		return ring->data + offset;
	ring__copy(ring, position, size, spare);
	return spare;
}
