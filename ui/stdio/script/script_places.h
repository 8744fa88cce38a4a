/* How "perf script" shows a place in the code: its address, symbol, object and source line. */
#pragma once

#include "ui/stdio/script/frame_texts.h"
#include "ui/stdio/script/script_fields.h"

/* Attributes with a place of their own in the line; the others follow the task, event or object. */
#define PLACED_FIELDS                                                                              \
	(FIELD_COMM | FIELD_PID | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_PERIOD |              \
	 FIELD_EVENT | FIELD_TRACE | FIELD_CGROUP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO |         \
	 FIELD_SRCLINE)
#define OTHER_ATTRIBUTES (ATTRIBUTE_FIELDS & ~(uint64_t)PLACED_FIELDS)

struct script_places {
	struct resolver *resolver;
	const struct name *unknown;
	struct frame_texts texts; /* what follows the address */
	struct output *out;
};

enum { ADDRESS_WIDTH = 16 };

void script_places__init(struct script_places *places, struct resolver *resolver,
			 struct output *out);
void script_places__deinit(struct script_places *places);

void script_places__print(struct script_places *places, const struct resolved_sample *sample,
			  frame_id id, uint64_t address, uint64_t fields);
/* A line for each frame of the sample in hand. */
void script_places__print_stack(struct script_places *places, const struct resolved_sample *sample,
				uint64_t fields);
void script_places__print_branch_end(struct script_places *places,
				     const struct resolved_sample *sample, uint64_t address,
				     uint64_t fields);

/* The attributes from one source for which upstream's lines have no place. */
void other_attributes__print(struct resolver *resolver, const struct resolved_sample *sample,
			     uint64_t fields, enum attribute_source source, struct output *out);
