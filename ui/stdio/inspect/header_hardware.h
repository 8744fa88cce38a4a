/*
 * The lines of --header that describe hardware. Each function reads its feature section as it
 * prints; if the cursor has overrun afterwards, the section is damaged and the text is worthless.
 */
#pragma once

#include "util/data/recording.h"

void print_cpu_topology(struct cursor *section, uint32_t cpus, struct output *out);
void print_numa_topology(struct cursor *section, struct output *out);
void print_memory_topology(struct cursor *section, struct output *out);
void print_hybrid_topology(struct cursor *section, struct output *out);
void print_caches(struct cursor *section, struct output *out);
void print_pmu_mappings(struct cursor *section, struct output *out);
void print_cpu_capabilities(struct cursor *section, struct output *out);
void print_pmu_capabilities(struct cursor *section, struct output *out);
