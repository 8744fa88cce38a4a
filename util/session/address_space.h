/*
 * The mappings of a process, or of the kernel. A new mapping cuts away what it overlaps. The tree
 * is persistent: a copy takes constant time and shares its nodes until either side changes, and a
 * change takes logarithmic time. A dso counts its mappings, and must outlive them. A zeroed address
 * space is empty.
 */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/dso.h"

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* address - bias is the offset into the dso */
	struct dso *dso;
	uint64_t file_offset; /* of start, as recorded */
	uint64_t inode;
	uint32_t protection, flags;
};

DEFINE_VECTOR(mapping_vector, struct mapping);

enum { ADDRESS_SPACE_CACHE_SIZE = 8 };

struct address_space {
	struct mapping_node *root;
	const struct dso *program; /* the first whose code was mapped; only to compare with */
	const struct mapping *recent[ADDRESS_SPACE_CACHE_SIZE];
};

/* Leaves it empty and fit for use. */
void address_space__deinit(struct address_space *space);
void address_space__assign(struct address_space *space, const struct address_space *from);

void address_space__insert(struct address_space *space, const struct mapping *mapping);
/* Whether a mapping is the memory into which a program copies its own code, for huge pages. */
bool address_space__has_code_for(const struct address_space *space, const struct mmap_record *mmap);
void address_space__remove(struct address_space *space, uint64_t start, uint64_t end);

const struct mapping *address_space__search(const struct address_space *space, uint64_t address);
/* The mapping that holds an address, or else the next one; or NULL. */
const struct mapping *address_space__first_from(const struct address_space *space,
						uint64_t address);

/* The last mapping that starts before an address, or NULL. */
const struct mapping *address_space__last_before(const struct address_space *space,
						 uint64_t address);

static inline size_t address_space__cache_slot(uint64_t address)
{
	return (address >> 20) % ADDRESS_SPACE_CACHE_SIZE;
}

/* The mapping that holds an address if it was found lately, or else NULL. */
static inline const struct mapping *address_space__recall(const struct address_space *space,
							  uint64_t address)
{
	const struct mapping *recent = space->recent[address_space__cache_slot(address)];

	return recent && address - recent->start < recent->end - recent->start ? recent : NULL;
}

/* The mapping that holds an address, or NULL; valid until the space changes. */
static inline const struct mapping *address_space__find(struct address_space *space,
							uint64_t address)
{
	const struct mapping *found = address_space__recall(space, address);

	if (LIKELY(found))
		return found;
	found = address_space__search(space, address);
	if (found)
		space->recent[address_space__cache_slot(address)] = found;
	return found;
}

/* Appends all mappings, in order of address. */
void address_space__list(const struct address_space *space, struct mapping_vector *mappings);
