/* How "perf script" shows a place in the code: its address, symbol, object and source line. */
#pragma once

#include "ui/script_fields.h"

enum { ADDRESS_WIDTH = 16 };

/* The lines of the calls that were inlined at one address, and of the function that holds them. */
struct inlined_text {
	frame_id first;
	uint32_t count;
	uint64_t address, fields;
	struct output text;
};

struct script_places {
	struct session *session;
	const struct name *unknown;
	struct inlined_text inlined[1021]; /* by frame; they are long, and recur */
};

void script_places__init(struct script_places *places, struct session *session);
void script_places__deinit(struct script_places *places);

void script_places__print(struct script_places *places, const struct resolved_sample *sample,
			  frame_id id, uint64_t address, uint64_t fields, struct output *out);
/* A line for each frame of the sample that session__next() just gave. */
void script_places__print_stack(struct script_places *places, const struct resolved_sample *sample,
				uint64_t fields, struct output *out);
void script_places__print_branch_end(struct script_places *places,
				     const struct resolved_sample *sample, uint64_t address,
				     uint64_t fields, struct output *out);

/* The attributes of a task or a frame for which upstream's lines have no place. */
void other_attributes__print(struct session *session, const struct resolved_sample *sample,
			     uint64_t fields, enum attribute_source source, struct output *out);
