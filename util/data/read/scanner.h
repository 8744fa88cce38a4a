/*
 * Cuts the data of a recording into records, acts on those of the tool, and lists all in time
 * order. Private to the reader, which may run it on another thread.
 */
#pragma once

#include "util/data/read/window.h"

enum { LIST_CAPACITY = 2048 };

/* Its records are valid until the list is filled again. A zeroed list is empty. */
struct record_list {
	uint32_t count;
	enum reader_status then; /* what follows them */
	/* Only then may the next filling change the recording and write to the log. */
	bool precedes_description;
	struct error *failure; /* with READER_END: for the list's user to take */
	struct reader_totals totals;
	struct batch *spent; /* those that no later list leads into */
	struct record records[LIST_CAPACITY];
};

struct scanner;

/* Reads all that describes the recording. Both it and the log must outlive the scanner. */
MUST_CHECK struct error *scanner__open(const struct reader_options *options, const struct log *log,
				       struct recording *recording, struct scanner **opened);
void scanner__delete(struct scanner *scanner);
DEFINE_OWNED(scanner)

const struct input *scanner__input(const struct scanner *scanner);

/* Lists are filled in turn, and all are emptied before the scanner is deleted. */
void scanner__fill(struct scanner *scanner, struct record_list *list);
void scanner__empty(struct scanner *scanner, struct record_list *list);
