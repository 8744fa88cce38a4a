/*
 * The descriptors that keep files within reach. Their number is bounded, since events need
 * descriptors too: beyond the bound, a file is not held. Any thread may hold and release.
 */
#pragma once

#include "util/symbol/identity.h"

struct descriptor_budget {
	_Atomic size_t used;
	size_t limit;
};

DEFINE_VECTOR(held_files, struct held_file);

void descriptor_budget__init(struct descriptor_budget *budget);

/* Takes over a descriptor. The result is empty for -1, and if the budget is spent. */
struct held_file descriptor_budget__hold(struct descriptor_budget *budget, int fd);
/* Holds the same file once more. Both accept an empty one, and releasing leaves it so. */
struct held_file descriptor_budget__share(struct descriptor_budget *budget,
					  const struct held_file *held);
void descriptor_budget__release(struct descriptor_budget *budget, struct held_file *held);

/* False for an empty one. */
static inline bool held_file__status(const struct held_file *held, struct stat *status)
{
	return held->pid && fstat(held->fd, status) == 0;
}

/* A new descriptor of it, or -1. */
int held_file__duplicate(const struct held_file *held);
