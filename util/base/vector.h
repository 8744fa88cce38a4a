/*
 * Growable typed arrays. A zeroed vector is empty. Macros take a pointer to the vector and may
 * evaluate it more than once; growing moves the items.
 *
 *	DEFINE_VECTOR(range_vector, struct range);	a named type
 *	VECTOR(struct range) ranges;			a member or a local
 */
#pragma once

#include "util/base/alloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define VECTOR_MEMBERS(type)                                                                       \
	{                                                                                          \
		__typeof__(type) *items;                                                           \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}
#define VECTOR(type) struct VECTOR_MEMBERS(type)
#define DEFINE_VECTOR(name, type) struct name VECTOR_MEMBERS(type)

DEFINE_VECTOR(u32_vector, uint32_t);
DEFINE_VECTOR(u64_vector, uint64_t);

/* Frees the items of a local vector at the end of its scope: they are its first member. */
#define AUTO_VECTOR CLEANUP(free_pointee)

#define vector__deinit(vector)                                                                     \
	(free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

/* Makes room for 'total' items in all. */
#define vector__reserve(vector, total)                                                             \
	do {                                                                                       \
		const size_t wanted_ = (total);                                                    \
		if (UNLIKELY(wanted_ > (vector)->capacity)) {                                      \
			(vector)->capacity = MAX(wanted_, (vector)->capacity * 2 + 4);             \
			(vector)->items = xreallocarray((vector)->items, (vector)->capacity,       \
							sizeof(*(vector)->items));                 \
		}                                                                                  \
	} while (0)

/* Variadic so that the item may be a compound literal. */
#define vector__push(vector, ...)                                                                  \
	do {                                                                                       \
		__typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                              \
		vector__reserve(vector, (vector)->count + 1);                                      \
		(vector)->items[(vector)->count++] = pushed_;                                      \
	} while (0)

/* Grows to at least 'total' items; the new ones are zeroed. */
#define vector__extend(vector, total)                                                              \
	do {                                                                                       \
		const size_t extent_ = (total);                                                    \
		if (extent_ > (vector)->count) {                                                   \
			vector__reserve(vector, extent_);                                          \
			memset((vector)->items + (vector)->count, 0,                               \
			       (extent_ - (vector)->count) * sizeof(*(vector)->items));            \
			(vector)->count = extent_;                                                 \
		}                                                                                  \
	} while (0)

/* Appends one zeroed item and yields a pointer to it. */
#define vector__append(vector)                                                                     \
	({                                                                                         \
		vector__extend(vector, (vector)->count + 1);                                       \
		&(vector)->items[(vector)->count - 1];                                             \
	})

#define vector__last(vector) (&(vector)->items[(vector)->count - 1])

#define vector__sort(vector, compare)                                                              \
	do {                                                                                       \
		if ((vector)->count > 1)                                                           \
			qsort((vector)->items, (vector)->count, sizeof(*(vector)->items),          \
			      compare);                                                            \
	} while (0)

/* 'item' points at each item in turn. */
#define vector__for_each(item, vector)                                                             \
	for (__typeof__(*(vector)->items) *item = (vector)->items;                                 \
	     item && item < (vector)->items + (vector)->count; item++)
