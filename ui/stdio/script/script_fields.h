/* Which fields "perf script" prints for each event: the defaults, as changed by -F. */
#pragma once

#include "util/resolve/attribute.h"

/* A set of fields is a uint64_t. Each attribute is a field, whose bit is its id. */
#define FIELD_OF(attribute_id) (1ULL << (attribute_id))

enum {
	FIELD_COMM = FIELD_OF(ATTRIBUTE_COMM),
	FIELD_PID = FIELD_OF(ATTRIBUTE_PID),
	FIELD_TID = FIELD_OF(ATTRIBUTE_TID),
	FIELD_CPU = FIELD_OF(ATTRIBUTE_CPU),
	FIELD_TIME = FIELD_OF(ATTRIBUTE_TIME),
	FIELD_PERIOD = FIELD_OF(ATTRIBUTE_PERIOD),
	FIELD_EVENT = FIELD_OF(ATTRIBUTE_EVENT),
	FIELD_TRACE = FIELD_OF(ATTRIBUTE_TRACE),
	FIELD_CGROUP = FIELD_OF(ATTRIBUTE_CGROUP),
	FIELD_SYM = FIELD_OF(ATTRIBUTE_SYMBOL),
	FIELD_SYMOFF = FIELD_OF(ATTRIBUTE_SYMOFF),
	FIELD_DSO = FIELD_OF(ATTRIBUTE_DSO),
	FIELD_SRCLINE = FIELD_OF(ATTRIBUTE_SRCLINE),
};

/* The fields that samples are not counted by. */
#define FIELD_IP (1ULL << 32)
#define FIELD_TOD (1ULL << 33)
#define FIELD_DSOFF (1ULL << 34)
#define FIELD_MISC (1ULL << 35)
#define FIELD_ADDR (1ULL << 36)
#define FIELD_DATA_SRC (1ULL << 37)
#define FIELD_WEIGHT (1ULL << 38)
#define FIELD_INS_LAT (1ULL << 39)
#define FIELD_RETIRE_LAT (1ULL << 40)
#define FIELD_IREGS (1ULL << 41)
#define FIELD_UREGS (1ULL << 42)
#define FIELD_BRSTACK (1ULL << 43)
#define FIELD_BRSTACKSYM (1ULL << 44)
#define FIELD_PHYS_ADDR (1ULL << 45)
#define FIELD_DATA_PAGE_SIZE (1ULL << 46)
#define FIELD_CODE_PAGE_SIZE (1ULL << 47)

#define ATTRIBUTE_FIELDS (FIELD_OF(ATTRIBUTE_COUNT) - 1)

enum event_class {
	CLASS_HW,
	CLASS_SW,
	CLASS_TRACE,
	CLASS_RAW,
	CLASS_BREAK,
	CLASS_OTHER,
	CLASS_COUNT
};

/* A zeroed choice stands for the defaults. */
struct script_fields {
	struct {
		bool replaced; /* the defaults do not apply */
		uint64_t added, removed;
	} classes[CLASS_COUNT];
};

/* Takes the argument of one -F: "comm,pid", "+addr,-period", "trace:time,trace" or "sw:". */
MUST_CHECK struct error *script_fields__parse(struct script_fields *fields, const char *text);

/* Fails, with the record option as its hint, for a field asked for that the recording lacks. */
MUST_CHECK struct error *script_fields__check(const struct script_fields *fields,
					      struct session *session, const struct log *log);

/* The fields to print for an event, less those that it does not sample; 0 hides its samples. */
uint64_t script_fields__for_event(const struct script_fields *fields,
				  const struct recorded_event *event);
/* Whether any event may print one of these fields. */
bool script_fields__may_print(const struct script_fields *fields, uint64_t wanted);

/* The name of one field, as -F spells it. */
const char *script_field__name(uint64_t field);
