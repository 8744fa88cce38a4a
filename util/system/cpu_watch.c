#include "util/system/cpu_watch.h"

#include <sys/stat.h>

/* The kernel makes this directory anew whenever the CPU comes online. */
static uint64_t mark_of(int cpu)
{
	AUTO_FREE char *path = xasprintf("/sys/devices/system/cpu/cpu%d/topology", cpu);
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

void cpu_watch__init(struct cpu_watch *watch, const struct cpu_map *online)
{
	*watch = (struct cpu_watch){ *online };
}

void cpu_watch__deinit(struct cpu_watch *watch)
{
	vector__deinit(&watch->marks);
}

void cpu_watch__collect(struct cpu_watch *watch, bool thoroughly, struct cpu_map *fresh)
{
	struct cpu_map online;
	OWNED(error) unreadable = cpu_map__online(&online);

	if (unreadable)
		return;
	for (int cpu = -1; (cpu = cpu_map__next(&online, cpu)) >= 0;) {
		const bool was_online = cpu_map__has(&watch->online, cpu);

		if (was_online && !thoroughly)
			continue;
		vector__extend(&watch->marks, (size_t)cpu + 1);

		const uint64_t earlier = watch->marks.items[cpu];

		watch->marks.items[cpu] = mark_of(cpu);
		if (!was_online || (earlier && watch->marks.items[cpu] != earlier))
			cpu_map__add(fresh, cpu);
	}
	watch->online = online;
}
