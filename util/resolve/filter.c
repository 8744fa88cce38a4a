#include "util/resolve/filter.h"

#include "util/base/file.h"
#include "util/resolve/time_ranges.h"
#include "util/symbol/spellings.h"
#include "util/system/container.h"

#include <inttypes.h>

enum { LONGEST_LIST_FILE = 16 * 1024 * 1024 };

/* A sample passes if its value of the attribute matches one of the items. */
struct condition {
	const struct attribute *attribute;
	struct intern_table items;
	VECTOR(bool) matched; /* by item */
	struct id_map verdicts; /* by value */
};

struct filter {
	struct session *session;
	struct resolver *resolver;
	VECTOR(struct condition) conditions;
	struct time_ranges times;
	uint32_t file_number; /* whose clock they follow */
	const char *cpu_list; /* or NULL */
	struct cpu_map cpus, seen_cpus;
};

void filter_options__deinit(struct filter_options *options)
{
	text_list__deinit(&options->comms);
	text_list__deinit(&options->dsos);
	text_list__deinit(&options->symbols);
	text_list__deinit(&options->users);
	text_list__deinit(&options->cgroups);
	text_list__deinit(&options->containers);
	text_list__deinit(&options->states);
	vector__deinit(&options->pids);
	vector__deinit(&options->tids);
}

static void add_item(struct condition *condition, const char *item)
{
	intern_table__add(&condition->items, item, strlen(item));
	vector__extend(&condition->matched, intern_table__count(&condition->items));
}

static struct error *add_items_of_file(struct condition *condition, const char *path)
{
	SCRATCH(content);
	CLEANUP(text_list__deinit) struct text_list lines = {};

	TRY(file__read(path, LONGEST_LIST_FILE, &content));

	const char *text = output__string(&content);
	const char *after_mark = text__after(text, "\xef\xbb\xbf");

	if (strlen(text) != content.length)
		return error__new("'%s' is not UTF-8 text", path);
	text_list__split(&lines, after_mark ? after_mark : text, "\r\n");
	vector__for_each (line, &lines)
		add_item(condition, *line);
	return lines.count ? NULL : error__new("'%s' lists no names", path);
}

static bool has_open_bracket(const char *text)
{
	int depth = 0;

	for (; *text; text++)
		depth += (*text == '(' || *text == '<') - (*text == ')' || *text == '>');
	return depth > 0;
}

/* Puts together a function's name that was split at the commas between its brackets. */
static char *rejoin(char *const **item, char *const *end)
{
	enum { MOST_PARTS = 256 };
	SCRATCH(name);

	for (char *const *last = *item; last < end && last < *item + MOST_PARTS; last++) {
		output__printf(&name, "%s%s", last == *item ? "" : ", ", *last);
		if (!has_open_bracket(output__string(&name))) {
			*item = last;
			return xstrdup(name.data);
		}
	}
	return xstrdup(**item);
}

static struct error *add_names(struct filter *filter, enum attribute_id id,
			       const struct text_list *names)
{
	if (!names->count)
		return NULL;

	struct condition *condition = vector__append(&filter->conditions);

	condition->attribute = attribute__get(id);
	TRY(attribute__require(condition->attribute, filter->session));
	for (char *const *item = names->items, *const *end = item + names->count; item < end;
	     item++) {
		AUTO_FREE char *name = id == ATTRIBUTE_SYMBOL ? rejoin(&item, end) : xstrdup(*item);
		const char *path = text__after(name, "file://");

		if (path)
			TRY(add_items_of_file(condition, path));
		else
			add_item(condition, name);
	}
	return NULL;
}

static struct error *add_ids(struct filter *filter, enum attribute_id id,
			     const struct u32_vector *ids)
{
	CLEANUP(text_list__deinit) struct text_list names = {};

	vector__for_each (number, ids)
		vector__push(&names, xasprintf("%" PRIu32, *number));
	return add_names(filter, id, &names);
}

static struct error *add_states(struct filter *filter, const struct text_list *typed)
{
	SCRATCH(all);

	for (int state = 0; state < STATE_COUNT; state++)
		output__printf(&all, "%s%s", state ? " " : "", wait_state_names[state]);
	vector__for_each (name, typed) {
		if (!text__has_word(output__string(&all), text__lower(*name)))
			return error__hint(error__usage("'%s' is not a state", *name),
					   "the states are: %s", all.data);
	}
	return add_names(filter, ATTRIBUTE_STATE, typed);
}

static struct error *add_ranges(struct filter *filter, const struct filter_options *options)
{
	filter->cpu_list = options->cpus;
	if (options->cpus) {
		TRY(error__wrap(cpu_map__parse(&filter->cpus, options->cpus), "option '--cpu'"));
		TRY(attribute__require(attribute__get(ATTRIBUTE_CPU), filter->session));
	}
	vector__for_each (range, &filter->session->times)
		vector__push(&filter->times, *range);
	if (filter->times.count)
		TRY(attribute__require(attribute__get(ATTRIBUTE_TIME), filter->session));
	return NULL;
}

struct error *filter__new(const struct filter_options *options, struct session *session,
			  struct filter **made)
{
	OWNED(filter) filter = xcalloc(1, sizeof(*filter));

	filter->session = session;
	filter->resolver = &session->resolver;
	TRY(add_ranges(filter, options));
	TRY(add_ids(filter, ATTRIBUTE_PID, &options->pids));
	TRY(add_ids(filter, ATTRIBUTE_TID, &options->tids));
	TRY(add_names(filter, ATTRIBUTE_COMM, &options->comms));
	TRY(add_names(filter, ATTRIBUTE_USER, &options->users));
	TRY(add_names(filter, ATTRIBUTE_CGROUP, &options->cgroups));
	TRY(add_names(filter, ATTRIBUTE_CONTAINER, &options->containers));
	TRY(add_states(filter, &options->states));
	TRY(add_names(filter, ATTRIBUTE_DSO, &options->dsos));
	TRY(add_names(filter, ATTRIBUTE_SYMBOL, &options->symbols));
	*made = STEAL(filter);
	return NULL;
}

struct filter *filter__copy(const struct filter *filter)
{
	struct filter *copy = xcalloc(1, sizeof(*copy));

	*copy = (struct filter){ filter->session, filter->resolver, .cpu_list = filter->cpu_list,
				 .cpus = filter->cpus };
	vector__for_each (range, &filter->times)
		vector__push(&copy->times, *range);
	vector__for_each (condition, &filter->conditions) {
		struct condition *same = vector__append(&copy->conditions);

		same->attribute = condition->attribute;
		for (uint32_t i = 0; i < condition->matched.count; i++)
			add_item(same, intern_table__key(&condition->items, i).bytes);
	}
	return copy;
}

void filter__set_resolver(struct filter *filter, struct resolver *resolver)
{
	filter->resolver = resolver;
}

void filter__absorb(struct filter *filter, struct filter *copy)
{
	filter__take_matches(filter, copy);
	for (size_t i = 0; i < filter->times.count; i++)
		filter->times.items[i].was_hit |= copy->times.items[i].was_hit;
	filter__delete(copy);
}

void filter__delete(struct filter *filter)
{
	if (!filter)
		return;
	vector__for_each (condition, &filter->conditions) {
		intern_table__deinit(&condition->items);
		vector__deinit(&condition->matched);
		id_map__deinit(&condition->verdicts);
	}
	vector__deinit(&filter->conditions);
	vector__deinit(&filter->times);
	free(filter);
}

bool filter__has_ranges(const struct filter *filter)
{
	return filter->times.count || filter->cpu_list;
}

bool filter__in_range(struct filter *filter, uint64_t time, uint32_t cpu)
{
	const bool is_on_cpu = filter->cpu_list && cpu_map__has(&filter->cpus, cpu);

	if (UNLIKELY(filter->file_number != filter->session->file_number)) {
		filter->file_number = filter->session->file_number;
		time_ranges__follow(&filter->times, filter->session->clock);
	}
	if (is_on_cpu)
		cpu_map__add(&filter->seen_cpus, cpu);
	return time_ranges__admit(&filter->times, time) && (is_on_cpu || !filter->cpu_list);
}

static bool match_text(struct condition *condition, const char *text, size_t length)
{
	const uint32_t item = intern_table__find(&condition->items, text, length);

	if (item != ID_NONE)
		condition->matched.items[item] = true;
	return item != ID_NONE;
}

/* A name is found as it was recorded and as it is printed. */
static bool match_name(struct condition *condition, const struct name *name)
{
	return match_text(condition, name->raw, name->raw_length) ||
	       match_text(condition, name->text, name->length);
}

/* A cgroup's number stands for its path. */
static const char *path_for(const struct session *session, const char *typed)
{
	uint64_t id = 0;
	OWNED(error) no_number = text__to_u64(typed, &id);
	const struct cgroup *cgroup =
		no_number ? NULL : cgroup_table__find(&session->machine.cgroups, id);

	return cgroup ? cgroup->path->raw : typed;
}

/* Where such a text, as "/" or "/batch", is shown as a container, the cgroups below it are not. */
static bool is_its_own_container(const char *typed)
{
	CLEANUP(container__deinit) struct container container;

	container__init(&container, typed);
	return strcmp(container.name, typed) == 0 &&
	       (*typed == '/' ? !text__after(typed, "/sys/fs/cgroup")
			      : text__ends_with(typed, ".slice"));
}

static bool match_cgroup(struct condition *condition, struct resolver *resolver,
			 const struct resolved_sample *sample)
{
	const char *path = attribute__name_in(ATTRIBUTE_CGROUP, resolver, sample)->raw;
	const char *container = attribute__name_in(ATTRIBUTE_CONTAINER, resolver, sample)->raw;
	const bool wants_containers = condition->attribute->id == ATTRIBUTE_CONTAINER;
	bool found = false;

	for (uint32_t i = 0; i < condition->matched.count; i++) {
		const char *typed = intern_table__key(&condition->items, i).bytes;

		if (container__is_meant(typed, path, container) ||
		    text__is_elided_as(path, typed) ||
		    (cgroup_path__is_within(path, path_for(resolver->session, typed)) &&
		     !(wants_containers && is_its_own_container(typed))))
			found = condition->matched.items[i] = true;
	}
	return found;
}

static bool match_function(struct condition *condition, struct frames *frames, frame_id frame)
{
	CLEANUP(text_list__deinit) struct text_list spellings = {};
	const struct symbol *symbol = frames__bounds(frames, frame);
	bool found = false;

	if (symbol)
		symbol__spellings(symbol, frames__function_name(frames, frame), &spellings);
	vector__for_each (spelling, &spellings)
		found |= match_text(condition, *spelling, strlen(*spelling));
	return found;
}

/* Every spelling is tried, so that each listed one counts as matched. */
static bool judge(struct condition *condition, struct resolver *resolver,
		  const struct resolved_sample *sample)
{
	const enum attribute_id id = condition->attribute->id;
	const struct name *name = attribute__name_in(id, resolver, sample);
	bool found = match_name(condition, name);

	if (id == ATTRIBUTE_SYMBOL)
		found |= match_function(condition, &resolver->frames, sample->frame);
	if (id == ATTRIBUTE_USER)
		found |= match_name(condition, attribute__name_in(ATTRIBUTE_UID, resolver, sample));
	if (condition->attribute->topic == TOPIC_CGROUPS)
		found |= match_cgroup(condition, resolver, sample);
	if (id == ATTRIBUTE_DSO) {
		const struct dso *dso = frames__get(&resolver->frames, sample->frame)->dso;

		found |= dso && match_name(condition, dso->path);
		found |= dso && match_name(condition, dso->short_name);
	}
	return found;
}

/* What a verdict holds for. Two files may share a short name, and two uids a user name. */
static uint64_t verdict_key(const struct condition *condition, struct resolver *resolver,
			    const struct resolved_sample *sample)
{
	if (condition->attribute->id == ATTRIBUTE_DSO)
		return (uintptr_t)frames__get(&resolver->frames, sample->frame)->dso;
	if (condition->attribute->id == ATTRIBUTE_USER)
		return (uint64_t)sample->is_idle << 32 | sample->uid;
	if (condition->attribute->topic == TOPIC_CGROUPS && sample->cgroup && !sample->is_idle)
		return (sample->container->id + 1ULL) << 32 | sample->cgroup->id;
	return attribute__value(condition->attribute, resolver, sample);
}

bool filter__matches(struct filter *filter, const struct resolved_sample *sample)
{
	if (UNLIKELY(sample->is_hidden))
		return false;
	vector__for_each (condition, &filter->conditions) {
		const uint64_t key = verdict_key(condition, filter->resolver, sample);
		uint32_t verdict = id_map__get(&condition->verdicts, key);

		if (verdict == ID_NONE) {
			verdict = judge(condition, filter->resolver, sample);
			id_map__set(&condition->verdicts, key, verdict);
		}
		if (!verdict)
			return false;
	}
	return true;
}

void filter__forget_verdicts(struct filter *filter)
{
	vector__for_each (condition, &filter->conditions)
		id_map__deinit(&condition->verdicts);
}

bool filter__has_conditions(const struct filter *filter)
{
	return filter->conditions.count || filter__looks_at_stacks(filter);
}

bool filter__looks_at_stacks(const struct filter *filter)
{
	return filter->session->rules.hides;
}

bool filter__uses(const struct filter *filter, enum attribute_id id)
{
	vector__for_each (condition, &filter->conditions) {
		if (condition->attribute->id == id)
			return true;
	}
	return false;
}

void filter__take_matches(struct filter *filter, struct filter *other)
{
	for (size_t i = 0; i < filter->conditions.count; i++) {
		const struct condition *ours = &filter->conditions.items[i];
		const struct condition *theirs = &other->conditions.items[i];

		for (size_t item = 0; item < MIN(ours->matched.count, theirs->matched.count);
		     item++) {
			ours->matched.items[item] |= theirs->matched.items[item];
			theirs->matched.items[item] = true;
		}
	}
	for (int cpu = -1; (cpu = cpu_map__next(&other->seen_cpus, cpu)) >= 0;)
		cpu_map__add(&filter->seen_cpus, cpu);
	other->cpu_list = NULL;
}

bool number_list__warn_unmatched(const char *list, const struct cpu_map *seen, const char *what,
				 const struct log *log)
{
	CLEANUP(text_list__deinit) struct text_list items = {};

	text_list__split(&items, list ?: "", ",");
	vector__for_each (item, &items) {
		struct cpu_map numbers = {};
		OWNED(error) malformed = cpu_map__parse(&numbers, *item);

		cpu_map__intersect(&numbers, seen);
		if (!malformed && !cpu_map__count(&numbers))
			log__warn(log, "nothing was found %s %s", what, *item);
	}
	return list && !cpu_map__count(seen);
}

void filter__warn_unmatched(const struct filter *filter)
{
	enum { MOST_NAMED = 5 };
	const struct session_totals *totals = &filter->session->totals;
	const struct log *log = filter->session->log;

	if (!totals->samples)
		return;

	const bool no_time = time_ranges__warn_unmatched(
		&filter->times, (struct time_span){ totals->first_time, totals->last_time },
		&filter->session->time_base, log);

	if (number_list__warn_unmatched(filter->cpu_list, &filter->seen_cpus, "on CPU", log) ||
	    no_time)
		return;
	vector__for_each (condition, &filter->conditions) {
		const char *key = condition->attribute->name;
		size_t unmatched = 0;

		for (uint32_t i = 0; i < condition->matched.count; i++) {
			if (!condition->matched.items[i] && unmatched++ < MOST_NAMED)
				log__warn(log, "no selected sample has the %s '%s'", key,
					  (const char *)intern_table__key(&condition->items, i)
						  .bytes);
		}
		if (unmatched > MOST_NAMED)
			log__warn(log, "nor any of %zu more that were listed",
				  unmatched - MOST_NAMED);
	}
}
