#include "util/symbol/demangle.h"

#include <stdlib.h>
#include <string.h>

/* This clashes with util/base/alloc.h, but declares the same xstrndup() and xasprintf(). */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *mangled, bool with_parameters)
{
	if (mangled[0] != '_' || (mangled[1] != 'Z' && mangled[1] != 'R'))
		return NULL;

	/* A version or "@plt" is kept; the number that LLVM adds to a promoted local is not. */
	const char *tail = strchrnul(mangled, '@');
	const char *promotion = memmem(mangled, tail - mangled, ".llvm.", strlen(".llvm."));

	if (tail - mangled > MAX_MANGLED_LENGTH)
		return NULL;

	char *bare = xstrndup(mangled, (promotion ?: tail) - mangled);
	char *name =
		cplus_demangle(bare, DMGL_AUTO | (with_parameters ? DMGL_PARAMS | DMGL_ANSI : 0));

	free(bare);
	if (!name || !*tail)
		return name;

	char *whole = xasprintf("%s%s", name, tail);

	free(name);
	return whole;
}
