#include "util/symbol/spellings.h"

#include "util/symbol/demangle.h"

#include <inttypes.h>

enum { MOST_STEMS = 16 };

static void add_stems(const char *name, const char *marks, struct text_list *spellings)
{
	const size_t limit = spellings->count + MOST_STEMS;

	for (const char *at = name; *at && spellings->count < limit;) {
		at += 1 + strcspn(at + 1, marks);
		if (*at && (*at != ' ' || text__after(at, " [clone")))
			vector__push(spellings, xstrndup(name, at - name));
	}
	vector__push(spellings, xstrdup(name));
}

void symbol__spellings(const struct symbol *symbol, const struct name *shown,
		       struct text_list *spellings)
{
	AUTO_FREE char *bare = demangle(symbol->mangled, false);

	if (!*symbol->mangled)
		vector__push(spellings, xasprintf("%#" PRIx64, symbol->start));
	add_stems(shown->raw, "([@. ", spellings);
	vector__push(spellings, xstrdup(symbol->mangled));
	if (bare)
		add_stems(bare, text__ends_with(bare, ">") ? "<" : "", spellings);
}
