#include "util/system/cpu_map.h"

#include "util/base/file.h"
#include "util/base/text.h"

#include <ctype.h>

/* Reads a number and the white space around it. */
static struct error *parse_cpu(const char **at, const char *list, unsigned int *cpu)
{
	*at += strspn(*at, " \t\r\n");

	const char *start = *at;
	const bool hex = strncasecmp(start, "0x", 2) == 0;
	char *end = NULL;
	const unsigned long long number = strtoull(start, &end, hex ? 16 : 10);

	if (!isdigit((unsigned char)*start) || isalpha((unsigned char)*end))
		return error__usage("'%s' is not a list of CPUs such as 0-3,8", list);
	if (number >= CPU_LIMIT)
		return error__usage("CPU %.*s is beyond the limit of %d CPUs", (int)(end - start),
				    start, CPU_LIMIT);
	*cpu = number;
	*at = end + strspn(end, " \t\r\n");
	return NULL;
}

struct error *cpu_map__parse(struct cpu_map *map, const char *text)
{
	static const char separators[] = ", \t\r\n";
	const char *at = text + strspn(text, separators);

	if (!*at)
		return error__usage("the list of CPUs is empty");
	for (; *at; at += strspn(at, separators)) {
		unsigned int first = 0;

		TRY(parse_cpu(&at, text, &first));

		unsigned int last = first;

		if (*at == '-') {
			at++;
			TRY(parse_cpu(&at, text, &last));
		}
		if (last < first)
			return error__usage("the range of CPUs %u-%u runs backwards", first, last);
		for (unsigned int cpu = first; cpu <= last; cpu++)
			cpu_map__add(map, cpu);
	}
	return NULL;
}

bool cpu_map__read(struct cpu_map *map, const char *path_format, ...)
{
	va_list args;

	va_start(args, path_format);
	AUTO_FREE char *path = xvasprintf(path_format, args);
	va_end(args);

	AUTO_FREE char *text = file__read_value("%s", path);

	*map = (struct cpu_map){};
	if (!text)
		return false;

	OWNED(error) error = *text ? cpu_map__parse(map, text) : NULL;

	return !error;
}

struct error *cpu_map__online(struct cpu_map *map)
{
	static const char path[] = "/sys/devices/system/cpu/online";

	if (cpu_map__read(map, "%s", path))
		return NULL;
	return error__hint(error__new("cannot read the list of CPUs in '%s'", path),
			   "sysfs must be mounted on /sys");
}

int cpu_map__next(const struct cpu_map *map, int cpu)
{
	for (cpu++; cpu < CPU_LIMIT; cpu = (cpu | 63) + 1) {
		const uint64_t rest = map->words[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

int cpu_map__last(const struct cpu_map *map)
{
	for (int word = ARRAY_SIZE(map->words) - 1; word >= 0; word--) {
		if (map->words[word])
			return word * 64 + 63 - __builtin_clzll(map->words[word]);
	}
	return -1;
}

size_t cpu_map__count(const struct cpu_map *map)
{
	size_t count = 0;

	for (size_t word = 0; word < ARRAY_SIZE(map->words); word++)
		count += __builtin_popcountll(map->words[word]);
	return count;
}

void cpu_map__intersect(struct cpu_map *map, const struct cpu_map *other)
{
	for (size_t word = 0; word < ARRAY_SIZE(map->words); word++)
		map->words[word] &= other->words[word];
}

void cpu_map__print(const struct cpu_map *map, struct output *out)
{
	const char *separator = "";

	for (int cpu = cpu_map__first(map); cpu >= 0; cpu = cpu_map__next(map, cpu)) {
		const int first = cpu;

		while (cpu_map__has(map, cpu + 1))
			cpu++;
		output__printf(out, "%s%d", separator, first);
		if (cpu > first)
			output__printf(out, "-%d", cpu);
		separator = ",";
	}
}
