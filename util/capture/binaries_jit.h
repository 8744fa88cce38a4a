/* Finds the map and the jitdump of a process that generates code, in its own namespaces. */
#pragma once

#include "util/capture/binaries_holder.h"

/* A zeroed one is empty. */
struct jit_processes {
	struct id_map index_by_pid;
	VECTOR(struct jit_process) all;
};

void jit_processes__deinit(struct jit_processes *processes);

/* Both take a mapping of anonymous code or of a jitdump; see binaries.h. */
void jit_processes__open(struct jit_processes *processes, struct holder *holder,
			 const struct mmap_record *mmap);
void jit_processes__identify(struct jit_processes *processes, const struct mmap_record *mmap,
			     uint32_t file_number, struct output *records);
