/* Small compiler and arithmetic helpers that every layer uses. */
#pragma once

#include <stddef.h>
#include <sys/param.h> /* MIN, MAX, roundup */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* From a pointer to an embedded member, to the struct that embeds it. */
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))

/* Calls function(&variable) when the variable goes out of scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))

/* Defines what OWNED(type) needs, for a struct that has a type__delete() which accepts NULL. */
#define DEFINE_OWNED(type)                                                                         \
	static inline void type##__cleanup(struct type **owned)                                    \
	{                                                                                          \
		type##__delete(*owned);                                                            \
	}

/* Declares a pointer that is deleted at the end of its scope: OWNED(reader) reader = NULL; */
#define OWNED(type) CLEANUP(type##__cleanup) struct type *

/* Takes a pointer out of an OWNED or AUTO_FREE variable, so that it outlives the scope. */
#define STEAL(pointer)                                                                             \
	({                                                                                         \
		__typeof__(pointer) stolen_ = (pointer);                                           \
		(pointer) = NULL;                                                                  \
		stolen_;                                                                           \
	})

/* -1, 0 or 1, without the overflow of a subtraction. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

#define CACHE_LINE_SIZE 64

/* Without the empty statement, gcc drops the calls of a function that does nothing but fetch. */
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/*
 * For a buffer that is filled from start to end, and that another core has read since it last was:
 * takes over the line some way beyond 'at', which need not exist.
 */
static inline void prefetch_to_fill(const void *at)
{
#ifdef __x86_64__
	__asm__ volatile("prefetchw 768(%0)" : : "r"(at));
#else
	__builtin_prefetch((const char *)at + 768, 1);
#endif
}

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
