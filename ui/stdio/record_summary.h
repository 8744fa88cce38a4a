/* The closing lines of a recording: what was written, and what was lost. */
#pragma once

#include "util/capture/recorder.h"

void record_summary__print(const struct recorder_totals *totals,
			   const struct output_settings *output, const struct log *log);
