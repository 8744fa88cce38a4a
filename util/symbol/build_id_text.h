/* Build-ids as they are spelled in paths and on the command line. */
#pragma once

#include "util/data/build_id.h"

enum { BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_MAX_SIZE + 1 };

const char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
/* Takes two to forty hexadecimal digits, in pairs. */
bool build_id__parse(const char *text, struct build_id *id);
