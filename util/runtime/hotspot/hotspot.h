/*
 * Steps through the frames of a HotSpot VM on x86-64, in a sample's copy of the stack. The VM's
 * memory says what its code is, and is read from outside.
 */
#pragma once

#include "util/runtime/function_table.h"
#include "util/runtime/hotspot/layout.h"
#include "util/unwind/unwind_state.h"

struct hotspot;

/* 'bias' is where libjvm lies. 'memory' and 'functions' must outlive the result. */
struct hotspot *hotspot__new(const struct hotspot_exports *exports, uint64_t bias,
			     struct process_memory *memory, struct function_table *functions);
void hotspot__delete(struct hotspot *vm);

/*
 * Call before each sample. Rounds are numbered from 1; all samples of one were taken before it
 * began, and no more than a few rounds earlier.
 */
void hotspot__begin_sample(struct hotspot *vm, uint64_t round);

enum hotspot_step {
	HOTSPOT_FOREIGN, /* the code is not the VM's */
	HOTSPOT_STEPPED,
	HOTSPOT_STUCK, /* the state is as it was, but for 'outran_copy' */
};

/* Appends the functions of the frame, if they are known, and turns the state into its caller's. */
enum hotspot_step hotspot__step(struct hotspot *vm, struct unwind_state *state,
				struct u64_vector *functions);

/* Whether it is of a version or an architecture that we cannot read. */
bool hotspot__is_unknown(const struct hotspot *vm);
/* Whether it has met code in this round that it had not seen before. */
bool hotspot__has_news(const struct hotspot *vm);
