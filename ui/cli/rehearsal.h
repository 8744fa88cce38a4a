/*
 * Text that streams learns its warnings last, and they would lie at the far end of a pager. So if
 * the recording can be read twice, a quick first pass finds them, and they are shown on top.
 */
#pragma once

#include "ui/cli/command.h"

/* Embed one. A pass opens the recording itself; a rehearsal writes only to the log. */
struct streaming_job {
	struct error *(*pass)(struct streaming_job *job, struct command *command,
			      bool is_rehearsal);
};

MUST_CHECK struct error *streaming_job__run(struct streaming_job *job, struct command *command,
					    const char *recording);
