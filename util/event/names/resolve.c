#include "util/event/names/resolve.h"

#include "util/data/generic_event.h"
#include "util/event/names/catalog.h"
#include "util/event/names/modifiers.h"
#include "util/event/names/probes.h"
#include "util/event/names/terms.h"
#include "util/event/names/vendor.h"
#include "util/system/tracefs.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>

/* One name that is being resolved. Each add_ function below adds nothing if it is not its kind. */
struct lookup {
	struct event_resolver *resolver;
	const struct event_syntax *event;
	const char *name;
	struct evlist *evlist;
};

/* One event that a name stands for. */
struct meaning {
	struct perf_event_attr attr;
	const char *name; /* what is shown before the terms */
	struct pmu *pmu; /* or NULL */
	const struct pmu_alias *alias;
	bool terms_are_fields; /* the attr comes from the terms and the alias */
	bool show_pmu; /* as "cpu_core/cycles/" */
	bool is_tracepoint; /* shown by its bare name, which scripts look for */
	enum tool_event tool;
};

void event_resolver__init(struct event_resolver *resolver, const struct syntax *syntax)
{
	*resolver = (struct event_resolver){ .syntax = syntax };
	pmu_table__init(&resolver->pmus, sysfs__root());
}

void event_resolver__deinit(struct event_resolver *resolver)
{
	pmu_table__deinit(&resolver->pmus);
	free(resolver->tracefs);
}

static struct error *point_at(const struct lookup *lookup, struct token token, struct error *error)
{
	return syntax__point(lookup->resolver->syntax, token.offset, error);
}

/* The event written out again, without white space; inside the slashes of 'pmu' unless NULL. */
static char *spell(const struct event_syntax *event, const char *name, const char *pmu)
{
	SCRATCH(text);

	if (pmu)
		output__printf(&text, "%s/%s%s", pmu, name, event->terms.count ? "," : "");
	else
		output__printf(&text, "%s%s", name, event->has_terms ? "/" : "");
	vector__for_each (term, &event->terms) {
		output__printf(&text, "%s%s", term == event->terms.items ? "" : ",",
			       term->name.text);
		if (term->value.text)
			output__printf(&text, "=%s", term->value.text);
	}
	output__text(&text, pmu || event->has_terms ? "/" : "");
	return modifiers__append(output__string(&text),
				 event->modifiers.text ? event->modifiers.text : "");
}

static void bind_to_pmu(struct evsel *evsel, const struct pmu *pmu, bool is_hybrid)
{
	const uint32_t type = evsel->attr.type;

	evsel->pmu_name = xstrdup(pmu->name);
	evsel->has_cpus = pmu->has_cpus;
	evsel->is_uncore = pmu->has_cpus && !pmu->is_core;
	evsel->is_hybrid = is_hybrid && pmu->is_core;
	evsel->cpus = pmu->cpus;
	if (is_hybrid && (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE))
		evsel->attr.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
}

static struct error *add_meaning(const struct lookup *lookup, const struct meaning *meaning)
{
	const struct event_resolver *resolver = lookup->resolver;
	const struct event_syntax *event = lookup->event;
	const char *pmu_name = meaning->show_pmu ? meaning->pmu->name : NULL;
	AUTO_FREE char *name = meaning->is_tracepoint ? xstrdup(meaning->name)
						      : spell(event, meaning->name, pmu_name);

	if (lookup->evlist->events.count >= EVLIST_LIMIT)
		return error__usage("there are more than %d events", EVLIST_LIMIT);

	struct evsel *evsel = evlist__add(lookup->evlist, evsel__new(&meaning->attr, name));

	evsel->tool = meaning->tool;
	evsel->tracepoint = meaning->is_tracepoint ? xstrdup(meaning->name) : NULL;
	evsel->attr.exclude_guest = !event->modifiers.text;
	TRY(terms__apply(resolver->syntax, event, meaning->terms_are_fields ? meaning->pmu : NULL,
			 meaning->alias, evsel));
	if (meaning->pmu) {
		bind_to_pmu(evsel, meaning->pmu, resolver->pmus.core_count > 1);
		evsel->family_name = strcmp(evsel->name, name) == 0
					     ? spell(event, lookup->name, NULL)
					     : xstrdup(evsel->name);
	}
	return modifiers__apply(resolver->syntax, event->modifiers, evsel);
}

/* On a hybrid processor, one event for each kind of core. */
static struct error *add_for_each_core(const struct lookup *lookup, struct meaning meaning)
{
	const struct pmu_table *pmus = &lookup->resolver->pmus;

	if (pmus->core_count < 2 || !is_core_event_type(meaning.attr.type))
		return add_meaning(lookup, &meaning);
	meaning.show_pmu = true;
	for (size_t i = 0; i < pmus->core_count; i++) {
		meaning.pmu = &pmus->pmus.items[i];
		TRY(add_meaning(lookup, &meaning));
	}
	return NULL;
}

static struct error *add_generic(const struct lookup *lookup)
{
	struct generic_event generic;

	if (!generic_event__find(lookup->name, &generic))
		return NULL;
	return add_for_each_core(lookup, (struct meaning){
						 { .type = generic.type, .config = generic.config },
						 generic.name ? generic.name : lookup->name,
						 .tool = generic.tool,
					 });
}

/* A raw code means something to one kind of core only: the kernel gives that one the raw type. */
static struct error *add_raw(const struct lookup *lookup)
{
	const struct pmu_table *pmus = &lookup->resolver->pmus;
	struct meaning meaning = { { .type = PERF_TYPE_RAW }, lookup->name };
	uint64_t config = 0;

	if (!parse_raw_event(lookup->name, &config))
		return NULL;
	meaning.attr.config = config;
	meaning.pmu = pmu_table__by_type(pmus, PERF_TYPE_RAW);
	meaning.show_pmu = meaning.pmu && pmus->core_count > 1;
	return add_meaning(lookup, &meaning);
}

/* Of the PMUs that a pattern matches, those that do not know the terms are passed over. */
static struct error *add_on_pmus(const struct lookup *lookup)
{
	struct evlist *evlist = lookup->evlist;
	const size_t first = evlist->events.count;
	OWNED(error) first_error = NULL;

	vector__for_each (pmu, &lookup->resolver->pmus.pmus) {
		if (!lookup->event->has_terms || !pmu__matches(pmu, lookup->name))
			continue;

		const size_t count = evlist->events.count;
		struct error *error = add_meaning(
			lookup,
			&(struct meaning){
				{ .type = pmu->type }, pmu->name, pmu, .terms_are_fields = true });

		if (count >= EVLIST_LIMIT)
			return error;
		if (error)
			evlist__truncate(evlist, count);
		first_error = error__first(first_error, error);
	}
	return evlist->events.count > first ? NULL : STEAL(first_error);
}

static struct error *add_aliases(const struct lookup *lookup)
{
	const struct pmu_table *pmus = &lookup->resolver->pmus;
	size_t owners = 0;

	vector__for_each (pmu, &pmus->pmus)
		owners += pmu__alias(pmu, lookup->name) != NULL;
	vector__for_each (pmu, &pmus->pmus) {
		const struct pmu_alias *alias = pmu__alias(pmu, lookup->name);
		const bool ambiguous = owners > 1 || (pmu->is_core && pmus->core_count > 1);

		if (alias)
			TRY(add_meaning(lookup, &(struct meaning){ { .type = pmu->type },
								   alias->name,
								   pmu,
								   alias,
								   true,
								   ambiguous }));
	}
	return NULL;
}

static struct error *add_vendor(const struct lookup *lookup)
{
	struct meaning meaning = { .name = lookup->name };

	if (!vendor_event__encode(lookup->name, &meaning.attr))
		return NULL;
	meaning.pmu = pmu_table__by_type(&lookup->resolver->pmus, meaning.attr.type);
	meaning.show_pmu =
		meaning.pmu && meaning.pmu->is_core && lookup->resolver->pmus.core_count > 1;
	return add_meaning(lookup, &meaning);
}

static struct error *parse_access(const char *letters, uint32_t *type)
{
	for (const char *at = letters; *at; at++) {
		const int letter = tolower((unsigned char)*at);
		const uint32_t bit = letter == 'r'   ? HW_BREAKPOINT_R
				     : letter == 'w' ? HW_BREAKPOINT_W
				     : letter == 'x' ? HW_BREAKPOINT_X
						     : 0;

		if (!bit || (*type & bit))
			return error__usage("'%s' is not an access such as r, w, rw or x", letters);
		*type |= bit;
	}
	return NULL;
}

static struct error *add_breakpoint(const struct lookup *lookup)
{
	const struct event_syntax *event = lookup->event;
	const char *length_text = event->length.text;
	const char *access_text = event->access.text;
	uint64_t address = 0;
	uint32_t type = 0;

	if (!event->address.text)
		return NULL;

	const bool is_symbol = !isdigit((unsigned char)*event->address.text);

	if (!is_symbol)
		TRY(point_at(lookup, event->address, text__to_u64(event->address.text, &address)));
	TRY(point_at(lookup, event->access, parse_access(access_text ? access_text : "rw", &type)));

	/* The only length of an instruction breakpoint that x86 accepts is that of a long. */
	uint64_t length = type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;

	if (length_text)
		TRY(point_at(lookup, event->length, text__to_u64(length_text, &length)));

	AUTO_FREE char *name = xasprintf("mem:%s%s%s%s%s", event->address.text,
					 length_text ? "/" : "", length_text ? length_text : "",
					 access_text ? ":" : "", access_text ? access_text : "");

	TRY(add_meaning(lookup, &(struct meaning){ { .type = PERF_TYPE_BREAKPOINT,
						     .bp_type = type,
						     .bp_addr = address,
						     .bp_len = length },
						   name }));

	struct evsel *added = *vector__last(&lookup->evlist->events);

	added->subject = is_symbol ? xstrdup(event->address.text) : NULL;
	added->takes_symbols_size = !length_text && type != HW_BREAKPOINT_X;
	return NULL;
}

/* Sites of one name are counted together. */
static struct error *add_probes(const struct lookup *lookup)
{
	CLEANUP(probe_sites__deinit) struct probe_sites sites = {};

	if (lookup->event->point.text)
		TRY(probe_sites__find(&sites, lookup->resolver->syntax, lookup->event,
				      &lookup->resolver->pmus));
	vector__for_each (site, &sites) {
		TRY(add_meaning(lookup, &(struct meaning){ site->attr, site->name }));

		struct evsel *added = *vector__last(&lookup->evlist->events);

		added->subject = STEAL(site->subject);
		added->is_probe = added->is_cpu_wide = true;
		added->family_name = xstrdup(added->name);
	}
	return NULL;
}

static struct error *add_tracepoint(const struct lookup *lookup, const char *tracepoint)
{
	uint64_t id = 0;

	TRY(tracefs__id(lookup->resolver->tracefs, tracepoint, &id));
	return add_meaning(lookup,
			   &(struct meaning){ { .type = PERF_TYPE_TRACEPOINT, .config = id },
					      tracepoint,
					      .is_tracepoint = true });
}

/* Why tracefs is missing is said later, if the name turns out to be nothing else. */
static struct error *add_tracepoints(const struct lookup *lookup)
{
	struct event_resolver *resolver = lookup->resolver;
	const char *colon = strchr(lookup->name, ':');

	if (!colon || strchr(colon + 1, ':'))
		return NULL;

	CLEANUP(text_list__deinit) struct text_list names = {};
	AUTO_FREE char *subsystem = xstrndup(lookup->name, colon - lookup->name);
	OWNED(error) missing = resolver->tracefs ? NULL : tracefs__find(&resolver->tracefs);

	if (!missing)
		tracefs__match(resolver->tracefs, subsystem, colon + 1, &names);
	vector__for_each (name, &names)
		TRY(add_tracepoint(lookup, *name));
	return NULL;
}

/* "cycles:z" and "sched:sched_switch:z" are known events with an unknown modifier. */
static struct error *check_last_part(const struct lookup *lookup, const struct catalog *catalog)
{
	const char *colon = strrchr(lookup->name, ':');

	if (!colon)
		return NULL;

	AUTO_FREE char *stem = xstrndup(lookup->name, colon - lookup->name);
	const char *nearest = catalog__nearest(catalog, stem);
	const size_t offset = lookup->event->name.offset + strlen(stem) + 1;
	struct evsel scratch = {};

	if (!nearest || strcasecmp(nearest, stem) != 0)
		return NULL;
	return modifiers__apply(lookup->resolver->syntax, (struct token){ colon + 1, offset },
				&scratch);
}

static const char *nearest_pmu(const struct lookup *lookup)
{
	struct suggestion suggestion = { .word = lookup->name };

	vector__for_each (pmu, &lookup->resolver->pmus.pmus)
		suggestion__consider(&suggestion, pmu->name);
	return suggestion.best;
}

static struct error *unknown_name(const struct lookup *lookup)
{
	CLEANUP(catalog__deinit) struct catalog catalog = {};
	const bool has_terms = lookup->event->has_terms;
	const bool has_colon = strchr(lookup->name, ':');
	const unsigned int left_out = EVENT_CLASS_FORM | (has_colon ? 0 : EVENT_CLASS_TRACEPOINT);
	OWNED(error) no_tracefs =
		catalog__add(&catalog, EVENT_CLASS_ALL & ~left_out, &lookup->resolver->pmus, false);

	TRY(check_last_part(lookup, &catalog));
	if (no_tracefs)
		return error__wrap(STEAL(no_tracefs), "tracepoint '%s'", lookup->name);

	const char *nearest = has_terms ? nearest_pmu(lookup) : NULL;
	struct error *error = error__usage("there is no %s '%s'",
					   has_colon   ? "tracepoint"
					   : has_terms ? "PMU or event"
						       : "event",
					   lookup->name);

	if (!nearest)
		nearest = catalog__nearest(&catalog, lookup->name);
	if (nearest && strcasecmp(nearest, lookup->name) != 0)
		error = error__hint(error, "did you mean '%s'?", nearest);
	else
		error = error__hint(error, "'perf list' shows the events of this machine");
	return point_at(lookup, lookup->event->name, error);
}

struct error *event_resolver__add(struct event_resolver *resolver, const struct event_syntax *event,
				  struct evlist *evlist)
{
	static struct error *(*const kinds[])(const struct lookup *) = {
		add_breakpoint, add_probes,  add_generic, add_tracepoints,
		add_on_pmus,	add_aliases, add_raw,	  add_vendor,
	};
	const struct lookup lookup = { resolver, event, event->name.text, evlist };
	const size_t first = evlist->events.count;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		TRY(kinds[i](&lookup));
		if (evlist->events.count > first)
			return NULL;
	}
	return unknown_name(&lookup);
}
