#include "util/symbol/demangle.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* This clashes with util/base/alloc.h, but declares the same xstrndup() and xasprintf(). */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* Back references let a name of a few hundred bytes stand for terabytes of text. */
enum { MAX_DEMANGLED_LENGTH = 64 * 1024 };

struct spelling {
	jmp_buf too_long;
	size_t length;
	char text[MAX_DEMANGLED_LENGTH];
};

static void append(const char *piece, size_t length, void *argument)
{
	struct spelling *spelling = argument;

	if (length > sizeof(spelling->text) - spelling->length)
		longjmp(spelling->too_long, 1);
	memcpy(spelling->text + spelling->length, piece, length);
	spelling->length += length;
}

/* Rust goes first, because its legacy names are valid C++ too. */
static bool spell(const char *mangled, int options, struct spelling *spelling)
{
	if (setjmp(spelling->too_long))
		return false;
	spelling->length = 0;
	if (rust_demangle_callback(mangled, options, append, spelling))
		return true;
	spelling->length = 0;
	return cplus_demangle_v3_callback(mangled, options, append, spelling);
}

/* "__" stands for a dot, and '$' with two hexadecimal digits for any byte. */
static char *spell_ocaml(const char *mangled)
{
	char *text = xstrdup(mangled), *to = text;

	for (const char *from = mangled; *from; from++) {
		if (from[0] == '_' && from[1] == '_') {
			*to++ = '.';
			from++;
		} else if (from[0] == '$' && isxdigit(from[1]) && isxdigit(from[2])) {
			*to++ = (char)strtol((char[]){ from[1], from[2], 0 }, NULL, 16);
			from += 2;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return text;
}

char *demangle(const char *mangled, bool with_parameters)
{
	if (mangled[0] == 'c' && strncmp(mangled, "caml", strlen("caml")) == 0 &&
	    isupper(mangled[strlen("caml")]))
		return spell_ocaml(mangled + strlen("caml"));
	if (mangled[0] != '_' || (mangled[1] != 'Z' && mangled[1] != 'R'))
		return NULL;

	/* A version or "@plt" is kept; the number that LLVM adds to a promoted local is not. */
	const char *tail = strchrnul(mangled, '@');
	const char *promotion = memmem(mangled, tail - mangled, ".llvm.", strlen(".llvm."));

	if (tail - mangled > MAX_MANGLED_LENGTH)
		return NULL;

	char *bare = xstrndup(mangled, (promotion ?: tail) - mangled);
	struct spelling spelling;
	const bool spelled = spell(bare, with_parameters ? DMGL_PARAMS | DMGL_ANSI : 0, &spelling);

	free(bare);
	return spelled ? xasprintf("%.*s%s", (int)spelling.length, spelling.text, tail) : NULL;
}
