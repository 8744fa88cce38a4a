/*
 * Learns which file each mapping holds while its process still lives, so that no reader has to
 * trust a path. A file that a path may not lead to later is held open, and its identity record says
 * where: keep this object alive until embed__run() has returned. Use it from one thread.
 */
#pragma once

#include "util/base/log.h"
#include "util/data/record.h"

struct binaries;

/* With 'cache_unreachable', files in containers are copied to the build-id cache at once. */
struct binaries *binaries__new(const struct log *log, bool cache_unreachable);
void binaries__delete(struct binaries *binaries);
DEFINE_OWNED(binaries)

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
/* Call before a mapping is written: appends the PRIVATE_FILE_IDENTITY records that are news. */
void binaries__identify(struct binaries *binaries, const struct mmap_record *mmap,
			struct output *records);
/* Another output file begins, to which everything is news. */
void binaries__begin_file(struct binaries *binaries);
/* An output file ends: appends what has been learned since about the JITs in it. */
void binaries__end_file(struct binaries *binaries, struct output *records);
