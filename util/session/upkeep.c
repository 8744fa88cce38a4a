#include "util/session/upkeep.h"

#include "util/symbol/dso_sweep.h"

#include <malloc.h>

/* In names, frames or symbols, which take some 100 bytes each. */
enum { LEAST_GARBAGE = 30000 };

void session__let_go(struct session *session)
{
	size_t position = 0;

	machine__let_go(&session->machine);
	for (struct dso *dso; (dso = dso_table__next_idle(session->dsos, &position));)
		frames__close_files(&session->resolver.frames, dso);
}

static size_t weight_of(const struct session *session)
{
	return session->names.id_by_key.count + session->resolver.frames.all.count +
	       dso_table__unmapped_weight(session->dsos);
}

bool session__needs_sweep(const struct session *session)
{
	const size_t before = session->weight_after_sweep;

	return weight_of(session) > before + MAX(before / 2, (size_t)LEAST_GARBAGE);
}

static void mark_frames(const struct frames *all, const struct u32_vector *frames)
{
	for (frame_id id = 0; id < frames->count; id++) {
		const struct frame *frame = frames__get(all, id);

		if (!frames->items[id])
			continue;
		dso__mark(frame->dso);
		if (frame->inlined)
			name__mark(frame->symbol->name);
	}
}

void session__sweep(struct session *session, struct u32_vector *frames)
{
	struct resolver *resolver = &session->resolver;
	AUTO_FREE struct resolver *old = xmemdup(resolver, sizeof(*resolver));

	mark_frames(&old->frames, frames);
	stack_resolver__prepare_sweep(old->stacks);
	source_table__sweep(session->sources);
	machine__mark_names(&session->machine);
	vector__for_each (caveat, &session->caveats) {
		name__mark(caveat->warning);
		name__mark(caveat->hint);
	}
	names__sweep(&session->names);
	resolver__init(resolver, session);
	resolver__begin(resolver, old->chunk);
	resolver->taken = old->taken;
	resolver__take_counts(resolver, old);
	for (frame_id id = 0; id < frames->count; id++) {
		if (frames->items[id])
			frames->items[id] = frames__carry_over(&resolver->frames,
							       frames__get(&old->frames, id));
	}
	resolver__deinit(old);
	session->weight_after_sweep = weight_of(session);
	malloc_trim(0);
}
