/* Lays out what stands before and after the records of a recording, for util/data/write/writer.h.
 */
#pragma once

#include "util/data/recording.h"

/* Appends the header of a file that is not finished, its events and its preamble. */
void file_header__encode(const struct recording *recording, struct file_header *header,
			 struct output *out);
/* Appends the table and sections that follow the data, and sets their bits in the header. */
void file_header__encode_features(const struct recording *recording, struct file_header *header,
				  struct output *out);

/* Appends the header of a stream, and the records that describe its events and features. */
MUST_CHECK struct error *pipe_header__encode(const struct recording *recording, struct output *out);

/* The size that every attr of a recording is written with: the most that perf 6.1 takes. */
enum { WRITTEN_ATTR_SIZE = 128 };

void recorded_event__encode_attr(const struct recorded_event *event, struct output *out);
