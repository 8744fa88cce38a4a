#include "util/capture/output/stack_rewriter.h"

#include "util/data/write/sample_edit.h"
#include "util/session/upkeep.h"

enum { WORD = sizeof(uint64_t), MAX_RECORD_SIZE = UINT16_MAX / WORD * WORD };

struct unwound_event {
	struct perf_event_attr attr; /* as opened; zero for an event that was not added */
	bool keep_user_registers;
};

struct stack_rewriter {
	struct session *session;
	struct runtimes *runtimes; /* or NULL */
	VECTOR(struct unwound_event) events; /* by index */
	struct sample sample;
	frame_id frame_ids[MAX_STACK_DEPTH];
	uint64_t addresses[MAX_STACK_DEPTH];
	uint8_t record[MAX_RECORD_SIZE];
};

struct error *stack_rewriter__new(const struct recording *recording, struct runtimes *runtimes,
				  const struct log *log, struct stack_rewriter **made)
{
	AUTO_FREE struct stack_rewriter *rewriter = xcalloc(1, sizeof(*rewriter));

	*made = NULL;
	rewriter->runtimes = runtimes;
	TRY(session__over(recording, log, &rewriter->session));
	*made = STEAL(rewriter);
	return NULL;
}

void stack_rewriter__delete(struct stack_rewriter *rewriter)
{
	if (!rewriter)
		return;
	vector__deinit(&rewriter->events);
	session__delete(rewriter->session);
	free(rewriter);
}

/* attr.sample_stack_user stays: it tells readers which events were unwound, and from how much. */
void stack_rewriter__add_event(struct stack_rewriter *rewriter, struct recorded_event *event,
			       bool keep_user_registers)
{
	struct perf_event_attr *attr = &event->attr;

	vector__extend(&rewriter->events, event->index + 1);
	rewriter->events.items[event->index] = (struct unwound_event){ *attr, keep_user_registers };
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
	attr->exclude_callchain_user = 0;
	if (!keep_user_registers) {
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = 0;
	}
}

const struct perf_event_attr *stack_rewriter__opened_attr(const struct stack_rewriter *rewriter,
							  const struct record *record)
{
	if (record->type != PERF_RECORD_SAMPLE || !record->event ||
	    record->event->index >= rewriter->events.count)
		return NULL;

	const struct perf_event_attr *attr = &rewriter->events.items[record->event->index].attr;

	return attr->sample_type ? attr : NULL;
}

/* Where the user registers start. The stack copy follows them. */
static const uint8_t *user_registers_start(const struct perf_event_attr *attr,
					   const struct sample *sample)
{
	const uint8_t *end = sample->callchain + sample->callchain_count * WORD;

	if (attr->sample_type & PERF_SAMPLE_RAW)
		end = sample->raw + sample->raw_size;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		end = sample->branches + sample->branch_count * sizeof(struct perf_branch_entry);
	if (sample->branch_counters)
		end = sample->branch_counters + sample->branch_count * WORD;
	return end;
}

static uint8_t *put_callchain(uint8_t *to, const struct sample *sample,
			      const struct unwound_stack *stack)
{
	const uint64_t added = (stack->depth ? 1 + stack->depth : 0) + stack->end;
	const uint64_t kept = sample__kernel_callchain_count(sample);

	to = put_word(to, kept + added);
	to = mempcpy(to, sample->callchain, kept * WORD);
	if (stack->depth)
		to = mempcpy(put_word(to, PERF_CONTEXT_USER), stack->addresses,
			     stack->depth * WORD);
	for (unsigned int i = 0; i < stack->end; i++)
		to = put_word(to, PERF_CONTEXT_USER);
	return to;
}

static const uint8_t *unwind_sample(struct stack_rewriter *rewriter,
				    const struct unwound_event *event, const struct record *record,
				    struct output *news)
{
	struct sample *sample = &rewriter->sample;

	if (!sample__decode(sample, &event->attr, &record->event->plan, record->bytes,
			    record->size))
		return NULL;

	const uint8_t *registers = user_registers_start(&event->attr, sample);
	const uint8_t *copy =
		registers + WORD * (1 + __builtin_popcountll(sample->user_registers.mask));
	const uint8_t *dropped = event->keep_user_registers ? copy : registers;
	const uint8_t *rest =
		copy + WORD + (sample->stack_capacity ? sample->stack_capacity + WORD : 0);
	const int64_t room = MAX_RECORD_SIZE - (record->size - (rest - dropped));

	if (room < STACK_END_COUNT * WORD)
		return NULL;

	struct thread *thread =
		machine__thread(&rewriter->session->machine, sample->pid, sample->tid);
	struct unwound_stack stack = { .frames = rewriter->frame_ids,
				       .addresses = rewriter->addresses,
				       .capacity = room / WORD - STACK_END_COUNT };
	uint8_t *to = put_span(rewriter->record, record->bytes, sample->callchain - WORD);

	if (rewriter->runtimes)
		runtimes__prepare(rewriter->runtimes, sample, &stack);
	stack_resolver__unwind(rewriter->session->resolver.stacks, &thread->process->space,
			       &event->attr, sample, &stack);
	if (rewriter->runtimes)
		runtimes__complete(rewriter->runtimes, sample, &stack, news);
	to = put_callchain(to, sample, &stack);
	to = put_span(to, sample->callchain + sample->callchain_count * WORD, dropped);
	finish_record(rewriter->record, put_span(to, rest, record->bytes + record->size));
	return rewriter->record;
}

const uint8_t *stack_rewriter__rewrite(struct stack_rewriter *rewriter, const struct record *record,
				       struct output *news)
{
	struct cursor payload;

	if (record->type == RECORD_EVENT_TYPE &&
	    record__as_private(record, &payload) == PRIVATE_PYTHON_FRAMES) {
		runtimes__take_frames(rewriter->runtimes, payload);
		return NULL;
	}
	if (record->type != PERF_RECORD_SAMPLE) {
		if (!machine__apply(&rewriter->session->machine, record))
			log__verbose(rewriter->session->log,
				     "unwinding ignores a malformed record of type %u",
				     record->type);
		return record->bytes;
	}
	if (!stack_rewriter__opened_attr(rewriter, record))
		return record->bytes;
	return unwind_sample(rewriter, &rewriter->events.items[record->event->index], record, news);
}

struct session *stack_rewriter__session(const struct stack_rewriter *rewriter)
{
	return rewriter->session;
}

void stack_rewriter__end_round(struct stack_rewriter *rewriter)
{
	session__let_go(rewriter->session);
	if (session__needs_sweep(rewriter->session))
		session__sweep(rewriter->session, &(struct u32_vector){});
}

void stack_rewriter__warn(const struct stack_rewriter *rewriter)
{
	stack_resolver__warn(rewriter->session->resolver.stacks, rewriter->session->log);
}
