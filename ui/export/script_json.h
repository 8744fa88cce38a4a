/*
 * "perf script --json": one object on one line for each sample, with a key for each field.
 * Addresses are strings, since JSON numbers lose the low bits of 64; what is unknown is null.
 */
#pragma once

#include "ui/stdio/script/script_text.h"
#include "util/base/json.h"

struct script_json {
	struct resolver *resolver;
	struct script_style style;
	struct json writer;
	const struct resolved_sample *sample; /* in hand, with its fields */
	uint64_t fields;
	struct frame_texts texts; /* the members that describe a frame */
};

void script_json__init(struct script_json *json, struct resolver *resolver,
		       struct script_style style, struct output *out);
void script_json__deinit(struct script_json *json);

void script_json__print_sample(struct script_json *json, const struct resolved_sample *sample,
			       uint64_t fields, uint64_t time);
/* The same in parts, for an object that gets more members, and that the caller closes. */
void script_json__begin(struct script_json *json, const struct resolved_sample *sample,
			uint64_t fields, uint64_t time);
void script_json__put_stack(struct script_json *json, struct stack stack, uint64_t fields);
