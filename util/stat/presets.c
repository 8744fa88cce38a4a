#include "util/stat/presets.h"

#include "util/system/cgroups.h"
#include "util/system/pmu.h"

#include <regex.h>

struct error *stat_presets__add_default(struct evlist *evlist, bool on_cpus)
{
	static const char *const optional[] = { "stalled-cycles-frontend",
						"stalled-cycles-backend" };
	SCRATCH(text);
	CLEANUP(pmu_table__deinit) struct pmu_table pmus;

	pmu_table__init(&pmus, sysfs__root());
	output__text(&text, on_cpus ? "cpu-clock" : "task-clock");
	output__text(&text, ",context-switches,cpu-migrations,page-faults,cycles,");
	for (size_t i = 0; pmus.core_count && i < ARRAY_SIZE(optional); i++) {
		if (pmu__alias(&pmus.pmus.items[0], optional[i]))
			output__printf(&text, "%s,", optional[i]);
	}
	output__text(&text, "instructions,branches,branch-misses");
	evlist->is_default = true;
	return evlist__parse(evlist, output__string(&text));
}

struct error *stat_presets__add_detail(struct evlist *evlist, int level)
{
	static const char *const levels[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
		 "iTLB-load-misses"),
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};

	for (int i = 0; i < MIN(level, (int)ARRAY_SIZE(levels)); i++)
		TRY(evlist__parse(evlist, levels[i]));
	return NULL;
}

static struct error *add_matches(const struct cgroup_hierarchy *hierarchy, const char *pattern,
				 struct text_list *names)
{
	CLEANUP(cgroup_list__deinit) struct cgroup_list all = {};
	const size_t before = names->count;
	regex_t expression;
	regmatch_t match;

	TRY(cgroup_hierarchy__walk(hierarchy, &all));
	if (regcomp(&expression, pattern + (*pattern == '/'), REG_EXTENDED))
		return error__usage("'%s' is neither a cgroup nor a regular expression", pattern);
	vector__for_each (cgroup, &all) {
		const char *name = cgroup->path[1] ? cgroup->path + 1 : cgroup->path;

		if (regexec(&expression, name, 1, &match, 0) == 0 && match.rm_so == 0)
			vector__push(names, xstrdup(name));
	}
	regfree(&expression);
	return names->count > before ? NULL : error__new("no cgroup matches '%s'", pattern);
}

struct error *stat_presets__repeat_for_cgroups(struct evlist *evlist,
					       const struct text_list *patterns)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};
	CLEANUP(text_list__deinit) struct text_list names = {};

	TRY(cgroup_hierarchy__init(&hierarchy, NULL));
	vector__for_each (pattern, patterns) {
		uint64_t id = 0;
		OWNED(error) missing = cgroup_hierarchy__id(&hierarchy, *pattern, &id);

		if (!missing)
			vector__push(&names, xstrdup(*pattern));
		else if (strpbrk(*pattern, "*+?[(|^$"))
			TRY(add_matches(&hierarchy, *pattern, &names));
		else
			return STEAL(missing);
	}
	return evlist__repeat_for_cgroups(evlist, &names);
}
