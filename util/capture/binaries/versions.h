/* What one file has held over time. All times are on the clock of the records. */
#pragma once

#include "util/capture/binaries/record_clock.h"
#include "util/symbol/identity.h"

struct file_version {
	struct file_identity identity;
	uint64_t since, seen; /* it was there from the one to at least the other */
	uint64_t inode, changed; /* as stat() last gave them */
	bool is_outdated;
	uint32_t serial; /* from 1; each change of the identity takes a new one */
};

/* A zeroed list is empty. */
DEFINE_VECTOR(file_versions, struct file_version);

/* Whether the latest version is still that of the file. 'status' is NULL if it cannot be asked. */
bool file_versions__confirm(struct file_versions *versions, const struct stat *status,
			    const struct record_clock *clock);

/* 'mapping' is what led to the file. If its process still has it, it has these very contents. */
void file_versions__add(struct file_versions *versions, const struct file_identity *identity,
			const struct stat *status, const struct mmap_record *mapping,
			const struct record_clock *clock);

/* What was mapped at a time, where 0 means now; NULL if that is not known. */
const struct file_version *file_versions__at(const struct file_versions *versions, uint64_t time);
