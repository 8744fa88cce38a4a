/*
 * "perf script --json": one object on one line for each sample, with a key for each field.
 * Addresses are strings, since JSON numbers lose the low bits of 64; what is unknown is null.
 */
#pragma once

#include "ui/stdio/script/script_text.h"

void script_json__print_sample(struct session *session, const struct resolved_sample *sample,
			       struct script_style style, uint64_t fields, uint64_t time,
			       struct output *out);
