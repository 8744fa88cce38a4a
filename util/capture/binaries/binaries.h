/*
 * Learns which file each mapping holds while its process still lives, so that no reader has to
 * trust a path. A file that a path may not lead to later is held open, and its identity record says
 * where. Soon after its last process it is let go, and the names of its samples are written. Use it
 * from one thread.
 */
#pragma once

#include "util/capture/binaries/keeper.h"

struct binaries;

struct binaries_options {
	struct runtimes *runtimes; /* if set, it is told of their mappings */
	bool takes_names, fills_cache;
};

struct binaries *binaries__new(struct binaries_options options, const struct log *log);
/* All leftovers must be gone. */
void binaries__delete(struct binaries *binaries);

/* Call as soon as a process is known to be new, or renamed. 'parent_pid' may be 0. */
void binaries__note_process(struct binaries *binaries, int32_t pid, int32_t parent_pid);
/* Call as soon as any process is known to be new or to have exec'd, or any thread to have ended. */
void binaries__note_new_life(struct binaries *binaries, int32_t pid, uint64_t time);
void binaries__note_exit(struct binaries *binaries, int32_t pid, int32_t tid, uint64_t time);
/* Call after each reading of the rings, whether or not it gave records. */
void binaries__end_reading(struct binaries *binaries);
/* Call as soon as a mapping is known, in any order. */
void binaries__open(struct binaries *binaries, const struct mmap_record *mmap);
/* How often something new had to be caught while its process lived. */
uint64_t binaries__races(const struct binaries *binaries);
/* Whether files come and go, so that it would like short rounds. */
bool binaries__are_in_a_hurry(const struct binaries *binaries);

/* Show it all side-band in time order, and the samples that are to be written. */
void binaries__follow(struct binaries *binaries, const struct record *record);
/* Call when a mapping is passed to the output, as the kernel gave it or as it is described. */
void binaries__pass_mapping(struct binaries *binaries, const struct mmap_record *mmap);
/* Call before a mapping is written: appends the PRIVATE_FILE_IDENTITY records that are news. */
void binaries__identify(struct binaries *binaries, const struct mmap_record *mmap,
			struct output *records);
/*
 * Lets go of what has ended, and appends records that are to be written before the next call.
 * 'held_since' is the time of the oldest record that is kept back for later, or 0.
 */
void binaries__end_round(struct binaries *binaries, uint64_t held_since, struct output *records);

/* What an output file still needs once it has ended. Any thread may take it. */
struct leftovers {
	struct keepings keepings; /* their records belong in it */
	struct descriptor_budget *budget;
	struct held_files files; /* for reading it back */
};

void leftovers__deinit(struct leftovers *leftovers);

/* Another output file begins, to which everything is news. A stream is not read back at its end. */
void binaries__begin_file(struct binaries *binaries, bool is_read_back);
/*
 * An output file ends: appends what has been learned since about the JITs in it. After the last,
 * all stays held as it is.
 */
void binaries__end_file(struct binaries *binaries, bool is_last, struct output *records,
			struct leftovers *leftovers);
