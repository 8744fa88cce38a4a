/* The options that judge or cut a sample's stack by the functions in it. */
#pragma once

#include "util/base/text.h"
#include "util/resolve/stack.h"

#include <regex.h>

/* As typed. What is not given is NULL or empty. */
struct stack_rule_options {
	const char *focus, *ignore, *parent, *ignore_callees;
	struct text_list last_frames; /* --stop-bt */
	bool excludes_other;
};

/* A name matches if it holds the text, or else if the text is an extended regular expression that
 * it matches. */
struct name_pattern {
	const char *text; /* NULL for none */
	size_t length; /* without a closing " (inlined)" */
	regex_t expression;
	bool is_expression;
};

/* A whole name in brackets, such as [truncated], or with "()", is no expression. */
MUST_CHECK struct error *name_pattern__init(struct name_pattern *pattern, const char *text);
void name_pattern__deinit(struct name_pattern *pattern);
bool name_pattern__matches(const struct name_pattern *pattern, const char *name);

enum stack_rule {
	RULE_FOCUS,
	RULE_IGNORE,
	RULE_PARENT,
	RULE_IGNORE_CALLEES,
	RULE_LAST_FRAME,
	RULE_COUNT
};

/* Workers share them. Zeroed rules do nothing. */
struct stack_rules {
	const struct stack_rule_options *options;
	struct name_pattern patterns[RULE_LAST_FRAME];
	bool judges, hides, cuts;
	_Atomic uint32_t matched; /* a bit for each rule */
};

/* Each resolver has its own: by frame, 0 until it is known. */
DEFINE_VECTOR(rule_matches, uint8_t);

struct stack_verdict {
	const struct name *parent; /* NULL for none */
	frame_id leaf; /* ID_NONE unless callees are ignored */
	bool is_hidden;
};

MUST_CHECK struct error *stack_rules__init(struct stack_rules *rules,
					   const struct stack_rule_options *options);
void stack_rules__deinit(struct stack_rules *rules);
/* For the key 'parent', which has a pattern even if none was given. */
void stack_rules__need_parents(struct stack_rules *rules);

/* Both take a stack without its inlined calls, and look into those. */
struct stack_verdict stack_rules__judge(struct stack_rules *rules, struct rule_matches *known,
					struct frames *frames, struct stack calls);
struct stack stack_rules__cut(struct stack_rules *rules, struct rule_matches *known,
			      struct frames *frames, struct stack calls);
void stack_rules__warn_unmatched(const struct stack_rules *rules, bool has_stacks,
				 const struct log *log);
