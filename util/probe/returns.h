/*
 * Finds the instructions by which a function returns. A probe on each of them leaves the stack as
 * it is, which the kernel's return probe does not.
 */
#pragma once

#include "util/probe/program.h"

/*
 * Appends their addresses. With 'follows_jumps', also those of the functions that it ends by
 * jumping to, which are shared with other callers. False if it may leave in a way that these do not
 * cover.
 */
bool program__find_returns(const struct program *program, const struct program_symbol *function,
			   bool follows_jumps, struct u64_vector *returns);
/* Fails unless an instruction begins so far into the function: a probe elsewhere would change the
 * code. */
MUST_CHECK struct error *program__check_instruction(const struct program *program,
						    const struct program_symbol *function,
						    uint64_t offset);
