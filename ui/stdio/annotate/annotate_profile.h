/* The text of perf annotate: the functions of a profile, hottest first. */
#pragma once

#include "ui/stdio/annotate/annotate.h"

struct annotate_request {
	const char *symbol; /* as typed, or NULL for all */
	double percent_limit;
	struct annotation_options options;
	struct annotate_style style;
};

/*
 * The view has a row for each function. Those whose code cannot be had are left out with a warning;
 * it is an error if none is printed.
 */
MUST_CHECK struct error *annotate_profile__print(const struct hist_view *view,
						 const struct annotate_request *request,
						 struct output *out);
