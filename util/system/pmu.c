#include "util/system/pmu.h"

#include "util/base/file.h"
#include "util/system/directory.h"

#include <fnmatch.h>

const char *sysfs__root(void)
{
	const char *root = getenv("SYSFS_PATH");

	return root && *root ? root : "/sys";
}

static bool read_pmu(struct pmu *pmu, const char *devices, const char *name)
{
	AUTO_FREE char *type = file__read_value("%s/%s/type", devices, name);

	if (!type)
		return false;
	*pmu = (struct pmu){
		.name = xstrdup(name),
		.directory = xasprintf("%s/%s", devices, name),
		.type = strtoul(type, NULL, 10),
	};

	/* A core PMU that is not called "cpu" lists its CPUs in 'cpus', any other in 'cpumask'. */
	pmu->has_cpus = cpu_map__read(&pmu->cpus, "%s/cpus", pmu->directory);
	pmu->is_core = pmu->has_cpus || strcmp(name, "cpu") == 0;
	if (!pmu->has_cpus)
		pmu->has_cpus = cpu_map__read(&pmu->cpus, "%s/cpumask", pmu->directory);
	return true;
}

static int compare_pmus(const void *left_pmu, const void *right_pmu)
{
	const struct pmu *left = left_pmu;
	const struct pmu *right = right_pmu;

	if (left->is_core != right->is_core)
		return left->is_core ? -1 : 1;
	return strverscmp(left->name, right->name);
}

void pmu_table__init(struct pmu_table *table, const char *sysfs)
{
	CLEANUP(text_list__deinit) struct text_list names = {};
	AUTO_FREE char *devices = xasprintf("%s/bus/event_source/devices", sysfs);

	*table = (struct pmu_table){};
	directory__list(&names, "%s", devices);
	vector__for_each (name, &names) {
		struct pmu pmu;

		if (read_pmu(&pmu, devices, *name)) {
			vector__push(&table->pmus, pmu);
			table->core_count += pmu.is_core;
		}
	}
	vector__sort(&table->pmus, compare_pmus);
}

static void pmu__deinit(struct pmu *pmu)
{
	vector__for_each (format, &pmu->formats)
		free(format->name);
	vector__for_each (alias, &pmu->aliases) {
		free(alias->name);
		free(alias->terms);
		free(alias->unit);
	}
	vector__deinit(&pmu->formats);
	vector__deinit(&pmu->aliases);
	free(pmu->name);
	free(pmu->directory);
}

void pmu_table__deinit(struct pmu_table *table)
{
	vector__for_each (pmu, &table->pmus)
		pmu__deinit(pmu);
	vector__deinit(&table->pmus);
	table->core_count = 0;
}

struct pmu *pmu_table__by_type(const struct pmu_table *table, uint32_t type)
{
	vector__for_each (pmu, &table->pmus) {
		if (pmu->type == type)
			return pmu;
	}
	return NULL;
}

/* Units of one kind are numbered: "imc_0", "imc_1". */
static bool matches_unit(const char *unit, const char *name)
{
	const size_t length = strlen(name);

	if (fnmatch(name, unit, FNM_CASEFOLD) == 0)
		return true;
	if (strncasecmp(unit, name, length) != 0 || unit[length] != '_')
		return false;

	const char *number = unit + length + 1;

	return *number && !number[strspn(number, "0123456789abcdef")];
}

bool pmu__matches(const struct pmu *pmu, const char *name)
{
	const char *short_name = text__after(pmu->name, "uncore_");

	return matches_unit(pmu->name, name) || (short_name && matches_unit(short_name, name));
}

/* "config1:0-7,32-35". The bits are written like a list of CPUs. */
static bool parse_format(struct pmu_format *format, const char *text)
{
	const char *at = text__after(text, "config");
	struct cpu_map bits = {};

	if (at && *at >= '1' && *at <= '3')
		format->word = *at++ - '0';
	if (!at || *at != ':')
		return false;

	OWNED(error) error = cpu_map__parse(&bits, at + 1);

	format->mask = bits.words[0];
	return !error && cpu_map__last(&bits) < 64;
}

static void read_formats(struct pmu *pmu)
{
	CLEANUP(text_list__deinit) struct text_list names = {};

	directory__list(&names, "%s/format", pmu->directory);
	vector__for_each (name, &names) {
		AUTO_FREE char *text = file__read_value("%s/format/%s", pmu->directory, *name);
		struct pmu_format format = {};

		if (text && parse_format(&format, text)) {
			format.name = STEAL(*name);
			vector__push(&pmu->formats, format);
		}
	}
}

/* The files NAME.unit and so on describe the event NAME, which sorts before them. */
static bool read_alias_property(struct pmu *pmu, const char *file, const char *value)
{
	const char *dot = strrchr(file, '.');

	for (size_t i = pmu->aliases.count; dot && i-- > 0;) {
		struct pmu_alias *alias = &pmu->aliases.items[i];

		if (text__after(file, alias->name) != dot)
			continue;
		if (strcmp(dot, ".unit") == 0)
			alias->unit = xstrdup(value);
		else if (strcmp(dot, ".scale") == 0)
			alias->scale = strtod(value, NULL);
		else if (strcmp(dot, ".snapshot") == 0)
			alias->snapshot = true;
		else if (strcmp(dot, ".per-pkg") != 0) /* the cpumask says the same */
			return false;
		return true;
	}
	return false;
}

static void read_aliases(struct pmu *pmu)
{
	CLEANUP(text_list__deinit) struct text_list names = {};

	directory__list(&names, "%s/events", pmu->directory);
	vector__for_each (name, &names) {
		AUTO_FREE char *text = file__read_value("%s/events/%s", pmu->directory, *name);

		if (text && !read_alias_property(pmu, *name, text))
			vector__push(&pmu->aliases, (struct pmu_alias){ .name = STEAL(*name),
									.terms = STEAL(text),
									.scale = 1 });
	}
}

void pmu__describe(struct pmu *pmu)
{
	if (pmu->described)
		return;
	pmu->described = true;
	read_formats(pmu);
	read_aliases(pmu);
}

const struct pmu_format *pmu__format(struct pmu *pmu, const char *name)
{
	pmu__describe(pmu);
	vector__for_each (format, &pmu->formats) {
		if (strcasecmp(format->name, name) == 0)
			return format;
	}
	return NULL;
}

const struct pmu_alias *pmu__alias(struct pmu *pmu, const char *name)
{
	pmu__describe(pmu);
	vector__for_each (alias, &pmu->aliases) {
		if (strcasecmp(alias->name, name) == 0)
			return alias;
	}
	return NULL;
}

bool pmu_format__store(const struct pmu_format *format, uint64_t value, uint64_t words[4])
{
	uint64_t spread = 0;

	for (uint64_t left = format->mask; left; left &= left - 1, value >>= 1) {
		if (value & 1)
			spread |= left & -left;
	}
	words[format->word] = (words[format->word] & ~format->mask) | spread;
	return value == 0;
}
