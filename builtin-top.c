/* perf top: where samples are falling now. */
#include "builtin.h"
#include "ui/cli/read_options.h"
#include "ui/cli/record_options.h"
#include "ui/stdio/report/top.h"
#include "ui/tui/tui.h"
#include "util/hist/unresolved.h"
#include "util/system/permissions.h"
#include "util/system/users.h"

#include <ctype.h>
#include <errno.h>

#define DEFAULT_DELAY (2 * NSEC_PER_SEC)
#define FIRST_DELAY (400 * NSEC_PER_MSEC)
#define DEFAULT_SORT "dso,symbol"

struct top {
	struct record_options record;
	struct read_options read;
	struct hist_options hist;
	struct live_controls controls;
	struct option_handler call_graph_handler;
	const char *delay;
	uint64_t iterations;
	bool stdio, tui;
	bool uses_browser;
};

static void top__deinit(struct top *top)
{
	record_options__deinit(&top->record);
	read_options__deinit(&top->read);
	hist_options__deinit(&top->hist);
}

/* How to record stacks, as for record; then, or alone, how to show them, as for report. */
static struct error *handle_call_graph(struct option_handler *handler, const char *value,
				       bool negated)
{
	struct top *top = CONTAINER_OF(handler, struct top, call_graph_handler);
	struct call_graph *recording = &top->record.settings.sampling.call_graph;
	struct option_handler *showing = &top->hist.call_graph_handler;
	const char *text = negated ? "no" : value, *style = text + strcspn(text, ",");

	if (isdigit((unsigned char)style[strspn(style, ", ")]))
		style += 1 + strcspn(style + 1, ",");

	AUTO_FREE char *mode = xstrndup(text, style - text);
	OWNED(error) no_mode = call_graph__parse(recording, mode);

	if (!no_mode)
		return showing->handle(showing, style, false);

	OWNED(error) no_style = showing->handle(showing, text, false);

	*recording = (struct call_graph){ CALL_GRAPH_FRAME_POINTERS };
	return no_style ? STEAL(no_mode) : NULL;
}

static void add_options(struct top *top, struct command *command)
{
	struct sampling_settings *sampling = &top->record.settings.sampling;
	struct filter_options *filter = &top->read.filter;
	const struct option_spec table[] = {
		OPT_TEXT('d', "delay", &top->delay, "seconds",
			 "the time between refreshes (default 2)"),
		OPT_UNSIGNED('E', "entries", &top->hist.style.max_rows, "n",
			     "show at most this many rows"),
		OPT_FLAG('z', "zero", &top->controls.zeroes,
			 "forget old samples at each refresh, rather than let them decay"),
		OPT_FLAG('K', "hide_kernel_symbols", &top->hist.view.hide_kernel,
			 "hide the kernel's rows"),
		OPT_FLAG('U', "hide_user_symbols", &top->hist.view.hide_user,
			 "hide the rows of user space"),
		OPT_FLAG(0, "stdio", &top->stdio, "print text, even on a terminal"),
		OPT_FLAG(0, "tui", &top->tui, "open the browser (the default on a terminal)"),
		OPT_UNSIGNED(0, "iterations", &top->iterations, "n",
			     "print this many refreshes as text, then exit", .least = 1),
		OPT_LIST(0, "comms", &filter->comms, "list", "only these commands"),
		OPT_LIST(0, "dsos", &filter->dsos, "list", "only samples in these objects"),
		OPT_LIST(0, "symbols", &filter->symbols, "list", "only samples in these functions"),
		OPT_HANDLER(
			0, "call-graph", &top->call_graph_handler, "mode[,size][,style]",
			"stacks by fp, dwarf, unwind or lbr, shown in a style of 'perf report -g'",
			.negatable = true),
		OPT_IMPLIED(0, "no-bpf-event", NULL, "accepted: BPF programs are only ever named"),
		OPT_FLAG('i', "no-inherit", &sampling->no_inherit,
			 "with -p or -t, leave out the tasks that they start"),
		OPT_END,
	};

	top->call_graph_handler.handle = handle_call_graph;
	options__add(&command->options, table);
	record_options__add_basic(&top->record, command);
	hist_options__add(&top->hist, command);
	read_options__add_merge(&top->read, command);
	read_options__add_symbols(&top->read, command);
}

static struct error *parse_options(struct top *top, struct command *command, int argc, char **argv)
{
	add_options(top, command);
	TRY(command__parse_all(command, "[options]", argc, argv));
	if (top->delay)
		TRY(error__wrap(live_controls__set_delay(&top->controls, top->delay),
				"option '--delay'"));
	top->hist.view.keep_empty = true; /* so that a group's columns stay in their places */
	top->hist.style.columns.verbose = command->log.verbosity > 0;
	top->read.session.stacks.inlines = !top->read.no_inline;
	TRY(tui__choose(command, top->stdio || top->iterations, top->tui, &top->uses_browser));
	top->hist.keys.show_cpus = top->uses_browser;
	top->hist.keys.default_sort = top->uses_browser && top->record.target.target.users.count
					      ? "tgid," DEFAULT_SORT
					      : DEFAULT_SORT;
	return NULL;
}

/* The keys switch on what they need. The browser may be asked for any key, and to zoom. */
static void choose_what_to_sample(struct top *top)
{
	struct sampling_settings *sampling = &top->record.settings.sampling;
	const struct hist_options *hist = &top->hist;
	struct permissions permissions;

	permissions__read(&permissions);
	top->record.owners = !top->uses_browser	   ? OWNERS_IF_ASKED
			     : permissions.perfmon ? OWNERS_ALWAYS
						   : OWNERS_OF_SHARED_TARGETS;
	sampling->sample_uid |= hist_options__mention(hist, ATTRIBUTE_USER) ||
				hist_options__mention(hist, ATTRIBUTE_UID);
	sampling->all_cgroups |= hist_options__mention(hist, ATTRIBUTE_CGROUP) ||
				 hist_options__mention(hist, ATTRIBUTE_CONTAINER);
	sampling->command_lines = hist_options__mention(hist, ATTRIBUTE_CMDLINE);
	if (top->uses_browser && !sampling->command_lines) {
		sampling->command_lines = true;
		sampling->unasked |= TOPIC_COMMAND_LINES;
	}
	if (top->uses_browser || hist_options__mention(hist, ATTRIBUTE_CPU))
		sampling->sample_bits |= PERF_SAMPLE_CPU;
}

static struct error *show(struct top *top, struct command *command, struct tui *tui,
			  struct live_stream *stream)
{
	struct session *session = live_stream__session(stream);
	OWNED(filter) filter = NULL;
	CLEANUP(tally_options__deinit) struct tally_options counting = {};
	CLEANUP(live_profile__deinit) struct live_profile profile = {};

	TRY(filter__new(&top->read.filter, session, &filter));
	TRY(hist_options__resolve(&top->hist, session, filter, &counting));
	if (tui)
		tui__add_attributes(session->recording, &counting);
	else
		weights__offer_merge(&session->weights, session->log);
	live_profile__init(&profile, stream, &top->record.target.target, &counting, top->controls);
	if (tui) {
		profile.first_delay = FIRST_DELAY;
		TRY(tui__watch(tui, &profile, &top->hist, &top->read.filter));
	} else {
		TRY(top__print(&profile, &top->hist, top->iterations, command));
	}
	TRY(live_stream__stop(stream));

	OWNED(hist_view) last = hist_view__new(&profile.shown, &top->hist.view);

	if (profile.shown.entries.count)
		hist_view__warn_unmatched(last);
	if (hist_keys__show_symbols(&top->hist.view.keys) && !tui)
		unresolved__warn(&profile.shown, filter, &command->log);
	session->caveats.count = 0; /* the recorder has told of them itself */
	return session__conclude(session);
}

/* To one who was refused the whole machine. */
static struct error *offer_own_processes(struct error *error, const struct target *target)
{
	struct permissions permissions;

	permissions__read(&permissions);
	if (!error || error->code != EACCES || !error->hint || target->kind != TARGET_CPUS ||
	    target->cgroups.count || permissions.is_root)
		return error;

	AUTO_FREE char *name = users__describe(&(struct u32_vector){ &(uint32_t){ getuid() }, 1 });
	AUTO_FREE char *remedy = STEAL(error->hint);

	return error__hint(
		error, "'perf top -u %s' shows your own processes%s; for all of them, %s", name,
		permissions.paranoid > 2 ? " after 'sudo sysctl kernel.perf_event_paranoid=2'" : "",
		remedy);
}

struct error *cmd_top(struct command *command, int argc, char **argv)
{
	CLEANUP(top__deinit) struct top top = { .controls.delay = DEFAULT_DELAY };
	OWNED(tui) tui = NULL;
	OWNED(live_stream) stream = NULL;
	const struct recorder_job job = {
		.settings = &top.record.settings,
		.evlist = &top.record.target.evlist,
		.target = &top.record.target.target,
		.log = &command->log,
	};

	hist_options__init(&top.hist);
	TRY(parse_options(&top, command, argc, argv));
	choose_what_to_sample(&top);
	if (top.uses_browser) {
		read_options__prefer_merge(&top.read, NULL);
		TRY(tui__new(command, &tui));
	}
	TRY(record_options__resolve(&top.record, command, false));
	TRY(offer_own_processes(live_stream__open(&job, &top.read.session, &stream), job.target));
	return show(&top, command, tui, stream);
}
