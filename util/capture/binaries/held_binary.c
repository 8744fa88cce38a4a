#include "util/capture/binaries/held_binary.h"

void held_binary__delete(struct held_binary *binary)
{
	descriptor_budget__release(binary->budget, &binary->identity.binary);
	descriptor_budget__release(binary->budget, &binary->identity.debug);
	descriptor_budget__release(binary->budget, &binary->root);
	vector__for_each (code, &binary->codes) {
		id_map__deinit(&(*code)->hits);
		free(*code);
	}
	vector__deinit(&binary->codes);
	free(binary->path);
	free(binary->dwarf_path);
	free(binary);
}

struct held_binary *held_binary__share(struct held_binary *binary, bool takes_hits)
{
	struct held_binary *other = xmemdup(binary, sizeof(*binary));

	other->path = xstrdup(binary->path);
	other->dwarf_path = binary->dwarf_path ? xstrdup(binary->dwarf_path) : NULL;
	other->identity.binary = descriptor_budget__share(binary->budget, &binary->identity.binary);
	other->identity.debug = descriptor_budget__share(binary->budget, &binary->identity.debug);
	other->root = descriptor_budget__share(binary->budget, &binary->root);
	other->codes = (typeof(other->codes)){};
	for (size_t i = 0; takes_hits && i < binary->codes.count; i++) {
		vector__push(&other->codes,
			     xmemdup(binary->codes.items[i], sizeof(struct held_code)));
		binary->codes.items[i]->hits = (struct id_map){};
	}
	return other;
}

struct held_code *held_binary__code(struct held_binary *binary, const struct mmap_record *mmap)
{
	enum { MOST_CODES = 64 };

	vector__for_each (code, &binary->codes) {
		if ((*code)->mapping.file_offset == mmap->file_offset &&
		    (*code)->mapping.length == mmap->length)
			return *code;
	}
	/* A program that patches itself maps page after page. */
	if (binary->codes.count == MOST_CODES)
		return binary->codes.items[0];
	vector__push(&binary->codes, xcalloc(1, sizeof(struct held_code)));
	(*vector__last(&binary->codes))->mapping = embedded_mapping__of(mmap);
	return *vector__last(&binary->codes);
}

bool held_binary__is_mapped(const struct held_binary *binary)
{
	vector__for_each (code, &binary->codes) {
		if ((*code)->dso.mappings)
			return true;
	}
	return false;
}

bool held_binary__was_sampled(const struct held_binary *binary)
{
	vector__for_each (code, &binary->codes) {
		if ((*code)->was_sampled)
			return true;
	}
	return false;
}

bool held_binary__has_hits(const struct held_binary *binary)
{
	vector__for_each (code, &binary->codes) {
		if ((*code)->hits.count)
			return true;
	}
	return false;
}
