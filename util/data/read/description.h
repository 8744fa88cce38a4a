/*
 * The records by which a tool describes a recording from within its data, as it must in a pipe.
 * Private to the reader.
 */
#pragma once

#include "util/data/read/input.h"

bool record__describes(const struct record *record);

/* The number of bytes that follow such a record outside its size. */
MUST_CHECK struct error *description__payload_size(const struct input *input,
						   const struct record *record, uint32_t *size);

/* Applies it, with those bytes. A damaged feature is only a warning in the log. */
MUST_CHECK struct error *description__apply(const struct input *input, const struct record *record,
					    struct cursor payload, struct recording *recording,
					    const struct log *log);
