/*
 * Copies files to the build-id cache in a thread of its own, so that a pipe's reader and the reader
 * of a killed recording find a container's binaries. It stops at a quarter of the cache's limit.
 */
#pragma once

#include "util/base/log.h"
#include "util/symbol/cache.h"

struct copier;

struct copier *copier__new(const struct log *log);
/* Waits for the copies that are left. */
void copier__delete(struct copier *copier);

/* The descriptor stays the caller's. */
void copier__add(struct copier *copier, int fd, enum cache_item item, const char *path);
