/* Puts Python's frames into a native stack, each run of them before the evaluator that ran it. */
#pragma once

#include "util/runtime/python/interpreter.h"
#include "util/runtime/python/sightings.h"

struct native_stack {
	const uint64_t *addresses; /* leaf first */
	const struct unwind_state *states; /* of each; needed only for sightings */
	uint32_t depth;
	bool is_whole;
	const struct python_interpreter *interpreter;
	uint64_t bias;
};

bool native_stack__has_evaluator(const struct native_stack *native);

/* Makes the stack from what was seen. False unless every call of the evaluator is accounted for. */
bool native_stack__identify(const struct native_stack *native, struct python_sightings *sightings,
			    const struct sighting_query *query, struct python_stack *stack);

/*
 * Appends the addresses of both, up to where Python's are cut. False, with nothing added, if the
 * code of a frame is unknown.
 */
bool native_stack__merge(const struct native_stack *native, const struct python_stack *stack,
			 const struct python_code_table *codes, struct function_table *functions,
			 struct u64_vector *merged);
