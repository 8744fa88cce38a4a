#include "util/hist/row_map.h"

/* A zeroed cache knows nothing, so classes are numbered from 2. */
enum { CLASS_UNKNOWN, CLASS_FILTERED_OUT, FIRST_CLASS };

/* Where the values of keys come from. */
struct place {
	uint32_t context;
	frame_id frame; /* for a branch, its target */
	frame_id source;
};

static bool is_of_frame(const struct attribute *attribute)
{
	return attribute && attribute->source == FROM_FRAME;
}

static bool keys_are_functions(const struct hist_view *view)
{
	const struct hist_keys *keys = &view->options.keys;

	return !hist_keys__need_addresses(keys) && !view->tally->options.branches &&
	       hist_keys__find(keys, ATTRIBUTE_SYMBOL);
}

static bool keys_show_modes(const struct hist_key_list *keys)
{
	for (uint32_t i = 0; i < keys->count; i++) {
		if (keys->items[i].kind >= HIST_KEY_KERNEL_SHARE &&
		    keys->items[i].kind <= HIST_KEY_CPUS)
			return true;
	}
	return false;
}

struct row_map *row_map__new(struct hist_view *view)
{
	struct row_map *index = xcalloc(1, sizeof(*index));
	const struct filter *filter = view->options.filter;

	index->view = view;
	index->counts_modes = keys_show_modes(&view->options.keys.order);
	index->class_is_function = keys_are_functions(view);
	index->filters_frames = filter && (filter__uses(filter, ATTRIBUTE_DSO) ||
					   filter__uses(filter, ATTRIBUTE_SYMBOL));
	vector__extend(&index->class_by_context, view->tally->contexts.all.count);
	vector__extend(&index->class_by_frame, view->session->resolver.frames.all.count);
	if (index->class_is_function)
		vector__reserve(&index->last_by_class, FIRST_CLASS + index->class_by_frame.count);
	return index;
}

void row_map__delete(struct row_map *index)
{
	vector__deinit(&index->slot_by_event);
	vector__deinit(&index->rows);
	vector__deinit(&index->modes_by_row);
	arena__deinit(&index->arena);
	intern_table__deinit(&index->classes);
	vector__deinit(&index->class_by_context);
	vector__deinit(&index->class_by_frame);
	vector__deinit(&index->last_by_class);
	id_map__deinit(&index->row_by_classes);
	vector__deinit(&index->first_entry);
	vector__deinit(&index->row_entries);
	vector__deinit(&index->is_frame_listed);
	free(index);
}

struct hist_row *row_map__add_row(struct row_map *index, const struct hists *hists,
				  const uint64_t *values)
{
	const size_t values_size = index->view->options.keys.distinct.count * sizeof(*values);
	struct hist_row *row = arena__alloc(
		&index->arena, sizeof(*row) + hists->members.count * sizeof(row->counts[0]));

	row->hists = hists;
	row->id = index->rows.count;
	row->values = values_size ? arena__copy(&index->arena, values, values_size) : NULL;
	if (index->counts_modes)
		vector__push(&index->modes_by_row,
			     arena__alloc(&index->arena,
					  hists->members.count * sizeof(struct mode_periods)));
	vector__push(&index->rows, row);
	vector__push(&index->view->hists.items[hists - index->view->hists.items].by_arrival, row);
	return row;
}

static uint64_t key_value(const struct tally *tally, const struct hist_key *key, struct place place)
{
	const struct tally_context *context = &tally->contexts.all.items[place.context];

	switch (key->kind) {
	case HIST_KEY_THREAD:
		return (uint64_t)context->sample.tid << 32 | context->thread_serial;
	case HIST_KEY_SOURCE:
		return tally__value(tally, key->attribute, place.context, place.source);
	case HIST_KEY_CYCLES:
		return context->branch.cycles;
	case HIST_KEY_MISPREDICT:
		return context->branch.flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED);
	case HIST_KEY_IN_TRANSACTION:
		return context->branch.flags & BRANCH_IN_TRANSACTION;
	case HIST_KEY_ABORT:
		return context->branch.flags & BRANCH_ABORTS;
	default:
		return tally__value(tally, key->attribute, place.context, place.frame);
	}
}

/* Interns 'first' with the values of either the keys that look at frames, or the others. */
static uint32_t intern_class(struct row_map *index, bool of_frame, uint64_t first,
			     struct place place)
{
	const struct hist_key_list *keys = &index->view->options.keys.distinct;
	uint64_t values[HIST_MAX_KEYS + 1];
	size_t count = 0;

	values[count++] = first;
	for (uint32_t i = 0; i < keys->count; i++) {
		if (is_of_frame(keys->items[i].attribute) == of_frame)
			values[count++] = key_value(index->view->tally, &keys->items[i], place);
	}
	return FIRST_CLASS + intern_table__add(&index->classes, values, count * sizeof(*values));
}

static bool passes_zooms(const struct hist_view *view, bool of_frame, struct place place)
{
	for (uint32_t i = 0; i < view->options.zoom_count; i++) {
		const struct hist_zoom *zoom = &view->options.zooms[i];

		if (is_of_frame(zoom->attribute) == of_frame &&
		    tally__value(view->tally, zoom->attribute, place.context, place.frame) !=
			    zoom->value)
			return false;
	}
	return true;
}

static bool passes_filter(const struct hist_view *view, uint32_t context, frame_id frame)
{
	struct resolved_sample sample = view->tally->contexts.all.items[context].sample;

	sample.frame = frame;
	return !view->options.filter || filter__matches(view->options.filter, &sample);
}

static bool is_frame_wanted(struct hist_view *view, struct place place)
{
	const struct hist_view_options *options = &view->options;
	struct frames *frames = &view->session->resolver.frames;
	const uint8_t mode = frames__get(frames, place.frame)->mode;

	if ((options->hide_kernel && mode == PERF_RECORD_MISC_KERNEL) ||
	    (options->hide_user && mode == PERF_RECORD_MISC_USER))
		return false;
	if (options->hide_unresolved || options->symbol_part) {
		if (!frames__symbol(frames, place.frame))
			return false;
		if (options->symbol_part &&
		    !strstr(frames__symbol_name(frames, place.frame)->raw, options->symbol_part))
			return false;
		view->has_symbol_part = true;
	}
	return passes_zooms(view, true, place);
}

static uint32_t classify_frame(struct row_map *index, struct place place)
{
	if (!is_frame_wanted(index->view, place))
		return CLASS_FILTERED_OUT;
	if (index->class_is_function)
		return FIRST_CLASS +
		       frames__function(&index->view->session->resolver.frames, place.frame);
	return intern_class(index, true, 0, place);
}

static inline uint32_t frame_class(struct row_map *index, uint32_t context, frame_id frame)
{
	uint32_t *class = &index->class_by_frame.items[frame];

	if (UNLIKELY(*class == CLASS_UNKNOWN))
		*class = classify_frame(index, (struct place){ context, frame, frame });
	return *class;
}

static uint32_t context_class(struct row_map *index, struct hist_slot slot, struct place place)
{
	uint32_t *class = &index->class_by_context.items[place.context];

	if (*class != CLASS_UNKNOWN)
		return *class;
	if (passes_zooms(index->view, false, place) &&
	    (index->filters_frames || passes_filter(index->view, place.context, place.frame)))
		*class = intern_class(index, false, slot.hists, place);
	else
		*class = CLASS_FILTERED_OUT;
	return *class;
}

static void add_row_at(struct row_map *index, struct hist_slot slot, struct place place)
{
	const struct hist_view *view = index->view;
	const struct hist_keys *keys = &view->options.keys;
	uint64_t values[HIST_MAX_KEYS];

	for (uint32_t i = 0; i < keys->distinct.count; i++)
		values[i] = key_value(view->tally, &keys->distinct.items[i], place);

	struct hist_row *row = row_map__add_row(index, &view->hists.items[slot.hists], values);

	row->level = keys->levels - 1;
	row->context = place.context;
	row->frame = place.frame;
}

/* What stays the same for all the frames of one entry. */
struct visit {
	struct row_map *index;
	struct hist_slot slot;
	uint32_t context_class;
	struct row_hits *hits;
};

static uint64_t pair_of(uint32_t class, uint32_t context_class)
{
	return (uint64_t) class << 32 | context_class;
}

/* Most classes of frames come with one context class, so that their rows need no hashing. */
static void replace_last_row(const struct visit *visit, uint32_t class, struct place place)
{
	struct row_map *index = visit->index;
	struct last_row *last = &index->last_by_class.items[class];
	uint32_t id = ID_NONE;

	if (last->row) {
		id_map__set(&index->row_by_classes, pair_of(class, last->context_class),
			    last->row->id);
		id = id_map__get(&index->row_by_classes, pair_of(class, visit->context_class));
	}
	if (id == ID_NONE) {
		id = index->rows.count;
		add_row_at(index, visit->slot, place);
	}
	*last = (struct last_row){ visit->context_class, index->rows.items[id] };
}

static inline bool is_passed_over(const struct row_map *index, frame_id frame)
{
	return frame < index->is_frame_listed.count && !index->is_frame_listed.items[frame];
}

static inline void hit_row(const struct visit *visit, uint32_t class, struct place place,
			   uint32_t height)
{
	struct row_map *index = visit->index;

	if (class == CLASS_FILTERED_OUT ||
	    (index->filters_frames && !passes_filter(index->view, place.context, place.frame)))
		return;
	vector__extend(&index->last_by_class, (size_t) class + 1);
	if (index->last_by_class.items[class].context_class != visit->context_class)
		replace_last_row(visit, class, place);

	struct hist_row *row = index->last_by_class.items[class].row;

	if (row->visit != index->visits) {
		row->visit = index->visits;
		vector__push(visit->hits, (struct row_hit){ row, height });
	}
}

static inline void hit_frame(const struct visit *visit, struct place place, uint32_t height)
{
	if (!is_passed_over(visit->index, place.frame))
		hit_row(visit, frame_class(visit->index, place.context, place.frame), place,
			height);
}

/*
 * Symbols and rows would push each other out of the caches, so where nearly every frame is sure to
 * be shown, all are classified before any row is made.
 */
void row_map__classify_all(struct row_map *index)
{
	const struct hist_view *view = index->view;
	const struct hist_view_options *options = &view->options;

	if (!index->class_is_function || options->zoom_count ||
	    (options->filter && filter__has_conditions(options->filter)) ||
	    (view->tally->options.stacks && !options->children))
		return;
	for (size_t i = 0; i < view->tally->entries.count; i++) {
		const struct tally_entry *entry = &view->tally->entries.items[i];
		const struct tally_path path = tally__path(view->tally, entry);

		frame_class(index, entry->context, path.frame);
		for (uint32_t depth = 0; depth < path.depth; depth++)
			frame_class(index, entry->context, path.stack[depth]);
	}
}

void row_map__prefetch(const struct row_map *index, const struct tally_entry *entries, size_t count)
{
	/* The callers that are further out are few, and always in the caches. */
	enum { MOST = 128, DEPTH = 4 };
	const struct hist_view *view = index->view;
	uint32_t ids[MOST];
	size_t listed = 0;

	for (size_t i = 0; i < count && listed + DEPTH <= MOST; i++) {
		const struct tally_path path = tally__path(view->tally, &entries[i]);

		ids[listed++] = path.frame;
		for (uint32_t depth = 1;
		     view->options.children && depth < MIN(path.depth, (uint32_t)DEPTH); depth++)
			ids[listed++] = path.stack[depth];
	}
	for (size_t i = 0; i < listed; i++)
		ids[i] = index->class_by_frame.items[ids[i]];
	for (size_t i = 0; i < listed; i++) {
		if (ids[i] < index->last_by_class.count)
			prefetch(&index->last_by_class.items[ids[i]]);
	}
	for (size_t i = 0; i < listed; i++) {
		const struct hist_row *row = ids[i] < index->last_by_class.count
						     ? index->last_by_class.items[ids[i]].row
						     : NULL;

		if (row) {
			prefetch(&row->visit);
			prefetch(&row->counts[0].children);
		}
	}
}

static bool passes_foci(const struct hist_view *view, struct tally_path path)
{
	const struct hist_view_options *options = &view->options;
	struct frames *frames = &view->session->resolver.frames;

	for (const struct hist_focus *focus = options->foci;
	     focus < options->foci + options->focus_count; focus++) {
		bool is_held = frames__symbol_name(frames, path.frame) == focus->name;

		for (uint32_t i = 0; i < path.depth && !is_held; i++)
			is_held = frames__symbol_name(frames, path.stack[i]) == focus->name;
		if (is_held == focus->drops)
			return false;
	}
	return true;
}

void row_map__hits(struct row_map *index, const struct tally_entry *entry, struct row_hits *hits)
{
	const struct tally *tally = index->view->tally;
	const struct tally_path path = tally__path(tally, entry);
	struct place place = { entry->context, path.frame, path.frame };
	struct visit visit = { index, row_map__slot(index, entry), .hits = hits };

	hits->count = 0;
	if (row_map__drops(index, entry) || UNLIKELY(!passes_foci(index->view, path)))
		return;
	index->visits++;
	visit.context_class = context_class(index, visit.slot, place);
	if (visit.context_class == CLASS_FILTERED_OUT)
		return;
	if (tally->options.branches) {
		place.frame = path.stack[0];
		hit_row(&visit, classify_frame(index, place), place, 0);
		return;
	}
	hit_frame(&visit, place, 0);
	for (uint32_t i = 0; index->view->options.children && i < path.depth; i++) {
		place.frame = place.source = path.stack[i];
		hit_frame(&visit, place, i + 1);
	}
}

uint32_t row_map__count_others(struct row_map *index, const struct hist_row *row,
			       const frame_id *frames, uint32_t count, bool from_end)
{
	const uint32_t class = frame_class(index, row->context, row->frame);

	for (uint32_t i = 0; i < count; i++) {
		const frame_id frame = frames[from_end ? count - 1 - i : i];

		if (!is_passed_over(index, frame) &&
		    frame_class(index, row->context, frame) == class &&
		    (!index->filters_frames || passes_filter(index->view, row->context, frame)))
			return i;
	}
	return count;
}

frame_id row_map__function(const struct row_map *index, frame_id frame)
{
	if (index->class_is_function && index->class_by_frame.items[frame] >= FIRST_CLASS)
		return index->class_by_frame.items[frame] - FIRST_CLASS;
	return frames__function(&index->view->session->resolver.frames, frame);
}

/* Few rows are, and they are all that most reports draw call graphs for. */
static bool is_heavy(const struct hist_row *row)
{
	enum { LIGHTEST_FRACTION = 256 };

	return row->counts[0].children >= hists__total(row->hists, 0) / LIGHTEST_FRACTION;
}

static bool is_listed(const struct row_map *index, const struct hist_row *row)
{
	return index->listed == LISTED_ALL || (index->listed == LISTED_HEAVY_ROWS && is_heavy(row));
}

/* Sets first_entry to where each row ends. */
static void make_room_for_entries(struct row_map *index)
{
	uint64_t total = 0;

	index->first_entry.count = 0;
	vector__reserve(&index->first_entry, index->rows.count + 1);
	vector__for_each (row, &index->rows) {
		total += is_listed(index, *row) ? (*row)->entries : 0;
		vector__push(&index->first_entry, total);
	}
	vector__push(&index->first_entry, total);
	vector__extend(&index->row_entries, total + 1);
}

static void mark_listed_frames(struct row_map *index)
{
	AUTO_VECTOR VECTOR(bool) is_class_listed = {};

	index->is_frame_listed.count = 0;
	if (index->listed == LISTED_ALL || index->view->tally->options.branches)
		return;
	for (size_t id = 0; id < index->rows.count; id++) {
		const struct hist_row *row = index->rows.items[id];

		if (index->first_entry.items[id] == (id ? index->first_entry.items[id - 1] : 0))
			continue;

		const uint32_t class = frame_class(index, row->context, row->frame);

		vector__extend(&is_class_listed, (size_t) class + 1);
		is_class_listed.items[class] = true;
	}
	for (size_t frame = 0; frame < index->class_by_frame.count; frame++) {
		const uint32_t class = index->class_by_frame.items[frame];

		vector__push(&index->is_frame_listed,
			     class == CLASS_UNKNOWN || (class < is_class_listed.count &&
							is_class_listed.items[class]));
	}
}

/* A counting sort: filling each row from its end backwards leaves first_entry at its start. */
static void list_entries(struct row_map *index)
{
	const struct tally *tally = index->view->tally;
	AUTO_VECTOR struct row_hits hits = {};

	make_room_for_entries(index);
	mark_listed_frames(index);
	for (size_t i = tally->entries.count; i-- > 0;) {
		if (row_map__slot(index, &tally->entries.items[i]).member != 0)
			continue;
		row_map__hits(index, &tally->entries.items[i], &hits);
		vector__for_each (hit, &hits) {
			if (is_listed(index, hit->row))
				index->row_entries.items[--index->first_entry.items[hit->row->id]] =
					i;
		}
	}
}

size_t row_map__entries(struct row_map *index, const struct hist_row *row, const uint32_t **entries)
{
	if (!is_listed(index, row)) {
		index->listed = is_heavy(row) ? LISTED_HEAVY_ROWS : LISTED_ALL;
		list_entries(index);
	}
	*entries = index->row_entries.items + index->first_entry.items[row->id];
	return row->entries;
}
