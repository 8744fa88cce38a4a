#include "util/session/stretch.h"

/* NULL if the sample brings news: a new thread, its process, or that an exec is complete. */
static inline struct thread *settled_thread(const struct machine *machine,
					    const struct sample *fields)
{
	struct thread *thread = machine__find_thread(machine, fields->tid);

	if (UNLIKELY(!thread || thread->pid != fields->pid || thread->comm == machine->nameless))
		return NULL;
	return UNLIKELY(thread__completes_exec(thread, fields->mode)) ? NULL : thread;
}

__attribute__((flatten)) static uint32_t decode(struct stretch *stretch, struct session *session,
						struct assembler *assembler, uint32_t most)
{
	for (uint32_t i = 0; i < most; i++) {
		const struct record *record = &stretch->records[i];
		struct sample *fields = &stretch->fields[i];

		if (UNLIKELY(record->type != PERF_RECORD_SAMPLE || !record->event ||
			     !assembler__pass(assembler, record, fields)))
			return i;

		struct thread *thread = settled_thread(&session->machine, fields);

		if (UNLIKELY(!thread))
			return i;
		resolved_sample__init(&stretch->samples[i], session, record->event, fields, thread);
		session_totals__add_sample(&session->totals, record->time);
	}
	return most;
}

static void find_frames(struct stretch *stretch, struct session *session)
{
	struct frames *frames = &session->frames;
	const struct mapping *mappings[LONGEST_STRETCH];
	const uint32_t count = stretch->count;

	for (uint32_t i = 0; i < count; i++) {
		const struct sample *fields = &stretch->fields[i];

		mappings[i] = machine__mapping(&session->machine, stretch->samples[i].thread,
					       fields->mode, fields->ip);
		frames__prefetch(frames, mappings[i], fields->mode, fields->ip);
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct sample *fields = &stretch->fields[i];

		frames->time = fields->time;
		stretch->samples[i].frame =
			frames__add(frames, mappings[i], fields->mode, fields->ip);
	}
}

/* Of a callchain in user space, the nearest caller is the one that varies most. */
static void prefetch_callers(const struct stretch *stretch, struct session *session)
{
	enum { CALLER = 2 }; /* after the marker and the instruction pointer */

	for (uint32_t i = 0; i < stretch->count; i++) {
		const struct sample *fields = &stretch->fields[i];

		if (fields->callchain_count <= CALLER || fields->mode != PERF_RECORD_MISC_USER)
			continue;

		const uint64_t address = load_u64(fields->callchain + CALLER * sizeof(address));

		frames__prefetch(&session->frames,
				 machine__mapping(&session->machine, stretch->samples[i].thread,
						  fields->mode, address),
				 fields->mode, address);
	}
}

static void prefetch_names(const struct stretch *stretch, const struct frames *frames)
{
	const struct symbol *symbols[LONGEST_STRETCH];
	uint32_t count = 0;

	for (uint32_t i = 0; i < stretch->count; i++) {
		const struct frame *frame = frames__get(frames, stretch->samples[i].frame);

		prefetch(frame);
		prefetch(&frame->inlined);
	}
	for (uint32_t i = 0; i < stretch->count; i++) {
		symbols[count] = frames__get(frames, stretch->samples[i].frame)->symbol;
		count += symbols[count] != NULL;
	}
	for (uint32_t i = 0; i < count; i++)
		prefetch(&symbols[i]->name);
	for (uint32_t i = 0; i < count; i++)
		prefetch(symbols[i]->name);
	for (uint32_t i = 0; i < count; i++) {
		if (LIKELY(symbols[i]->name))
			prefetch(symbols[i]->name->text);
	}
}

void stretch__take(struct stretch *stretch, struct session *session, struct assembler *assembler)
{
	const uint32_t at_hand = reader__peek(session->reader, &stretch->records);

	stretch->next = 0;
	stretch->count =
		decode(stretch, session, assembler, MIN(at_hand, (uint32_t)LONGEST_STRETCH));
	reader__skip(session->reader, stretch->count);
	session->totals.samples += stretch->count;
	if (session->options.no_frames)
		return;
	find_frames(stretch, session);
	if (stretch->fields[0].callchain_count)
		prefetch_callers(stretch, session);
	if (session->options.names_each_sample)
		prefetch_names(stretch, &session->frames);
}
