/* Reads all of a recording that is not its records: the header, attrs, preamble and features. */
#pragma once

#include "util/data/read/input.h"

/* Fills in 'recording', and leaves the input set to read exactly the records. */
MUST_CHECK struct error *file_header__read(struct input *input, struct recording *recording,
					   const struct log *log);

/* Adds a feature that was found at 'offset', or warns that it is damaged and left out. */
void file_header__add_feature(const struct input *input, struct recording *recording,
			      const struct log *log, uint64_t feature, struct cursor section,
			      uint64_t offset);
