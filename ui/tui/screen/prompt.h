/* One line of text that the user is typing. A zeroed prompt is closed. */
#pragma once

#include "ui/tui/screen/input.h"

#include <stddef.h>

enum { PROMPT_SIZE = 256 };

enum prompt_purpose { PROMPT_CLOSED, PROMPT_SEARCH, PROMPT_FIND, PROMPT_SORT, PROMPT_DELAY };

struct prompt {
	enum prompt_purpose purpose;
	const char *question;
	const char *advice; /* shown below it */
	char text[PROMPT_SIZE];
	size_t length;
};

enum prompt_outcome { PROMPT_EDITING, PROMPT_ACCEPTED, PROMPT_CANCELLED };

void prompt__open(struct prompt *prompt, enum prompt_purpose purpose, const char *question,
		  const char *advice);
/* Leaves it to the caller to close the prompt. */
enum prompt_outcome prompt__handle(struct prompt *prompt, struct input input);
