/*
 * Reads command lines while their processes live: at an exec, and once a second for a process that
 * is sampled, since a server may rewrite its own. They travel on as records, in time order.
 */
#pragma once

#include "util/capture/tasks/task_filter.h"

/* Starts out zeroed. */
struct command_lines {
	struct id_map looked_at; /* the pids of this second */
	VECTOR(struct unread_exec) unread;
};

void command_lines__deinit(struct command_lines *lines);

/* Both take a record as it arrives. 'news' has the latest time of any. */
void command_lines__note_comm(struct command_lines *lines, const struct task_filter *filter,
			      const struct record *record);
void command_lines__note_sample(struct command_lines *lines, const struct task_filter *filter,
				const struct record *record, struct synthesis *news);
/* After each batch. An exec is reported before its arguments are there, so it may take several. */
void command_lines__collect(struct command_lines *lines, bool ends_round, struct synthesis *news);
/* Every second. */
void command_lines__tidy(struct command_lines *lines);
