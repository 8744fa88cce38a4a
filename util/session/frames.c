#include "util/session/frames.h"

void frames__init(struct frames *frames, struct names *names, struct dso_table *dsos)
{
	*frames = (struct frames){ .names = names, .dsos = dsos };
	vector__extend(&frames->by_offset, CPU_MODE_COUNT);
}

void frames__deinit(struct frames *frames)
{
	vector__for_each (map, &frames->by_offset)
		id_map__deinit(map);
	vector__deinit(&frames->by_offset);
	vector__deinit(&frames->all);
	id_map__deinit(&frames->function_by_symbol);
}

frame_id frames__add_new(struct frames *frames, struct dso *dso, uint8_t mode, uint64_t offset)
{
	const size_t table = frames__table_index(dso, mode);
	const frame_id id = frames->all.count;

	vector__extend(&frames->by_offset, table + 1);
	id_map__set(&frames->by_offset.items[table], offset, id);
	vector__push(
		&frames->all,
		(struct frame){ .dso = dso, .offset = offset, .function = ID_NONE, .mode = mode });
	return id;
}

struct symbol *frames__symbol(struct frames *frames, frame_id id)
{
	struct frame *frame = &frames->all.items[id];

	if (UNLIKELY(!frame->looked_up)) {
		frame->looked_up = true;
		if (frame->dso)
			frame->symbol = dso_table__symbol(frames->dsos, frame->dso, frame->offset);
	}
	return frame->symbol;
}

const struct name *frames__symbol_name(struct frames *frames, frame_id id)
{
	struct symbol *symbol = frames__symbol(frames, id);

	if (!symbol)
		return NULL;
	return symbol->name ? symbol->name : dso_table__symbol_name(frames->dsos, symbol);
}

static frame_id first_frame_of_symbol(struct frames *frames, frame_id id)
{
	const uintptr_t symbol = (uintptr_t)frames__symbol(frames, id);

	if (!symbol)
		return id;

	const frame_id first = id_map__get(&frames->function_by_symbol, symbol);

	if (first != ID_NONE)
		return first;
	id_map__set(&frames->function_by_symbol, symbol, id);
	return id;
}

frame_id frames__function(struct frames *frames, frame_id id)
{
	struct frame *frame = &frames->all.items[id];

	if (UNLIKELY(frame->function == ID_NONE))
		frame->function = first_frame_of_symbol(frames, id);
	return frame->function;
}

char frame__level(const struct frame *frame)
{
	switch (frame->mode) {
	case PERF_RECORD_MISC_KERNEL:
		return 'k';
	case PERF_RECORD_MISC_USER:
		return '.';
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return 'g';
	case PERF_RECORD_MISC_GUEST_USER:
		return 'u';
	default:
		return 'H';
	}
}
