/* The bytes of a recording: a file that can be read at any offset, or a pipe that cannot. */
#pragma once

#include "util/data/read/reader.h"

#define INPUT_ENDLESS UINT64_MAX

struct input {
	int fd;
	char *name; /* for messages, with its quotes */
	bool seekable;
	bool is_polled; /* by its lender; any other is waited for, even with O_NONBLOCK */
	uint64_t size; /* when it was opened; INPUT_ENDLESS for a pipe */
	uint64_t position; /* of the next input__read() */
	uint64_t end; /* where input__read() stops */
	uint64_t modified_ns;
};

MUST_CHECK struct error *input__init(struct input *input, const struct reader_options *options);
void input__deinit(struct input *input);

/*
 * Reads some bytes. *got is 0 at the end, and -1 if a polled pipe has none now. A file that
 * ends earlier than it did when it was opened is an error.
 */
MUST_CHECK struct error *input__read(struct input *input, void *into, size_t size, ssize_t *got);
void input__wait(const struct input *input);
/* Waits for all 'size' bytes; *got is less only at the end. */
MUST_CHECK struct error *input__read_fully(struct input *input, void *into, uint64_t size,
					   uint64_t *got);

MUST_CHECK struct error *input__damaged(const struct input *input, uint64_t offset,
					const char *what);

/* For the start of a second recording, as after cat. */
MUST_CHECK struct error *input__holds_another(const struct input *input);

bool input__holds(const struct input *input, struct file_section section);
/* Fills a memory buffer with a section of a seekable input. Fails if that lies outside. */
MUST_CHECK struct error *input__read_section(const struct input *input, struct file_section section,
					     struct output *into);

/* Makes a pipe seekable by copying it to a temporary file, after the bytes already read from it. */
MUST_CHECK struct error *input__spool(struct input *input, const void *start, size_t size);
