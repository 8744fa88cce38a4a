/* Sizes, sets and permissions, spelled as all views spell them. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/output.h"
#include "util/base/vector.h"

/* The numbers of the bits that are set: "0-3,8". */
void print_bit_ranges(struct cursor bitmap, struct output *out);
/* "12,34" */
void print_id_list(const struct u32_vector *ids, struct output *out);
/* PROT_ and MAP_ bits as in /proc/PID/maps: "r-xp". */
void print_permissions(uint32_t protection, uint32_t flags, struct output *out);
/* With two or three digits: "4.9 s", "203 ms". */
void print_duration_briefly(uint64_t nanoseconds, int width, struct output *out);
/* "1,204" */
void print_count(uint64_t count, struct output *out);
