#include "util/hist/hist_order.h"
#include "util/hist/row_map.h"

#include <math.h>

/* Rows in order lie all over memory. */
enum { PREFETCH_DISTANCE = 6 };

static inline int compare_rows(const struct hist_row *left, const struct hist_row *right)
{
	return COMPARE(left->place, right->place);
}

/* NOLINTBEGIN(bugprone-branch-clone,readability-*) */
RB_GENERATE_INTERNAL(hist_tree, hist_row, node, compare_rows, __attribute__((unused)) static)
/* NOLINTEND(bugprone-branch-clone,readability-*) */

static bool has_recorded_group(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if ((*event)->group_size > 1)
			return true;
	}
	return false;
}

static uint32_t leader_of(const struct session *session, const struct recorded_event *event,
			  enum hist_grouping grouping)
{
	if (grouping != HIST_GROUP_RECORDED)
		return grouping == HIST_GROUP_ALL ? 0 : event->index;
	return weights__shown_event(&session->weights,
				    session->recording->events.items[event->leader])
		->index;
}

/* Makes the histograms, and gives each event its slot in one. */
static void assign_slots(struct hist_view *view, const struct hist_member *totals)
{
	const struct recording *recording = view->session->recording;
	AUTO_VECTOR struct u32_vector hists_by_leader = {};
	enum hist_grouping grouping = view->options.grouping;

	if (grouping == HIST_GROUP_ALL && has_recorded_group(recording))
		grouping = HIST_GROUP_RECORDED;
	for (uint32_t i = 0; i < recording->events.count; i++) {
		const struct recorded_event *shown =
			weights__shown_event(&view->session->weights, totals[i].event);
		const uint32_t leader = MIN(leader_of(view->session, totals[i].event, grouping), i);

		if (shown != totals[i].event) {
			vector__push(&hists_by_leader, ID_NONE);
			vector__push(&view->index->slot_by_event,
				     (struct hist_slot){ ID_NONE, ID_NONE });
			continue;
		}
		if (leader == i)
			vector__append(&view->hists)->view = view;
		vector__push(&hists_by_leader,
			     leader == i ? view->hists.count - 1 : hists_by_leader.items[leader]);

		struct hists *hists = &view->hists.items[hists_by_leader.items[i]];
		struct hist_slot slot = { ID_NONE, ID_NONE };

		hists->is_group |= leader != i;
		if (leader == i || !hist_member__is_empty(&totals[i]) || view->options.keep_empty) {
			if (leader != i && !view->options.keep_empty &&
			    hist_member__is_empty(hists->members.items))
				hists->members.count = 0;
			slot = (struct hist_slot){ hists_by_leader.items[i], hists->members.count };
			vector__push(&hists->members, totals[i]);
		}
		vector__push(&view->index->slot_by_event, slot);
	}
}

static void make_hists(struct hist_view *view)
{
	const struct tally *tally = view->tally;
	AUTO_VECTOR VECTOR(struct hist_member) totals = {};

	vector__for_each (event, &view->session->recording->events)
		vector__push(&totals, (struct hist_member){ .event = *event });
	vector__for_each (entry, &tally->entries) {
		const uint32_t event =
			tally->contexts.all.items[entry->context].sample.event->index;

		if (row_map__drops(view->index, entry))
			continue;
		totals.items[event].samples += entry->samples;
		totals.items[event].period += entry->period;
	}
	assign_slots(view, totals.items);
}

static uint64_t *period_in_mode(const struct hist_row *row, enum hist_key_kind share,
				uint32_t member)
{
	return &row->hists->view->index->modes_by_row.items[row->id][member]
			.in[share - HIST_KEY_KERNEL_SHARE];
}

static void add_to_mode(const struct hist_view *view, const struct hist_row *row, uint32_t member,
			const struct tally_entry *entry)
{
	static const enum hist_key_kind shares[CPU_MODE_COUNT] = {
		[PERF_RECORD_MISC_KERNEL] = HIST_KEY_KERNEL_SHARE,
		[PERF_RECORD_MISC_USER] = HIST_KEY_USER_SHARE,
		[PERF_RECORD_MISC_GUEST_KERNEL] = HIST_KEY_GUEST_KERNEL_SHARE,
		[PERF_RECORD_MISC_GUEST_USER] = HIST_KEY_GUEST_USER_SHARE,
	};
	const uint8_t mode =
		frames__get(&view->session->resolver.frames, tally__path(view->tally, entry).frame)
			->mode;

	if (shares[mode % CPU_MODE_COUNT])
		*period_in_mode(row, shares[mode % CPU_MODE_COUNT], member) += entry->period;
}

static void merge_entry(struct hist_view *view, const struct tally_entry *entry,
			const struct row_hits *hits)
{
	struct row_map *index = view->index;
	const struct hist_slot slot = row_map__slot(index, entry);
	struct hist_member *member = &view->hists.items[slot.hists].members.items[slot.member];

	member->shown_samples += entry->samples;
	member->shown_period += entry->period;
	vector__for_each (hit, hits) {
		struct hist_row *row = hit->row;

		if (!hit->height) {
			row->counts[slot.member].samples += entry->samples;
			row->counts[slot.member].period += entry->period;
			if (index->counts_modes)
				add_to_mode(view, row, slot.member, entry);
		}
		if (index->counts_modes &&
		    !view->tally->contexts.all.items[entry->context].is_at_rest)
			*period_in_mode(row, HIST_KEY_CPUS, slot.member) += entry->period;
		row->counts[slot.member].children += entry->period;
		row->height = MAX(row->height, hit->height);
		row->context = MAX(row->context, entry->context);
		row->entries += slot.member == 0;
	}
}

static void merge_entries(struct hist_view *view)
{
	enum { STEP = 24 };
	const size_t count = view->tally->entries.count;
	AUTO_VECTOR struct row_hits hits = {};

	row_map__classify_all(view->index);
	for (size_t i = 0; i < count; i++) {
		const struct tally_entry *entry = &view->tally->entries.items[i];

		if (i % STEP == 0)
			row_map__prefetch(view->index, entry, MIN(count - i, (size_t)STEP));
		row_map__hits(view->index, entry, &hits);
		if (hits.count)
			merge_entry(view, entry, &hits);
	}
}

static void add_counts(struct hist_row *to, const struct hist_row *from)
{
	for (size_t member = 0; member < to->hists->members.count; member++) {
		struct hist_count *sum = &to->counts[member];
		const struct hist_count *count = &from->counts[member];

		sum->samples += count->samples;
		sum->period += count->period;
		sum->children += count->children;
		for (enum hist_key_kind share = HIST_KEY_KERNEL_SHARE;
		     to->hists->view->index->counts_modes && share <= HIST_KEY_CPUS; share++)
			*period_in_mode(to, share, member) += *period_in_mode(from, share, member);
	}
	to->context = MAX(to->context, from->context);
}

/* Parents are appended to the rows, so a whole level is summed before its own parents are made. */
static void add_upper_levels(struct hist_view *view)
{
	const struct hist_key_list *keys = &view->options.keys.distinct;
	CLEANUP(intern_table__deinit) struct intern_table parents = {};
	struct row_map *index = view->index;
	const size_t first_parent = index->rows.count;

	for (size_t i = 0; i < index->rows.count && index->rows.items[i]->level > 0; i++) {
		struct hist_row *row = index->rows.items[i];
		uint64_t key[HIST_MAX_KEYS + 2] = { row->hists - view->hists.items, row->level };
		uint64_t *values = key + 2;

		for (uint32_t slot = 0; slot < keys->count; slot++)
			values[slot] = keys->items[slot].level < row->level ? row->values[slot] : 0;

		const size_t id =
			first_parent +
			intern_table__add(&parents, key, (keys->count + 2) * sizeof(*key));

		if (id == index->rows.count) {
			struct hist_row *parent = row_map__add_row(index, row->hists, values);

			parent->level = row->level - 1;
			parent->frame = row->frame;
		}
		row->parent = index->rows.items[id];
		add_counts(row->parent, row);
	}
}

static const struct hist_row *row_at(const struct hists *hists, size_t place)
{
	return hists->by_place.items[MIN(place, hists->by_place.count - 1)];
}

/* 'before' was the last to be added to any tree. If to this one, no search is needed. */
static void append_row(struct hists *hists, struct hist_row *row, struct hist_row *before)
{
	struct hist_tree *tree = row->parent ? &row->parent->below : &hists->rows;

	if (!before || before->parent != row->parent) {
		RB_INSERT(hist_tree, tree, row);
		return;
	}
	RB_SET(row, before, node);
	RB_RIGHT(before, node) = row;
	hist_tree_RB_INSERT_COLOR(tree, row);
}

static void order_rows(struct hists *hists)
{
	hist_order__sort(hists);
	for (size_t place = 0; place < hists->by_place.count; place++) {
		const struct hist_row *ahead = row_at(hists, place + 2 * PREFETCH_DISTANCE);
		struct hist_row *row = hists->by_place.items[place];

		prefetch(&ahead->node);
		prefetch(&ahead->place);
		row->place = place;
		append_row(hists, row, place ? hists->by_place.items[place - 1] : NULL);
	}
}

struct hist_view *hist_view__new(const struct tally *tally, const struct hist_view_options *options)
{
	struct hist_view *view = xmalloc(sizeof(*view));

	*view = (struct hist_view){ tally, tally->session, *options };
	view->observed =
		tally->interval ?: observed_time__between(&view->session->observed, 0, UINT64_MAX);
	view->index = row_map__new(view);
	make_hists(view);
	merge_entries(view);
	add_upper_levels(view);
	vector__for_each (hists, &view->hists)
		order_rows(hists);
	return view;
}

void hist_view__delete(struct hist_view *view)
{
	if (!view)
		return;
	row_map__delete(view->index);
	vector__for_each (hists, &view->hists) {
		vector__deinit(&hists->members);
		vector__deinit(&hists->by_arrival);
		vector__deinit(&hists->by_place);
	}
	vector__deinit(&view->hists);
	free(view);
}

void hist_view__warn_unmatched(const struct hist_view *view)
{
	filter__warn_unmatched(view->options.filter);
	if (view->options.symbol_part && !view->has_symbol_part && view->tally->entries.count)
		log__warn(view->session->log, "no selected sample has a symbol that holds '%s'",
			  view->options.symbol_part);
}

const struct hist_row *hist_tree__first(const struct hist_tree *tree)
{
	return RB_MIN(hist_tree, (struct hist_tree *)tree);
}

const struct hist_row *hist_row__next(const struct hist_row *row)
{
	return RB_NEXT(hist_tree, NULL, (struct hist_row *)row);
}

static void prefetch_row(const struct hist_row *row)
{
	for (size_t line = 0; line < 3; line++)
		prefetch((const char *)row + line * CACHE_LINE_SIZE);
}

static void prefetch_frame(const struct hist_row *row)
{
	const struct frame *frame =
		frames__get(&row->hists->view->session->resolver.frames, row->frame);

	prefetch(frame);
	prefetch(&frame->looked_up);
}

const struct hist_row *hist_row__walk(const struct hist_row *row, bool descend)
{
	const struct hist_row *next = descend ? hist_tree__first(&row->below) : NULL;

	prefetch_row(row_at(row->hists, row->place + 2 * PREFETCH_DISTANCE));
	prefetch_frame(row_at(row->hists, row->place + PREFETCH_DISTANCE));
	for (; !next && row; row = row->parent)
		next = hist_row__next(row);
	return next;
}

const struct hist_row *hists__row_by_arrival(const struct hists *hists, size_t index)
{
	const struct hist_rows *rows = &hists->by_arrival;

	prefetch_row(rows->items[MIN(index + 2 * PREFETCH_DISTANCE, rows->count - 1)]);
	prefetch_frame(rows->items[MIN(index + PREFETCH_DISTANCE, rows->count - 1)]);
	return rows->items[index];
}

uint64_t hists__total(const struct hists *hists, uint32_t member)
{
	const struct hist_member *totals = &hists->members.items[member];

	return hists->view->options.relative ? totals->shown_period : totals->period;
}

uint64_t hist_row__metric(const struct hist_row *row, enum hist_key_kind metric, uint32_t member)
{
	const struct hist_count *count = &row->counts[member];

	switch (metric) {
	case HIST_KEY_CHILDREN:
		return count->children;
	case HIST_KEY_KERNEL_SHARE:
	case HIST_KEY_USER_SHARE:
	case HIST_KEY_GUEST_KERNEL_SHARE:
	case HIST_KEY_GUEST_USER_SHARE:
	case HIST_KEY_CPUS:
		return *period_in_mode(row, metric, member);
	case HIST_KEY_SAMPLES:
		return count->samples;
	default:
		return count->period;
	}
}

double hist_row__percent(const struct hist_row *row, enum hist_key_kind metric, uint32_t member)
{
	const uint64_t total = hists__total(row->hists, member);

	return total ? 100.0 * hist_row__metric(row, metric, member) / total : 0;
}

/* A row of the key 'time' is of its own step alone. */
static uint64_t time_of_row(const struct hist_row *row)
{
	const struct hist_view *view = row->hists->view;
	const struct hist_key *time = hist_keys__find(&view->options.keys, ATTRIBUTE_TIME);
	const uint64_t step = session__time_quantum(view->session);

	if (!time || time->level > row->level)
		return view->observed;
	if (view->tally->interval)
		return step;
	return observed_time__between(&view->session->observed, row->values[time->slot],
				      row->values[time->slot] + step);
}

double hist_row__cpus(const struct hist_row *row, uint32_t member)
{
	const struct weights *weights = &row->hists->view->session->weights;
	const struct recorded_event *event = row->hists->members.items[member].event;
	const uint64_t time = time_of_row(row);

	if (!time || !weights__tell_cpu_time(weights, event))
		return NAN;
	return (double)hist_row__metric(row, HIST_KEY_CPUS, member) *
	       weights__nanoseconds_per_unit(weights, event) / (double)time;
}

double hist_row__seconds(const struct hist_row *row, uint32_t member)
{
	const struct recorded_event *event = row->hists->members.items[member].event;
	const struct perf_event_attr *attr = &event->attr;

	if (weights__are_times(&row->hists->view->session->weights, event))
		return (double)row->counts[member].period / NSEC_PER_SEC;
	return weights__tell_cpu_time(&row->hists->view->session->weights, event)
		       ? (double)row->counts[member].samples / (double)attr->sample_freq
		       : NAN;
}
