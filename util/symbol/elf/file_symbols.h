/* Which symbol tables of a binary and of its debug file make up the symbols of a dso. */
#pragma once

#include "util/symbol/dso_private.h"

/* Fills in the entry's symbols and stubs from those of its files that were found. */
void dso_entry__read_symbols(struct dso_entry *entry);
