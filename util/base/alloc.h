/*
 * Allocation that cannot fail: running out of memory ends the program here, in one place.
 * A size that comes from a file must be checked before it is passed in.
 */
#pragma once

#include "util/base/macros.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

_Noreturn void out_of_memory(void);

/* libiberty has functions of the same names, so these are linked under others. */
#define LINKED_AS(name) __asm__("perf_" #name)

ALLOCATES void *xmalloc(size_t size) LINKED_AS(xmalloc);
ALLOCATES void *xcalloc(size_t count, size_t size) LINKED_AS(xcalloc);
ALLOCATES void *xreallocarray(void *memory, size_t count, size_t size);
ALLOCATES void *xmemdup(const void *memory, size_t size) LINKED_AS(xmemdup);
ALLOCATES char *xstrdup(const char *text) LINKED_AS(xstrdup);
ALLOCATES char *xstrndup(const char *text, size_t length) LINKED_AS(xstrndup);
ALLOCATES PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
ALLOCATES __attribute__((format(printf, 1, 0))) char *xvasprintf(const char *format, va_list args);

static inline void free_pointee(void *pointer_to_pointer)
{
	free(*(void **)pointer_to_pointer);
}

static inline void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void close_stream(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}

#define AUTO_FREE CLEANUP(free_pointee)
#define AUTO_CLOSE CLEANUP(close_descriptor)
#define AUTO_FCLOSE CLEANUP(close_stream)
