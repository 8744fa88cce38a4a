#include "util/event/companions.h"

#include "util/system/pmu.h"

/* Intel's codes: the unit mask, then the event. */
enum {
	CODE_MASK = 0xffff,
	CODE_SLOTS = 0x0400,
	CODE_FIRST_TOP_DOWN = 0x8000,
	CODE_LAST_TOP_DOWN = 0x8700,
	CODE_MEM_LOADS = 0x01cd,
	CODE_MEM_LOADS_AUX = 0x8203,
};

struct companion {
	const char *name; /* a PMU needs it if it lists it */
	uint64_t code;
	bool (*is_needed_by)(uint64_t code);
};

static uint64_t code_of(const struct evsel *evsel)
{
	return evsel->attr.config & CODE_MASK;
}

/* Whether one group can hold both, and its leader counts what either would. */
static bool count_alike(const struct evsel *left, const struct evsel *right)
{
	return left->attr.type == right->attr.type &&
	       left->attr.exclude_user == right->attr.exclude_user &&
	       left->attr.exclude_kernel == right->attr.exclude_kernel &&
	       strcmp(left->cgroup ?: "", right->cgroup ?: "") == 0;
}

static void move_event(struct evlist *evlist, const struct evsel *evsel, uint32_t to)
{
	struct evsel **events = evlist->events.items;

	for (uint32_t at = evsel->index; at != to;) {
		const uint32_t next = at < to ? at + 1 : at - 1;
		struct evsel *displaced = events[next];

		events[next] = events[at];
		events[at] = displaced;
		displaced->index = at;
		events[next]->index = at = next;
	}
}

static bool is_alone(const struct evsel *evsel)
{
	return !evsel->leader->group_name;
}

/* One that was listed in the same group, or like the event in none. */
static struct evsel *find_listed(const struct evlist *evlist, const struct evsel *needy,
				 uint64_t code)
{
	vector__for_each (item, &evlist->events) {
		struct evsel *evsel = *item;

		if (code_of(evsel) == code && count_alike(evsel, needy) &&
		    (is_alone(needy) ? is_alone(evsel) : evsel->leader == needy->leader))
			return evsel;
	}
	return NULL;
}

static struct evsel *add_like(struct evlist *evlist, const struct evsel *needy,
			      const struct companion *companion, const struct pmu *pmu)
{
	struct evsel *evsel = evlist__add(evlist, evsel__clone(needy));
	const char *levels = needy->attr.exclude_kernel ? "u" : needy->attr.exclude_user ? "k" : "";

	free(evsel->name);
	free(STEAL(evsel->family_name));
	free(STEAL(evsel->unit));
	evsel->name = needy->is_hybrid
			      ? xasprintf("%s/%s/%s", pmu->name, companion->name, levels)
			      : xasprintf("%s%s%s", companion->name, *levels ? ":" : "", levels);
	evsel->attr.config = companion->code;
	evsel->attr.config1 = evsel->attr.precise_ip = 0;
	evsel->most_precise = false;
	evsel->scale = 1;
	/* It has only to be there, so it takes no samples. */
	evsel->terms.given = (evsel->terms.given & ~EVENT_TERM_FREQUENCY) | EVENT_TERM_PERIOD;
	evsel->terms.period = 0;
	return evsel;
}

/* Makes 'leader', which is alone or in that group, the first of the group of 'needy'. */
static void put_in_front(struct evlist *evlist, struct evsel *leader, const struct evsel *needy)
{
	struct evsel *former = needy->leader;
	const uint32_t size = former->group_size + (leader->leader != former);

	if (leader == former)
		return;
	move_event(evlist, leader, former->index - (leader->index < former->index));
	leader->group_name = STEAL(former->group_name) ?: xstrdup("");
	leader->attr.pinned = former->attr.pinned;
	leader->attr.exclusive = former->attr.exclusive;
	former->attr.pinned = former->attr.exclusive = 0;
	former->group_size = 1;
	leader->group_size = size;
	for (uint32_t i = 0; i < size; i++)
		evlist->events.items[leader->index + i]->leader = leader;
}

/* The PMU has one counter for each such event, so one that is listed twice gets another group. */
static bool holds_code(const struct evlist *evlist, const struct evsel *leader, uint64_t code)
{
	for (uint32_t i = 1; i < leader->group_size; i++) {
		const struct evsel *member = evlist->events.items[leader->index + i];

		if (member->needs_leader && code_of(member) == code)
			return true;
	}
	return false;
}

/* Moves an event of the group, or one that is alone, behind those that need the leader already. */
static void put_behind(struct evlist *evlist, struct evsel *leader, struct evsel *needy)
{
	uint32_t place = leader->index + 1;

	while (place < leader->index + leader->group_size &&
	       evlist->events.items[place]->needs_leader)
		place++;
	leader->group_size += needy->leader != leader;
	needy->leader = leader;
	needy->needs_leader = true;
	needy->attr.pinned = needy->attr.exclusive = 0;
	move_event(evlist, needy, place - (needy->index < place));
}

static struct pmu *pmu_in_need(const struct pmu_table *pmus, const struct evsel *evsel,
			       const struct companion *companion)
{
	struct pmu *pmu = pmu_table__by_type(pmus, evsel->attr.type);

	return pmu && pmu->is_core && pmu__alias(pmu, companion->name) ? pmu : NULL;
}

static void add_companions(struct evlist *evlist, const struct companion *companion)
{
	CLEANUP(pmu_table__deinit) struct pmu_table pmus = {};
	AUTO_VECTOR VECTOR(struct evsel *) candidates = {};
	AUTO_VECTOR VECTOR(struct evsel *) gathered = {}; /* the leaders of groups that we made */

	vector__for_each (evsel, &evlist->events) {
		if ((*evsel)->attr.type >= PERF_TYPE_RAW &&
		    companion->is_needed_by(code_of(*evsel)))
			vector__push(&candidates, *evsel);
	}
	if (candidates.count)
		pmu_table__init(&pmus, sysfs__root());
	vector__for_each (item, &candidates) {
		struct evsel *needy = *item, *leader = NULL;
		const struct pmu *pmu = pmu_in_need(&pmus, needy, companion);
		const bool was_alone = is_alone(needy);

		if (!pmu)
			continue;
		vector__for_each (made, &gathered) {
			if (was_alone && count_alike(*made, needy) &&
			    !holds_code(evlist, *made, code_of(needy)))
				leader = *made;
		}
		if (!leader) {
			leader = find_listed(evlist, needy, companion->code)
					 ?: add_like(evlist, needy, companion, pmu);
			put_in_front(evlist, leader, needy);
			if (was_alone)
				vector__push(&gathered, leader);
		}
		put_behind(evlist, leader, needy);
	}
}

static bool is_top_down(uint64_t code)
{
	return code >= CODE_FIRST_TOP_DOWN && code <= CODE_LAST_TOP_DOWN && !(uint8_t)code;
}

void evlist__add_slots(struct evlist *evlist)
{
	add_companions(evlist, &(struct companion){ "slots", CODE_SLOTS, is_top_down });
}

static bool is_mem_loads(uint64_t code)
{
	return code == CODE_MEM_LOADS;
}

void evlist__add_mem_loads_aux(struct evlist *evlist)
{
	add_companions(evlist,
		       &(struct companion){ "mem-loads-aux", CODE_MEM_LOADS_AUX, is_mem_loads });
}

void evlist__cover_all_cores(struct evlist *evlist)
{
	CLEANUP(pmu_table__deinit) struct pmu_table pmus = {};
	AUTO_VECTOR struct text_list covered = {};

	vector__for_each (evsel, &evlist->events) {
		if ((*evsel)->is_hybrid)
			vector__push(&covered, (*evsel)->pmu_name);
	}
	if (covered.count)
		pmu_table__init(&pmus, sysfs__root());
	for (size_t i = 0; i < pmus.core_count; i++) {
		const char *pmu = pmus.pmus.items[i].name;
		AUTO_FREE char *text = xasprintf("%s/instructions/u", pmu);

		if (text_list__has(&covered, pmu))
			continue;

		OWNED(error) error = evlist__parse(evlist, text);

		if (!error)
			(*vector__last(&evlist->events))->is_hidden = true;
	}
}
