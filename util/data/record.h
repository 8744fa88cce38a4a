/*
 * One record of a recording, and typed views of the side-band kinds. A view's strings lead into
 * the record. Each record__as_ function fails if the record is too short or a string has no end.
 */
#pragma once

#include "util/data/recording.h"

struct record {
	const uint8_t *bytes; /* from its perf_event_header on; unaligned */
	uint32_t type;
	uint16_t misc;
	uint16_t size;
	uint64_t time; /* 0 if it has none */
	uint64_t offset; /* in the file; for a compressed record, that of its container */
	const struct recorded_event *event; /* NULL for a tool's record or an unknown id */
	struct task_ids ids; /* of a sample, noted while its bytes are in the cache; else -1 */
};

/* Fills in all but the offset. 'bytes' holds as many bytes as its header says, 8 or more. */
void record__init(struct record *record, const struct recording *recording, const uint8_t *bytes);

/* A cursor over all that follows the header. */
static inline struct cursor record__body(const struct record *record)
{
	const size_t header = sizeof(struct perf_event_header);

	return cursor__over(record->bytes + header, record->size - header);
}

/* For a sample record whose event is known; see sample__decode(). */
static inline bool record__as_sample(const struct record *record, struct sample *sample)
{
	return sample__decode(sample, &record->event->attr, &record->event->plan, record->bytes,
			      record->size);
}

/* The sample id that ends a kernel record; see sample__decode_trailer(). False if there is none. */
bool record__sample_id(const struct record *record, struct sample *sample);

/* "MMAP2", "FINISHED_ROUND", ...; NULL for an unknown type. */
const char *record_type__name(uint32_t type);

/* PERF_RECORD_MMAP and PERF_RECORD_MMAP2. What a record lacks is 0. */
struct mmap_record {
	int32_t pid, tid;
	uint64_t start, length, file_offset;
	uint32_t major, minor;
	uint64_t inode, inode_generation;
	struct build_id build_id;
	uint32_t protection, flags; /* PROT_ and MAP_ bits; PROT_EXEC is set for an MMAP of code */
	uint8_t mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
	uint64_t time;
	const char *path;
};

struct comm_record {
	int32_t pid, tid;
	bool exec;
	const char *comm;
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_record {
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct cgroup_record {
	uint64_t id;
	const char *path;
};

/* PERF_RECORD_LOST, and PERF_RECORD_LOST_SAMPLES with an id of 0. */
struct lost_record {
	uint64_t id;
	uint64_t count;
	bool was_filtered; /* by a BPF program, on purpose: so none was lost */
};

/* PERF_RECORD_SWITCH, and PERF_RECORD_SWITCH_CPU_WIDE, which names the other task. */
struct switch_record {
	bool out, preempted, cpu_wide;
	int32_t other_pid, other_tid;
};

struct ksymbol_record {
	uint64_t start;
	uint32_t length;
	uint16_t type, flags;
	const char *name;
};

/*
 * From Linux 5.12 until recent fixes, one event that asks for build-ids makes the kernel mark the
 * MMAP2 records of other events as holding one, though they hold an inode.
 */
bool record__has_stray_build_id_bit(const struct record *record);

MUST_CHECK bool record__as_mmap(const struct record *record, struct mmap_record *view);
MUST_CHECK bool record__as_comm(const struct record *record, struct comm_record *view);
MUST_CHECK bool record__as_task(const struct record *record, struct task_record *view);
MUST_CHECK bool record__as_cgroup(const struct record *record, struct cgroup_record *view);
MUST_CHECK bool record__as_lost(const struct record *record, struct lost_record *view);
MUST_CHECK bool record__as_switch(const struct record *record, struct switch_record *view);
MUST_CHECK bool record__as_ksymbol(const struct record *record, struct ksymbol_record *view);

/* The kind of one of our private records, with its payload; PRIVATE_NONE for any other record. */
enum private_kind record__as_private(const struct record *record, struct cursor *payload);
/* Appends a private record to a buffer. The payload is under 65,000 bytes. */
void private_record__append(struct output *out, enum private_kind kind, uint64_t time,
			    const void *payload, size_t size);
