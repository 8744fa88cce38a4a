/* The browser's keys. One table gives what they do, the help, the menu and the line of hints. */
#pragma once

#include "ui/tui/browser.h"

void bindings__handle(struct browser *browser, struct input input);

struct key_hint {
	const char *key, *word;
};

/* The keys that are worth naming now, the most needed first. Returns how many it gave. */
size_t bindings__hints(const struct browser *browser, struct key_hint *hints, size_t room);
