#include "util/event/evlist.h"

#include "util/event/names/modifiers.h"
#include "util/event/names/resolve.h"

void evlist__deinit(struct evlist *evlist)
{
	evlist__truncate(evlist, 0);
	vector__deinit(&evlist->events);
	*evlist = (struct evlist){};
}

struct evsel *evlist__add(struct evlist *evlist, struct evsel *evsel)
{
	evsel->index = evlist->events.count;
	evsel->origin = evlist->origins++;
	vector__push(&evlist->events, evsel);
	return evsel;
}

void evlist__truncate(struct evlist *evlist, size_t count)
{
	while (evlist->events.count > count)
		evsel__delete(evlist->events.items[--evlist->events.count]);
}

/* An event that is not bound to some CPUs can be in any group. */
static bool can_share_group(const struct evsel *bound, const struct evsel *evsel)
{
	return !bound || !evsel->has_cpus || strcmp(bound->pmu_name, evsel->pmu_name) == 0;
}

/* Makes one group of the event at 'first' and all that can join it. Returns where it ends. */
static size_t gather_group(struct evlist *evlist, size_t first, const char *name)
{
	struct evsel **events = evlist->events.items;
	struct evsel *leader = events[first];
	const struct evsel *bound = NULL;
	size_t end = first;

	for (size_t i = first; i < evlist->events.count; i++) {
		struct evsel *evsel = events[i];

		if (!can_share_group(bound, evsel))
			continue;
		if (evsel->has_cpus)
			bound = evsel;
		memmove(&events[end + 1], &events[end], (i - end) * sizeof(*events));
		events[end] = evsel;
		evsel->index = end++;
		evsel->leader = leader;
		if (evsel != leader)
			evsel->attr.pinned = evsel->attr.exclusive = 0;
	}
	leader->group_size = end - first;
	leader->group_name = xstrdup(name);
	return end;
}

static struct error *add_item(struct evlist *evlist, struct event_resolver *resolver,
			      const struct item_syntax *item)
{
	const size_t first = evlist->events.count;

	vector__for_each (event, &item->events) {
		const uint32_t origin = evlist->origins;
		const size_t start = evlist->events.count;

		TRY(event_resolver__add(resolver, event, evlist));
		evlist->origins = origin + 1;
		for (size_t i = start; i < evlist->events.count; i++) {
			evlist->events.items[i]->origin = origin;
			TRY(modifiers__apply(resolver->syntax, item->modifiers,
					     evlist->events.items[i]));
		}
	}

	/* A group cannot span PMUs: one written for a hybrid processor becomes one per PMU. */
	for (size_t next = first; item->group_name.text && next < evlist->events.count;)
		next = gather_group(evlist, next, item->group_name.text);
	return NULL;
}

static struct error *add_items(struct evlist *evlist, const char *text)
{
	CLEANUP(syntax__deinit) struct syntax syntax = {};
	CLEANUP(event_resolver__deinit) struct event_resolver resolver;

	event_resolver__init(&resolver, &syntax);
	TRY(syntax__parse(&syntax, text));
	vector__for_each (item, &syntax.items)
		TRY(add_item(evlist, &resolver, item));
	return NULL;
}

struct error *evlist__parse(struct evlist *evlist, const char *text)
{
	const struct evlist before = *evlist;
	struct error *error = add_items(evlist, text);

	if (error) {
		evlist__truncate(evlist, before.events.count);
		evlist->origins = before.origins;
	} else {
		evlist->last_parsed = before.events.count;
	}
	return error;
}

struct error *evlist__add_default(struct evlist *evlist)
{
	evlist->is_default = true;
	return evlist__parse(evlist, "cycles:P");
}

struct error *evlist__add_filter(struct evlist *evlist, const char *filter)
{
	if (!evlist->events.count)
		return error__usage("it must follow the -e that it is for");
	for (size_t i = evlist->last_parsed; i < evlist->events.count; i++) {
		struct evsel *evsel = evlist->events.items[i];

		if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
			return error__hint(error__usage("'%s' is not a tracepoint", evsel->name),
					   "a filter is for all events of the -e before it");
		evsel__add_filter(evsel, filter);
	}
	return NULL;
}

struct error *evlist__exclude_self(struct evlist *evlist)
{
	AUTO_FREE char *filter = xasprintf("common_pid != %d", getpid());

	TRY(evlist__add_filter(evlist, filter));
	for (size_t i = evlist->last_parsed; i < evlist->events.count; i++)
		evlist->events.items[i]->excludes_self = true;
	return NULL;
}

void evlist__restrict_levels(struct evlist *evlist, bool user_only)
{
	vector__for_each (item, &evlist->events) {
		struct evsel *evsel = *item;

		if (evsel->levels_given)
			continue;
		evsel->attr.exclude_kernel = user_only;
		evsel->attr.exclude_user = !user_only;
		evsel->levels_given = true;
	}
}

static void set_cgroup(struct evsel *evsel, const char *name)
{
	free(evsel->cgroup);
	evsel->cgroup = *name ? xstrdup(name) : NULL;
}

struct error *evlist__repeat_for_cgroups(struct evlist *evlist, const struct text_list *names)
{
	const size_t count = evlist->events.count;
	const uint32_t origins = evlist->origins;

	if (count * names->count > EVLIST_LIMIT)
		return error__usage("%zu events in %zu cgroups are more than %d events", count,
				    names->count, EVLIST_LIMIT);
	for (size_t i = 0; i < count * names->count; i++) {
		const size_t round = i / count;
		const struct evsel *model = evlist->events.items[i % count];

		if (round) {
			struct evsel *copy = evlist__add(evlist, evsel__clone(model));

			copy->origin = model->origin + round * origins;
			copy->leader = evlist->events.items[model->leader->index + round * count];
			copy->group_size = model->group_size;
			copy->group_name = model->group_name ? xstrdup(model->group_name) : NULL;
		}
		set_cgroup(evlist->events.items[i], names->items[round]);
	}
	evlist->origins = origins * MAX(names->count, 1U);
	return NULL;
}

struct error *evlist__assign_cgroups(struct evlist *evlist, const struct text_list *names)
{
	if (names->count == 1 || evlist->is_default || names->count > evlist->origins)
		return evlist__repeat_for_cgroups(evlist, names);
	vector__for_each (item, &evlist->events) {
		struct evsel *evsel = *item;

		if (evsel->origin < names->count)
			set_cgroup(evsel, names->items[evsel->origin]);
		if (strcmp(evsel->cgroup ?: "", evsel->leader->cgroup ?: "") != 0)
			return error__usage("'%s' and '%s' are one group, and need the same cgroup",
					    evsel->leader->name, evsel->name);
	}
	return NULL;
}

/* Backwards, so that a group's members are ready when their leader starts them all. */
struct error *evlist__enable(const struct evlist *evlist)
{
	for (size_t i = evlist->events.count; i-- > 0;)
		TRY(evsel__switch(evlist->events.items[i], true));
	return NULL;
}

struct error *evlist__disable(const struct evlist *evlist)
{
	vector__for_each (evsel, &evlist->events)
		TRY(evsel__switch(*evsel, false));
	return NULL;
}

void evlist__close(struct evlist *evlist)
{
	vector__for_each (evsel, &evlist->events)
		evsel__close_from(*evsel, 0);
}

size_t evlist__descriptor_count(const struct evlist *evlist)
{
	size_t count = 0;

	vector__for_each (evsel, &evlist->events)
		count += (*evsel)->descriptors.count;
	return count;
}

bool evlist__has_tracepoints(const struct evlist *evlist)
{
	vector__for_each (evsel, &evlist->events) {
		if ((*evsel)->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	}
	return false;
}
