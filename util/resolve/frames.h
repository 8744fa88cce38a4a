/*
 * Frames: each distinct (dso, offset) becomes a small number, once for all processes. Its symbol is
 * looked up when it is first asked for, so counting by frame costs no symbol work.
 */
#pragma once

#include "util/base/start_index.h"
#include "util/session/address_space.h"
#include "util/symbol/code/source_table.h"
#include "util/unwind/unwind_table.h"

typedef uint32_t frame_id;

struct frame {
	struct dso *dso; /* NULL where no mapping holds the address */
	uint64_t offset; /* into the dso, or else the address */
	struct symbol *symbol; /* use frames__symbol() */
	struct inlined_call
		*callee; /* after frames__expand(): the inlined call that it is making */
	frame_id function; /* use frames__function() */
	uint8_t mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
	bool looked_up;
	bool is_truncation : 1;
	bool is_piece : 1; /* see frames__add_function() */
	bool inlined : 1; /* stands for an inlined call at this offset */
	bool is_return_address : 1; /* after frames__expand(): its line is that of the byte before
				     */
};

/* Frames with consecutive ids. */
struct frame_run {
	frame_id first;
	uint32_t count;
};

enum { PIECE_PAGE = 4096 };

/* A file is cut up wherever a function or a page starts or ends. */
struct piece {
	uint64_t start;
	uint32_t size; /* of what lies in a function */
	frame_id frame; /* ID_NONE, with a size of 0, until it is hit */
};

struct file_pieces {
	VECTOR(struct piece) all;
	struct start_index index;
};

void file_pieces__delete(struct file_pieces *pieces);

/* How much of a sampled address its frame must tell. Coarser frames are fewer. */
enum frame_grain {
	GRAIN_ADDRESS,
	GRAIN_FUNCTION, /* and any inlined calls of a stack; this loads symbols while reading */
	GRAIN_OBJECT, /* and CPU mode; stacks stay exact */
};

struct frames {
	enum frame_grain grain; /* for resolvers to go by */
	struct names *names;
	struct dso_table *dsos;
	VECTOR(struct frame) all; /* by frame_id */
	VECTOR(struct id_map) by_offset; /* one for each CPU mode, then one for each dso */
	struct id_map function_by_symbol, function_by_names;
	/* Each boot has a kernel of its own, and each file its JITs: take their functions by name.
	 */
	bool joins_namesakes;
	bool shows_full_paths; /* of source files */
	VECTOR(struct symbol *) nameless; /* by frame_id; NULL until frames__bounds() finds one */
	VECTOR(struct file_pieces *) pieces; /* by dso; NULL while it has few frames */
	frame_id truncated;
	uint64_t time; /* of the sample in hand: a JIT reuses addresses */

	struct unwind_table *unwinding;
	struct source_table *sources; /* shared by all workers */
	VECTOR(uint8_t) sources_by_dso; /* whether it has any, once that is known */
	VECTOR(struct frame_run) expansions; /* two for each frame_id; empty until asked for */
	VECTOR(const struct name *) source_lines; /* by frame_id; NULL until asked for */
	struct intern_table inlined_keys; /* the symbols of inlined functions, and their index */
	VECTOR(struct symbol *) inlined_symbols;
	struct arena symbols;
};

void frames__init(struct frames *frames, struct names *names, struct dso_table *dsos,
		  struct source_table *sources, const struct recording *recording);
void frames__deinit(struct frames *frames);

enum { CPU_MODE_COUNT = PERF_RECORD_MISC_CPUMODE_MASK + 1 };

/* The parts of frames__add(), which is inline because it runs for every frame of every stack. */
frame_id frames__add_new(struct frames *frames, struct dso *dso, uint8_t mode, uint64_t offset);

static inline size_t frames__table_index(const struct dso *dso, uint8_t mode)
{
	return dso ? CPU_MODE_COUNT + dso->id : mode % CPU_MODE_COUNT;
}

static inline frame_id frames__add_offset(struct frames *frames, struct dso *dso, uint8_t mode,
					  uint64_t offset)
{
	const size_t table = frames__table_index(dso, mode);

	if (LIKELY(table < frames->by_offset.count)) {
		const frame_id id = id_map__get(&frames->by_offset.items[table], offset);

		if (LIKELY(id != ID_NONE))
			return id;
	}
	return frames__add_new(frames, dso, mode, offset);
}

/* 'mapping' holds the address, or is NULL. */
static inline frame_id frames__add(struct frames *frames, const struct mapping *mapping,
				   uint8_t mode, uint64_t address)
{
	struct dso *dso = mapping ? mapping->dso : NULL;
	uint64_t offset = mapping ? address - mapping->bias : address;

	if (UNLIKELY(dso && dso->is_versioned))
		offset = dso_table__version(frames->dsos, dso, offset, frames->time);
	return frames__add_offset(frames, dso, mode, offset);
}

/* The parts of frames__add_function(). */
frame_id frames__add_function_slowly(struct frames *frames, const struct mapping *mapping,
				     uint8_t mode, uint64_t address, struct piece *piece);

static inline struct file_pieces *frames__pieces(const struct frames *frames,
						 const struct mapping *mapping)
{
	return mapping && mapping->dso->id < frames->pieces.count && mapping->bias % PIECE_PAGE == 0
		       ? frames->pieces.items[mapping->dso->id]
		       : NULL;
}

/*
 * For where only the function matters: like frames__add(), but it may give the frame of the piece
 * that holds the address. That has the same function and page, and looks up its symbol at once.
 */
static inline frame_id frames__add_function(struct frames *frames, const struct mapping *mapping,
					    uint8_t mode, uint64_t address)
{
	const struct file_pieces *pieces = frames__pieces(frames, mapping);
	struct piece *piece = NULL;

	if (pieces) {
		const uint64_t offset = address - mapping->bias;
		const uint32_t found = start_index__find(&pieces->index, offset);

		piece = found == ID_NONE ? NULL : &pieces->all.items[found];
		if (LIKELY(piece && offset - piece->start < piece->size))
			return piece->frame;
	}
	return frames__add_function_slowly(frames, mapping, mode, address, piece);
}

/* Both fetch what adding the frame will look at first. */
static inline void frames__prefetch_offset(const struct frames *frames, const struct dso *dso,
					   uint8_t mode, uint64_t offset)
{
	const size_t table = frames__table_index(dso, mode);

	if (LIKELY(table < frames->by_offset.count))
		id_map__prefetch(&frames->by_offset.items[table], offset);
}

static inline void frames__prefetch(const struct frames *frames, const struct mapping *mapping,
				    uint8_t mode, uint64_t address)
{
	const struct file_pieces *pieces = frames__pieces(frames, mapping);
	const uint64_t offset = mapping ? address - mapping->bias : address;

	if (pieces)
		prefetch(start_index__slice(&pieces->index, offset));
	else
		frames__prefetch_offset(frames, mapping ? mapping->dso : NULL, mode, offset);
}

/* The same place as a frame of another table, which is none that frames__expand() made. */
frame_id frames__import(struct frames *frames, const struct frame *foreign);

/* The same for any frame of a table that this one replaces, with the same table of sources. */
frame_id frames__carry_over(struct frames *frames, const struct frame *old);
/* Closes the files of a dso. Its inlined calls keep their names, but lose their lines. */
void frames__close_files(struct frames *frames, struct dso *dso);

/* Valid until a frame is added. */
static inline const struct frame *frames__get(const struct frames *frames, frame_id id)
{
	return &frames->all.items[id];
}

/* NULL if the frame is unresolved. */
struct symbol *frames__symbol(struct frames *frames, frame_id id);
const struct name *frames__symbol_name(struct frames *frames, frame_id id);

/* The symbol; or else one without a name, for the function that the unwind tables know; or NULL. */
struct symbol *frames__bounds(struct frames *frames, frame_id id);
/* An unresolved frame by its object, "[libfoo.so]", after its function's start if that is known. */
void frames__print_nameless(struct frames *frames, frame_id id, bool with_start,
			    struct output *out);
/* One frame that stands for all with the same bounds. A frame that has none stands for itself. */
frame_id frames__function(struct frames *frames, frame_id id);
/* The offset at which that begins, and its name, which is that offset where it has no other. */
uint64_t frames__function_start(struct frames *frames, frame_id id);
const struct name *frames__function_name(struct frames *frames, frame_id id);

/* A symbol that no file has. It lives as long as the frames. */
struct symbol *frames__make_symbol(struct frames *frames, const struct name *name, uint64_t start,
				   uint64_t end);

/* The frame "[truncated]", which stands in for the callers that a cut stack lacks. */
frame_id frames__truncated(struct frames *frames);

struct frame_run frames__expand_new(struct frames *frames, frame_id id, bool is_return_address);

/*
 * A frame for each call that was inlined at a frame, innermost first, and last one for the function
 * that holds them. Each has its own source line. An inlined frame has a symbol of its own, which
 * starts and ends where that function does.
 */
static inline struct frame_run frames__expand(struct frames *frames, frame_id id,
					      bool is_return_address)
{
	const size_t index = 2 * (size_t)id + is_return_address;

	if (LIKELY(index < frames->expansions.count && frames->expansions.items[index].count))
		return frames->expansions.items[index];
	return frames__expand_new(frames, id, is_return_address);
}

/* 'dso' may be NULL. */
bool frames__has_sources(struct frames *frames, struct dso *dso);
/* Where no debug information says, these give false or NULL. */
bool frames__source_location(struct frames *frames, frame_id id, struct source_location *location);
const struct name *frames__source_line(struct frames *frames, frame_id id); /* "file.c:12" */
const struct name *frames__source_file(struct frames *frames, frame_id id); /* "file.c" */

/* The innermost function that was inlined at a frame, or else frames__symbol_name(). */
const struct name *frames__innermost_name(struct frames *frames, frame_id id);

/* 'k' for the kernel, '.' for user space, 'H' for a hypervisor, 'g' and 'u' inside a guest. */
char frame__level(const struct frame *frame);
