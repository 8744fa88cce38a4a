/* Says how to get the names of a program that runs in an interpreter or a JIT: once for a session.
 */
#pragma once

#include "util/session/session.h"

/* For a JIT whose code has no names, or whose frames lead nowhere. */
void session__hint_at_jit(struct session *session, const struct dso *jit);
/* For samples in CPython's evaluator. */
void session__hint_at_python(struct session *session);
