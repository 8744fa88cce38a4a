/*
 * The buffer through which the kernel hands over the records of one CPU. It belongs to an idle
 * event of its own, so that any number of others can be connected to it, and can come and go.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"

#include <linux/perf_event.h>
#include <time.h>

struct ring_options {
	size_t size; /* a power of two, and whole pages */
	size_t wake_size; /* 'fd' polls as readable each time so many more bytes have come */
	bool use_clock; /* as in the attrs of the events that will be connected */
	clockid_t clock;
};

struct ring {
	int fd;
	int cpu;
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	size_t size;
};

/* Positions in a ring count all bytes since it was made. */
struct ring_span {
	uint64_t start, end;
};

/* The error's code is the errno: EPERM or ENOMEM if the size is more than may be locked. */
MUST_CHECK struct error *ring__init(struct ring *ring, int cpu, const struct ring_options *options);
void ring__deinit(struct ring *ring);

/* Sends the records of an event that is open on the ring's CPU here. */
MUST_CHECK struct error *ring__connect(const struct ring *ring, int event_fd);

/* The whole records that have come and were not yet released. */
static inline struct ring_span ring__unread(const struct ring *ring)
{
	return (struct ring_span){ ring->control->data_tail,
				   __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) };
}

/* Gives the room before a position back to the kernel. */
static inline void ring__release(struct ring *ring, uint64_t position)
{
	__atomic_store_n(&ring->control->data_tail, position, __ATOMIC_RELEASE);
}

/* Records are aligned to 8 bytes, so a header never wraps around. */
static inline struct perf_event_header ring__header(const struct ring *ring, uint64_t position)
{
	return *(const struct perf_event_header *)(ring->data + (position & (ring->size - 1)));
}

void ring__copy(const struct ring *ring, uint64_t position, size_t size, uint8_t *into);
/* Bytes in place if they do not wrap around; otherwise a copy in 'spare'. */
const uint8_t *ring__bytes(const struct ring *ring, uint64_t position, size_t size, uint8_t *spare);
