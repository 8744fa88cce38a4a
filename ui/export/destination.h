/* The file that an export goes to: replaced only on success, and never the recording itself. */
#pragma once

#include "ui/cli/command.h"
#include "ui/cli/read_options.h"
#include "util/base/file.h"
#include "util/data/write/repair.h"

enum destination_kind {
	DESTINATION_TEXT,
	DESTINATION_BINARY, /* is kept from terminals, and from other users: it holds addresses */
};

/* Whether two paths name one regular file. "-" is standard output, or standard input. */
bool is_same_file(const char *output, const char *input);

/* To be freed: the name of a file that is made from a recording, as in perf.data.SUFFIX. */
char *destination__beside(const char *input, const char *suffix);

/* Fails if 'path' is the file that 'input' names. Both may be "-". */
MUST_CHECK struct error *destination__check(const char *path, const char *input);

/* Checks as above. End with replacement__deinit(), also after a failure. */
MUST_CHECK struct error *destination__open(struct replacement *file, const char *path,
					   const char *input, enum destination_kind kind);

/* Puts the file in place, and says so. 'content' is what it holds: "a flame graph". */
MUST_CHECK struct error *destination__commit(struct replacement *file, const char *content,
					     const struct log *log);
/* Fails if several recordings are read, and the path may be one of them. */
MUST_CHECK struct error *destination__check_series(const char *path,
						   const struct read_options *input);

/* See repair__copy(). A path that cannot be sought in gets a stream. */
MUST_CHECK struct error *destination__copy_recording(struct reader *reader,
						     struct record_editor *editor,
						     const char *input, const char *path,
						     const struct log *log);
