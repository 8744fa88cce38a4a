/*
 * Turns each jitdump of a recording into ELF files beside it, and gives a mapping for each function
 * when its time has come. The functions of a process share one file, unless stacks are to be
 * unwound through them: upstream's unwinder takes a file to be mapped in one piece.
 */
#pragma once

#include "util/capture/output/synthesis.h"

/* Starts out zeroed, but for the first three members. */
struct jit_code {
	const struct recording *recording;
	bool trusts_all;
	const struct log *log;

	VECTOR(struct mmap_record) waiting; /* by falling time */
	struct id_map dumping_pids;
	struct text_list paths;
	uint64_t functions;
};

void jit_code__deinit(struct jit_code *code);
/* Show it the records in time order. The anonymous memory that it takes the place of is not kept.
 */
MUST_CHECK struct error *jit_code__follow(struct jit_code *code, const struct record *record,
					  struct output *before, bool *is_kept);
