#include "ui/cli/choice.h"

#include "util/base/output.h"
#include "util/base/text.h"

#include <strings.h>

struct error *choice__parse(const char *typed, const char *const *words, size_t count,
			    unsigned int *chosen)
{
	AUTO_FREE char *copy = xstrdup(typed);
	const char *word = text__trim(copy);
	SCRATCH(choices);

	for (size_t i = 0; i < count; i++) {
		if (!words[i])
			continue;
		if (strcasecmp(word, words[i]) == 0) {
			*chosen = i;
			return NULL;
		}
		if (choices.length)
			output__text(&choices, i + 1 < count ? ", " : " or ");
		output__text(&choices, words[i]);
	}
	return error__usage("'%s' is not %s", word, output__string(&choices));
}
