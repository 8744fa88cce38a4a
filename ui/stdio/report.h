/* The whole text of perf report: a preamble, then a table for each event or group. */
#pragma once

#include "ui/stdio/hist_table.h"

/* A filter that names one command, object or symbol moves that column into the preamble. */
void report__print(const struct hist_view *view, const struct table_style *style,
		   const struct filter_options *filter, struct output *out);
