/* The comment block of --header: where, when and how a recording was made. */
#pragma once

#include "util/base/log.h"
#include "util/data/recording.h"

/*
 * Prints the whole block, from the first "# ========" to the last "#". 'full' is -I: it adds the
 * topology. A section that is damaged is left out, with a warning.
 */
void header__print(const struct recording *recording, bool full, const struct log *log,
		   struct output *out);
