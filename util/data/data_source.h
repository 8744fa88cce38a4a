/* What a PMU says about a memory access, in upstream's words. */
#pragma once

#include "util/base/output.h"

#define NAME_OF(names, index, otherwise)                                                           \
	((index) < ARRAY_SIZE(names) && (names)[index] ? (names)[index] : (otherwise))

/* "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A", and its parts. */
void data_source__print(uint64_t bits, struct output *out);
void data_source__print_level(uint64_t bits, struct output *out);
void data_source__print_snoop(uint64_t bits, struct output *out);
void data_source__print_tlb(uint64_t bits, struct output *out);
void data_source__print_lock(uint64_t bits, struct output *out);
void data_source__print_block(uint64_t bits, struct output *out);

/* "4K", "2M"; "N/A" for 0. */
void page_size__print(uint64_t size, struct output *out);
