/*
 * Makes samples that hold a copy of the user stack smaller before they are written: by trimming
 * the copy to the bytes in use, or by unwinding it into an ordinary callchain.
 */
#pragma once

#include "util/base/log.h"
#include "util/data/record.h"

/*
 * Copies a sample record to 'into', which has room for all of it and may be the record itself,
 * keeping only the stack bytes that are in use and at most 'limit' of them. Returns the new size.
 * Bytes that are dropped are never read, and there is no state, so it suits a drain loop. A stack
 * that 'limit' cuts is counted as cut when it is unwound.
 */
size_t sample_record__trim_stack(const struct perf_event_attr *attr, const struct sample_plan *plan,
				 const uint8_t *record, size_t limit, uint8_t *into);

/* Unwinds for --call-graph unwind. One thread at a time may use it. */
struct stack_rewriter;

/* The recording describes this machine. Both arguments must outlive the rewriter. */
MUST_CHECK struct error *stack_rewriter__new(const struct recording *recording,
					     const struct log *log,
					     struct stack_rewriter **rewriter);
void stack_rewriter__delete(struct stack_rewriter *rewriter);
DEFINE_OWNED(stack_rewriter)

/*
 * Takes charge of an event of the recording whose attr is the one that the kernel was given, and
 * changes that attr to the one that the file must claim. The file must also have TRAIT_UNWOUND.
 */
void stack_rewriter__add_event(struct stack_rewriter *rewriter, struct recorded_event *event,
			       bool keep_user_registers);

/*
 * Show it every record in time order, synthesized ones and file identities included. Returns the
 * bytes to write in the record's place, valid until the next call: the record's own, unless it is
 * a sample of an added event. NULL for such a sample that is malformed. How each stack ended is
 * kept in its callchain, so that readers can count those that were cut.
 */
const uint8_t *stack_rewriter__rewrite(struct stack_rewriter *rewriter,
				       const struct record *record);

/* Says how many stacks were cut short, why, and what to do. */
void stack_rewriter__warn(const struct stack_rewriter *rewriter);
