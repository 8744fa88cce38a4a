/*
 * Finds the map and the jitdump of a process that generates code, in its own namespaces. They
 * belong to one life of its pid, which a fork or an exec begins: the next life writes to the same
 * paths.
 */
#pragma once

#include "util/capture/binaries/descriptors.h"
#include "util/capture/binaries/record_clock.h"

struct jit_processes {
	struct descriptor_budget *budget;
	const struct record_clock *clock;
	uint64_t began; /* the recording, in nanoseconds since 1970 */
	struct id_map latest_by_pid;
	VECTOR(struct jit_process) lives;
	struct u32_vector ending; /* the lives whose first thread has just ended */
	bool is_read_back; /* so the copies of forgotten lives are needed until the file has ended
			    */
	struct held_files copies;
};

void jit_processes__init(struct jit_processes *processes, struct descriptor_budget *budget,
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
/* Closes the files of ended lives, which copies replace. Appends that news, unless 'records' is
 * NULL. */
void jit_processes__let_go(struct jit_processes *processes, struct output *records);
/* 'passed' is the time, by clock__now(), up to which all records have been written. */
void jit_processes__forget_ended(struct jit_processes *processes, uint64_t passed);
/* Moves the descriptors that the file's identities name to 'needed', unless that is NULL. */
void jit_processes__end_file(struct jit_processes *processes, struct output *records,
			     struct held_files *needed);
