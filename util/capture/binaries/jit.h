/*
 * Finds the map and the jitdump of a process that generates code, in its own namespaces. They
 * belong to one life of its pid, which a fork or an exec begins: the next life writes to the same
 * paths.
 */
#pragma once

#include "util/capture/binaries/holder.h"
#include "util/capture/binaries/record_clock.h"

struct jit_processes {
	struct holder *holder;
	const struct record_clock *clock;
	uint64_t began; /* the recording, in nanoseconds since 1970 */
	struct id_map latest_by_pid;
	VECTOR(struct jit_process) lives;
	struct u32_vector ending; /* the lives whose first thread has just ended */
};

void jit_processes__init(struct jit_processes *processes, struct holder *holder,
			 const struct record_clock *clock);
void jit_processes__deinit(struct jit_processes *processes);

/* See binaries.h. A mapping is one of generated code or of a jitdump. */
void jit_processes__open(struct jit_processes *processes, const struct mmap_record *mmap);
void jit_processes__note_new_life(struct jit_processes *processes, int32_t pid, uint64_t time);
void jit_processes__note_exit(struct jit_processes *processes, int32_t pid, int32_t tid,
			      uint64_t time);
void jit_processes__seal_ended(struct jit_processes *processes);
void jit_processes__identify(struct jit_processes *processes, const struct mmap_record *mmap,
			     struct output *records);
void jit_processes__end_file(struct jit_processes *processes, struct output *records);
