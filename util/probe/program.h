/* A program or library in which probes are to be set, and its symbols by name. */
#pragma once

#include "util/base/text.h"
#include "util/symbol/elf/elf_file.h"

struct program {
	char *path; /* absolute */
	struct elf_file *file;
	struct elf_file *debug; /* or NULL */
};

struct program_symbol {
	char *name; /* demangled, without parameters */
	uint64_t address, size;
	bool is_indirect; /* it only chooses the function that is called */
};

DEFINE_VECTOR(program_symbols, struct program_symbol);

void program_symbols__deinit(struct program_symbols *symbols);

/* A name without a slash is sought in PATH, and then among the libraries: "libc" is libc.so.6. */
MUST_CHECK struct error *program__open(const char *name, struct program **opened);
void program__delete(struct program *program);
DEFINE_OWNED(program)

/* Both append what matches a shell pattern, once for each address. */
void program__find_functions(const struct program *program, const char *pattern,
			     struct program_symbols *found);
void program__find_variables(const struct program *program, const char *pattern,
			     struct program_symbols *found);
/* The first of those, with an error if there is none, or only an indirect one. */
MUST_CHECK struct error *program__require_functions(const struct program *program,
						    const char *pattern,
						    struct program_symbols *found);

/* Where the kernel wants a probe. */
static inline uint64_t program__offset(const struct program *program, uint64_t address)
{
	uint64_t offset = 0;

	return elf_file__offset_of(program->file, address, &offset) ? offset : 0;
}

/* The kernel's return probe replaces a return address. Both fail where that would crash the
 * program. */
MUST_CHECK struct error *program__refuse_go(const struct program *program);
MUST_CHECK struct error *program__refuse_exceptions(const struct program *program,
						    const char *function);

/* Appends the kernel's functions, or any of its symbols, that match a shell pattern. */
void kernel__find_symbols(const char *pattern, bool only_functions, struct program_symbols *found);
