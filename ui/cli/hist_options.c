#include "ui/cli/hist_options.h"

#include "ui/cli/choice.h"

#include <ctype.h>
#include <strings.h>

enum { WIDEST_COLUMN = 4096 };

#define DEFAULT_THRESHOLD 0.5

enum call_graph_part { PART_FORM, PART_ORDER, PART_KEY, PART_VALUE, PART_BRANCHES };

static const struct call_graph_word {
	const char *name;
	enum call_graph_part part;
	int value;
} CALL_GRAPH_WORDS[] = {
	{ "graph", PART_FORM, CALL_GRAPH_GRAPH },      { "flat", PART_FORM, CALL_GRAPH_FLAT },
	{ "fractal", PART_FORM, CALL_GRAPH_FRACTAL },  { "folded", PART_FORM, CALL_GRAPH_FOLDED },
	{ "none", PART_FORM, CALL_GRAPH_HIDDEN },      { "caller", PART_ORDER, CALL_ORDER_CALLER },
	{ "callee", PART_ORDER, CALL_ORDER_CALLEE },   { "function", PART_KEY, CALL_KEY_FUNCTION },
	{ "address", PART_KEY, CALL_KEY_ADDRESS },     { "srcline", PART_KEY, CALL_KEY_SRCLINE },
	{ "percent", PART_VALUE, CALL_VALUE_PERCENT }, { "period", PART_VALUE, CALL_VALUE_PERIOD },
	{ "count", PART_VALUE, CALL_VALUE_COUNT },     { "branch", PART_BRANCHES },
};

static struct error *parse_percentage(const char *text, double *percent)
{
	AUTO_FREE char *number = xstrdup(text);
	char *trimmed = text__trim(number);

	if (text__ends_with(trimmed, "%"))
		trimmed[strlen(trimmed) - 1] = '\0';
	TRY(text__to_double(trimmed, percent));
	if (*percent < 0 || *percent > 100)
		return error__usage("'%s' is not a percentage from 0 to 100", text);
	return NULL;
}

static struct error *take_call_graph_word(struct hist_options *options, const char *word)
{
	struct call_graph_style *style = &options->style.call_graph;

	for (size_t i = 0; i < ARRAY_SIZE(CALL_GRAPH_WORDS); i++) {
		const struct call_graph_word *known = &CALL_GRAPH_WORDS[i];

		if (strncasecmp(word, known->name, strlen(word)) != 0)
			continue;
		if (known->part == PART_FORM)
			style->form = known->value;
		else if (known->part == PART_ORDER)
			style->tree.order = known->value;
		else if (known->part == PART_KEY)
			style->tree.key = known->value;
		else if (known->part == PART_VALUE)
			style->value = known->value;
		options->wants_branches_in_graph |= known->part == PART_BRANCHES;
		options->order_given |= known->part == PART_ORDER;
		return NULL;
	}
	return error__hint(
		error__usage("unknown word '%s'", word),
		"choose graph, fractal, flat, folded or none; a threshold and a limit; "
		"caller or callee; function, address or srcline; percent, period or count");
}

static struct error *handle_call_graph(struct option_handler *handler, const char *value,
				       bool negated)
{
	struct hist_options *options =
		CONTAINER_OF(handler, struct hist_options, call_graph_handler);
	struct call_graph_style *style = &options->style.call_graph;
	CLEANUP(text_list__deinit) struct text_list words = {};
	bool has_threshold = false;

	style->form = negated ? CALL_GRAPH_HIDDEN : CALL_GRAPH_GRAPH;
	text_list__split(&words, value ?: "", ",");
	vector__for_each (word, &words) {
		if (isalpha((unsigned char)**word)) {
			TRY(take_call_graph_word(options, *word));
		} else if (has_threshold) {
			TRY(text__to_u64(*word, &style->print_limit));
		} else {
			TRY(parse_percentage(*word, &style->tree.threshold));
			has_threshold = true;
		}
	}
	return NULL;
}

/* The limit also cuts call graphs, unless a later -g says otherwise. */
static struct error *handle_limit(struct option_handler *handler, const char *value,
				  bool negated __attribute__((unused)))
{
	struct table_style *style =
		&CONTAINER_OF(handler, struct hist_options, limit_handler)->style;

	TRY(parse_percentage(value, &style->percent_limit));
	style->call_graph.tree.threshold = style->percent_limit;
	return NULL;
}

static struct error *handle_percentage(struct option_handler *handler, const char *value,
				       bool negated __attribute__((unused)))
{
	struct hist_options *options =
		CONTAINER_OF(handler, struct hist_options, percentage_handler);
	unsigned int relative = 0;

	TRY(choice__parse(value, (const char *const[]){ "absolute", "relative" }, 2, &relative));
	options->view.relative = relative;
	return NULL;
}

static struct error *handle_widths(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	struct u32_vector *widths =
		&CONTAINER_OF(handler, struct hist_options, widths_handler)->style.columns.widths;
	CLEANUP(text_list__deinit) struct text_list words = {};

	widths->count = 0;
	text_list__split(&words, value, ",");
	vector__for_each (word, &words) {
		uint64_t width = 0;

		TRY(text__to_u64(*word, &width));
		if (width > WIDEST_COLUMN)
			return error__usage("'%s' is wider than %d", *word, WIDEST_COLUMN);
		vector__push(widths, width);
	}
	return NULL;
}

void hist_options__init(struct hist_options *options)
{
	*options = (struct hist_options){
		.keys.children = true,
		.style.call_graph = { CALL_GRAPH_GRAPH, { .threshold = DEFAULT_THRESHOLD } },
		.call_graph_handler = { handle_call_graph },
		.limit_handler = { handle_limit },
		.percentage_handler = { handle_percentage },
		.widths_handler = { handle_widths },
	};
}

void hist_options__deinit(struct hist_options *options)
{
	vector__deinit(&options->style.columns.widths);
}

void hist_options__add(struct hist_options *options, struct command *command)
{
	struct hist_keys_request *keys = &options->keys;
	const struct option_spec table[] = {
		OPT_TEXT('s', "sort", &keys->sort, "keys",
			 "one row for each: comm, pid, dso, symbol, cpu, user, cgroup, srcline, "
			 "..."),
		OPT_TEXT('F', "fields", &keys->fields, "keys",
			 "the columns: overhead, sample, period and sort keys; '+' adds to them"),
		OPT_FLAG('n', "show-nr-samples", &keys->show_samples,
			 "add a column of sample counts"),
		OPT_FLAG(0, "show-total-period", &keys->show_period, "add a column of periods"),
		OPT_FLAG(0, "show-cpu-utilization", &keys->show_cpu_modes,
			 "add columns for the kernel's share and user space's",
			 .aliases = { "showcpuutilization" }),
		OPT_FLAG('H', "hierarchy", &keys->hierarchy,
			 "nest the rows, one level for each key"),
		OPT_FLAG(0, "children", &keys->children,
			 "also charge a function with its callees (the default with call graphs)",
			 .given = &options->children_given),
		OPT_HANDLER(
			'g', "call-graph", &options->call_graph_handler, "style",
			"graph|fractal|flat|folded|none,threshold,limit,caller|callee,key,value",
			.value = OPTION_VALUE_LOOSE, .negatable = true,
			.given = &options->call_graph_given),
		OPT_FLAG('G', "inverted", &options->inverted, "start call graphs at the callers"),
		OPT_HANDLER(0, "percent-limit", &options->limit_handler, "percent",
			    "hide rows and branches below this share"),
		OPT_HANDLER(0, "percentage", &options->percentage_handler, "relative|absolute",
			    "shares of what passed the filters, or of everything (the default)"),
		OPT_TEXT(0, "symbol-filter", &options->view.symbol_part, "text",
			 "only symbols whose name holds this text"),
		OPT_FLAG('U', "hide-unresolved", &options->view.hide_unresolved,
			 "drop samples that have no symbol"),
		OPT_FLAG(0, "group", &options->group, "show events side by side",
			 .given = &options->group_given),
		OPT_UNSIGNED(0, "group-sort-idx", &options->sort_member, "n",
			     "order a group's rows by its member n, counting from 0"),
		OPT_FLAG('b', "branch-stack", &options->branch_stack,
			 "count taken branches (the default if they were recorded)",
			 .given = &options->branch_stack_given),
		OPT_TEXT('t', "field-separator", &options->style.columns.separator, "text",
			 "put this between columns"),
		OPT_HANDLER('w', "column-widths", &options->widths_handler, "widths",
			    "force the columns' widths; 0 leaves one alone"),
		OPT_END,
	};

	options__add(&command->options, table);
}

bool hist_options__mention(const struct hist_options *options, enum attribute_id id)
{
	return hist_keys__mention(options->keys.sort, id) ||
	       hist_keys__mention(options->keys.fields, id);
}

/* The branch stack of --call-graph lbr is a call stack, not a history of branches. */
static bool has_call_stack_branches(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if ((*event)->attr.sample_type & PERF_SAMPLE_BRANCH_STACK &&
		    (*event)->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
			return true;
	}
	return false;
}

static struct error *resolve_branches(struct hist_options *options,
				      const struct recording *recording)
{
	const bool recorded = recording__sample_type(recording) & PERF_SAMPLE_BRANCH_STACK;

	if (options->wants_branches_in_graph && recorded && !has_call_stack_branches(recording))
		return error__hint(error__usage("'branch' in -g is not supported for a recording "
						"with branch stacks"),
				   "use -b, or 'perf script -F brstacksym'");
	if (options->branch_stack && !recorded)
		return error__hint(error__new("the recording has no branch stacks"),
				   "record with -b or -j");
	options->keys.branches = options->branch_stack_given
					 ? options->branch_stack
					 : recorded && !has_call_stack_branches(recording);
	return NULL;
}

static struct error *resolve_call_graphs(struct hist_options *options,
					 const struct recording *recording)
{
	struct call_graph_style *style = &options->style.call_graph;
	struct hist_keys_request *keys = &options->keys;
	const bool recorded = recording__has_stacks(recording);

	if (!recorded && options->call_graph_given && style->form != CALL_GRAPH_HIDDEN)
		return error__hint(error__new("the recording has no call graphs"),
				   "record with -g or --call-graph");
	if (keys->hierarchy && keys->children && options->children_given)
		return error__usage("--children cannot be used with --hierarchy");
	keys->children &= !keys->accesses;
	if (!recorded || keys->branches) {
		style->form = CALL_GRAPH_HIDDEN;
		keys->children = false;
	}
	if (options->inverted || !options->order_given)
		style->tree.order =
			options->inverted || keys->children ? CALL_ORDER_CALLER : CALL_ORDER_CALLEE;
	keys->children &= !keys->hierarchy;
	style->tree.relative = style->form == CALL_GRAPH_FRACTAL;
	style->separator = options->style.columns.separator;
	return NULL;
}

static struct error *resolve_groups(struct hist_options *options, const struct recording *recording)
{
	if (options->group_given)
		options->view.grouping = options->group ? HIST_GROUP_ALL : HIST_GROUP_NONE;
	if (options->sort_member && options->sort_member >= recording->events.count)
		return error__usage("--group-sort-idx must be below %zu, the number of events",
				    recording->events.count);
	options->view.sort_member = options->sort_member;
	return NULL;
}

struct error *hist_options__resolve(struct hist_options *options, struct session *session,
				    struct filter *filter, struct tally_options *tally)
{
	struct hist_view_options *view = &options->view;

	if (options->style.columns.separator && strcmp(options->style.columns.separator, ".") == 0)
		return error__usage(
			"'.' cannot separate fields: it stands in for the separator in names");
	options->keys.accesses = session->options.weighs_accesses;
	options->keys.adds_parent = session->options.rules.parent;
	TRY(resolve_branches(options, session->recording));
	TRY(resolve_call_graphs(options, session->recording));
	TRY(resolve_groups(options, session->recording));
	TRY(hist_keys__parse(&view->keys, &options->keys, session));
	view->children = options->keys.children;
	view->hierarchy = options->keys.hierarchy;
	view->filter = filter;

	hist_keys__add_to_tally(&view->keys, tally);
	if (filter)
		tally_options__add_filter(tally, filter);
	tally->branches = options->keys.branches;
	tally->stacks |= view->children || options->style.call_graph.form != CALL_GRAPH_HIDDEN;
	return NULL;
}

enum frame_grain hist_options__grain(const struct hist_options *options,
				     const struct session *session,
				     const struct tally_options *tally)
{
	const struct hist_view_options *view = &options->view;
	const struct call_graph_style *graph = &options->style.call_graph;

	if (tally->branches || options->style.columns.verbose ||
	    hist_keys__need_addresses(&view->keys) || graph->tree.key != CALL_KEY_FUNCTION)
		return GRAIN_ADDRESS;
	/* The width of the column of objects depends on whether each row's frame has a symbol. */
	if (hist_keys__show_symbols(&view->keys) || hist_keys__find(&view->keys, ATTRIBUTE_DSO) ||
	    graph->form != CALL_GRAPH_HIDDEN)
		return tally__function_grain(session, view->filter);
	if (tally->stacks || view->symbol_part || view->hide_unresolved ||
	    filter__uses(view->filter, ATTRIBUTE_SYMBOL))
		return GRAIN_ADDRESS;
	return GRAIN_OBJECT;
}
