/* An option's value that is one of a few words. */
#pragma once

#include "util/base/error.h"

#include <stddef.h>

/*
 * Finds the index of a word, typed in any letter case and with any white space around it. A NULL
 * among the words stands for a value that cannot be typed. The error lists the words.
 */
MUST_CHECK struct error *choice__parse(const char *typed, const char *const *words, size_t count,
				       unsigned int *chosen);
