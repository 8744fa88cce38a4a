/* Sort keys that are neither filters nor fields: those of memory accesses, and 'parent'. */
#pragma once

#include "util/resolve/attribute.h"

/* By its whole name, in any letter case; or NULL. */
const struct attribute *rare_attribute__find(struct session *session, const char *name);

/* Keeps the samples that their stacks hide apart from the others. */
extern const struct attribute attribute_of_hiding;
