/*
 * What upstream perf has and we lack, so that it is refused by name rather than taken for a typing
 * mistake. An option that deserves a hint of its own is an OPT_REFUSED in its command's table.
 */
#pragma once

#include "util/base/error.h"

/* Fails for such a command. */
MUST_CHECK struct error *lacking__check_command(const char *name);

/* Such options of a command, for options.lacking, or NULL. "" is what stands before a command. */
const char *lacking__options(const char *command);
