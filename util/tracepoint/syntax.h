/*
 * The gate between a recording's tracepoint formats and libtraceevent, whose parser crashes on much
 * that no kernel would write. Only text that follows the grammar here may be handed to it.
 */
#pragma once

#include <stdbool.h>

struct format_verdict {
	/* What follows "print fmt: "; NULL if the name, the id or the fields are damaged. */
	const char *print_format;
	/* Whether that is a printf format with C expressions that the library can parse. */
	bool is_printable;
};

/* Each sizeof in the text is replaced by its value, padded to the same length. */
struct format_verdict tracepoint_syntax__check(char *format, unsigned int long_size);
