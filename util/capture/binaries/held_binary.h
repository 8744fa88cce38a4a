/* A program or library that a path may not lead to later, held open, and where it was sampled. */
#pragma once

#include "util/capture/binaries/descriptors.h"
#include "util/symbol/embedded.h"

/* One range of its code. It stands in address spaces as a dso, so that they count its mappings. */
struct held_code {
	struct dso dso;
	struct embedded_mapping mapping; /* the first */
	struct id_map hits; /* offsets that have no names in the current output file yet */
	bool was_sampled; /* perhaps in a copy of a stack, where no offsets are known */
};

struct held_binary {
	struct descriptor_budget *budget;
	char *path;
	struct file_identity identity; /* with the descriptors */
	bool is_reachable; /* by its path, from here, when it was opened */
	/* If its DWARF has parts in other files: under which root, and the file that names them. */
	struct held_file root;
	char *dwarf_path;
	VECTOR(struct held_code *) codes;

	uint64_t opened_in; /* the round in which a mapping of it last arrived */
	uint64_t unmapped_since; /* or 0 */
};

void held_binary__delete(struct held_binary *binary);
/* Another with descriptors of its own. With 'takes_hits', it leaves the first without hits. */
struct held_binary *held_binary__share(struct held_binary *binary, bool takes_hits);

struct held_code *held_binary__code(struct held_binary *binary, const struct mmap_record *mmap);
bool held_binary__is_mapped(const struct held_binary *binary);
bool held_binary__was_sampled(const struct held_binary *binary);
bool held_binary__has_hits(const struct held_binary *binary);
