/* The whole text of perf report: a preamble, then a table for each event or group. */
#pragma once

#include "ui/stdio/report/hist_table.h"

void report__print(const struct hist_view *view, const struct table_style *style,
		   struct output *out);
/* Of "record -s". */
void report__print_thread_counts(struct session *session, struct output *out);
