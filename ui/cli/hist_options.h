/* The options that report and top share: which view of the samples to show, and how. */
#pragma once

#include "ui/cli/command.h"
#include "ui/stdio/report/hist_table.h"

struct hist_options {
	struct hist_keys_request keys;
	struct hist_view_options view; /* complete after hist_options__resolve() */
	struct table_style style; /* the same */
	bool children_given, order_given, call_graph_given;
	bool inverted, wants_branches_in_graph;
	bool group, group_given;
	bool branch_stack, branch_stack_given;
	uint64_t sort_member;
	struct option_handler call_graph_handler, limit_handler, percentage_handler, widths_handler;
};

void hist_options__init(struct hist_options *options);
void hist_options__deinit(struct hist_options *options);

/*
 * -s, -F, -n, -t, -w, -g, -G, -H, -U, -b, --children, --percent-limit, --percentage, --group and
 * the like. Add the command's own table first: an earlier option keeps its letter and its name.
 */
void hist_options__add(struct hist_options *options, struct command *command);

/* Whether --sort or --fields names an attribute; can be asked before there is a session. */
bool hist_options__mention(const struct hist_options *options, enum attribute_id id);

/*
 * Settles the defaults that depend on the recording, and adds what the view needs to 'tally'.
 * 'filter' may be NULL. To re-sort, change options->keys and call hist_keys__parse() on view.keys.
 */
MUST_CHECK struct error *hist_options__resolve(struct hist_options *options,
					       struct session *session, struct filter *filter,
					       struct tally_options *tally);
/* After that: the least that a text table needs to know of frames. */
enum frame_grain hist_options__grain(const struct hist_options *options,
				     const struct session *session,
				     const struct tally_options *tally);
