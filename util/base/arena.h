/* Bump allocation for objects that all die together. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room;
	size_t total;
};

void arena__deinit(struct arena *arena);

/* Zeroed, aligned to 8 bytes, and never moved. */
void *arena__alloc(struct arena *arena, size_t size);
void *arena__copy(struct arena *arena, const void *memory, size_t size);
/* A NUL-terminated copy of 'length' bytes. */
char *arena__string(struct arena *arena, const char *text, size_t length);
