/* This machine's user accounts. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

#include <sys/types.h>

/* A name, or a number with or without an account. */
MUST_CHECK struct error *users__find(const char *text, uid_t *uid);
/* Appends the uids of a comma-separated list, each once. An empty list is an error. */
MUST_CHECK struct error *users__parse(const char *text, struct u32_vector *uids);
bool users__has(const struct u32_vector *uids, uid_t uid);

/* The account's name, to be freed; NULL if there is none. */
char *users__name(uid_t uid);
/* The same for its home directory. */
char *users__home(uid_t uid);
/* Names, or else numbers, joined by commas; to be freed. */
char *users__describe(const struct u32_vector *uids);
