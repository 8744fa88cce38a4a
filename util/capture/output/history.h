/*
 * The files of one output that have a time in their name: NAME.STAMP, and .NAME.STAMP while one is
 * being finished. Only recordings that this program wrote, for this user, are ever touched.
 */
#pragma once

#include "util/base/text.h"
#include "util/capture/plan/settings.h"
#include "util/data/read/listing.h"

/* Both to be freed. */
char *hidden_path(const char *path);
char *unhidden_path(const char *hidden);

/* Appends the paths of the files of an output: those that are hidden, or the others. */
void history__list(const char *output, bool hidden, struct text_list *paths);
/* A descriptor of it; -1 unless it is such a recording. */
int history__open(const char *path);

/* The finished ones that --keep or --switch-max-files may have to remove. */
struct history {
	const struct output_settings *settings;
	const char *output;
	bool has_looked; /* for those of earlier runs */
	VECTOR(struct kept_file) files; /* oldest first */
};

void history__deinit(struct history *history);
/* Takes one more, or NULL, and removes those that are now too old or too many. */
void history__update(struct history *history, const char *path, bool is_of_this_run);
