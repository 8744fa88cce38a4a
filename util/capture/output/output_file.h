/*
 * Where a recording goes. An earlier file stays untouched until the new one is committed, and is
 * then kept as NAME.old. A FIFO, a device or a descriptor gets a pipe-mode stream.
 */
#pragma once

#include "util/base/text.h"
#include "util/capture/plan/settings.h"

struct output_file {
	const struct output_settings *settings;
	const char *path;
	char *name; /* for messages */
	int fd; /* -1 between files; that of a file can also be read */
	bool is_stream;
	bool committed;
	char *temporary; /* what the file is called until it is committed, or NULL */
	struct text_list stamped; /* the finished files with a time in their name, oldest first */
	uint64_t last_stamp;
};

void output_file__init(struct output_file *file, const struct output_settings *settings);
/* Removes what was not committed. */
void output_file__deinit(struct output_file *file);

MUST_CHECK struct error *output_file__open(struct output_file *file);
MUST_CHECK struct error *output_file__commit(struct output_file *file);
/* If the settings ask for it, adds the time to the file's name and removes the oldest files. */
MUST_CHECK struct error *output_file__close(struct output_file *file);

/* Of the file that was closed last; NULL for standard output or a descriptor. */
const char *output_file__final_path(const struct output_file *file);
