#include "util/symbol/demangle.h"

#include <stdlib.h>
#include <string.h>

/* This declares its own xstrndup() and clashes with util/base/alloc.h, which supplies the code. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *mangled, bool with_parameters)
{
	if (mangled[0] != '_')
		return NULL;

	const char *suffix = strstr(mangled, ".llvm.");
	char *bare = xstrndup(mangled, suffix ? (size_t)(suffix - mangled) : strlen(mangled));
	char *name =
		cplus_demangle(bare, DMGL_AUTO | (with_parameters ? DMGL_PARAMS | DMGL_ANSI : 0));

	free(bare);
	return name;
}
