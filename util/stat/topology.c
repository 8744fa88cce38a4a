#include "util/stat/topology.h"

#include "util/base/file.h"
#include "util/system/directory.h"

static int32_t read_number(const char *directory, const char *name)
{
	AUTO_FREE char *text = file__read_value("%s/%s", directory, name);

	return text ? (int32_t)MAX(strtol(text, NULL, 10), 0) : 0;
}

static void find_node(struct cpu_place *place, const char *directory)
{
	CLEANUP(text_list__deinit) struct text_list files = {};

	directory__list(&files, "%s", directory);
	vector__for_each (file, &files) {
		const char *number = text__after(*file, "node");

		if (number)
			place->node = (int32_t)strtol(number, NULL, 10);
	}
}

static void find_cache(struct cpu_place *place, const char *directory, int32_t wanted)
{
	for (int index = 0;; index++) {
		AUTO_FREE char *cache = xasprintf("%s/cache/index%d", directory, index);
		const int32_t level = read_number(cache, "level");

		if (!level)
			return;
		if (wanted ? level == wanted : level > place->cache_level) {
			place->cache_level = level;
			place->cache = read_number(cache, "shared_cpu_list");
		}
	}
}

void topology__read(struct topology *topology, const struct cpu_map *cpus, const char *sysfs,
		    int32_t cache_level)
{
	for (int cpu = -1; (cpu = cpu_map__next(cpus, cpu)) >= 0;) {
		AUTO_FREE char *directory = xasprintf("%s/devices/system/cpu/cpu%d", sysfs, cpu);

		vector__extend(topology, (size_t)cpu + 1);
		topology->items[cpu] = (struct cpu_place){
			read_number(directory, "topology/physical_package_id"),
			read_number(directory, "topology/die_id"),
			read_number(directory, "topology/cluster_id"),
			read_number(directory, "topology/core_id"),
		};
		find_node(&topology->items[cpu], directory);
		find_cache(&topology->items[cpu], directory, cache_level);
	}
}

static void skip_strings(struct cursor *section)
{
	for (uint32_t left = cursor__u32(section); left && !section->overrun; left--)
		free(cursor__feature_string(section));
}

static int32_t take_id(struct cursor *section)
{
	const int32_t id = (int32_t)cursor__u32(section);

	return MAX(id, 0);
}

static void decode_nodes(struct topology *topology, struct cursor section)
{
	for (uint32_t left = cursor__u32(&section); left && !section.overrun; left--) {
		const int32_t node = take_id(&section);
		struct cpu_map cpus = {};

		cursor__array(&section, 2, sizeof(uint64_t)); /* its memory */

		AUTO_FREE char *list = cursor__feature_string(&section);

		error__delete(cpu_map__parse(&cpus, list));
		for (int cpu = -1; (cpu = cpu_map__next(&cpus, cpu)) >= 0;) {
			if ((size_t)cpu < topology->count)
				topology->items[cpu].node = node;
		}
	}
}

bool topology__decode(struct topology *topology, const struct recording *recording)
{
	struct cursor section = recording__feature(recording, FEATURE_CPU_TOPOLOGY);

	skip_strings(&section);
	skip_strings(&section);
	vector__extend(topology, MIN(recording->cpus_available, (uint32_t)CPU_LIMIT));
	vector__for_each (place, topology) {
		place->core = take_id(&section);
		place->socket = take_id(&section);
	}
	if (section.overrun || !topology->count)
		return false;
	skip_strings(&section);
	vector__for_each (place, topology)
		place->die = take_id(&section);
	decode_nodes(topology, recording__feature(recording, FEATURE_NUMA_TOPOLOGY));
	return true;
}
