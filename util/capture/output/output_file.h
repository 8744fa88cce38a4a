/*
 * Where a recording goes. An earlier file stays untouched until the new one is committed, and is
 * then kept as NAME.old. A FIFO, a device or a descriptor gets a pipe-mode stream. A file is
 * locked for as long as it is open, which keeps a second recorder away.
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
	uint64_t last_stamp;
};

void output_file__init(struct output_file *file, const struct output_settings *settings);
/* Removes what was not committed. */
void output_file__deinit(struct output_file *file);

MUST_CHECK struct error *output_file__open(struct output_file *file);
MUST_CHECK struct error *output_file__commit(struct output_file *file);

/* A file that has all its records, and may be finished by any thread. */
struct retired_file {
	int fd;
	char *path; /* that it is to have; NULL for standard output or a descriptor */
	bool is_hidden; /* until then: see history.h */
	bool is_lost; /* someone has removed it */
};

/* Makes way for the next. If the settings ask for it, its name gets the time. */
MUST_CHECK struct error *output_file__retire(struct output_file *file,
					     struct retired_file *retired);
/* Before the first is opened: hides what a recorder that was killed has left under its name. */
MUST_CHECK struct error *output_file__retire_abandoned(struct output_file *file);

/* Closes it, and gives it its name. */
MUST_CHECK struct error *retired_file__publish(struct retired_file *file);
void retired_file__deinit(struct retired_file *file);

/* Whether no recorder had it locked. */
bool recording_file__lock(int fd);
