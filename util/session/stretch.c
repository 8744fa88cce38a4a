#include "util/session/stretch.h"

/* NULL if the sample brings news: a new thread, its process, or that an exec is complete. */
static inline struct thread *known_thread(struct stretch *stretch, const struct session *session,
					  const struct sample *fields)
{
	struct settled_thread *settled =
		&stretch->threads[(uint32_t)fields->tid % ARRAY_SIZE(stretch->threads)];

	if (LIKELY(settled->tid == fields->tid && settled->pid == fields->pid &&
		   settled->era == session->era &&
		   !(settled->only_in_kernel && fields->mode == PERF_RECORD_MISC_USER)))
		return settled->thread;

	struct thread *thread = machine__find_thread(&session->machine, fields->tid);

	if (!thread || thread->pid != fields->pid || thread->comm == session->machine.nameless ||
	    thread__completes_exec(thread, fields->mode) || sample__is_outsiders(fields))
		return NULL;
	*settled = (struct settled_thread){
		fields->pid, !fields->tid || thread__completes_exec(thread, PERF_RECORD_MISC_USER),
		session->era, thread, fields->tid
	};
	return thread;
}

/* Of a callchain in user space, the nearest caller is the one that varies most. */
static inline void prefetch_caller(struct session *session, struct thread *thread,
				   const struct sample *fields)
{
	enum { CALLER = 2 }; /* after the marker and the instruction pointer */

	if (fields->callchain_count <= CALLER || fields->mode != PERF_RECORD_MISC_USER)
		return;

	const uint64_t address = load_u64(fields->callchain + CALLER * sizeof(address));
	const struct mapping *mapping = address_space__recall(&thread->process->space, address);

	if (mapping)
		frames__prefetch(&session->frames, mapping, fields->mode, address);
}

static inline void locate(struct stretch *stretch, struct session *session, uint32_t i)
{
	const struct sample *fields = &stretch->fields[i];
	struct thread *thread = stretch->samples[i].thread;

	stretch->mappings[i] =
		machine__mapping(&session->machine, thread, fields->mode, fields->ip);
	frames__prefetch(&session->frames, stretch->mappings[i], fields->mode, fields->ip);
	prefetch_caller(session, thread, fields);
}

__attribute__((flatten)) static uint32_t decode(struct stretch *stretch, struct session *session,
						struct assembler *assembler, uint32_t at_hand)
{
	const uint32_t most = MIN(at_hand, (uint32_t)LONGEST_STRETCH);
	const struct record *records = stretch->records;
	const bool needs_frames = !session->options.no_frames;

	for (uint32_t i = 0; i < most; i++) {
		const struct record *record = &records[i];
		struct sample *fields = &stretch->fields[i];

		records__prefetch(record, at_hand - i);
		if (UNLIKELY(record->type != PERF_RECORD_SAMPLE || !record->event ||
			     !assembler__pass(assembler, record, fields)))
			return i;

		struct thread *thread = known_thread(stretch, session, fields);

		if (UNLIKELY(!thread))
			return i;
		resolved_sample__init(&stretch->samples[i], session, record->event, fields, thread);
		session_totals__add_sample(&session->totals, record->time);
		if (needs_frames)
			locate(stretch, session, i);
	}
	return most;
}

static void find_frames(struct stretch *stretch, struct frames *frames)
{
	for (uint32_t i = 0; i < stretch->count; i++) {
		const struct sample *fields = &stretch->fields[i];

		frames->time = fields->time;
		stretch->samples[i].frame =
			frames__add(frames, stretch->mappings[i], fields->mode, fields->ip);
	}
}

void stretch__take(struct stretch *stretch, struct session *session, struct assembler *assembler)
{
	const uint32_t at_hand = reader__peek(session->reader, &stretch->records);

	stretch->next = 0;
	stretch->count = decode(stretch, session, assembler, at_hand);
	reader__skip(session->reader, stretch->count);
	session->totals.samples += stretch->count;
	if (!session->options.no_frames)
		find_frames(stretch, &session->frames);
}
