/* Source-level spellings of C++, Rust and OCaml linkage names. Safe from any thread. */
#pragma once

#include <stdbool.h>

/* A longer name is left as it is. */
enum { MAX_MANGLED_LENGTH = 16 * 1024 };

/* The name to be freed, or NULL if 'mangled' is not a mangled name. */
char *demangle(const char *mangled, bool with_parameters);
