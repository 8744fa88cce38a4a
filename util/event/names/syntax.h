/*
 * The grammar of -e, with no knowledge of which events exist:
 *
 *	list	item { "," item }
 *	item	event | [ name ] "{" event { "," event } "}" [ ":" modifiers ]
 *	event	( name | "mem:" address [ "/" length ] [ ":" access ] | probe )
 *		[ "/" [ term { "," term } ] "/" ] [ [ ":" ] modifiers ]
 *	probe	( "uprobe:" | "uretprobe:" | "usdt:" ) path ":" point | ( "kprobe:" | "kretprobe:" )
 *point term	name [ "=" value ]
 *
 * White space may stand between any two of these. Every token points into the parsed text, so that
 * an error can point at it.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vector.h"

#define EVENT_MODIFIERS "ukhIGHpPSDWe"

struct token {
	const char *text; /* NULL if it is absent */
	size_t offset;
};

struct term_syntax {
	struct token name;
	struct token value;
};

DEFINE_VECTOR(term_list, struct term_syntax);

struct event_syntax {
	struct token name; /* may hold colons; "mem" for a breakpoint */
	struct token address, length, access; /* of a breakpoint */
	struct token path, point; /* of a probe, whose kind is the name */
	bool has_terms;
	struct term_list terms;
	struct token modifiers;
};

struct item_syntax {
	struct token group_name; /* absent outside braces, and "" for a group without a name */
	struct token modifiers; /* of the group */
	VECTOR(struct event_syntax) events;
};

struct syntax {
	const char *text; /* not copied */
	VECTOR(struct item_syntax) items;
	struct term_list terms; /* from syntax__parse_terms() */
	struct arena arena;
};

/* Both start from a zeroed syntax, which must be released even after an error. */
MUST_CHECK struct error *syntax__parse(struct syntax *syntax, const char *text);
/* Just a list of terms, as in a sysfs alias. */
MUST_CHECK struct error *syntax__parse_terms(struct syntax *syntax, const char *text);
void syntax__deinit(struct syntax *syntax);

/* See text__point(). */
MUST_CHECK struct error *syntax__point(const struct syntax *syntax, size_t offset,
				       struct error *error);
