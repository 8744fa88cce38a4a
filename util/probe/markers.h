/* The static markers of a program, which SystemTap's <sys/sdt.h> has noted in it. */
#pragma once

#include "util/probe/program.h"

/* The texts are valid while the program is open. */
struct marker {
	const char *provider, *name;
	const char *arguments; /* as in "-4@%edi 8@16(%rsp)" */
	uint64_t offset;
	uint64_t semaphore; /* the offset of a counter that the program tests first; or 0 */
};

DEFINE_VECTOR(markers, struct marker);

/* Appends each place of those that match two shell patterns. */
void program__find_markers(const struct program *program, const char *provider, const char *name,
			   struct markers *found);
/* The same, with an error if there is none. */
MUST_CHECK struct error *program__require_markers(const struct program *program,
						  const char *provider, const char *name,
						  struct markers *found);
