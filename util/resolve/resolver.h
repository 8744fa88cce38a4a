/*
 * Turns the records of a chunk into resolved samples. Each worker has a resolver, with frames and
 * caches of its own, so that it takes no lock for what it has seen before.
 */
#pragma once

#include "util/resolve/stack_rules.h"
#include "util/resolve/wait_rules.h"

struct filter;
struct session;

/*
 * A sample with the facts that it can be counted by. All but 'fields' and 'task' stay valid for the
 * session's life, so a copy with those two set to NULL can stand for many samples.
 */
struct resolved_sample {
	const struct recorded_event *event;
	uint64_t time;
	uint64_t period;
	int32_t pid, tid;
	uint32_t cpu; /* or NO_CPU */
	uint32_t uid; /* or NO_UID */
	const struct name *comm;
	const struct name *command_line; /* or NULL */
	const struct name *cgroup, *container; /* NULL if the event does not sample the cgroup */
	frame_id frame; /* of the instruction pointer, among its resolver's; see 'no_frames' */
	bool is_idle; /* then it is nobody's load, whatever the kernel says of its cgroup */
	bool is_hidden; /* by the stack rules */
	const struct name *parent; /* the caller that --parent matched; or NULL */
	/* Zero, which is STATE_RUNNING, unless the session tells states. */
	struct wait_verdict verdict;
	const struct sample *fields;
	struct task_snapshot *task;
};

struct session_item {
	enum {
		SESSION_SAMPLE, /* with PERF_SAMPLE_READ, one for each counter that moved */
		SESSION_RECORD, /* any record that gives no sample, once the machine has seen it */
		SESSION_WAIT, /* a live source may have nothing for now; see READER_WAIT */
		SESSION_END,
	} kind;
	const struct record *record; /* both are valid until the next call */
	const struct resolved_sample *sample;
};

/*
 * The frames of a large program do not fit in the caches. So this many records go through each
 * stage together, and the waits for them overlap.
 */
enum { RESOLVER_STEP = 48 };

struct resolver {
	struct session *session;
	struct frames frames;
	struct stack_resolver *stacks;
	/* With counts that are of no interest, and the second with all frames. NULL until needed.
	 */
	struct stack_resolver *leaves, *side_stacks;
	struct wait_rules wait_rules;
	struct stack_rules *cuts; /* the session's, if they cut stacks */
	struct rule_matches rule_matches;

	struct filter
		*ranges; /* if set, samples that fail filter__in_range() are dropped at once */

	struct chunk *chunk;
	size_t taken; /* of its items */
	uint64_t rest_of_sleep; /* where the next item goes on, if a part of it has been given; or 0
				 */
	uint32_t next, count; /* of the step in hand */
	struct session_item items[RESOLVER_STEP];
	struct resolved_sample samples[RESOLVER_STEP];
	struct sample fields[RESOLVER_STEP];

	VECTOR(const struct name *) event_names; /* by index; NULL until asked for */
	VECTOR(const struct tracepoint *) tracepoints; /* likewise */
	struct output scratch;
};

void resolver__init(struct resolver *resolver, struct session *session);
void resolver__deinit(struct resolver *resolver);

void resolver__begin(struct resolver *resolver, struct chunk *chunk);
/* Resolves the next few items. False at the end of the chunk. */
bool resolver__step(struct resolver *resolver);

static inline bool resolver__has_none_in_hand(const struct resolver *resolver)
{
	return resolver->next == resolver->count;
}

/* NULL at the end of the chunk. */
static inline const struct session_item *resolver__next(struct resolver *resolver)
{
	if (UNLIKELY(resolver__has_none_in_hand(resolver)) && !resolver__step(resolver))
		return NULL;
	return &resolver->items[resolver->next++];
}

/* The stack of the sample that came last, without inlined calls. */
static inline struct stack resolver__calls(struct resolver *resolver,
					   const struct resolved_sample *sample)
{
	resolver->frames.time = sample->time;

	const struct stack calls = stack_resolver__list(
		resolver->stacks, sample->task, resolver->items[resolver->next - 1].record->event,
		sample->fields,
		resolver->chunk->first_number + resolver->taken - resolver->count + resolver->next);

	return UNLIKELY(resolver->cuts) ? stack_rules__cut(resolver->cuts, &resolver->rule_matches,
							   &resolver->frames, calls)
					: calls;
}

/* The same with them, unless the options say otherwise. */
static inline struct stack resolver__stack(struct resolver *resolver,
					   const struct resolved_sample *sample)
{
	return stack_resolver__add_inlines(resolver->stacks, resolver__calls(resolver, sample));
}

/* For stacks that are looked at, and not shown. */
struct stack_resolver *resolver__side_stacks(struct resolver *resolver);

/* The frame of any other address of that sample, such as a branch target. */
frame_id resolver__frame_at(struct resolver *resolver, const struct resolved_sample *sample,
			    uint64_t address);

/* The recording's name for an event, escaped. */
const struct name *resolver__event_name(struct resolver *resolver,
					const struct recorded_event *event);

/* Adds what another has counted of the stacks that are not whole. */
void resolver__take_counts(struct resolver *resolver, const struct resolver *other);
