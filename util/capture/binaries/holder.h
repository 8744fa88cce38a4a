/*
 * Follows which processes map the held binaries, and where their samples fall, so that each binary
 * can be given up soon after its last process. Processes without any are not followed.
 */
#pragma once

#include "util/capture/binaries/held_binary.h"
#include "util/session/address_space.h"

DEFINE_VECTOR(held_binaries, struct held_binary *);

/* A zeroed holder is empty. */
struct holder {
	struct held_binaries binaries;
	struct id_map binary_by_fd;
	VECTOR(struct mapper) mappers;
	struct id_map mapper_by_pid;
	struct u32_vector ending; /* the pids whose first thread has exited */
	uint64_t round, roll_called_at;
	struct sample sample; /* scratch */
};

void holder__deinit(struct holder *holder);

/* Takes over a binary that has a descriptor. */
void holder__add(struct holder *holder, struct held_binary *binary);
/* NULL if it has been given up. */
struct held_binary *holder__find(const struct holder *holder, const struct held_file *file);

/* These come in time order. 'binary' is NULL for a mapping of anything else. */
void holder__map(struct holder *holder, const struct mmap_record *mmap, struct held_binary *binary);
void holder__fork(struct holder *holder, int32_t parent, int32_t child);
void holder__exec(struct holder *holder, int32_t pid);
void holder__exit(struct holder *holder, int32_t pid);
void holder__add_sample(struct holder *holder, const struct record *record);
/* Whether a held binary lies where a mapping begins. */
bool holder__has_mapping(const struct holder *holder, const struct mmap_record *mmap);

/* Call once a round's records have come. Appends the binaries that it gives up. */
void holder__end_round(struct holder *holder, struct held_binaries *ended);
