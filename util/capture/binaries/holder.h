/*
 * The descriptors that keep files within reach. Their number is bounded, since events need
 * descriptors too: when a pool is full, the one that has waited longest is closed.
 */
#pragma once

#include "util/symbol/identity.h"

enum holder_pool {
	POOL_REACHABLE, /* files that still have a path, and are held in case they lose it */
	POOL_UNREACHABLE,
	POOL_COPIES, /* in memory */
	POOL_COUNT,
};

struct descriptor_pool {
	VECTOR(int) ring;
	size_t limit, next;
};

struct holder {
	struct descriptor_pool pools[POOL_COUNT];
};

void holder__init(struct holder *holder);
void holder__deinit(struct holder *holder);

/* Takes over a descriptor; -1 gives an empty result. */
struct held_file holder__keep(struct holder *holder, enum holder_pool pool, int fd);
/* Whether a descriptor has not been closed to make room. If so, 'status' describes its file. */
bool held_file__is_still_held(const struct held_file *held, struct stat *status);
/* A new descriptor of it, or -1 if it is no longer held. */
int held_file__duplicate(const struct held_file *held);
