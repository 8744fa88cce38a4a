#include "util/event/names/terms.h"

#include "util/data/generic_event.h"

#include <errno.h>
#include <inttypes.h>

enum { CONFIG_WORDS = 4 };

static const char *const config_names[CONFIG_WORDS] = { "config", "config1", "config2", "config3" };

static const struct setting {
	const char *name;
	enum event_term term;
	uint64_t most; /* 0 for one whose value is text */
} settings[] = {
	{ "period", EVENT_TERM_PERIOD, INT64_MAX },
	{ "freq", EVENT_TERM_FREQUENCY, INT32_MAX },
	{ "time", EVENT_TERM_TIME, 1 },
	{ "call-graph", EVENT_TERM_CALL_GRAPH, 0 },
	{ "stack-size", EVENT_TERM_STACK_SIZE, UINT16_MAX },
	{ "max-stack", EVENT_TERM_MAX_STACK, UINT16_MAX },
	{ "inherit", EVENT_TERM_INHERIT, 1 },
	{ "no-inherit", EVENT_TERM_INHERIT, 1 },
	{ "overwrite", EVENT_TERM_OVERWRITE, 1 },
	{ "no-overwrite", EVENT_TERM_OVERWRITE, 1 },
	{ "branch_type", EVENT_TERM_BRANCH_TYPE, 0 },
};

struct encoder {
	const struct event_syntax *event;
	struct pmu *pmu; /* or NULL */
	struct evsel *evsel;
	uint64_t words[CONFIG_WORDS];
	const struct term_syntax *naming_term; /* the one that names an event of the PMU */
};

bool parse_raw_event(const char *text, uint64_t *config)
{
	if (*text != 'r' && *text != 'R')
		return false;

	const char *digits = text + (strncasecmp(text + 1, "0x", 2) == 0 ? 3 : 1);

	errno = 0;
	*config = strtoull(digits, NULL, 16);
	return *digits && !digits[strspn(digits, "0123456789abcdefABCDEF")] && !errno;
}

static bool term_is(const struct term_syntax *term, const char *name)
{
	return strcasecmp(term->name.text, name) == 0;
}

/* A term without a value means 1. */
static struct error *term_number(const struct term_syntax *term, uint64_t most, uint64_t *number)
{
	*number = 1;
	if (term->value.text)
		TRY(text__to_u64(term->value.text, number));
	if (*number > most)
		return error__usage("'%s' can be at most %" PRIu64, term->name.text, most);
	return NULL;
}

static struct error *term_text(const struct term_syntax *term, char **text)
{
	if (!term->value.text || !*term->value.text)
		return error__usage("'%s' needs a value", term->name.text);
	free(*text);
	*text = xstrdup(term->value.text);
	return NULL;
}

static struct error *apply_setting(struct event_terms *terms, const struct setting *setting,
				   const struct term_syntax *term)
{
	const bool negated = text__after(setting->name, "no-");
	uint64_t number = 0;

	if (setting->most > 1 && !term->value.text)
		return error__usage("'%s' needs a value", setting->name);
	if (setting->most)
		TRY(term_number(term, setting->most, &number));
	terms->given |= setting->term;
	switch (setting->term) {
	case EVENT_TERM_PERIOD:
		terms->given &= ~EVENT_TERM_FREQUENCY;
		terms->period = number;
		break;
	case EVENT_TERM_FREQUENCY:
		terms->given &= ~EVENT_TERM_PERIOD;
		terms->frequency = number;
		break;
	case EVENT_TERM_TIME:
		terms->time = number;
		break;
	case EVENT_TERM_STACK_SIZE:
		terms->stack_size = number;
		break;
	case EVENT_TERM_MAX_STACK:
		terms->max_stack = number;
		break;
	case EVENT_TERM_INHERIT:
		terms->inherit = number != negated;
		break;
	case EVENT_TERM_OVERWRITE:
		terms->overwrite = number != negated;
		break;
	case EVENT_TERM_CALL_GRAPH:
		return term_text(term, &terms->call_graph);
	case EVENT_TERM_BRANCH_TYPE:
		return term_text(term, &terms->branch_type);
	}
	return NULL;
}

static struct error *unknown_term(const struct encoder *encoder, const char *name)
{
	struct suggestion suggestion = { .word = name };
	const struct pmu *pmu = encoder->pmu;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		suggestion__consider(&suggestion, settings[i].name);
	for (size_t i = 0; pmu && i < pmu->formats.count; i++)
		suggestion__consider(&suggestion, pmu->formats.items[i].name);
	for (size_t i = 0; pmu && i < pmu->aliases.count; i++)
		suggestion__consider(&suggestion, pmu->aliases.items[i].name);

	struct error *error = pmu ? error__usage("'%s' has no term or event '%s'", pmu->name, name)
				  : error__usage("there is no term '%s'", name);

	if (suggestion.best)
		return error__hint(error, "did you mean '%s'?", suggestion.best);
	if (pmu)
		return error__hint(error, "'perf list %s' shows its events and terms", pmu->name);
	return error__hint(error,
			   "any event takes name, period, freq, time, call-graph, stack-size, "
			   "max-stack, branch_type and inherit");
}

static struct error *apply_field(struct encoder *encoder, const struct term_syntax *term)
{
	for (size_t i = 0; i < CONFIG_WORDS; i++) {
		if (term_is(term, config_names[i]))
			return term_number(term, UINT64_MAX, &encoder->words[i]);
	}

	const struct pmu_format *format =
		encoder->pmu ? pmu__format(encoder->pmu, term->name.text) : NULL;
	uint64_t value = 0;

	if (!format)
		return unknown_term(encoder, term->name.text);
	TRY(term_number(term, UINT64_MAX, &value));
	if (!pmu_format__store(format, value, encoder->words))
		return error__usage("%s does not fit the %d bits of '%s'", term->value.text,
				    __builtin_popcountll(format->mask), format->name);
	return NULL;
}

static const struct setting *find_setting(const struct term_syntax *term)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (term_is(term, settings[i].name))
			return &settings[i];
	}
	return NULL;
}

static struct error *apply_term(struct encoder *encoder, const struct term_syntax *term)
{
	const struct setting *setting = find_setting(term);

	if (setting)
		return apply_setting(&encoder->evsel->terms, setting, term);
	if (term_is(term, "name"))
		return term_text(term, &encoder->evsel->name);
	if (term_is(term, "percore")) {
		uint64_t is_set = 0;

		TRY(term_number(term, 1, &is_set));
		encoder->evsel->shares_core = is_set;
		return NULL;
	}
	encoder->evsel->same_as = NULL;
	return apply_field(encoder, term);
}

/* An alias leaves a field to the user by giving it the value "?". */
static struct error *check_parameter(const struct encoder *encoder, const char *name)
{
	vector__for_each (term, &encoder->event->terms) {
		if (term_is(term, name))
			return NULL;
	}
	return error__usage("it needs a value for '%s'", name);
}

static struct error *apply_alias_terms(struct encoder *encoder, const char *text)
{
	CLEANUP(syntax__deinit) struct syntax syntax = {};

	TRY(syntax__parse_terms(&syntax, text));
	vector__for_each (term, &syntax.terms) {
		if (term->value.text && strcmp(term->value.text, "?") == 0)
			TRY(check_parameter(encoder, term->name.text));
		else if (!find_setting(term))
			TRY(apply_field(encoder, term));
	}
	return NULL;
}

/* x86 and Apple list the generic hardware events under their own names, and Arm under its. */
static const struct generic_event *generic_twin(const char *alias)
{
	static const char *const arm_names[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles",
		[PERF_COUNT_HW_INSTRUCTIONS] = "inst_retired",
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stall_frontend",
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stall_backend",
	};

	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (event->type == PERF_TYPE_HARDWARE &&
		    (strcmp(alias, event->name) == 0 || strcmp(alias, event->alias ?: "") == 0 ||
		     strcmp(alias, arm_names[event->config] ?: "") == 0))
			return event;
	}
	return NULL;
}

static struct error *apply_alias(struct encoder *encoder, const struct pmu_alias *alias)
{
	struct evsel *evsel = encoder->evsel;

	evsel->unit = alias->unit ? xstrdup(alias->unit) : NULL;
	evsel->scale = alias->scale;
	evsel->snapshot = alias->snapshot;
	evsel->same_as = encoder->pmu->is_core ? generic_twin(alias->name) : NULL;
	return error__wrap(apply_alias_terms(encoder, alias->terms), "event '%s'", alias->name);
}

/* "tsc", "event=tsc", "r1a8", or on a core PMU a generic name such as "cycles". */
static struct error *apply_event_name(struct encoder *encoder, const struct term_syntax *term)
{
	struct pmu *pmu = encoder->pmu;
	const char *name = term->value.text ? term->value.text : term->name.text;
	struct generic_event generic;
	uint64_t raw = 0;

	if (term->value.text ? !term_is(term, "event") : pmu__format(pmu, name) != NULL)
		return NULL;

	const struct pmu_alias *alias = pmu__alias(pmu, name);

	if (alias) {
		TRY(apply_alias(encoder, alias));
	} else if (pmu->is_core && generic_event__find(name, &generic) &&
		   is_core_event_type(generic.type)) {
		encoder->evsel->attr.type = generic.type;
		encoder->words[0] = generic.config;
	} else if (parse_raw_event(name, &raw)) {
		encoder->words[0] = raw;
	} else {
		return NULL;
	}
	encoder->naming_term = term;
	return NULL;
}

struct error *terms__apply(const struct syntax *syntax, const struct event_syntax *event,
			   struct pmu *pmu, const struct pmu_alias *alias, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;
	struct encoder encoder = {
		event,
		pmu,
		evsel,
		{ attr->config, attr->config1, attr->config2 },
	};

	if (alias)
		TRY(syntax__point(syntax, event->name.offset, apply_alias(&encoder, alias)));
	vector__for_each (term, &event->terms) {
		if (pmu && !alias && !encoder.naming_term)
			TRY(syntax__point(syntax, term->name.offset,
					  apply_event_name(&encoder, term)));
	}
	vector__for_each (term, &event->terms) {
		if (term != encoder.naming_term)
			TRY(syntax__point(syntax, term->name.offset, apply_term(&encoder, term)));
	}
	attr->config = encoder.words[0];
	attr->config1 = encoder.words[1];
	attr->config2 = encoder.words[2];
	evsel->config3 = encoder.words[3];
	return NULL;
}
