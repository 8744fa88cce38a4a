/*
 * Sorts numbered things by a 64-bit key, several times as fast as qsort() where they are many. It
 * is stable, so sorting by the last key first sorts by all.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct radix_item {
	uint64_t key;
	uint32_t number;
} __attribute__((packed, aligned(4)));

struct radix_sort {
	struct radix_item *items, *spare;
	size_t count;
};

/* Lists the numbers below 'count' in rising order. */
void radix_sort__init(struct radix_sort *sort, size_t count);
void radix_sort__deinit(struct radix_sort *sort);

/* Sorts the items by the keys that the caller has put in them. */
void radix_sort__run(struct radix_sort *sort);
