/* The lines of source files, each file read once. A zeroed one is empty, and moves no path. */
#pragma once

#include "util/base/intern.h"
#include "util/symbol/code/source_table.h"

struct source_text {
	/* For sources that have moved: directories to take off a path, and what to put first. */
	uint64_t prefix_strip;
	const char *prefix;

	struct intern_table paths;
	VECTOR(struct text_file) files; /* by the id of the path */
};

void source_text__deinit(struct source_text *text);

/*
 * Appends a line, escaped, with tabs expanded and without its end; nothing if it cannot be had.
 * 'built' is a time by which the code had been compiled, or 0.
 */
void source_text__print_line(struct source_text *text, const struct source_location *location,
			     int64_t built, struct output *out);

/* Tells of the files that were missing, and of those that changed after they were compiled. */
void source_text__warn(const struct source_text *text, const struct log *log);
