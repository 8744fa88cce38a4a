/* A .dwp file, which holds the split units of a program. libdw reads only one unit to a file. */
#pragma once

#include "util/symbol/dwarf/dwarf_file.h"

/* Takes over the descriptor, which may be -1. NULL if it is no package. */
struct dwarf_package *dwarf_package__open(int fd, const char *path);
void dwarf_package__delete(struct dwarf_package *package);

/* A file in memory with the unit of that id, as its .dwo file was; or -1. */
int dwarf_package__extract(const struct dwarf_package *package, uint64_t id);
