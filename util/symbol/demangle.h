/* Source-level spellings of C++, Rust and OCaml linkage names. Safe from any thread. */
#pragma once

#include <stdbool.h>

/* The name to be freed, or NULL if 'mangled' is not a mangled name. */
char *demangle(const char *mangled, bool with_parameters);
