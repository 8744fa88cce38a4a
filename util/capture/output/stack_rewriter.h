/* For --call-graph unwind: turns the copy of the user stack in a sample into an ordinary callchain.
 */
#pragma once

#include "util/capture/runtimes/runtimes.h"

/* One thread at a time may use it. */
struct stack_rewriter;

/* The recording describes this machine. The arguments must outlive the rewriter; 'runtimes' may be
 * NULL. */
MUST_CHECK struct error *stack_rewriter__new(const struct recording *recording,
					     struct runtimes *runtimes, const struct log *log,
					     struct stack_rewriter **rewriter);
void stack_rewriter__delete(struct stack_rewriter *rewriter);
DEFINE_OWNED(stack_rewriter)

/*
 * Takes charge of an event of the recording whose attr is the one that the kernel was given, and
 * changes that attr to the one that the file must claim. The file must also have TRAIT_UNWOUND.
 */
void stack_rewriter__add_event(struct stack_rewriter *rewriter, struct recorded_event *event,
			       bool keep_user_registers);

/* For a sample of an added event, the attr that the kernel was given; NULL for any other record. */
const struct perf_event_attr *stack_rewriter__opened_attr(const struct stack_rewriter *rewriter,
							  const struct record *record);

/*
 * Show it every record in time order, synthesized ones and file identities included. Returns the
 * bytes to write in the record's place, valid until the next call: the record's own, unless it is
 * a sample of an added event. NULL for such a sample that is malformed. How each stack ended is
 * kept in its callchain, so that readers can count those that were cut. Records that must be
 * written before it are appended to 'news'.
 */
const uint8_t *stack_rewriter__rewrite(struct stack_rewriter *rewriter, const struct record *record,
				       struct output *news);

/* It knows the processes as of the last record. */
struct session *stack_rewriter__session(const struct stack_rewriter *rewriter);

/* Lets go of the files, and now and then of the memory, of programs that have ended. */
void stack_rewriter__end_round(struct stack_rewriter *rewriter);

/* Says how many stacks were cut short, why, and what to do. */
void stack_rewriter__warn(const struct stack_rewriter *rewriter);
