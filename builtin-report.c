/* perf report: where a recording's samples fell. */
#include "builtin.h"
#include "ui/cli/hist_options.h"
#include "ui/cli/progress.h"
#include "ui/cli/read_options.h"
#include "ui/stdio/inspect/dump.h"
#include "ui/stdio/inspect/header.h"
#include "ui/stdio/inspect/stats.h"
#include "ui/stdio/inspect/tasks.h"
#include "ui/stdio/report/report.h"
#include "ui/tui/tui.h"
#include "util/hist/unresolved.h"

#define USAGE "[options] [part of a symbol]"
#define NO_HEADER_NOTE                                                                             \
	"# To display the perf.data header info, please use --header/--header-only options.\n#\n"

struct report {
	struct read_options read;
	struct hist_options hist;
	bool stdio, tui, browses;
	bool header, header_only, full_header;
	bool stats, tasks, mmaps, dump;
	const char *time_quantum;
};

static void report__deinit(struct report *report)
{
	read_options__deinit(&report->read);
	hist_options__deinit(&report->hist);
}

static void add_options(struct report *report, struct command *command)
{
	struct session_options *session = &report->read.session;
	const struct option_spec table[] = {
		OPT_FLAG(0, "stdio", &report->stdio, "print text, even on a terminal"),
		OPT_FLAG(0, "tui", &report->tui, "open the browser (the default on a terminal)"),
		OPT_HANDLER(0, "stdio-color", &command->color_handler, "when",
			    "the same as --color", .value = OPTION_VALUE_LOOSE, .hidden = true),
		OPT_FLAG('P', "full-paths", &report->read.session.full_paths,
			 "show the whole path of each object"),
		OPT_TEXT(0, "time-quantum", &report->time_quantum, "time",
			 "the step of the 'time' key (default 100ms)"),
		OPT_FLAG(0, "ns", &report->hist.style.columns.nanoseconds,
			 "show times in nanoseconds"),
		OPT_FLAG(0, "no-skip-empty", &report->hist.view.keep_empty,
			 "also show events that have no samples"),
		OPT_FLAG('T', "threads", &session->keeps_thread_counts,
			 "add each thread's counts, of 'record -s'"),
		OPT_TEXT('p', "parent", &session->rules.parent, "pattern",
			 "add a column for the nearest caller that matches"),
		OPT_FLAG('x', "exclude-other", &session->rules.excludes_other,
			 "only samples that have such a caller"),
		OPT_FLAG(0, "mem-mode", &session->weighs_accesses,
			 "weigh and sort memory accesses"),
		OPT_FLAG(0, "header", &report->header, "first say how the recording was made"),
		OPT_FLAG(0, "header-only", &report->header_only, "say only that"),
		OPT_FLAG('I', "show-info", &report->full_header, "add the topology to the header"),
		OPT_FLAG(0, "stats", &report->stats, "count the records of each type instead"),
		OPT_FLAG(0, "tasks", &report->tasks, "list the recorded tasks instead"),
		OPT_FLAG(0, "mmaps", &report->mmaps, "list the tasks and their mappings instead"),
		OPT_FLAG('D', "dump-raw-trace", &report->dump, "print every record instead"),
		OPT_FLAG(0, "disable-order", &report->read.session.reader.file_order,
			 "take records in the file's order, not by time"),
		OPT_END,
	};

	read_options__add_input(&report->read, command);
	hist_options__add(&report->hist, command);
	read_options__add_filters(&report->read, command);
	read_options__add_weights(&report->read, command);
	read_options__add_symbols(&report->read, command);
	read_options__add_switches(&report->read, command);
	options__add(&command->options, table);
}

static bool only_inspects(const struct report *report)
{
	return report->header_only || report->stats || report->tasks || report->dump;
}

static struct error *choose_interface(struct report *report, const struct command *command)
{
	struct table_style *style = &report->hist.style;
	const bool needs_text = only_inspects(report) || report->header ||
				style->columns.separator ||
				report->read.session.keeps_thread_counts;

	if (report->tui && needs_text)
		return error__usage("--tui cannot be used with the options that ask for text");
	TRY(tui__choose(command, report->stdio || needs_text, report->tui, &report->browses));
	if (!report->browses) {
		style->columns.filter = &report->read.filter;
		style->no_headings = command->log.quiet;
		style->columns.screen_width = command__screen(command).ws_col;
	}
	return NULL;
}

static struct error *parse_options(struct report *report, struct command *command, int argc,
				   char **argv)
{
	struct session_options *session = &report->read.session;

	add_options(report, command);
	TRY(command__parse(command, USAGE, &argc, &argv));
	if (argc > 1)
		return error__usage("unexpected argument '%s'", argv[1]);
	if (argc == 1 && text__ends_with(argv[0], ".data"))
		return error__hint(
			error__usage("'%s' would be taken for part of a symbol", argv[0]),
			"to read that recording, use '-i %s'", argv[0]);
	if (argc == 1)
		report->hist.view.symbol_part = argv[0];
	if (report->time_quantum) {
		TRY(error__wrap(text__to_duration(report->time_quantum, 1, &session->time_quantum),
				"option '--time-quantum'"));
		if (!session->time_quantum)
			return error__usage("option '--time-quantum': the step cannot be 0");
	}
	report->tasks |= report->mmaps;
	report->header |= report->full_header;
	if (report->stats + report->tasks + report->dump > 1)
		return error__usage("choose one of --stats, --tasks or --mmaps, and -D");

	report->read.takes_several = !only_inspects(report) && !report->header;
	TRY(choose_interface(report, command));
	if (report->browses)
		read_options__prefer_merge(&report->read, NULL);
	report->hist.style.columns.verbose = command->log.verbosity && !command->log.quiet;
	session->full_paths |= report->hist.style.columns.verbose;
	session->keep_exited_threads = report->tasks;
	session->no_frames = report->stats || report->tasks;
	session->reader.file_order |= report->stats;
	return NULL;
}

static void print_header(const struct report *report, struct command *command,
			 const struct session *session)
{
	command__start_pager(command);
	if (report->header || report->header_only)
		header__print(session->recording, report->full_header, &command->log,
			      &command->out);
	else if (!command->log.quiet && !report->stats && !report->tasks)
		output__text(&command->out, NO_HEADER_NOTE);
}

static struct error *inspect(const struct report *report, struct command *command,
			     struct session *session)
{
	print_header(report, command, session);
	if (report->stats)
		return stats__print(session, !report->hist.view.keep_empty, &command->out);
	if (report->tasks)
		return tasks__print(session, report->mmaps, &command->out);
	return report->dump ? dump__print(session, &command->out) : NULL;
}

/* A filter learns which names occur as a view is made. */
static struct error *warn(const struct report *report, const struct tally *tally,
			  const struct hist_view *view)
{
	struct session *session = tally->session;

	if (!tally->entries.count)
		log__warn(session->log, "%s has no samples%s", session->name,
			  session->totals.samples ? " that were asked for" : "");
	if (view)
		hist_view__warn_unmatched(view);
	if (hist_keys__show_symbols(&report->hist.view.keys) && !session->log->quiet)
		unresolved__warn(tally, report->hist.view.filter, session->log);
	return session__conclude(session);
}

/* In both, what came before any damage is still shown. */
static struct error *print(const struct report *report, struct command *command,
			   struct tally *tally, struct filter *filter)
{
	struct error *error = progress__read(tally, filter);

	tally__finish(tally);

	OWNED(hist_view) view = hist_view__new(tally, &report->hist.view);

	command__start_pager(command);
	error = error__first(error, warn(report, tally, view));
	weights__offer_merge(&tally->session->weights, tally->session->log);
	print_header(report, command, tally->session);
	if (tally->entries.count)
		report__print(view, &report->hist.style, &command->out);
	if (report->read.session.keeps_thread_counts && !tally->session->thread_counts.count)
		log__warn(&command->log,
			  "%s has no counts of threads: those are of children that end under "
			  "'record -s'",
			  tally->session->name);
	else if (report->read.session.keeps_thread_counts)
		report__print_thread_counts(tally->session, &command->out);
	return error;
}

static struct error *browse(const struct report *report, struct command *command,
			    struct tally *tally, struct filter *filter)
{
	OWNED(tui) tui = NULL;

	TRY(tui__new(command, &tui));

	struct error *error = tui__read(tui, tally, filter);

	if (error && !error->message)
		return error;
	tally__finish(tally);

	const bool filters = filter__has_conditions(filter) || filter__has_ranges(filter) ||
			     report->hist.view.symbol_part;
	struct hist_view *view = filters ? hist_view__new(tally, &report->hist.view) : NULL;

	error = error__first(error, warn(report, tally, view));
	hist_view__delete(view);
	if (!tally->entries.count)
		return error;
	if (error)
		log__warn(&command->log, "only part of the recording is shown: %s", error->message);
	return error__first(error, tui__browse(tui, tally, &report->hist, &report->read.filter));
}

static struct error *profile(struct report *report, struct command *command,
			     struct session *session)
{
	OWNED(filter) filter = NULL;
	CLEANUP(tally_options__deinit) struct tally_options counting = {};
	CLEANUP(tally__deinit) struct tally tally = {};

	TRY(filter__new(&report->read.filter, session, &filter));
	TRY(hist_options__resolve(&report->hist, session, filter, &counting));
	if (report->browses)
		tui__add_attributes(session->recording, &counting);
	else
		counting.grain = hist_options__grain(&report->hist, session, &counting);
	tally__init(&tally, session, &counting);
	return (report->browses ? browse : print)(report, command, &tally, filter);
}

struct error *cmd_report(struct command *command, int argc, char **argv)
{
	CLEANUP(report__deinit) struct report report = { .read.takes_several = true };
	OWNED(session) session = NULL;

	hist_options__init(&report.hist);
	TRY(parse_options(&report, command, argc, argv));
	TRY(read_options__open(&report.read, command, &session));
	if (only_inspects(&report))
		return inspect(&report, command, session);
	return profile(&report, command, session);
}
