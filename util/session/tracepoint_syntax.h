/*
 * The gate between a recording's tracepoint formats and libtraceevent, whose parser crashes on much
 * that no kernel would write. Only text that follows the grammar here may be handed to it.
 */
#pragma once

#include <stdbool.h>

/* Checks the name, the id and the fields. Returns what follows "print fmt: ", or NULL. */
const char *tracepoint_syntax__skip_fields(const char *format);

/* Whether that is a printf format with C expressions of the kind that the library can parse. */
bool tracepoint_syntax__is_printable(const char *print_format);
