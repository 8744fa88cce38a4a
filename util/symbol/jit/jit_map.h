/* The text of a /tmp/perf-PID.map file: lines of "START SIZE NAME", the numbers in hexadecimal. */
#pragma once

#include "util/symbol/range_map.h"

/*
 * Adds the lines of a piece of the file, and returns how many bytes they took. A last line without
 * its newline counts only if 'final' is set. Lines that make no sense are counted in *bad_lines.
 */
size_t jit_map__parse(struct range_map *symbols, struct cursor text, bool final,
		      uint64_t *bad_lines);
