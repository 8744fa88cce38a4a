#include "util/hist/hist_keys.h"
#include "util/resolve/rare_attributes.h"

#include <strings.h>

struct key_name {
	const char *name;
	const char *heading;
	enum hist_key_kind kind;
	enum attribute_id attribute;
};

/* The keys that are no attribute of the same name. As there, a prefix selects the first match. */
static const struct key_name KEY_NAMES[] = {
	{ "pid", "Pid:Command", HIST_KEY_THREAD, ATTRIBUTE_TID },
	{ "tid", "Tid:Command", HIST_KEY_THREAD, ATTRIBUTE_TID },
	{ "overhead", "Overhead", HIST_KEY_OVERHEAD },
	{ "overhead_sys", "sys", HIST_KEY_KERNEL_SHARE },
	{ "overhead_us", "usr", HIST_KEY_USER_SHARE },
	{ "overhead_guest_sys", "guest sys", HIST_KEY_GUEST_KERNEL_SHARE },
	{ "overhead_guest_us", "guest usr", HIST_KEY_GUEST_USER_SHARE },
	{ "overhead_children", "Children", HIST_KEY_CHILDREN },
	{ "sample", "Samples", HIST_KEY_SAMPLES },
	{ "samples", "Samples", HIST_KEY_SAMPLES },
	{ "period", "Period", HIST_KEY_PERIOD },
	{ "dso_from", "Source Shared Object", HIST_KEY_SOURCE, ATTRIBUTE_DSO },
	{ "dso_to", "Target Shared Object", HIST_KEY_TARGET, ATTRIBUTE_DSO },
	{ "symbol_from", "Source Symbol", HIST_KEY_SOURCE, ATTRIBUTE_SYMBOL },
	{ "symbol_to", "Target Symbol", HIST_KEY_TARGET, ATTRIBUTE_SYMBOL },
	{ "srcline_from", "From Source:Line", HIST_KEY_SOURCE, ATTRIBUTE_SRCLINE },
	{ "srcline_to", "To Source:Line", HIST_KEY_TARGET, ATTRIBUTE_SRCLINE },
	{ "mispredict", "Branch Mispredicted", HIST_KEY_MISPREDICT },
	{ "in_tx", "Branch in transaction", HIST_KEY_IN_TRANSACTION },
	{ "abort", "Transaction abort", HIST_KEY_ABORT },
	{ "cycles", "Basic Block Cycles", HIST_KEY_CYCLES },
	{ "tgid", "Tgid:Command", HIST_KEY_ATTRIBUTE, ATTRIBUTE_PID },
	{ "cpus", "CPUs", HIST_KEY_CPUS },
	{ "seconds", "Seconds", HIST_KEY_SECONDS },
};

#define KEY_SEPARATORS ", \t"
#define DEFAULT_SORT "comm,dso,symbol"
#define DEFAULT_BRANCH_SORT "comm,dso_from,symbol_from,symbol_to,cycles"

static struct hist_key key_of_name(const struct key_name *name)
{
	return (struct hist_key){
		.kind = name->kind,
		.heading = name->heading,
		.attribute = name->kind <= HIST_KEY_TARGET ? attribute__get(name->attribute) : NULL,
	};
}

static struct hist_key key_of_attribute(const struct attribute *attribute)
{
	return (struct hist_key){ HIST_KEY_ATTRIBUTE, attribute->heading, attribute };
}

static struct hist_key metric_key(enum hist_key_kind kind)
{
	const struct key_name *name = KEY_NAMES;

	while (name->kind != kind)
		name++;
	return key_of_name(name);
}

/* 'length' counts the terminating NUL for a whole name, and not for a prefix. */
static bool find_key_name(const char *word, size_t length, struct hist_key *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(KEY_NAMES); i++) {
		if (strncasecmp(word, KEY_NAMES[i].name, length) == 0) {
			*key = key_of_name(&KEY_NAMES[i]);
			return true;
		}
	}
	return false;
}

/* Finds any key but a tracepoint's field. */
static bool find_fixed_key(const char *word, struct hist_key *key)
{
	const size_t length = strlen(word);

	for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
		const struct attribute *attribute = attribute__get(id);

		if (strncasecmp(word, attribute->name, length) != 0)
			continue;
		if (!find_key_name(attribute->name, strlen(attribute->name) + 1, key))
			*key = key_of_attribute(attribute);
		return true;
	}
	return find_key_name(word, length, key);
}

static struct error *find_key(struct session *session, const char *word, struct hist_key *key)
{
	/* A tracepoint may have a field of the same name. */
	if (find_fixed_key(word, key) &&
	    !(key->attribute && key->attribute->traits & TRAIT_OFF_CPU))
		return NULL;

	const struct attribute *field = NULL;
	struct error *error = attribute__find(session, word, &field);
	struct suggestion suggestion = { .word = word };

	if (!error) {
		*key = key_of_attribute(field);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(KEY_NAMES); i++)
		suggestion__consider(&suggestion, KEY_NAMES[i].name);
	if (suggestion.best)
		return error__hint(error, "did you mean '%s'?", suggestion.best);
	return error;
}

static bool is_branch_key(const struct hist_key *key)
{
	return key->kind >= HIST_KEY_SOURCE && !hist_key__is_metric(key);
}

static bool can_count_cpus(const struct hist_keys_request *request, const struct session *session)
{
	vector__for_each (event, &session->recording->events) {
		if (weights__tell_cpu_time(&session->weights, *event))
			return !request->branches;
	}
	return false;
}

static struct error *check_key(const struct hist_key *key, const char *word,
			       const struct hist_keys_request *request, struct session *session)
{
	if (is_branch_key(key) && !request->branches)
		return error__hint(error__usage("the key '%s' needs branch stacks", word),
				   "record with -b, and report without --no-branch-stack");
	if (key->kind == HIST_KEY_CPUS && !can_count_cpus(request, session))
		return error__hint(error__new("these samples do not tell how long a CPU was busy"),
				   "'cpus' needs cpu-clock, task-clock, or cycles with -F; and no "
				   "branch stacks, --latency or off-CPU time");
	return key->attribute ? attribute__require(key->attribute, session) : NULL;
}

static const struct hist_key *find_in_list(const struct hist_key_list *list,
					   const struct hist_key *key)
{
	for (uint32_t i = 0; i < list->count; i++) {
		if (list->items[i].kind == key->kind && list->items[i].attribute == key->attribute)
			return &list->items[i];
	}
	return NULL;
}

/* parse_list() leaves room for whatever is added later. */
static void add_key(struct hist_key_list *list, struct hist_key key)
{
	if (!find_in_list(list, &key))
		list->items[list->count++] = key;
}

static void add_keys(struct hist_key_list *list, const struct hist_key_list *more)
{
	for (uint32_t i = 0; i < more->count; i++)
		add_key(list, more->items[i]);
}

/* Steps over the braces that put several keys on one level of a hierarchy. */
static char *strip_braces(char *word, bool *in_braces)
{
	if (*word == '{') {
		*in_braces = true;
		word++;
	}
	if (text__ends_with(word, "}")) {
		*in_braces = false;
		word[strlen(word) - 1] = '\0';
	}
	return word;
}

static struct error *parse_list(struct hist_key_list *list, const char *text,
				const struct hist_keys_request *request, struct session *session)
{
	enum { METRICS = HIST_KEY_PERIOD - HIST_KEY_OVERHEAD + 1 };
	enum { MOST_KEYS = (HIST_MAX_KEYS - METRICS) / 2 };
	CLEANUP(text_list__deinit) struct text_list words = {};
	bool in_braces = false, level_is_used = false;
	uint8_t level = 0;

	text_list__split(&words, text, KEY_SEPARATORS);
	vector__for_each (item, &words) {
		const char *word = strip_braces(*item, &in_braces);
		struct hist_key key = {};

		if (*word) {
			TRY(find_key(session, word, &key));
			TRY(check_key(&key, word, request, session));
			if (list->count == MOST_KEYS)
				return error__usage("more than %d keys in '%s'", MOST_KEYS, text);
			key.level = request->hierarchy ? level : 0;
			level_is_used |= !hist_key__is_metric(&key) && !find_in_list(list, &key);
			add_key(list, key);
		}
		if (!in_braces && level_is_used) {
			level++;
			level_is_used = false;
		}
	}
	if (in_braces)
		return error__usage("a '{' is not closed in '%s'", text);
	return list->count ? NULL : error__usage("no key in '%s'", text);
}

static bool has_only_tracepoints(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT ||
		    !((*event)->attr.sample_type & PERF_SAMPLE_RAW))
			return false;
	}
	return recording->events.count > 0;
}

static const char *default_sort(const struct hist_keys_request *request,
				const struct recording *recording)
{
	if (request->branches)
		return DEFAULT_BRANCH_SORT;
	if (request->accesses)
		return DEFAULT_MEMORY_SORT;
	if (has_only_tracepoints(recording))
		return "trace";
	return request->default_sort ?: DEFAULT_SORT;
}

/* What follows a leading '+', or NULL. */
static const char *addition(const char *text)
{
	return text ? text__after(text + strspn(text, KEY_SEPARATORS), "+") : NULL;
}

static struct error *parse_sort(struct hist_key_list *sort, const struct hist_keys_request *request,
				struct session *session)
{
	const char *more = request->sort ? addition(request->sort) : "";

	if (!more)
		return parse_list(sort, request->sort, request, session);

	AUTO_FREE char *text = xasprintf("%s,%s", default_sort(request, session->recording), more);

	return parse_list(sort, text, request, session);
}

/* Without a list of fields to follow, shares come first, and order the rows unless --sort says. */
static void add_default_metrics(struct hist_keys *keys, const struct hist_key_list *sort,
				const struct hist_keys_request *request)
{
	if (request->children)
		add_key(&keys->columns, metric_key(HIST_KEY_CHILDREN));
	add_key(&keys->columns, metric_key(HIST_KEY_OVERHEAD));
	for (uint32_t i = 0; i < keys->columns.count; i++) {
		if (!find_in_list(sort, &keys->columns.items[i]))
			add_key(&keys->order, keys->columns.items[i]);
	}
	if (request->show_cpu_modes) {
		add_key(&keys->columns, metric_key(HIST_KEY_KERNEL_SHARE));
		add_key(&keys->columns, metric_key(HIST_KEY_USER_SHARE));
	}
	if (request->show_samples)
		add_key(&keys->columns, metric_key(HIST_KEY_SAMPLES));
	if (request->show_period)
		add_key(&keys->columns, metric_key(HIST_KEY_PERIOD));
}

/* Such rows are ordered by their load now, as in top(1). Those of code are too many to be steady.
 */
static bool names_only_tasks(const struct hist_key_list *sort)
{
	for (uint32_t i = 0; i < sort->count; i++) {
		if (!sort->items[i].attribute || sort->items[i].attribute->source != FROM_TASK)
			return false;
	}
	return true;
}

static void assign_slots(struct hist_keys *keys)
{
	for (uint32_t i = 0; i < keys->order.count; i++) {
		struct hist_key *key = &keys->order.items[i];

		if (hist_key__is_metric(key))
			continue;
		key->slot = keys->distinct.count;
		keys->levels = MAX(keys->levels, key->level + 1U);
		add_key(&keys->distinct, *key);
	}
	for (uint32_t i = 0; i < keys->columns.count; i++) {
		struct hist_key *column = &keys->columns.items[i];

		if (!hist_key__is_metric(column))
			*column = *find_in_list(&keys->distinct, column);
	}
}

/* A row's own share is named for what sets it apart. */
static void name_own_share(struct hist_key_list *columns, bool is_latency)
{
	const bool has_children = find_in_list(columns, &(struct hist_key){ HIST_KEY_CHILDREN });

	for (uint32_t i = 0; i < columns->count; i++) {
		if (columns->items[i].kind == HIST_KEY_OVERHEAD && (has_children || is_latency))
			columns->items[i].heading = has_children ? "Self" : "Latency";
	}
}

static bool names_waits(const struct hist_key_list *sort)
{
	for (uint32_t i = 0; i < sort->count; i++) {
		if (sort->items[i].attribute && sort->items[i].attribute->traits & TRAIT_OFF_CPU)
			return true;
	}
	return false;
}

struct error *hist_keys__parse(struct hist_keys *keys, const struct hist_keys_request *request,
			       struct session *session)
{
	const char *more_fields = addition(request->fields);
	const bool fields_are_all = request->fields && !more_fields;
	struct hist_key_list sort = {}, fields = {};

	if (request->fields && request->hierarchy)
		return error__hint(error__usage("--fields cannot be used with --hierarchy"),
				   "-n and --show-total-period add columns to a hierarchy");
	if (request->sort || !fields_are_all)
		TRY(parse_sort(&sort, request, session));
	if (request->adds_parent && !fields_are_all)
		add_key(&sort, key_of_attribute(rare_attribute__find(session, "parent")));
	if (request->fields)
		TRY(parse_list(&fields, more_fields ?: request->fields, request, session));

	*keys = (struct hist_keys){ .levels = 1 };

	const bool adds_cpus =
		!fields_are_all && request->show_cpus && can_count_cpus(request, session);

	if (adds_cpus && names_only_tasks(&sort))
		add_key(&keys->columns, metric_key(HIST_KEY_CPUS));
	if (!fields_are_all)
		add_default_metrics(keys, &sort, request);
	if (adds_cpus)
		add_key(&keys->columns, metric_key(HIST_KEY_CPUS));
	if (!fields_are_all && names_waits(&sort))
		add_key(&keys->columns, metric_key(HIST_KEY_SECONDS));
	add_keys(&keys->columns, &fields);
	add_keys(&keys->columns, &sort);
	add_keys(&keys->order, &sort);
	add_keys(&keys->order, &keys->columns);
	assign_slots(keys);
	name_own_share(&keys->columns, session->options.latency);
	keys->starts_with_symbol = !request->fields && sort.items[0].kind == HIST_KEY_ATTRIBUTE &&
				   sort.items[0].attribute->id == ATTRIBUTE_SYMBOL;
	return NULL;
}

static bool is_sample_attribute(const struct hist_key *key, enum attribute_id id)
{
	return key->kind <= HIST_KEY_THREAD && key->attribute->id == id;
}

bool hist_keys__mention(const char *text, enum attribute_id id)
{
	CLEANUP(text_list__deinit) struct text_list words = {};
	struct hist_key key = {};

	text_list__split(&words, text ?: "", KEY_SEPARATORS "+{}");
	vector__for_each (word, &words) {
		if (find_fixed_key(*word, &key) && is_sample_attribute(&key, id))
			return true;
	}
	return false;
}

const struct hist_key *hist_keys__find(const struct hist_keys *keys, enum attribute_id id)
{
	for (uint32_t i = 0; i < keys->distinct.count; i++) {
		if (is_sample_attribute(&keys->distinct.items[i], id))
			return &keys->distinct.items[i];
	}
	return NULL;
}

bool hist_keys__need_addresses(const struct hist_keys *keys)
{
	for (uint32_t i = 0; i < keys->distinct.count; i++) {
		const struct attribute *attribute = keys->distinct.items[i].attribute;

		if (attribute && attribute->source == FROM_FRAME &&
		    attribute->id != ATTRIBUTE_DSO && attribute->id != ATTRIBUTE_SYMBOL)
			return true;
	}
	return false;
}

bool hist_keys__show_symbols(const struct hist_keys *keys)
{
	for (uint32_t i = 0; i < keys->distinct.count; i++) {
		const struct attribute *attribute = keys->distinct.items[i].attribute;

		if (attribute && attribute->source == FROM_FRAME && attribute->id != ATTRIBUTE_DSO)
			return true;
	}
	return false;
}

void hist_keys__add_to_tally(const struct hist_keys *keys, struct tally_options *options)
{
	for (uint32_t i = 0; i < keys->distinct.count; i++) {
		if (keys->distinct.items[i].attribute)
			tally_options__add(options, keys->distinct.items[i].attribute);
	}
	options->counts_cpus |=
		find_in_list(&keys->order, &(struct hist_key){ HIST_KEY_CPUS }) != NULL;
	/* A task that is gone by the end is still shown by the last name that it was sampled with.
	 */
	if (hist_keys__find(keys, ATTRIBUTE_TID) || hist_keys__find(keys, ATTRIBUTE_PID))
		tally_options__add(options, attribute__get(ATTRIBUTE_COMM));
}
