/*
 * A set of CPU numbers. It is a plain value: a zeroed map is empty, and assignment copies it.
 *
 *	for (int cpu = cpu_map__first(map); cpu >= 0; cpu = cpu_map__next(map, cpu))
 */
#pragma once

#include "util/base/output.h"

enum { CPU_LIMIT = 8192 };

struct cpu_map {
	uint64_t words[CPU_LIMIT / 64];
};

/* Adds a list such as "0-3, 8". Which CPUs this machine has plays no part. */
MUST_CHECK struct error *cpu_map__parse(struct cpu_map *map, const char *text);
/* Sets the map to a list that the kernel wrote, which may be empty. False if it is unreadable. */
PRINTF_LIKE(2) bool cpu_map__read(struct cpu_map *map, const char *path_format, ...);
MUST_CHECK struct error *cpu_map__online(struct cpu_map *map);

static inline bool cpu_map__has(const struct cpu_map *map, int64_t cpu)
{
	return cpu >= 0 && cpu < CPU_LIMIT && (map->words[cpu / 64] >> (cpu % 64) & 1);
}

/* 'cpu' is below CPU_LIMIT. */
static inline void cpu_map__add(struct cpu_map *map, unsigned int cpu)
{
	map->words[cpu / 64] |= 1ULL << (cpu % 64);
}

static inline void cpu_map__remove(struct cpu_map *map, unsigned int cpu)
{
	map->words[cpu / 64] &= ~(1ULL << (cpu % 64));
}

/* The lowest CPU above 'cpu', or -1. */
int cpu_map__next(const struct cpu_map *map, int cpu);

static inline int cpu_map__first(const struct cpu_map *map)
{
	return cpu_map__next(map, -1);
}

/* The highest CPU, or -1. */
int cpu_map__last(const struct cpu_map *map);
size_t cpu_map__count(const struct cpu_map *map);
void cpu_map__intersect(struct cpu_map *map, const struct cpu_map *other);
/* As the kernel writes it: "0-3,8". */
void cpu_map__print(const struct cpu_map *map, struct output *out);
