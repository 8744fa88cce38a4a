/* The parts of Trace Event JSON, which Perfetto opens. */
#pragma once

#include "util/base/json.h"

struct track {
	int32_t pid, tid;
};

void trace_writer__begin(struct json *json);
void trace_writer__end(struct json *json);

/* These two leave the event's arguments open. Slices of one track must nest. */
void track__begin_slice(struct track track, struct json *json, const char *name, uint64_t start,
			uint64_t end);
void track__begin_instant(struct track track, struct json *json, const char *name, uint64_t time);
/* Likewise, for a slice that may overlap others. Each has an id of its own. */
void track__begin_loose_slice(struct track track, struct json *json, const char *name,
			      uint64_t start, uint64_t end, uint64_t id);
void track__end_event(struct json *json);

/* 'kind' is "thread_name" or "process_name"; and for the second, such as "process_sort_index". */
void track__name(struct track track, struct json *json, const char *kind, const char *name);
void track__order(struct track track, struct json *json, const char *kind, int64_t index);
