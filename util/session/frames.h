/*
 * Frames: each distinct (dso, offset) becomes a small number, once for all processes. Its symbol is
 * looked up when it is first asked for, so counting by frame costs no symbol work.
 */
#pragma once

#include "util/session/address_space.h"

typedef uint32_t frame_id;

struct frame {
	struct dso *dso; /* NULL where no mapping holds the address */
	uint64_t offset; /* into the dso, or else the address */
	struct symbol *symbol; /* use frames__symbol() */
	frame_id function; /* use frames__function() */
	uint8_t mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
	bool looked_up;
	bool inlined; /* stands for an inlined call at this offset */
};

struct frames {
	struct names *names;
	struct dso_table *dsos;
	VECTOR(struct frame) all; /* by frame_id */
	VECTOR(struct id_map) by_offset; /* one for each CPU mode, then one for each dso */
	struct id_map function_by_symbol;
};

void frames__init(struct frames *frames, struct names *names, struct dso_table *dsos);
void frames__deinit(struct frames *frames);

enum { CPU_MODE_COUNT = PERF_RECORD_MISC_CPUMODE_MASK + 1 };

/* The parts of frames__add(), which is inline because it runs for every frame of every stack. */
frame_id frames__add_new(struct frames *frames, struct dso *dso, uint8_t mode, uint64_t offset);

static inline size_t frames__table_index(const struct dso *dso, uint8_t mode)
{
	return dso ? CPU_MODE_COUNT + dso->id : mode % CPU_MODE_COUNT;
}

/* 'mapping' holds the address, or is NULL. */
static inline frame_id frames__add(struct frames *frames, const struct mapping *mapping,
				   uint8_t mode, uint64_t address)
{
	struct dso *dso = mapping ? mapping->dso : NULL;
	const uint64_t offset = mapping ? address - mapping->bias : address;
	const size_t table = frames__table_index(dso, mode);

	if (LIKELY(table < frames->by_offset.count)) {
		const frame_id id = id_map__get(&frames->by_offset.items[table], offset);

		if (LIKELY(id != ID_NONE))
			return id;
	}
	return frames__add_new(frames, dso, mode, offset);
}

/* Valid until a frame is added. */
static inline const struct frame *frames__get(const struct frames *frames, frame_id id)
{
	return &frames->all.items[id];
}

/* NULL if the frame is unresolved. */
struct symbol *frames__symbol(struct frames *frames, frame_id id);
const struct name *frames__symbol_name(struct frames *frames, frame_id id);

/* One frame that stands for all frames of the same symbol; an unresolved frame stands for itself.
 */
frame_id frames__function(struct frames *frames, frame_id id);

/* 'k' for the kernel, '.' for user space, 'H' for a hypervisor, 'g' and 'u' inside a guest. */
char frame__level(const struct frame *frame);
