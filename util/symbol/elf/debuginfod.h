/*
 * Files by build-id from debuginfod: from the cache that its clients share, and from the servers in
 * DEBUGINFOD_URLS. Its library brings an HTTP stack, so it is loaded when a server is first needed.
 */
#pragma once

#include "util/base/log.h"
#include "util/symbol/cache.h"

/* A zeroed one uses only the cache. One thread at a time may use it. */
struct debuginfod {
	const struct log *log; /* if it is set, servers are asked */
	struct debuginfod_library *library;
};

void debuginfod__deinit(struct debuginfod *debuginfod);

/*
 * NULL if the file cannot be had. 'path' names it to the user. Ctrl-C ends a download, and after
 * that, or a server's failure, none is tried again.
 */
struct elf_file *debuginfod__open(struct debuginfod *debuginfod, const struct build_id *id,
				  enum cache_item item, const char *path);
