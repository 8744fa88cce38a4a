/*
 * Turns a C expression such as "request->path" or "argv[1]" into what the kernel fetches for a
 * probe. The types come from a program's DWARF or from the kernel's BTF, which each fill in the
 * operations.
 */
#pragma once

#include "util/base/output.h"
#include "util/base/text.h"
#include "util/probe/definition.h"

struct value_type {
	uint64_t id; /* its source's, with typedefs and qualifiers gone */
	enum { TYPE_OTHER, TYPE_SIGNED, TYPE_UNSIGNED, TYPE_POINTER, TYPE_ARRAY, TYPE_RECORD } kind;
	uint64_t size;
};

/* It is what 'base' fetches; or, in memory, it lies so far from that. */
struct value {
	struct value_type type;
	char *base;
	bool is_in_memory;
	int64_t offset;
};

/* Embed one. */
struct value_source {
	struct error *(*variable)(struct value_source *source, const char *name,
				  struct value *value);
	void (*list_parameters)(struct value_source *source, struct text_list *names);
	/* What a pointer points at, or an array holds. */
	struct value_type (*element)(struct value_source *source, struct value_type type);
	/* False if there is none, or it is a bit field. */
	bool (*member)(struct value_source *source, struct value_type *type, const char *name,
		       int64_t *offset);
};

/* Appends " NAME=FETCH:TYPE" for each argument. */
MUST_CHECK struct error *values__print(struct value_source *source,
				       const struct probe_definition *definition,
				       struct output *out);
/* The kernel's name for a register of this machine, by its DWARF number; or NULL. */
const char *probe_register__name(uint64_t number);
