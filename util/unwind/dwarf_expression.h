/* Evaluates the DWARF expressions that CFI holds, for the rare frame that an offset cannot find. */
#pragma once

#include "util/unwind/unwind_state.h"

/*
 * 'first', unless it is NULL, is pushed before the start. False if the expression is malformed,
 * runs for too long, or needs a register or memory that the sample lacks.
 */
bool dwarf_expression__evaluate(struct cursor code, struct unwind_state *state,
				const uint64_t *first, uint64_t *result);
