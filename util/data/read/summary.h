/* What a few small reads tell of a file, so that thousands can be sorted and chosen from. */
#pragma once

#include "util/data/wall_clock.h"

struct file_summary {
	bool is_recording; /* by its first bytes; otherwise all else is zero */
	bool is_ours, is_finished; /* neither is known of a pipe-mode stream */
	uint64_t first_time, last_time; /* of its samples; 0 if they are not known */
	struct wall_clock clock; /* of a finished one */
};

void file_summary__read(struct file_summary *summary, int fd);
void file_summary__deinit(struct file_summary *summary);
