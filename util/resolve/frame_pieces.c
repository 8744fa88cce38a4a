/*
 * The part of frames.h that takes whole functions. A large program has ten times as many sampled
 * addresses as functions, and each frame costs a hash entry, a lookup of its symbol, and memory.
 */
#include "util/base/radix_sort.h"
#include "util/resolve/frames.h"

/* A file with fewer frames than this is not worth cutting up. */
enum { FRAMES_BEFORE_PIECES = 2048, MOST_PAGES = 1 << 18 };

static void list_boundaries(struct frames *frames, struct dso *dso, struct u64_vector *boundaries)
{
	uint64_t first = UINT64_MAX, last = 0;

	dso_table__list_bounds(frames->dsos, dso, boundaries);
	unwind_table__list_starts(frames->unwinding, dso, boundaries);
	vector__for_each (boundary, boundaries) {
		first = MIN(first, *boundary / PIECE_PAGE);
		last = MAX(last, *boundary / PIECE_PAGE);
	}
	for (uint64_t page = first; page <= last && page - first < MOST_PAGES; page++)
		vector__push(boundaries, page * PIECE_PAGE);
}

static struct file_pieces *cut_up(struct frames *frames, struct dso *dso)
{
	struct file_pieces *pieces = xcalloc(1, sizeof(*pieces));
	AUTO_VECTOR struct u64_vector boundaries = {};
	CLEANUP(radix_sort__deinit) struct radix_sort sort;

	list_boundaries(frames, dso, &boundaries);
	radix_sort__init(&sort, boundaries.count);
	for (size_t i = 0; i < boundaries.count; i++)
		sort.items[i].key = boundaries.items[i];
	radix_sort__run(&sort);
	for (size_t i = 0; i < boundaries.count; i++) {
		if (!i || sort.items[i].key != sort.items[i - 1].key)
			vector__push(&pieces->all, (struct piece){ sort.items[i].key, 0, ID_NONE });
	}
	start_index__build(&pieces->index, pieces->all.items, pieces->all.count,
			   sizeof(struct piece));
	return pieces;
}

void file_pieces__delete(struct file_pieces *pieces)
{
	if (!pieces)
		return;
	vector__deinit(&pieces->all);
	start_index__deinit(&pieces->index);
	free(pieces);
}

/* The unwind tables give only starts, so a function of theirs may end inside its piece. */
static void learn_piece(struct frames *frames, struct dso *dso, uint8_t mode, struct piece *piece)
{
	piece->frame = frames->all.count;
	vector__push(&frames->all, (struct frame){ .dso = dso,
						   .offset = piece->start,
						   .function = ID_NONE,
						   .mode = mode,
						   .is_piece = true });

	const struct symbol *function = frames__bounds(frames, piece->frame);

	if (function && function->end - function->start <= UINT32_MAX)
		piece->size =
			MIN(function->end - piece->start, PIECE_PAGE - piece->start % PIECE_PAGE);
}

__attribute__((noinline)) frame_id frames__add_function_slowly(struct frames *frames,
							       const struct mapping *mapping,
							       uint8_t mode, uint64_t address,
							       struct piece *piece)
{
	if (piece && piece->frame == ID_NONE) {
		learn_piece(frames, mapping->dso, mode, piece);
		if (address - mapping->bias - piece->start < piece->size)
			return piece->frame;
	}

	const size_t known = frames->all.count;
	const frame_id id = frames__add(frames, mapping, mode, address);
	struct dso *dso = mapping ? mapping->dso : NULL;

	if (id == known && dso && dso->kind == DSO_FILE &&
	    frames->by_offset.items[frames__table_index(dso, mode)].count >= FRAMES_BEFORE_PIECES) {
		vector__extend(&frames->pieces, (size_t)dso->id + 1);
		if (!frames->pieces.items[dso->id])
			frames->pieces.items[dso->id] = cut_up(frames, dso);
	}
	return id;
}
