#include "util/session/event_family.h"

#include "util/base/intern.h"

bool event_name__has_pmu(const char *name)
{
	const char *first = strchr(name, '/'), *last = strrchr(name, '/');

	/* A raw code means something else on each PMU. */
	return first && last > first + 1 && first[1 + strcspn(first + 1, "=,/")] != '=';
}

/* Gives the name without its PMU, and returns the PMU; or NULL if the event names none. */
static char *split_name(const struct recorded_event *event, struct output *stem)
{
	const struct perf_event_attr *attr = &event->attr;
	const char *name = event->name;

	if (!event_name__has_pmu(name)) {
		const bool is_generic =
			attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;

		output__text(stem, name);
		return is_generic && attr->config >> PERF_PMU_TYPE_SHIFT
			       ? xasprintf("%llu", attr->config >> PERF_PMU_TYPE_SHIFT)
			       : NULL;
	}

	const char *inner = strchr(name, '/') + 1, *modifiers = strrchr(name, '/') + 1;
	const size_t length = strcspn(inner, ",/");

	output__bytes(stem, inner, length);
	if (inner + length + 1 < modifiers)
		output__printf(stem, "/%s", inner + length + 1);
	else if (*modifiers)
		output__printf(stem, ":%s", modifiers);
	return xstrndup(name, inner - 1 - name);
}

static uint32_t intern_text(struct intern_table *table, const struct output *text)
{
	return intern_table__add(table, text->data, text->length);
}

/*
 * The n-th event of a name on one PMU is a relative of the n-th on each other, if their samples can
 * be read alike.
 */
void event_families__init(struct event_families *families, const struct recording *recording,
			  struct names *names)
{
	CLEANUP(intern_table__deinit) struct intern_table keys = {};
	AUTO_VECTOR struct u32_vector
		by_key = {}; /* a count of events, or a head's index plus one */

	vector__for_each (each, &recording->events) {
		const struct recorded_event *event = *each;
		SCRATCH(stem);
		SCRATCH(key);
		AUTO_FREE char *pmu = split_name(event, &stem);

		vector__push(families, (struct event_family){ event });
		if (!pmu)
			continue;
		output__printf(&key, "on %s/%s", pmu, output__string(&stem));

		const uint32_t counter = intern_text(&keys, &key);

		vector__extend(&by_key, counter + 2);
		key.length = 0;
		output__printf(&key, "%u %llx %llx %s", by_key.items[counter]++,
			       event->attr.sample_type, event->attr.sample_regs_user, stem.data);

		const uint32_t family = intern_text(&keys, &key);

		vector__extend(&by_key, family + 1);
		if (!by_key.items[family]) {
			by_key.items[family] = event->index + 1;
			continue;
		}

		struct event_family *first = &families->items[by_key.items[family] - 1];

		first->name = names__add(names, stem.data);
		*vector__last(families) = *first;
	}
}
