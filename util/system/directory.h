/* Listing the directories of /proc and /sys. */
#pragma once

#include "util/base/text.h"

/*
 * Appends the names that do not start with a dot, in version order, so that "cpu10" follows "cpu9".
 * False and errno if the directory cannot be read.
 */
PRINTF_LIKE(2) bool directory__list(struct text_list *names, const char *path_format, ...);
/* The same for the names that are numbers, in the directory's own order. */
PRINTF_LIKE(2)
bool directory__list_numbers(struct u32_vector *numbers, const char *path_format, ...);
