/*
 * Builds a perf.data file record by record, for tests with known answers. It shares no code with
 * the product's writer. Functions take a struct, so that a call names only what matters to it.
 */
#pragma once

#include "util/base/output.h"
#include "util/base/vector.h"
#include "util/data/format.h"

#define BUILDER_SAMPLE_TYPE                                                                        \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

struct builder_event {
	struct perf_event_attr attr;
	const char *name;
};

struct builder {
	VECTOR(struct builder_event) events; /* event N has the sample id N + 1 */
	struct output data;
	struct output features[FEATURE_LIMIT];
	bool pipe; /* write pipe mode */
	bool is_ours; /* it has been given traits */
	bool unfinished; /* write a data size of 0 and no features */
};

/* Who, when and where. A tid of 0 with a pid means the main thread. */
struct builder_origin {
	uint64_t time;
	int32_t pid, tid;
	uint32_t cpu;
};

struct builder_sample {
	struct builder_origin at;
	uint32_t event;
	uint64_t ip; /* one in the upper half is a kernel sample, unless 'mode' is set */
	uint8_t mode;
	uint64_t period; /* 0 means 1 */
	uint64_t addr;
	const uint64_t *callchain; /* with its PERF_CONTEXT_ markers */
	size_t callchain_count;
	const void *raw;
	size_t raw_size;
	uint64_t cgroup;
};

struct builder_mmap {
	struct builder_origin at; /* a pid of -1 maps the kernel or a module */
	uint64_t start, length, file_offset;
	const char *path;
	uint64_t inode;
	const uint8_t *build_id; /* 20 bytes, or NULL */
};

void builder__init(struct builder *builder);
void builder__deinit(struct builder *builder);

/* Adds BUILDER_SAMPLE_TYPE and sample_id_all to the attr, and returns the event's index. */
uint32_t builder__event(struct builder *builder, const char *name, struct perf_event_attr attr);
/* The same for cpu-clock, with further PERF_SAMPLE_ bits: ADDR, CALLCHAIN, RAW or CGROUP. */
uint32_t builder__cpu_clock(struct builder *builder, uint64_t sample_bits);

void builder__feature(struct builder *builder, unsigned int feature, const void *bytes,
		      size_t size);
void builder__text_feature(struct builder *builder, unsigned int feature, const char *text);
void builder__cpus(struct builder *builder, uint32_t count);

void builder__sample(struct builder *builder, struct builder_sample sample);
void builder__mmap(struct builder *builder, struct builder_mmap mmap);
void builder__comm(struct builder *builder, struct builder_origin at, const char *comm, bool exec);
void builder__fork(struct builder *builder, struct builder_origin child, int32_t parent_pid,
		   int32_t parent_tid);
void builder__exit(struct builder *builder, struct builder_origin at);
void builder__switch(struct builder *builder, struct builder_origin at, bool out, bool preempted);
void builder__lost(struct builder *builder, struct builder_origin at, uint64_t count);
void builder__cgroup(struct builder *builder, uint64_t id, const char *path);
void builder__round(struct builder *builder);

/* Our private records. */
void builder__traits(struct builder *builder, uint32_t traits);
void builder__uid(struct builder *builder, struct builder_origin at, uint32_t uid);
void builder__user(struct builder *builder, uint32_t uid, const char *name);

/* Any other record: with 'at', the body is padded and followed by a sample id. */
void builder__record(struct builder *builder, uint32_t type, uint16_t misc, const void *body,
		     size_t size, const struct builder_origin *at);

/* Ends the program if the file cannot be written. */
void builder__write(struct builder *builder, const char *path);
