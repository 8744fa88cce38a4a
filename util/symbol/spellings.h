/* The ways in which a user may name a function. */
#pragma once

#include "util/base/names.h"
#include "util/base/text.h"
#include "util/symbol/dso.h"

/*
 * Adds its name as shown and as linked, and without each of its arguments, its return type, its
 * template arguments, its version and the mark of a compiler's clone. One without a name goes by
 * its start, with or without leading zeroes.
 */
void symbol__spellings(const struct symbol *symbol, const struct name *shown,
		       struct text_list *spellings);
