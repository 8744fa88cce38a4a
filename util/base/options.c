#include "util/base/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

/* getopt_long returns FIRST_LONG + 2 * index for a long name, plus one for its negation. */
enum { FIRST_LONG = 256, HELP_COLUMN = 30 };

struct refusal {
	const char *names, *hint;
};

struct getopt_tables {
	struct output letters;
	VECTOR(struct option) longs;
	struct text_list negations;
};

void options__deinit(struct options *options)
{
	vector__deinit(&options->specs);
	vector__deinit(&options->refusals);
}

static const struct option_spec *find_letter(const struct options *options, int letter)
{
	vector__for_each (spec, &options->specs) {
		if (spec->letter == letter)
			return spec;
	}
	return NULL;
}

static bool has_name(const struct options *options, const char *name)
{
	vector__for_each (spec, &options->specs) {
		if (spec->name && strcmp(spec->name, name) == 0)
			return true;
	}
	return false;
}

void options__add(struct options *options, const struct option_spec *table)
{
	for (; table->kind != OPTION_KIND_END; table++) {
		struct option_spec spec = *table;

		if (spec.name && has_name(options, spec.name))
			continue;
		if (spec.letter && find_letter(options, spec.letter))
			spec.letter = 0;
		if (spec.letter || spec.name)
			vector__push(&options->specs, spec);
	}
}

void options__refuse(struct options *options, const char *names, const char *hint)
{
	size_t kept = 0;

	vector__push(&options->refusals, (struct refusal){ names, hint });
	vector__for_each (spec, &options->specs) {
		char name[64];

		if (spec->letter && text__has_word(names, (char[]){ '-', spec->letter, '\0' }))
			spec->letter = 0;
		snprintf(name, sizeof(name), "--%s", spec->name ?: "");
		if (spec->name ? !text__has_word(names, name) : spec->letter)
			options->specs.items[kept++] = *spec;
	}
	options->specs.count = kept;
}

static int argument_mode(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return spec->value == OPTION_VALUE_REQUIRED ? required_argument : optional_argument;
}

/* The opposite of an option's name, to be freed, or NULL if it has none. */
static char *negated_name(const struct options *options, const struct option_spec *spec)
{
	const bool is_switch = spec->kind == OPTION_KIND_FLAG || spec->kind == OPTION_KIND_COUNTER;

	if (!spec->name || !(is_switch || spec->negatable))
		return NULL;

	const char *positive = text__after(spec->name, "no-");
	AUTO_FREE char *name = positive ? xstrdup(positive) : xasprintf("no-%s", spec->name);

	return has_name(options, name) ? NULL : STEAL(name);
}

static void getopt_tables__init(struct getopt_tables *tables, const struct options *options)
{
	static const char *const colons[] = {
		[no_argument] = "", [required_argument] = ":", [optional_argument] = "::"
	};

	*tables = (struct getopt_tables){ .letters = OUTPUT_MEMORY };
	output__text(&tables->letters, options->stop_at_word ? "+:" : ":");
	for (size_t i = 0; i < options->specs.count; i++) {
		const struct option_spec *spec = &options->specs.items[i];
		const int code = FIRST_LONG + 2 * (int)i;
		const int mode = argument_mode(spec);
		char *negation = negated_name(options, spec);

		if (spec->letter)
			output__printf(&tables->letters, "%c%s", spec->letter, colons[mode]);
		if (spec->name)
			vector__push(&tables->longs,
				     (struct option){ spec->name, mode, NULL, code });
		for (size_t each = 0; each < ARRAY_SIZE(spec->aliases); each++) {
			if (spec->aliases[each] && !has_name(options, spec->aliases[each]))
				vector__push(&tables->longs, (struct option){ spec->aliases[each],
									      mode, NULL, code });
		}
		if (negation) {
			vector__push(&tables->negations, negation);
			vector__push(&tables->longs,
				     (struct option){ negation, no_argument, NULL, code + 1 });
		}
	}
	vector__push(&tables->longs, (struct option){});
}

static void getopt_tables__deinit(struct getopt_tables *tables)
{
	output__deinit(&tables->letters);
	vector__deinit(&tables->longs);
	text_list__deinit(&tables->negations);
}

static struct error *store_unsigned(const struct option_spec *spec, const char *value)
{
	TRY(text__to_u64(value, spec->unsigned_number));

	const uint64_t number = *spec->unsigned_number;

	if (number < spec->least)
		return error__usage("%" PRIu64 " is below the least value, %" PRIu64, number,
				    spec->least);
	if (spec->most && number > spec->most)
		return error__usage("%" PRIu64 " is above the limit of %" PRIu64, number,
				    spec->most);
	return NULL;
}

static struct error *store_list(const struct option_spec *spec, const char *value)
{
	const size_t before = spec->list->count;

	text_list__split(spec->list, value, ",");
	return spec->list->count == before ? error__usage("the list is empty") : NULL;
}

static struct error *store_value(const struct option_spec *spec, const char *value)
{
	switch (spec->kind) {
	case OPTION_KIND_TEXT:
		if (spec->if_repeated && *spec->text)
			return error__hint(error__usage("it is given twice"), "%s",
					   spec->if_repeated);
		*spec->text = value;
		return NULL;
	case OPTION_KIND_UNSIGNED:
		return store_unsigned(spec, value);
	case OPTION_KIND_SIGNED:
		return text__to_i64(value, spec->signed_number);
	case OPTION_KIND_REAL:
		return text__to_double(value, spec->real);
	case OPTION_KIND_LIST:
		return store_list(spec, value);
	case OPTION_KIND_IDS:
		return text__to_ids(value, spec->ids);
	default:
		return NULL;
	}
}

static struct error *store(const struct option_spec *spec, const char *value, bool negated)
{
	if (spec->given)
		*spec->given = true;
	switch (spec->kind) {
	case OPTION_KIND_FLAG:
		*spec->flag = !negated;
		return NULL;
	case OPTION_KIND_COUNTER:
		*spec->counter = negated ? 0 : *spec->counter + 1;
		return NULL;
	case OPTION_KIND_HANDLER:
		return spec->handler->handle(spec->handler, value, negated);
	default:
		return value ? store_value(spec, value) : NULL;
	}
}

struct error *options__preset(const struct options *options, const char *name, const char *value)
{
	const bool is_off = text__has_word_in_any_case("false no off 0", value);

	vector__for_each (known, &options->specs) {
		const bool is_opposite =
			known->name && strcmp(text__after(known->name, "no-") ?: "", name) == 0;
		struct option_spec spec = *known;

		if (!is_opposite && strcmp(spec.name ?: "", name) != 0)
			continue;
		if (!spec.argument && !is_off &&
		    !text__has_word_in_any_case("true yes on 1", value))
			return error__new("'%s' is neither true nor false", value);
		spec.given = !spec.argument && is_off != is_opposite ? spec.given : NULL;
		return store(&spec, spec.argument ? value : NULL,
			     !spec.argument && is_off != is_opposite);
	}
	return NULL;
}

static const struct option_spec *spec_for_code(const struct options *options, int code)
{
	if (code >= FIRST_LONG)
		return &options->specs.items[(code - FIRST_LONG) / 2];
	return code ? find_letter(options, code) : NULL;
}

static struct error *name_option(struct error *error, const struct option_spec *spec, int code)
{
	if (code >= FIRST_LONG)
		return error__wrap(error, "option '--%s'", spec->name);
	return error__wrap(error, "option '-%c'", spec->letter);
}

static struct error *unknown_long_option(const struct getopt_tables *tables, const char *word)
{
	AUTO_FREE char *name = xstrndup(word + 2, strcspn(word + 2, "="));
	SCRATCH(matches);
	struct suggestion suggestion = { .word = name };

	for (const struct option *known = tables->longs.items; known->name; known++) {
		if (text__after(known->name, name))
			output__printf(&matches, "%s--%s", matches.length ? ", " : "", known->name);
		suggestion__consider(&suggestion, known->name);
	}
	if (matches.length)
		return error__hint(error__usage("option '--%s' is ambiguous", name),
				   "it could be %s", output__string(&matches));

	struct error *error = error__usage("unknown option '--%s'", name);

	return suggestion.best ? error__hint(error, "did you mean '--%s'?", suggestion.best)
			       : error;
}

/* Fails if the option that was typed, or its opposite, is refused. 'letter' is 0 for a long one. */
static struct error *check_refusals(const struct options *options, int letter, const char *word)
{
	AUTO_FREE char *name =
		letter ? xasprintf("-%c", letter) : xstrndup(word, strcspn(word, "="));
	AUTO_FREE char *positive = xasprintf("--%s", text__after(name, "--no-") ?: "");

	vector__for_each (refusal, &options->refusals) {
		if (text__has_word(refusal->names, name) ||
		    (text__has_word(refusal->names, positive) && !has_name(options, name + 2)))
			return error__hint(error__usage("option '%s': not supported", name), "%s",
					   refusal->hint);
	}
	return NULL;
}

static struct error *explain_mistake(const struct options *options,
				     const struct getopt_tables *tables, int code, const char *word)
{
	const struct option_spec *spec = spec_for_code(options, optopt);

	TRY(check_refusals(options, optopt < FIRST_LONG ? optopt : 0, word));
	if (spec && code == ':')
		return name_option(error__usage("needs a value (%s)", spec->argument), spec,
				   optopt);
	if (spec)
		return name_option(error__usage("takes no value"), spec, optopt);
	if (optopt)
		return error__usage("unknown option '-%c'", optopt);
	return unknown_long_option(tables, word);
}

struct error *options__parse(const struct options *options, int *argc, char ***argv)
{
	CLEANUP(getopt_tables__deinit) struct getopt_tables tables;
	char **words = *argv;

	getopt_tables__init(&tables, options);
	optind = 0;
	for (int code = 0; (code = getopt_long(*argc, words, output__string(&tables.letters),
					       tables.longs.items, NULL)) != -1;) {
		if (code == '?' || code == ':')
			return explain_mistake(options, &tables, code, words[optind - 1]);

		/* A refused name may be the start of one of ours. */
		if (code >= FIRST_LONG)
			TRY(check_refusals(options, 0,
					   words[optind - 1 - (optarg == words[optind - 1])]));

		const struct option_spec *spec = spec_for_code(options, code);
		const bool negated = code >= FIRST_LONG && code % 2;
		const char *value = optarg && code < FIRST_LONG && spec->value
					    ? text__after(optarg, "=") ?: optarg
					    : optarg;

		if (!value && !negated && spec->value == OPTION_VALUE_LOOSE && optind < *argc &&
		    words[optind][0] != '-')
			value = words[optind++];
		TRY(name_option(store(spec, value, negated), spec, code));
		while (spec->takes_also && optind < *argc && spec->takes_also(words[optind]))
			TRY(name_option(store(spec, words[optind++], false), spec, code));
	}
	*argc -= optind;
	*argv += optind;
	return NULL;
}

static void print_spec(const struct option_spec *spec, struct output *out)
{
	SCRATCH(left);

	if (spec->letter)
		output__printf(&left, "  -%c%s", spec->letter, spec->name ? ", " : "");
	else
		output__text(&left, "      ");
	if (spec->name)
		output__printf(&left, "--%s", spec->name);
	if (spec->argument && spec->value == OPTION_VALUE_REQUIRED)
		output__printf(&left, " <%s>", spec->argument);
	else if (spec->argument)
		output__printf(&left, "[%s<%s>]", spec->name ? "=" : "", spec->argument);
	output__padded(out, left.data, left.length, -HELP_COLUMN);
	if (left.length + 2 > HELP_COLUMN)
		output__printf(out, "\n%*s", HELP_COLUMN, "");
	output__printf(out, "%s\n", spec->help);
}

void options__print_help(const struct options *options, struct output *out)
{
	vector__for_each (spec, &options->specs) {
		if (!spec->hidden)
			print_spec(spec, out);
	}
}

void options__print_names(const struct options *options, struct output *out)
{
	const char *separator = "";

	vector__for_each (spec, &options->specs) {
		if (spec->name && !spec->hidden) {
			output__printf(out, "%s--%s", separator, spec->name);
			separator = " ";
		}
	}
	output__char(out, '\n');
}
