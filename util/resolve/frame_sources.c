/* The half of frames.h that reads debug information: inlined calls, and lines of source. */
#include "util/resolve/frames.h"

#include "util/symbol/dso_sweep.h"

static uint64_t source_offset(const struct frame *frame)
{
	return frame->offset - frame->is_return_address;
}

enum { SOURCES_UNKNOWN, SOURCES_ABSENT, SOURCES_PRESENT };

/* Most objects have none, and need not wait for the lock. */
bool frames__has_sources(struct frames *frames, struct dso *dso)
{
	if (!dso)
		return false;
	vector__extend(&frames->sources_by_dso, (size_t)dso->id + 1);

	uint8_t *known = &frames->sources_by_dso.items[dso->id];

	if (*known == SOURCES_UNKNOWN) {
		LOCKED(dso_table__lock(frames->dsos));

		*known = source_table__has_sources(frames->sources, dso) ? SOURCES_PRESENT
									 : SOURCES_ABSENT;
	}
	return *known == SOURCES_PRESENT;
}

/* All the copies of a function that were inlined into one other function share a symbol. */
static struct symbol *inlined_symbol(struct frames *frames, const struct frame *host,
				     const struct name *name)
{
	const uint64_t start = host->symbol ? host->symbol->start : host->offset;
	const uint64_t end = host->symbol ? host->symbol->end : start + 1;
	const uint64_t key[] = { host->dso->id, start, name->id };
	const uint32_t index = intern_table__add(&frames->inlined_keys, key, sizeof(key));

	if (index == frames->inlined_symbols.count)
		vector__push(&frames->inlined_symbols,
			     frames__make_symbol(frames, name, start, end));
	return frames->inlined_symbols.items[index];
}

static struct frame_run add_expansion(struct frames *frames, frame_id id, bool is_return_address)
{
	LOCKED(dso_table__lock(frames->dsos));
	struct frame host = *frames__get(frames, id);
	const frame_id first = frames->all.count;

	host.is_return_address = is_return_address;
	if (!source_table__covers(frames->sources, host.dso, source_offset(&host)))
		return (struct frame_run){ id, 1 };

	struct inlined_call *call =
		source_table__inlined_call(frames->sources, host.dso, source_offset(&host));

	if (!call && !is_return_address)
		return (struct frame_run){ id, 1 };
	host.symbol = frames__symbol(frames, id);
	host.function = frames__function(frames, id);
	host.looked_up = true;
	for (; call; host.callee = call, call = inlined_call__caller(call)) {
		struct frame inlined = host;

		inlined.inlined = true;
		inlined.symbol = inlined_symbol(frames, &host,
						source_table__callee_name(frames->sources, call));
		inlined.function = ID_NONE;
		vector__push(&frames->all, inlined);
	}
	vector__push(&frames->all, host);
	return (struct frame_run){ first, frames->all.count - first };
}

struct frame_run frames__expand_new(struct frames *frames, frame_id id, bool is_return_address)
{
	const size_t index = 2 * (size_t)id + is_return_address;

	vector__extend(&frames->expansions, index + 1);
	frames->expansions.items[index] = frames__has_sources(frames, frames__get(frames, id)->dso)
						  ? add_expansion(frames, id, is_return_address)
						  : (struct frame_run){ id, 1 };
	return frames->expansions.items[index];
}

frame_id frames__carry_over(struct frames *frames, const struct frame *old)
{
	const frame_id id = frames__import(frames, old);

	if (!old->inlined && !old->callee && !old->is_return_address)
		return id;

	const struct frame_run run = frames__expand(frames, id, old->is_return_address);

	for (frame_id level = run.first; level < run.first + run.count; level++) {
		const struct frame *frame = frames__get(frames, level);

		if (frame->inlined == old->inlined && frame->callee == old->callee &&
		    (!old->inlined || frame->symbol->name == old->symbol->name))
			return level;
	}
	if (!old->inlined)
		return id;
	frames__symbol(frames, id);

	struct frame inlined = *old;

	inlined.symbol = inlined_symbol(frames, frames__get(frames, id), old->symbol->name);
	inlined.function = ID_NONE;
	vector__push(&frames->all, inlined);
	return frames->all.count - 1;
}

void frames__close_files(struct frames *frames, struct dso *dso)
{
	if (source_table__close(frames->sources, dso)) {
		vector__for_each (frame, &frames->all) {
			if (frame->dso == dso)
				frame->callee = NULL;
		}
	}
	unwind_table__close(frames->unwinding, dso);
	dso__close_files(dso);
}

bool frames__source_location(struct frames *frames, frame_id id, struct source_location *location)
{
	const struct frame *frame = frames__get(frames, id);

	if (!frames__has_sources(frames, frame->dso))
		return false;

	LOCKED(dso_table__lock(frames->dsos));

	if (frame->callee)
		return inlined_call__locate(frame->callee, location);
	return source_table__locate(frames->sources, frame->dso, source_offset(frame), location);
}

const struct name *frames__source_line(struct frames *frames, frame_id id)
{
	struct source_location location;

	vector__extend(&frames->source_lines, (size_t)id + 1);
	if (!frames->source_lines.items[id] && frames__source_location(frames, id, &location)) {
		AUTO_FREE char *whole =
			frames->shows_full_paths ? source_location__whole_path(&location) : NULL;

		frames->source_lines.items[id] = names__format(
			frames->names, "%s:%u", whole ?: basename(location.path), location.line);
	}
	return frames->source_lines.items[id];
}

const struct name *frames__source_file(struct frames *frames, frame_id id)
{
	const struct name *line = frames__source_line(frames, id);

	if (!line)
		return NULL;
	return names__add_bytes(frames->names, line->raw, strrchr(line->raw, ':') - line->raw);
}

const struct name *frames__innermost_name(struct frames *frames, frame_id id)
{
	const struct frame *frame = frames__get(frames, id);

	if (!frame->inlined && !frame->callee && !frame->is_return_address)
		id = frames__expand(frames, id, false).first;
	return frames__symbol_name(frames, id);
}
