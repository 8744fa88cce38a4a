/*
 * Makes up the records that the kernel would have written, had we been listening earlier, and our
 * private ones. Each is appended to 'records', under the time in 'time'.
 */
#pragma once

#include "util/data/record.h"

struct synthesis {
	const struct recording *recording; /* its first event gives the sample id */
	uint64_t time; /* 0 takes effect where it stands */
	struct output records;
};

void synthesis__init(struct synthesis *synthesis, const struct recording *recording);
void synthesis__deinit(struct synthesis *synthesis);

/* A thread that starts anew. If it is a process, it has no mappings. */
void synthesis__task(struct synthesis *synthesis, const struct task_record *task);
void synthesis__comm(struct synthesis *synthesis, int32_t pid, int32_t tid, const char *comm);
/* A pid of -1 maps the kernel or a module. */
void synthesis__mmap(struct synthesis *synthesis, const struct mmap_record *mmap);
void synthesis__ksymbol(struct synthesis *synthesis, const struct ksymbol_record *ksymbol);
void synthesis__cgroup(struct synthesis *synthesis, uint64_t id, const char *path);
/* Records that a ring had no room for; and the closing total of one event. */
void synthesis__lost(struct synthesis *synthesis, uint64_t count);
void synthesis__lost_samples(struct synthesis *synthesis, const struct recorded_event *event,
			     uint64_t count);

void synthesis__traits(struct synthesis *synthesis, uint32_t traits);
void synthesis__uid(struct synthesis *synthesis, int32_t pid, int32_t tid, uint32_t uid);
void synthesis__user_name(struct synthesis *synthesis, uint32_t uid, const char *name);
void synthesis__caveat(struct synthesis *synthesis, const char *warning, const char *hint,
		       uint32_t topics);
void synthesis__container_name(struct synthesis *synthesis, uint64_t cgroup, const char *name);
void synthesis__command_line(struct synthesis *synthesis, int32_t pid, const char *text);

/* Steps through a buffer of whole records that we or the kernel made. Start with *position at 0. */
static inline bool next_record(const struct recording *recording, const struct output *records,
			       size_t *position, struct record *record)
{
	if (*position >= records->length)
		return false;
	record__init(record, recording, (const uint8_t *)records->data + *position);
	*position += record->size;
	return true;
}
