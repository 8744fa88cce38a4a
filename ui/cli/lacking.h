/*
 * What upstream perf has and we lack, so that it is refused by name rather than taken for a typing
 * mistake.
 */
#pragma once

#include "util/base/options.h"

/* Fails for such a command. */
MUST_CHECK struct error *lacking__check_command(const char *name);

/* Once a command has added its options. "" is what stands before a command. */
void lacking__refuse(const char *command, struct options *options);
