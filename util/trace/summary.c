#include "util/trace/summary.h"

void call_summary__deinit(struct call_summary *summary)
{
	vector__for_each (group, &summary->groups) {
		vector__for_each (row, &group->rows) {
			distribution__deinit(&row->durations);
			vector__deinit(&row->by_error);
		}
		vector__deinit(&group->rows);
		free(group->label);
	}
	vector__deinit(&summary->groups);
	intern_table__deinit(&summary->group_keys);
	id_map__deinit(&summary->group_by_owner);
	id_map__deinit(&summary->row_by_group_and_name);
	vector__deinit(&summary->waiting);
}

static uint32_t find_group(struct call_summary *summary, const void *key, size_t size,
			   const char *label, int64_t id)
{
	const uint32_t index = intern_table__add(&summary->group_keys, key, size);

	vector__extend(&summary->groups, (size_t)index + 1);

	struct call_group *group = &summary->groups.items[index];

	if (label || !group->label) {
		free(group->label);
		group->label = xstrdup(label ?: "unknown");
	}
	group->id = id;
	return index;
}

/* A thread or a process goes by its latest name. */
static uint32_t group_of(struct call_summary *summary, const struct resolved_sample *sample)
{
	struct resolver *resolver = &summary->reader->session->resolver;
	const enum attribute_id by = summary->by->id;
	const uint64_t value = attribute__value(summary->by, resolver, sample);

	if (LIKELY(summary->last.comm == sample->comm && summary->last.value == value))
		return summary->last.group;

	const struct thread *first =
		by == ATTRIBUTE_PID ? machine__find_thread(&resolver->session->machine, sample->pid)
				    : NULL;
	const bool is_task = by == ATTRIBUTE_PID || by == ATTRIBUTE_TID;
	const struct name *name = is_task ? first ? first->comm : sample->comm
					  : attribute__describe(summary->by, resolver, value);

	summary->last.comm = sample->comm;
	summary->last.value = value;
	return summary->last.group =
		       is_task ? find_group(summary, &value, sizeof(value), name->text,
					    (int64_t)value)
			       : find_group(summary, name->text, name->length, name->text, -1);
}

static void add_to_row(struct call_summary *summary, uint32_t index, const struct call_type *type,
		       uint64_t count, uint32_t error, struct moments durations)
{
	struct call_group *group = &summary->groups.items[index];
	const uint64_t key = (uint64_t)index << 33 | (uint64_t)type->name->id << 1 |
			     !!(type->flags & CALL_IS_FUNCTION);
	uint32_t place = id_map__get(&summary->row_by_group_and_name, key);

	if (place == ID_NONE) {
		id_map__set(&summary->row_by_group_and_name, key, place = group->rows.count);
		vector__push(&group->rows, (struct call_row){ type->name });
	}

	struct call_row *row = &group->rows.items[place];

	group->events += 2 * count;
	row->calls += count;
	row->errors += error ? count : 0;
	if (error)
		key_counts__add(&row->by_error, error, count);
	distribution__add(&row->durations, durations, summary->has_percentiles);
}

void call_summary__add(struct call_summary *summary, const struct call *call,
		       const struct resolved_sample *sample)
{
	const struct traced_call *traced = &call->traced;
	const uint32_t group = group_of(summary, sample);

	if (traced->owner)
		id_map__set(&summary->group_by_owner, traced->owner, group);
	if (!(traced->flags & CALL_HAS_NO_END))
		add_to_row(summary, group, call->type, 1, call__error(call),
			   traced->flags & CALL_HAS_NO_START ? (struct moments){}
							     : moments__of(traced->duration));
}

static void add_sum(struct call_summary *summary, uint32_t group, const struct call_sum *sum)
{
	add_to_row(summary, group,
		   call_types__get(&summary->reader->types, sum->key.number, sum->key.flags),
		   sum->durations.count, sum->key.error, sum->durations);
}

void call_summary__add_sums(struct call_summary *summary)
{
	size_t kept = 0;

	vector__for_each (sum, &summary->waiting) {
		const uint32_t group = id_map__get(&summary->group_by_owner, sum->key.owner);

		if (group == ID_NONE)
			summary->waiting.items[kept++] = *sum;
		else
			add_sum(summary, group, sum);
	}
	summary->waiting.count = kept;
}

static int compare_groups(const void *first, const void *second)
{
	const struct call_group *left = first, *right = second;

	return COMPARE(left->events, right->events) ?: COMPARE(left->id, right->id) ?: strcmp(left->label, right->label);
}

static int compare_rows(const void *first, const void *second)
{
	const struct call_row *left = first, *right = second;

	return COMPARE(right->durations.all.total, left->durations.all.total)
		       ?: strcmp(left->name->raw, right->name->raw);
}

void call_summary__finish(struct call_summary *summary)
{
	call_summary__add_sums(summary);
	vector__for_each (sum, &summary->waiting)
		add_sum(summary, find_group(summary, "", 0, NULL, -1), sum);
	summary->waiting.count = 0;
	vector__sort(&summary->groups, compare_groups);
	vector__for_each (group, &summary->groups)
		vector__sort(&group->rows, compare_rows);
}

void call_summary__forget_names(struct call_summary *summary)
{
	summary->last.comm = NULL;
}
