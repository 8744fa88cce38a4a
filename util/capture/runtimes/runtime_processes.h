/*
 * The processes that have a runtime. They are noted as their records arrive, so that BPF knows them
 * at once, and are kept until their samples have been written, which is later. So each is known by
 * its pid and a time.
 */
#pragma once

#include "util/capture/bpf/python_probe.h"
#include "util/runtime/hotspot/hotspot.h"
#include "util/runtime/python/sightings.h"
#include "util/runtime/runtime_file.h"

/* A runtime's file, as a process has mapped it. Those that it forks share it. */
struct runtime_image {
	uint32_t references;
	struct runtime_file file;
	uint64_t bias;
	struct python_process python; /* with the bias added */
	struct python_process_key key; /* under which BPF knows it; or zero */
	uint64_t announced_at; /* by clock__now() */
};

struct runtime_process {
	uint64_t since, until; /* on the samples' clock */
	struct runtime_process *earlier; /* with the same pid */
	struct runtime_image *python, *hotspot; /* either may be NULL */
	struct process_memory memory;

	/* What is learned by reading it, and is dropped once it has not been sampled for a while.
	 */
	uint64_t pass; /* the owner's number for the one that its memory is in */
	uint32_t idle_checks;
	struct python_sightings sightings;
	struct hotspot *vm; /* or NULL */
};

/* Zeroed, but for the probe, it is empty. */
struct runtime_processes {
	const struct python_probe *probe; /* or NULL */
	VECTOR(struct runtime_process *) latest; /* of each pid */
	struct id_map index_by_pid;
	struct id_map holders_by_key; /* how many images BPF knows under each */
	struct u32_vector unannounced; /* pids */
};

void runtime_processes__deinit(struct runtime_processes *table);

/* NULL if that process has no runtime. */
struct runtime_process *runtime_processes__find(const struct runtime_processes *table, int32_t pid,
						uint64_t time);

/* Returns whether this is news. It may be told again, and records may come slightly out of order.
 */
bool runtime_processes__map(struct runtime_processes *table, const struct runtime_file *file,
			    const struct mmap_record *mmap);
/* A process has called exec; or, with a 'parent' other than 0, has been forked. */
void runtime_processes__begin_life(struct runtime_processes *table, int32_t pid, int32_t parent,
				   uint64_t time);

/* Call after each reading of the rings: an exec that was under way may be through by now. */
void runtime_processes__announce_pending(struct runtime_processes *table);
/* BPF has not known a process at one of its samples. */
void runtime_processes__announce_again(struct runtime_processes *table,
				       struct runtime_process *process);

/* Call it every second. See python_code_table__forget() for the times. */
void runtime_processes__tidy(struct runtime_processes *table, uint64_t passed, uint64_t latest);
