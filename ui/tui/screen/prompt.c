#include "ui/tui/screen/prompt.h"

#include <limits.h>

void prompt__open(struct prompt *prompt, enum prompt_purpose purpose, const char *question,
		  const char *advice)
{
	*prompt = (struct prompt){ purpose, question, advice };
}

static void erase_character(struct prompt *prompt)
{
	while (prompt->length && (prompt->text[--prompt->length] & 0xc0) == 0x80)
		continue;
}

enum prompt_outcome prompt__handle(struct prompt *prompt, struct input input)
{
	if (input.code == INPUT_ENTER)
		return PROMPT_ACCEPTED;
	if (input.code == INPUT_ESCAPE)
		return PROMPT_CANCELLED;
	if (input.code == INPUT_BACKSPACE)
		erase_character(prompt);
	else if (input.code == INPUT_CONTROL('U'))
		prompt->length = 0;
	else if (input.code >= ' ' && input.code <= UCHAR_MAX && prompt->length + 1 < PROMPT_SIZE)
		prompt->text[prompt->length++] = (char)input.code;
	prompt->text[prompt->length] = '\0';
	return PROMPT_EDITING;
}
