/* The words around a flame graph. None of them is escaped. */
#pragma once

#include "ui/page/flame.h"

#define CAPTION_SEPARATOR " \u00b7 "

/* 'subject' is the path of the recording, or of the program that was run. To be freed. */
char *flame_caption__title(const char *subject, const char *baseline);

/* Where and for how long a session that was read was recorded, and what it lacks. */
void flame_caption__describe(const struct session *session, struct output *out);

/* "total cpu-clock: 1.00 s before, 1.50 s after (+50.0%)" */
void flame_caption__compare(const struct flame *flame, uint32_t event, struct output *out);
