#include "util/resolve/stack_rules.h"

#define USUAL_PARENTS "^sys_|^do_page_fault"
#define INLINED " (inlined)"

enum { IS_KNOWN = 1 << RULE_COUNT };
/* Further bits of what has matched. */
enum { ANY_SHOWN = 1 << RULE_COUNT, ANY_HIDDEN = 2 * ANY_SHOWN };

static const char *const option_names[] = { "--focus", "--ignore", "--parent", "--ignore-callees",
					    "--stop-bt" };

struct error *name_pattern__init(struct name_pattern *pattern, const char *text)
{
	const bool is_inlined = text__ends_with(text, INLINED);
	const bool is_name = is_inlined || strstr(text, "()") ||
			     (*text == '[' && strchr(text, ']') == text + strlen(text) - 1);
	const int code =
		is_name ? 0 : regcomp(&pattern->expression, text, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	pattern->text = text;
	pattern->length = strlen(text) - (is_inlined ? strlen(INLINED) : 0);
	pattern->is_expression = !is_name && !code;
	if (!pattern->length)
		return error__usage("the pattern is empty");
	/* As in "operator[]" or "(*Server).run". */
	if (!code || strstr(text, "operator") || strstr(text, "(*"))
		return NULL;
	regerror(code, &pattern->expression, cause, sizeof(cause));
	return error__hint(error__usage("'%s' is not a pattern: %s", text, cause),
			   "a bracket that is part of a name takes a backslash before it");
}

void name_pattern__deinit(struct name_pattern *pattern)
{
	if (pattern->is_expression)
		regfree(&pattern->expression);
	*pattern = (struct name_pattern){};
}

bool name_pattern__matches(const struct name_pattern *pattern, const char *name)
{
	return pattern->text &&
	       (memmem(name, strlen(name), pattern->text, pattern->length) ||
		(pattern->is_expression && !regexec(&pattern->expression, name, 0, NULL, 0)));
}

struct error *stack_rules__init(struct stack_rules *rules, const struct stack_rule_options *options)
{
	const char *const texts[] = { options->focus, options->ignore, options->parent,
				      options->ignore_callees };

	rules->options = options;
	for (size_t rule = 0; rule < ARRAY_SIZE(texts); rule++) {
		TRY(texts[rule]
			    ? error__wrap(name_pattern__init(&rules->patterns[rule], texts[rule]),
					  "option '%s'", option_names[rule])
			    : NULL);
		rules->judges |= !!texts[rule];
	}
	if (options->excludes_other)
		stack_rules__need_parents(rules);
	rules->hides = options->focus || options->ignore || options->excludes_other;
	rules->cuts = options->ignore_callees || options->last_frames.count;
	return NULL;
}

void stack_rules__deinit(struct stack_rules *rules)
{
	for (size_t rule = 0; rule < ARRAY_SIZE(rules->patterns); rule++)
		name_pattern__deinit(&rules->patterns[rule]);
}

void stack_rules__need_parents(struct stack_rules *rules)
{
	rules->judges = true;
	if (!rules->patterns[RULE_PARENT].text)
		error__delete(name_pattern__init(&rules->patterns[RULE_PARENT], USUAL_PARENTS));
}

static uint8_t match_name(const struct stack_rules *rules, const struct name *name)
{
	uint8_t bits = name && text_list__has(&rules->options->last_frames, name->raw)
			       ? 1 << RULE_LAST_FRAME
			       : 0;

	for (size_t rule = 0; name && rule < ARRAY_SIZE(rules->patterns); rule++)
		bits |= name_pattern__matches(&rules->patterns[rule], name->raw) << rule;
	return bits;
}

/* Only a pattern with the object's bracket can mean it: "add" is not looked for in addresses. */
static uint8_t match_nameless(const struct stack_rules *rules, struct frames *frames, frame_id id)
{
	uint8_t bits = 0;

	for (enum stack_rule rule = RULE_FOCUS; rule <= RULE_IGNORE; rule++) {
		const char *text = rules->patterns[rule].text;
		SCRATCH(name);

		if (!text || !strchr(text, '['))
			continue;
		frames__print_nameless(frames, id, true, &name);
		bits |= !!strstr(output__string(&name), text) << rule;
	}
	return bits;
}

/* Only --focus and --ignore see the calls that were inlined. */
static uint8_t matches_of(struct stack_rules *rules, struct rule_matches *known,
			  struct frames *frames, struct stack calls, uint32_t index)
{
	const frame_id id = calls.frames[index];
	const bool is_return_address = calls.is_return_address && calls.is_return_address[index];
	const size_t slot = 2 * (size_t)id + is_return_address;

	vector__extend(known, slot + 1);
	if (LIKELY(known->items[slot]))
		return known->items[slot];

	const struct frame_run run =
		rules->hides ? frames__expand(frames, id, is_return_address) : (struct frame_run){};
	const struct name *name = frames__symbol_name(frames, id);
	uint8_t bits = name ? match_name(rules, name) : match_nameless(rules, frames, id);

	for (uint32_t i = 0; i < run.count; i++)
		bits |= match_name(rules, frames__symbol_name(frames, run.first + i)) &
			(1 << RULE_FOCUS | 1 << RULE_IGNORE);
	rules->matched |= bits;
	return known->items[slot] = bits | IS_KNOWN;
}

struct stack_verdict stack_rules__judge(struct stack_rules *rules, struct rule_matches *known,
					struct frames *frames, struct stack calls)
{
	struct stack_verdict verdict = { .leaf = ID_NONE };
	uint8_t all = 0;

	for (uint32_t i = 0; i < calls.depth; i++) {
		const uint8_t bits = matches_of(rules, known, frames, calls, i);

		if (bits & 1 << RULE_PARENT && !verdict.parent)
			verdict.parent = frames__symbol_name(frames, calls.frames[i]);
		if (bits & 1 << RULE_IGNORE_CALLEES)
			verdict.leaf = calls.frames[i];
		all |= bits;
	}
	verdict.is_hidden = (rules->options->focus && !(all & 1 << RULE_FOCUS)) ||
			    all & 1 << RULE_IGNORE ||
			    (rules->options->excludes_other && !verdict.parent);
	if (UNLIKELY(!(rules->matched & (verdict.is_hidden ? ANY_HIDDEN : ANY_SHOWN))))
		rules->matched |= verdict.is_hidden ? ANY_HIDDEN : ANY_SHOWN;
	return verdict;
}

struct stack stack_rules__cut(struct stack_rules *rules, struct rule_matches *known,
			      struct frames *frames, struct stack calls)
{
	uint32_t first = 0, end = 0;

	for (uint8_t bits = 0; end < calls.depth && !(bits & 1 << RULE_LAST_FRAME); end++) {
		bits = matches_of(rules, known, frames, calls, end);
		first = bits & 1 << RULE_IGNORE_CALLEES ? end : first;
	}
	return end ? (struct stack){ calls.frames + first, calls.addresses + first, end - first,
				     calls.is_return_address + first }
		   : calls;
}

void stack_rules__warn_unmatched(const struct stack_rules *rules, bool has_stacks,
				 const struct log *log)
{
	const uint32_t matched = rules->matched;

	if (!has_stacks &&
	    (rules->patterns[RULE_FOCUS].text || rules->patterns[RULE_IGNORE].text)) {
		log__warn(log, "the recording has no stacks, so --focus and --ignore see only the "
			       "function that was running");
		log__hint(log, "record with -g, or with --call-graph unwind");
	}
	if (matched & ANY_HIDDEN && !(matched & ANY_SHOWN) && matched & 1 << RULE_IGNORE)
		log__warn(log, "no stack is left after --ignore");
	for (size_t rule = 0; rule < ARRAY_SIZE(rules->patterns); rule++) {
		if (rules->patterns[rule].text && !(matched & 1U << rule))
			log__warn(log, "no function in any stack matches '%s' of %s",
				  rules->patterns[rule].text, option_names[rule]);
	}
}
