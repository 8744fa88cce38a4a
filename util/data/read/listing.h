/* Finds the recordings that a command line means. */
#pragma once

#include "util/base/text.h"

/* Whether a word after the name of a recording is one more, or a directory of them. */
bool word__names_recordings(const char *word);

/*
 * Appends a path; or for a directory, those of its files that are recordings or are named as if
 * they were. A directory without any is an error.
 */
MUST_CHECK struct error *recordings__list(const char *path, struct text_list *paths);

/* Of the time in a switched file's name. */
enum { STAMP_DIGITS = 16 };

/* Not one that is a recording itself: see parts.h. */
bool path__is_directory(const char *path);
/* By its first bytes. */
bool path__is_recording(const char *path);
