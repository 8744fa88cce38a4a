#include "util/session/address_space.h"

#include "util/symbol/placement.h"

#include <sys/mman.h>

/* A treap node. One with several references is shared, and is copied before it is changed. */
struct mapping_node {
	struct mapping mapping;
	struct mapping_node *left, *right;
	uint32_t references;
	uint32_t priority;
};

static struct mapping_node *retain(struct mapping_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release(struct mapping_node *node)
{
	while (node && --node->references == 0) {
		struct mapping_node *right = node->right;

		release(node->left);
		node->mapping.dso->mappings--;
		free(node);
		node = right;
	}
}

static struct mapping_node *new_node(const struct mapping *mapping)
{
	struct mapping_node *node = xmalloc(sizeof(*node));

	/* Mixing in the node's address keeps a crafted recording from choosing the tree's shape. */
	uint64_t mixed = (mapping->start ^ (uintptr_t)node << 13) * 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL;
	*node = (struct mapping_node){ *mapping, NULL, NULL, 1, (uint32_t)(mixed >> 32) };
	mapping->dso->mappings++;
	return node;
}

/* Trades a reference to a node for one to a node that nobody else sees. */
static struct mapping_node *unshare_node(struct mapping_node *node)
{
	if (node->references == 1)
		return node;

	struct mapping_node *copy = xmemdup(node, sizeof(*node));

	node->references--;
	copy->references = 1;
	copy->mapping.dso->mappings++;
	retain(copy->left);
	retain(copy->right);
	return copy;
}

/* Consumes both trees; all of 'low' lies below all of 'high'. */
static struct mapping_node *join(struct mapping_node *low, struct mapping_node *high)
{
	if (!low || !high)
		return low ? low : high;
	if (low->priority > high->priority) {
		low = unshare_node(low);
		low->right = join(low->right, high);
		return low;
	}
	high = unshare_node(high);
	high->left = join(low, high->left);
	return high;
}

/* Consumes a tree, and divides it into the mappings that start below 'address' and the others. */
static void split(struct mapping_node *node, uint64_t address, struct mapping_node **low,
		  struct mapping_node **high)
{
	while (node) {
		node = unshare_node(node);
		if (node->mapping.start < address) {
			*low = node;
			low = &node->right;
			node = node->right;
		} else {
			*high = node;
			high = &node->left;
			node = node->left;
		}
	}
	*low = *high = NULL;
}

/* The same, but a mapping that spans the address is cut in two. */
static void cut(struct mapping_node *node, uint64_t address, struct mapping_node **low,
		struct mapping_node **high)
{
	split(node, address, low, high);

	/* split() has unshared the way to the highest mapping of 'low'. */
	struct mapping_node *last = *low;

	while (last && last->right)
		last = last->right;
	if (!last || last->mapping.end <= address)
		return;

	struct mapping upper = last->mapping;

	upper.file_offset += address - upper.start;
	upper.start = last->mapping.end = address;
	*high = join(new_node(&upper), *high);
}

static void set_root(struct address_space *space, struct mapping_node *root)
{
	*space = (struct address_space){ root, space->program };
}

static void replace_range(struct address_space *space, uint64_t start, uint64_t end,
			  const struct mapping *with)
{
	struct mapping_node *below = NULL;
	struct mapping_node *inside = NULL;
	struct mapping_node *above = NULL;

	if (start >= end)
		return;
	cut(space->root, start, &below, &above);
	cut(above, end, &inside, &above);
	release(inside);
	set_root(space, join(join(below, with ? new_node(with) : NULL), above));
}

void address_space__deinit(struct address_space *space)
{
	release(space->root);
	set_root(space, NULL);
	space->program = NULL;
}

void address_space__assign(struct address_space *space, const struct address_space *from)
{
	struct mapping_node *root = retain(from->root);

	release(space->root);
	set_root(space, root);
	space->program = from->program;
}

void address_space__insert(struct address_space *space, const struct mapping *mapping)
{
	replace_range(space, mapping->start, mapping->end, mapping);
	if (!space->program && mapping->protection & PROT_EXEC)
		space->program = mapping->dso;
}

/* No record says that a library was unloaded, so in one, only whole huge pages are believed. */
bool address_space__has_code_for(const struct address_space *space, const struct mmap_record *mmap)
{
	enum { HUGE_PAGE = 2 * 1024 * 1024 };
	const struct mapping *code =
		mmap_record__is_anonymous(mmap) ? address_space__search(space, mmap->start) : NULL;

	return code && code->dso->kind == DSO_FILE && code->protection & PROT_EXEC &&
	       mmap->length <= code->end - mmap->start &&
	       (code->dso == space->program || (mmap->start | mmap->length) % HUGE_PAGE == 0);
}

void address_space__remove(struct address_space *space, uint64_t start, uint64_t end)
{
	replace_range(space, start, end, NULL);
}

const struct mapping *address_space__last_before(const struct address_space *space,
						 uint64_t address)
{
	const struct mapping *last = NULL;

	for (const struct mapping_node *node = space->root; node;) {
		last = node->mapping.start < address ? &node->mapping : last;
		node = node->mapping.start < address ? node->right : node->left;
	}
	return last;
}

const struct mapping *address_space__first_from(const struct address_space *space, uint64_t address)
{
	const struct mapping *next = NULL;

	for (const struct mapping_node *node = space->root; node;) {
		if (address >= node->mapping.end) {
			node = node->right;
			continue;
		}
		next = &node->mapping;
		node = address < next->start ? node->left : NULL;
	}
	return next;
}

const struct mapping *address_space__search(const struct address_space *space, uint64_t address)
{
	const struct mapping *next = address_space__first_from(space, address);

	return next && next->start <= address ? next : NULL;
}

static void list_nodes(const struct mapping_node *node, struct mapping_vector *mappings)
{
	for (; node; node = node->right) {
		list_nodes(node->left, mappings);
		vector__push(mappings, node->mapping);
	}
}

void address_space__list(const struct address_space *space, struct mapping_vector *mappings)
{
	list_nodes(space->root, mappings);
}
