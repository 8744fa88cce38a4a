#include "util/event/names/catalog.h"

#include "util/base/intern.h"
#include "util/data/generic_event.h"
#include "util/event/evsel.h"
#include "util/event/names/vendor.h"
#include "util/probe/markers.h"
#include "util/system/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

struct collector {
	struct catalog *catalog;
	unsigned int classes;
	struct pmu_table *pmus;
	bool only_offered;
	struct vendor_visitor visitor;
};

void catalog__deinit(struct catalog *catalog)
{
	vector__deinit(&catalog->entries);
	arena__deinit(&catalog->arena);
}

static void add(const struct collector *collector, struct catalog_entry entry)
{
	const char **texts[] = { &entry.name,	     &entry.alias,    &entry.pmu,
				 &entry.description, &entry.encoding, &entry.scale_and_unit,
				 &entry.bare_name };

	if (!(collector->classes & entry.class))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (*texts[i])
			*texts[i] = arena__string(&collector->catalog->arena, *texts[i],
						  strlen(*texts[i]));
	}
	vector__push(&collector->catalog->entries, entry);
}

/* Only the kernel knows which generic events it has a counter for. If it will not say, guess. */
static bool is_offered(const struct collector *collector, const struct generic_event *event)
{
	if (!collector->only_offered || !is_core_event_type(event->type))
		return true;

	const struct perf_event_attr attr = {
		.type = event->type,
		.size = sizeof(attr),
		.config = event->config,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	AUTO_CLOSE const int fd = perf_event_open(&attr, 0, -1, -1, 0);

	return fd >= 0 || ((errno == EACCES || errno == EPERM) && collector->pmus->core_count);
}

static void add_generic_events(const struct collector *collector)
{
	CLEANUP(text_list__deinit) struct text_list caches = {};

	for (const struct generic_event *event = generic_events; event->name; event++) {
		const enum event_class class = event->tool ? EVENT_CLASS_TOOL
					       : event->type == PERF_TYPE_SOFTWARE
						       ? EVENT_CLASS_SOFTWARE
						       : EVENT_CLASS_HARDWARE;

		if ((collector->classes & class) && is_offered(collector, event))
			add(collector, (struct catalog_entry){ class, event->name, event->alias,
							       .description = event->description });
	}
	if (collector->classes & EVENT_CLASS_CACHE)
		generic_event__cache_names(&caches);
	vector__for_each (name, &caches) {
		struct generic_event event;

		if (generic_event__find(*name, &event) && is_offered(collector, &event))
			add(collector, (struct catalog_entry){ EVENT_CLASS_CACHE, *name });
	}
}

static void add_aliases(const struct collector *collector, struct pmu *pmu)
{
	pmu__describe(pmu);
	vector__for_each (alias, &pmu->aliases) {
		AUTO_FREE char *full_name = xasprintf("%s/%s/", pmu->name, alias->name);
		AUTO_FREE char *encoding = xasprintf("%s/%s/", pmu->name, alias->terms);
		AUTO_FREE char *unit =
			alias->unit ? xasprintf("%g%s", alias->scale, alias->unit) : NULL;

		add(collector,
		    (struct catalog_entry){ EVENT_CLASS_PMU, full_name, NULL, pmu->name, NULL,
					    encoding, unit, .bare_name = alias->name });
	}
}

static void add_vendor_event(struct vendor_visitor *visitor, const struct vendor_event *event)
{
	add(CONTAINER_OF(visitor, struct collector, visitor),
	    (struct catalog_entry){ EVENT_CLASS_VENDOR, event->name, .pmu = event->model,
				    .description = event->description });
}

static void add_pmu_form(const struct collector *collector, struct pmu *pmu)
{
	SCRATCH(form);

	pmu__describe(pmu);
	vector__for_each (format, &pmu->formats) {
		const int bits = __builtin_popcountll(format->mask);

		output__printf(&form, "%s%s%s", form.length ? "" : pmu->name,
			       form.length ? "," : "/", format->name);
		if (bits > 1)
			output__printf(&form, bits > 8 ? "=0..%#llx" : "=0..%llu",
				       ~0ULL >> (64 - bits));
	}
	if (!form.length)
		return;
	output__text(&form, "/modifier");
	add(collector,
	    (struct catalog_entry){ EVENT_CLASS_FORM, output__string(&form), .pmu = pmu->name });
}

static void add_forms(const struct collector *collector)
{
	if (collector->pmus->core_count)
		add(collector, (struct catalog_entry){ EVENT_CLASS_FORM, "rNNN" });
	vector__for_each (pmu, &collector->pmus->pmus)
		add_pmu_form(collector, pmu);
	if (pmu_table__by_type(collector->pmus, PERF_TYPE_BREAKPOINT))
		add(collector,
		    (struct catalog_entry){ EVENT_CLASS_FORM, "mem:<addr>[/len][:access]",
					    .pmu = "breakpoint" });
}

static struct error *add_tracepoints(const struct collector *collector)
{
	CLEANUP(text_list__deinit) struct text_list names = {};
	AUTO_FREE char *directory = NULL;

	TRY(tracefs__find(&directory));
	tracefs__match(directory, "*", "*", &names);
	vector__for_each (name, &names)
		add(collector, (struct catalog_entry){ EVENT_CLASS_TRACEPOINT, *name });
	return NULL;
}

struct error *catalog__add(struct catalog *catalog, unsigned int classes, struct pmu_table *pmus,
			   bool only_offered)
{
	struct collector collector = { catalog, classes, pmus, only_offered, { add_vendor_event } };

	add_generic_events(&collector);
	vector__for_each (pmu, &pmus->pmus)
		add_aliases(&collector, pmu);
	if ((classes & EVENT_CLASS_VENDOR) && (pmus->core_count || !only_offered))
		vendor_event__for_each(&collector.visitor);
	add_forms(&collector);
	return classes & EVENT_CLASS_TRACEPOINT ? add_tracepoints(&collector) : NULL;
}

struct error *catalog__add_markers(struct catalog *catalog, const char *text)
{
	CLEANUP(text_list__deinit) struct text_list parts = {};
	CLEANUP(intern_table__deinit) struct intern_table seen = {};
	AUTO_VECTOR struct markers markers = {};
	OWNED(program) program = NULL;

	text_list__split(&parts, text, ":");
	if (!parts.count)
		return error__usage("name a program or library, as in usdt:/usr/bin/python3");
	TRY(program__open(parts.items[0], &program));
	program__find_markers(program, parts.count > 1 ? parts.items[1] : "*",
			      parts.count > 2 ? parts.items[2] : "*", &markers);
	vector__for_each (marker, &markers) {
		AUTO_FREE char *name =
			xasprintf("usdt:%s:%s:%s", program->path, marker->provider, marker->name);
		const size_t known = intern_table__count(&seen);

		if (intern_table__add(&seen, name, strlen(name)) == known)
			add(&(struct collector){ catalog, EVENT_CLASS_MARKER },
			    (struct catalog_entry){
				    EVENT_CLASS_MARKER, name,
				    .encoding = *marker->arguments ? marker->arguments : NULL });
	}
	return markers.count ? NULL : error__new("'%s' has no such markers", program->path);
}

const char *catalog__nearest(const struct catalog *catalog, const char *name)
{
	struct suggestion suggestion = { .word = name };

	vector__for_each (entry, &catalog->entries) {
		suggestion__consider(&suggestion, entry->name);
		if (entry->alias)
			suggestion__consider(&suggestion, entry->alias);
		if (entry->bare_name)
			suggestion__consider(&suggestion, entry->bare_name);
	}
	return suggestion.best;
}

static bool text_matches(const char *text, const char *pattern)
{
	if (!text)
		return false;
	if (strpbrk(pattern, "*?["))
		return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
	return strcasestr(text, pattern);
}

bool catalog_entry__matches(const struct catalog_entry *entry, const char *pattern)
{
	return text_matches(entry->name, pattern) || text_matches(entry->alias, pattern) ||
	       text_matches(entry->bare_name, pattern);
}
