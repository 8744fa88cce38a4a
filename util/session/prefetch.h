/*
 * A large program has too many frames for the caches, and waiting for one costs more than all else
 * that is done with a sample. The samples that follow in a ring are mostly the same thread's, so
 * the session looks ahead: it fetches the index slot of a later sample, and then its frame.
 */
#pragma once

#include "util/session/session.h"

/* The index and the key of an upcoming sample's frame, if it is of this thread; otherwise NULL. */
static inline const struct id_map *upcoming_frame_key(struct session *session,
						      const struct queued_record *ahead,
						      struct thread *thread, uint64_t *offset)
{
	struct perf_event_header header;

	if (!ahead || !ahead->event)
		return NULL;
	memcpy(&header, ahead->bytes, sizeof(header));
	if (ahead->event->plan.ip + sizeof(uint64_t) > header.size)
		return NULL;

	const uint64_t ip = load_u64(ahead->bytes + ahead->event->plan.ip);
	const struct mapping *mapping = machine__mapping(
		&session->machine, thread, header.misc & PERF_RECORD_MISC_CPUMODE_MASK, ip);
	const size_t table = mapping ? frames__table_index(mapping->dso, 0) : SIZE_MAX;

	if (table >= session->frames.by_offset.count)
		return NULL;
	*offset = ip - mapping->bias;
	return &session->frames.by_offset.items[table];
}

static inline void prefetch_frames(struct session *session, const struct ordering *ordering,
				   struct thread *thread)
{
	enum { SLOT_DISTANCE = 5, FRAME_DISTANCE = 1 };
	uint64_t offset = 0;
	const struct id_map *index = upcoming_frame_key(
		session, ordering__peek(ordering, SLOT_DISTANCE), thread, &offset);

	if (index)
		id_map__prefetch(index, offset);
	if (!session->options.names_each_sample)
		return;
	index = upcoming_frame_key(session, ordering__peek(ordering, FRAME_DISTANCE), thread,
				   &offset);

	const frame_id id = index ? id_map__get(index, offset) : ID_NONE;

	if (id != ID_NONE)
		__builtin_prefetch(frames__get(&session->frames, id));
}
