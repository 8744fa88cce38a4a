#include "util/resolve/frames.h"

#include <inttypes.h>

void frames__init(struct frames *frames, struct names *names, struct dso_table *dsos,
		  struct source_table *sources, const struct recording *recording)
{
	*frames = (struct frames){ .names = names,
				   .dsos = dsos,
				   .truncated = ID_NONE,
				   .unwinding = unwind_table__new(
					   dsos, unwind_arch__find(recording->arch)),
				   .sources = sources };
	vector__extend(&frames->by_offset, CPU_MODE_COUNT);
}

void frames__deinit(struct frames *frames)
{
	vector__for_each (map, &frames->by_offset)
		id_map__deinit(map);
	vector__deinit(&frames->by_offset);
	vector__deinit(&frames->all);
	vector__for_each (pieces, &frames->pieces)
		file_pieces__delete(*pieces);
	vector__deinit(&frames->pieces);
	id_map__deinit(&frames->function_by_symbol);
	id_map__deinit(&frames->function_by_names);
	vector__deinit(&frames->nameless);
	unwind_table__delete(frames->unwinding);
	vector__deinit(&frames->sources_by_dso);
	vector__deinit(&frames->expansions);
	vector__deinit(&frames->source_lines);
	intern_table__deinit(&frames->inlined_keys);
	vector__deinit(&frames->inlined_symbols);
	arena__deinit(&frames->symbols);
}

__attribute__((noinline)) frame_id frames__add_new(struct frames *frames, struct dso *dso,
						   uint8_t mode, uint64_t offset)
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

frame_id frames__import(struct frames *frames, const struct frame *foreign)
{
	if (foreign->is_truncation)
		return frames__truncated(frames);
	return frames__add_offset(frames, foreign->dso, foreign->mode, foreign->offset);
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

	return symbol ? dso_table__symbol_name(frames->dsos, symbol) : NULL;
}

struct symbol *frames__bounds(struct frames *frames, frame_id id)
{
	struct symbol *symbol = frames__symbol(frames, id);
	const struct frame *frame = frames__get(frames, id);

	if (symbol || !frame->dso)
		return symbol;
	vector__extend(&frames->nameless, (size_t)id + 1);

	struct symbol **function = &frames->nameless.items[id];

	if (!*function)
		*function = dso_table__nameless_function(frames->dsos, frame->dso, frame->offset);
	if (!*function)
		*function = unwind_table__function(frames->unwinding, frame->dso, frame->offset);
	return *function;
}

uint64_t frames__function_start(struct frames *frames, frame_id id)
{
	const struct symbol *function = frames__bounds(frames, id);

	return function ? function->start : frames__get(frames, id)->offset;
}

const struct name *frames__function_name(struct frames *frames, frame_id id)
{
	return frames__symbol_name(frames, id)
		       ?: names__format(frames->names, "%#.16" PRIx64,
					frames__function_start(frames, id));
}

static frame_id first_frame_with(struct id_map *firsts, uint64_t key, frame_id id)
{
	const frame_id first = id_map__get(firsts, key);

	if (first != ID_NONE)
		return first;
	id_map__set(firsts, key, id);
	return id;
}

static frame_id first_frame_of_symbol(struct frames *frames, frame_id id)
{
	const uintptr_t symbol = (uintptr_t)frames__bounds(frames, id);
	const struct frame *frame = frames__get(frames, id);

	if (!symbol)
		return id;
	if (!frames->joins_namesakes || !frame->dso || frame->dso->kind == DSO_FILE ||
	    !frame->symbol || frame->inlined)
		return first_frame_with(&frames->function_by_symbol, symbol, id);
	return first_frame_with(&frames->function_by_names,
				(uint64_t)frame->dso->short_name->id << 32 |
					frames__symbol_name(frames, id)->id,
				id);
}

frame_id frames__function(struct frames *frames, frame_id id)
{
	struct frame *frame = &frames->all.items[id];

	if (UNLIKELY(frame->function == ID_NONE))
		frame->function = first_frame_of_symbol(frames, id);
	return frame->function;
}

struct symbol *frames__make_symbol(struct frames *frames, const struct name *name, uint64_t start,
				   uint64_t end)
{
	const struct symbol symbol = {
		.start = start, .end = end, .mangled = name->raw, .name = name
	};

	return arena__copy(&frames->symbols, &symbol, sizeof(symbol));
}

frame_id frames__truncated(struct frames *frames)
{
	if (frames->truncated == ID_NONE) {
		frames->truncated = frames->all.count;
		vector__push(
			&frames->all,
			(struct frame){
				.symbol = frames__make_symbol(
					frames, names__add(frames->names, "[truncated]"), 0, 1),
				.function = ID_NONE,
				.mode = PERF_RECORD_MISC_USER,
				.looked_up = true,
				.is_truncation = true });
	}
	return frames->truncated;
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

void frames__print_nameless(struct frames *frames, frame_id id, bool with_start, struct output *out)
{
	const struct symbol *function = with_start ? frames__bounds(frames, id) : NULL;
	const struct dso *dso = frames__get(frames, id)->dso;
	const char *object = dso && *dso->short_name->raw ? dso->short_name->raw : "unknown";

	if (function)
		output__printf(out, "%#" PRIx64 " ", function->start);
	output__printf(out, *object == '[' ? "%s" : "[%s]", object);
}
