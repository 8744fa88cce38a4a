/* Whole-file reads and writes that finish the job or say why not. */
#pragma once

#include "util/base/output.h"

/*
 * Opens a path for reading without ever blocking; whatever is not a regular file, such as a FIFO
 * or a device, is refused before it is opened.
 */
MUST_CHECK struct error *file__open_regular(const char *path, int *fd);

/* Appends all that is left of a descriptor, or a whole file, to a memory buffer, up to a limit. */
MUST_CHECK struct error *file__read_fd(int fd, const char *name, size_t limit, struct output *into);
MUST_CHECK struct error *file__read(const char *path, size_t limit, struct output *into);

/* The trimmed text of a small file in /proc or /sys, to be freed; NULL and errno on failure. */
PRINTF_LIKE(1) char *file__read_value(const char *path_format, ...);

/* Appends the first 'size' bytes of a file to another. Returns 0, or an errno. */
int file__copy(int from, uint64_t size, int to);

enum { LONGEST_DIGESTED = 8 << 20 };

/* A hash, never 0, of a range of a file. Of a longer one than that, the middle is left out. */
uint32_t file__digest(int fd, uint64_t start, uint64_t end);

/* Whether we are root and this is a regular file of another user, who could read what we write. */
bool file__is_foreign(int fd);
/* Refuses such a file for a recording, unless that user handed it to us through sudo. */
MUST_CHECK struct error *file__check_private(int fd, const char *name, bool was_inherited);

/*
 * An output that has no name until it is committed and replaces 'path', so that a failure or a
 * signal leaves an earlier file whole, and nothing else. "-" is standard output; a device or FIFO
 * is written in place. The new file is no more open to others than the one that it replaces.
 */
struct replacement {
	struct output out;
	char *path;
	int mode;
	bool is_in_place;
};

MUST_CHECK struct error *replacement__init(struct replacement *file, const char *path, int mode);
/* Drops what was not committed. Accepts a zeroed replacement. */
void replacement__deinit(struct replacement *file);
MUST_CHECK struct error *replacement__commit(struct replacement *file);
