/*
 * Copies files to the build-id cache in a thread of its own, so that a pipe's reader and the reader
 * of a killed recording find a container's binaries. It stops at a quarter of the cache's limit.
 */
#pragma once

#include "util/base/log.h"

/* Any descriptor may be -1. */
struct copy_job {
	int binary, debug;
	char *path; /* of the binary */
	int root; /* under which the parts of its DWARF lie */
	char *dwarf_path; /* of the file that refers to them */
};

struct copier;

struct copier *copier__new(const struct log *log);
/* Waits for the copies that are left. */
void copier__delete(struct copier *copier);

/* Takes over the job's descriptors and strings. */
void copier__add(struct copier *copier, struct copy_job job);
