/* The options of "perf script" and the loop that prints, shared with "perf sched script". */
#pragma once

#include "ui/cli/read_options.h"
#include "ui/cli/rehearsal.h"
#include "ui/stdio/script/script_text.h"

/* Starts out zeroed. */
struct script_options {
	struct read_options read;
	struct script_fields fields;
	struct option_handler fields_handler;
	struct streaming_job job;
	struct script_style style;
	bool relative_time, delta_time;
	bool json;
	bool header, header_only, full_header, dump;
	bool show_tasks, show_mappings, show_switches, show_losses, show_cgroups, show_namespaces;
};

void script_options__deinit(struct script_options *options);
void script_options__add(struct script_options *options, struct command *command);

MUST_CHECK struct error *script_options__run(struct script_options *options,
					     struct command *command);
