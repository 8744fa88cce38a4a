/* The names and parameters of system calls and traced functions, by their numbers. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/id_map.h"
#include "util/base/names.h"
#include "util/trace/parameters.h"

struct call_type {
	const struct name *name;
	int32_t number;
	uint32_t flags; /* CALL_KIND */
	uint32_t index; /* dense, from 0 */
	uint32_t parameter_count;
	struct parameter parameters[CALL_ARGUMENTS];
	uint8_t traits; /* enum call_trait */
	bool returns_address;
};

/* Zeroed, but for the names, it is ready for this machine's calls. */
struct call_types {
	struct names *names;
	const char *arch; /* of the recording, or NULL */
	VECTOR(struct call_type *) all;
	struct id_map index_by_number;
	char *tracefs; /* once it was sought; "" if it cannot be read */
};

void call_types__deinit(struct call_types *types);

/* What is not known yet is looked up by its name in this machine's tracefs. Never NULL. */
const struct call_type *call_types__get(struct call_types *types, int32_t number, uint32_t flags);
void call_types__add_function(struct call_types *types, int32_t number, const char *name);
/* "" for a number that no system call has. It is to be freed. */
char *call_types__name_of(const struct call_types *types, int32_t number, uint32_t flags);

/* See enum call_trait. */
uint8_t call_name__traits(const char *name);

/* To and from PRIVATE_CALL_TYPE. */
void call_type__append_record(const struct call_type *type, struct output *records);
bool call_types__add_record(struct call_types *types, struct cursor payload);
