/* Finds the table of a Go program as its runtime does: no section or symbol need lead to it. */
#pragma once

#include "util/symbol/go/go_table.h"

/* NULL for a file that is no such program. */
struct go_table *go_module__open_table(const struct elf_file *file);
