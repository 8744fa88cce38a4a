/*
 * Copies all that is whole in a recording, be it unfinished, cut short or damaged, into a finished
 * one that upstream perf 6.1 and later read. The copy is not compressed, and keeps the order of the
 * records. What has to be left out is counted in warnings.
 */
#pragma once

#include "util/data/read/reader.h"
#include "util/data/write/writer.h"

/* Embed one to change the copy. It adds records of its own to 'before', and says whether this one
 * stays. */
struct record_editor {
	struct error *(*edit)(struct record_editor *editor, const struct record *record,
			      struct output *before, bool *is_kept);
	/* Before the sections are written. */
	void (*finish)(struct record_editor *editor, struct recording *copy);
};

/* Without an editor, open the reader with file_order. Damage is a warning; a failed read or write
 * is an error. */
MUST_CHECK struct error *repair__copy(struct reader *reader, const struct recording *additions,
				      struct record_editor *editor,
				      const struct writer_options *output, const struct log *log,
				      uint64_t *samples);
