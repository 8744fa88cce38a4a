/* A side-band record as one line of text, for script's --show-*-events and for the dump. */
#pragma once

#include "util/data/record.h"

/* Prints from "PERF_RECORD_" to the end of the line, the newline included. Names are escaped. */
void record__print(const struct record *record, struct output *out);

/* Its two parts: "PERF_RECORD_COMM", and the rest. */
void record__print_type(const struct record *record, struct output *out);
void record__print_details(const struct record *record, struct output *out);
