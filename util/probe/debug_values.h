/* The lines and variables of a program, from its DWARF. Without that, each function here finds
 * nothing. */
#pragma once

#include "util/probe/program.h"
#include "util/probe/values.h"

struct debug_source;

struct debug_source *debug_source__new(const struct program *program);
void debug_source__delete(struct debug_source *debug);
DEFINE_OWNED(debug_source)

/* Both append places, each with the name of its function. */
MUST_CHECK struct error *debug_source__find_line(struct debug_source *debug,
						 const struct probe_definition *definition,
						 struct program_symbols *places);
void debug_source__find_inlined(struct debug_source *debug, const char *function,
				struct program_symbols *places);
/* Whether a function is declared in a file whose path ends so. */
bool debug_source__is_in_file(struct debug_source *debug, uint64_t address, const char *file);
/* Code that is not optimized has its parameters in their places only after its first lines. */
uint64_t debug_source__skip_prologue(struct debug_source *debug, uint64_t address);

MUST_CHECK struct error *debug_source__print_values(struct debug_source *debug, uint64_t address,
						    const struct probe_definition *definition,
						    struct output *out);
