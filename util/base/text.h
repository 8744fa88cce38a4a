/*
 * Text as people type it. Every parser here ignores surrounding white space, a trailing CR
 * included, and its error quotes the text.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

#include <stdbool.h>

/* Owns its strings. A zeroed list is empty. */
DEFINE_VECTOR(text_list, char *);
void text_list__deinit(struct text_list *list);

/* Appends the pieces between any of 'separators', trimmed; empty pieces are dropped. */
void text_list__split(struct text_list *list, const char *text, const char *separators);
bool text_list__has(const struct text_list *list, const char *text);

/* Cuts white space off both ends, in place. */
char *text__trim(char *text);
/* Changes it in place, and returns it. */
char *text__lower(char *text);
/* What follows the prefix, or NULL. */
const char *text__after(const char *text, const char *prefix);
bool text__ends_with(const char *text, const char *suffix);
/* Whether it is one of some words with spaces between them. */
bool text__has_word(const char *words, const char *word);
bool text__has_word_in_any_case(const char *lower_words, const char *word);

/* Decimal, or hexadecimal after "0x"; a leading zero does not mean octal. */
MUST_CHECK struct error *text__to_u64(const char *text, uint64_t *value);
MUST_CHECK struct error *text__to_i64(const char *text, int64_t *value);
/* A finite decimal number. */
MUST_CHECK struct error *text__to_double(const char *text, double *value);
/* Bytes, with an optional B, K, M or G (powers of 1024) in either case. */
MUST_CHECK struct error *text__to_size(const char *text, uint64_t *bytes);
/* A time with an optional ns, us, ms, s, m, h or d; a bare number counts 'unit' nanoseconds. */
MUST_CHECK struct error *text__to_duration(const char *text, uint64_t unit, uint64_t *nanoseconds);
/* Appends process or thread ids separated by commas or spaces; an empty list is an error. */
MUST_CHECK struct error *text__to_ids(const char *text, struct u32_vector *ids);

/* Adds two lines to an error: the text, and a caret below one character. Lets NULL through. */
MUST_CHECK struct error *text__point(const char *text, size_t offset, struct error *error);

/* Finds the candidate nearest to a mistyped word. Start with { .word = typed }. */
struct suggestion {
	const char *word;
	const char *best; /* NULL while nothing is near enough */
	size_t distance;
};

void suggestion__consider(struct suggestion *suggestion, const char *candidate);
