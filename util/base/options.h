/*
 * One table of options drives parsing (through getopt_long), help, "--no-" negation and completion.
 * Tables are built on the stack and point at typed settings; several tables make up one command,
 * so that commands can share groups of options.
 */
#pragma once

#include "util/base/output.h"
#include "util/base/text.h"

/* Embed one in a settings struct and find the struct with CONTAINER_OF. */
struct option_handler {
	/* 'value' is NULL if there is none. The error is prefixed with the option's name. */
	struct error *(*handle)(struct option_handler *handler, const char *value, bool negated);
};

enum option_kind {
	OPTION_KIND_END,
	OPTION_KIND_FLAG,
	OPTION_KIND_COUNTER,
	OPTION_KIND_TEXT,
	OPTION_KIND_UNSIGNED,
	OPTION_KIND_SIGNED,
	OPTION_KIND_REAL,
	OPTION_KIND_LIST,
	OPTION_KIND_IDS,
	OPTION_KIND_HANDLER,
	OPTION_KIND_IMPLIED,
};

enum option_value {
	OPTION_VALUE_REQUIRED, /* whenever 'argument' is set, unless one of these is chosen: */
	OPTION_VALUE_ATTACHED, /* optional, as in -z3 or --level=3 */
	OPTION_VALUE_LOOSE, /* optional, and also the next word unless that starts with '-' */
};

struct option_spec {
	enum option_kind kind;
	char letter; /* or 0 */
	const char *name; /* or NULL; a flag named "no-x" is negated by --x */
	const char *aliases[3]; /* further long names, which help leaves out */
	const char *argument; /* what help calls the value; NULL if it takes none */
	const char *help;
	enum option_value value;
	bool (*takes_also)(
		const char *word); /* each next word that this accepts is one more value */
	bool negatable; /* for a handler: accept --no-NAME */
	bool hidden; /* another spelling: left out of help */
	const char *if_repeated; /* for a text without a default: refuse another, with this hint */
	bool *given; /* set if the option was used, negated or not */
	uint64_t least, most; /* bounds of an unsigned value; 0 and 0 mean any */
	union {
		bool *flag;
		int *counter;
		const char **text;
		uint64_t *unsigned_number;
		int64_t *signed_number;
		double *real;
		struct text_list *list;
		struct u32_vector *ids;
		struct option_handler *handler;
	};
};

/* Further designated initializers may follow the help text, such as .given = &seen. */
#define OPTION(kind_, letter_, name_, argument_, ...)                                              \
	{                                                                                          \
		.kind = OPTION_KIND_##kind_, .letter = (letter_), .name = (name_),                 \
		.argument = (argument_), .help = __VA_ARGS__                                       \
	}
#define OPT_FLAG(l, n, to, ...) OPTION(FLAG, l, n, NULL, __VA_ARGS__, .flag = (to))
#define OPT_COUNTER(l, n, to, ...) OPTION(COUNTER, l, n, NULL, __VA_ARGS__, .counter = (to))
#define OPT_TEXT(l, n, to, a, ...) OPTION(TEXT, l, n, a, __VA_ARGS__, .text = (to))
#define OPT_UNSIGNED(l, n, to, a, ...)                                                             \
	OPTION(UNSIGNED, l, n, a, __VA_ARGS__, .unsigned_number = (to))
#define OPT_SIGNED(l, n, to, a, ...) OPTION(SIGNED, l, n, a, __VA_ARGS__, .signed_number = (to))
#define OPT_REAL(l, n, to, a, ...) OPTION(REAL, l, n, a, __VA_ARGS__, .real = (to))
/* Comma-separated words, and process or thread ids; repeating the option appends. */
#define OPT_LIST(l, n, to, a, ...) OPTION(LIST, l, n, a, __VA_ARGS__, .list = (to))
#define OPT_IDS(l, n, to, a, ...) OPTION(IDS, l, n, a, __VA_ARGS__, .ids = (to))
#define OPT_HANDLER(l, n, to, a, ...) OPTION(HANDLER, l, n, a, __VA_ARGS__, .handler = (to))
/* An upstream option whose effect we always have; the help text says so. */
#define OPT_IMPLIED(l, n, a, ...) OPTION(IMPLIED, l, n, a, __VA_ARGS__)
#define OPT_END OPTION(END, 0, NULL, NULL, NULL)

/* A zeroed set is empty. */
struct options {
	VECTOR(struct option_spec) specs;
	bool stop_at_word; /* the first non-option ends the options, as before a workload */
	VECTOR(struct refusal) refusals;
};

void options__deinit(struct options *options);

/*
 * After all are added: 'names', such as "-a --all", fail with the hint, even those of a shared
 * group that was added. No abbreviation becomes ambiguous by them. Neither text is copied.
 */
void options__refuse(struct options *options, const char *names, const char *hint);

/* Copies a table that ends with OPT_END. An earlier option keeps its letter and its name. */
void options__add(struct options *options, const struct option_spec *table);

/* Gives an option a default, which counts as given only if it turns a switch off. A switch takes a
 * word such as "no". */
MUST_CHECK struct error *options__preset(const struct options *options, const char *name,
					 const char *value);

/* argv[0] is skipped. On return *argc and *argv hold the words that are not options. */
MUST_CHECK struct error *options__parse(const struct options *options, int *argc, char ***argv);

void options__print_help(const struct options *options, struct output *out);
/* The long names on one line, for completion. */
void options__print_names(const struct options *options, struct output *out);
