#include "util/base/arena.h"

#include "util/base/alloc.h"

#include <string.h>

enum { SMALLEST_BLOCK = 1024, LARGEST_BLOCK = 8 * 1024 * 1024, ALIGNMENT = 8 };

struct arena_block {
	struct arena_block *next;
	char bytes[];
};

void arena__deinit(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	*arena = (struct arena){};
}

static void add_block(struct arena *arena, size_t needed)
{
	const size_t usual = MIN(arena->total + SMALLEST_BLOCK, (size_t)LARGEST_BLOCK);
	const size_t size = MAX(needed, usual);
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->next = arena->blocks;
	arena->blocks = block;
	arena->next = block->bytes;
	arena->room = size;
	arena->total += size;
}

void *arena__alloc(struct arena *arena, size_t size)
{
	size = roundup(size, ALIGNMENT);
	if (size > arena->room || !arena->blocks)
		add_block(arena, size);

	void *memory = arena->next;

	arena->next += size;
	arena->room -= size;
	return memory;
}

void *arena__copy(struct arena *arena, const void *memory, size_t size)
{
	void *copy = arena__alloc(arena, size);

	return size ? memcpy(copy, memory, size) : copy;
}

char *arena__string(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena__alloc(arena, length + 1), text, length);
}
