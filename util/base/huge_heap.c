#include "util/base/huge_heap.h"

#include "util/base/alloc.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

/* Larger blocks are mapped apart, where they grow without being copied; see xreallocarray(). */
enum { LARGEST_BLOCK = 4 * 1024 * 1024, HEAP_SIZE = 128 * 1024 * 1024 };

void huge_heap__enable(void)
{
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK + getpagesize());
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_SIZE);
	mallopt(M_TOP_PAD, HEAP_SIZE);

	char *start = sbrk(0);

	start -= (uintptr_t)start % getpagesize();
	/* Only what is mapped can be advised, so the heap is made to grow now. */
	free(xmalloc(LARGEST_BLOCK));
	madvise(start, (char *)sbrk(0) - start, MADV_HUGEPAGE);
}
