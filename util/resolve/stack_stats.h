/* Counts how stacks ended, and tells of those that are not whole. Zeroed, it is empty. */
#pragma once

#include "util/symbol/dso.h"

/* A record of 64 KB can hold neither more addresses nor more frames than this. */
enum { MAX_STACK_DEPTH = 8192 };

/*
 * These numbers are part of the file format: in a recording with TRAIT_UNWOUND, a callchain ends
 * with that many PERF_CONTEXT_USER markers, which mean nothing to other readers.
 */
enum stack_end {
	STACK_WHOLE = 0,
	STACK_CUT = 1, /* deeper than the copy */
	STACK_LOST = 2, /* neither CFI nor a frame pointer led to a caller */
	STACK_UNREADABLE = 3, /* the kernel could not copy the memory that was needed */
	STACK_UNSUPPORTED = 4, /* of a 32-bit process, or another architecture */
	STACK_END_COUNT,
};

struct stack_stats {
	uint64_t stacks;
	uint64_t ends[STACK_END_COUNT];
	VECTOR(struct lost_stacks) lost; /* by the id of the dso that they ended in */
	uint64_t largest_cut_copy; /* 0 if the copies are not at hand */
	uint64_t guessed; /* those that crossed a missing file by frame pointers */
	const struct dso *missing_file; /* the first of them in the recording */
	uint64_t damaged; /* callchains with a marker that no kernel writes */
	uint64_t kernel_limit, at_kernel_limit; /* callchains as long as the kernel lets them be */
	bool kernel_limit_was_raised;
};

void stack_stats__deinit(struct stack_stats *stats);

/* 'dso' holds the stack's last frame, and may be NULL; 'is_missing' is about its file. */
void stack_stats__add_end(struct stack_stats *stats, enum stack_end end, const struct dso *dso,
			  bool is_missing);
/* For a callchain of 'depth' addresses that the kernel walked. */
void stack_stats__add_walk(struct stack_stats *stats, const struct perf_event_attr *attr,
			   uint64_t depth);

/* For a stack that frame pointers led through a missing file. */
void stack_stats__add_guesses(struct stack_stats *stats, const struct dso *file, uint64_t count);
void stack_stats__add(struct stack_stats *stats, const struct stack_stats *other);

/* Marks the dsos that a warning would name, and forgets those that will not survive. */
void stack_stats__prepare_sweep(struct stack_stats *stats);

/* The JIT in which many stacks end, or NULL. What helps there is for the caller to say. */
const struct dso *stack_stats__lost_in_jit(const struct stack_stats *stats);
void stack_stats__warn(const struct stack_stats *stats, const struct log *log);
