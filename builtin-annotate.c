/* perf annotate: which instructions a function's samples fell on. */
#include "builtin.h"
#include "ui/cli/choice.h"
#include "ui/cli/progress.h"
#include "ui/cli/read_options.h"
#include "ui/stdio/annotate/annotate_profile.h"
#include "util/hist/unresolved.h"

#define USAGE "[options] [function]"

struct annotate {
	struct read_options read;
	struct annotate_request request;
	struct source_text sources;
	const char *percent_type, *syntax;
	char *symbol;
	bool no_source, group, group_given;
};

static void annotate__deinit(struct annotate *annotate)
{
	read_options__deinit(&annotate->read);
	source_text__deinit(&annotate->sources);
	free(annotate->symbol);
}

static void add_upstream_options(struct command *command)
{
	static const struct option_spec table[] = {
		OPT_IMPLIED(0, "stdio", NULL, "print text, as is always done"),
		OPT_IMPLIED(0, "skip-missing", NULL,
			    "go on past functions whose code is missing, as is always done"),
		OPT_END,
	};

	options__add(&command->options, table);
}

static void add_options(struct annotate *annotate, struct command *command)
{
	struct annotate_request *request = &annotate->request;
	const struct option_spec table[] = {
		OPT_TEXT('s', "symbol", &request->symbol, "function",
			 "only this function; its argument list may be left out"),
		OPT_REAL(0, "percent-limit", &request->percent_limit, "percent",
			 "leave out functions with a smaller share of the profile"),
		OPT_TEXT(0, "percent-type", &annotate->percent_type, "type",
			 "local-period (the default), local-hits, global-period or global-hits"),
		OPT_FLAG('n', "show-nr-samples", &request->style.show_samples,
			 "show numbers of samples instead of shares"),
		OPT_FLAG(0, "show-total-period", &request->style.show_period,
			 "show periods instead of shares"),
		OPT_FLAG(0, "group", &annotate->group, "show events side by side",
			 .given = &annotate->group_given),
		OPT_FLAG('l', "print-line", &request->style.summary,
			 "first list each function's hottest lines of source"),
		OPT_FLAG('P', "full-paths", &request->style.full_paths,
			 "show the whole paths of objects and sources"),
		OPT_FLAG(0, "no-source", &annotate->no_source, "leave out the lines of source"),
		OPT_TEXT(0, "prefix", &annotate->sources.prefix, "directory",
			 "look for sources under this directory"),
		OPT_UNSIGNED(0, "prefix-strip", &annotate->sources.prefix_strip, "n",
			     "with --prefix, first take n directories off each source's path"),
		OPT_FLAG(0, "asm-raw", &request->style.raw_bytes, "show each instruction's bytes"),
		OPT_TEXT('M', "disassembler-style", &annotate->syntax, "syntax",
			 "for x86: att (the default) or intel"),
		OPT_HANDLER(0, "stdio-color", &command->color_handler, "when",
			    "the same as --color", .value = OPTION_VALUE_LOOSE, .hidden = true),
		OPT_END,
	};

	read_options__add_input(&annotate->read, command);
	options__add(&command->options, table);
	read_options__add_filters(&annotate->read, command);
	read_options__add_merge(&annotate->read, command);
	read_options__add_symbols(&annotate->read, command);
	add_upstream_options(command);
}

static struct error *settle_request(struct annotate *annotate)
{
	static const char *const bases[] = { "local-period", "local-hits", "global-period",
					     "global-hits" };
	static const char *const syntaxes[] = { "att", "intel" };
	struct annotate_request *request = &annotate->request;
	unsigned int basis = 0, syntax = 0;

	if (annotate->percent_type)
		TRY(error__wrap(
			choice__parse(annotate->percent_type, bases, ARRAY_SIZE(bases), &basis),
			"option '--percent-type'"));
	if (annotate->syntax)
		TRY(error__wrap(
			choice__parse(annotate->syntax, syntaxes, ARRAY_SIZE(syntaxes), &syntax),
			"option '--disassembler-style'"));
	if (request->style.show_samples && request->style.show_period)
		return error__usage("choose one of --show-nr-samples and --show-total-period");
	if (annotate->sources.prefix_strip && !annotate->sources.prefix)
		return error__usage("option '--prefix-strip' needs '--prefix'");
	if (request->symbol) {
		annotate->symbol = xstrdup(request->symbol);
		request->symbol = text__trim(annotate->symbol);
	}
	request->style.basis =
		(struct annotation_basis){ .global = basis / 2, .samples = basis % 2 };
	request->options = (struct annotation_options){
		.sources = annotate->no_source ? NULL : &annotate->sources,
		.locations = request->style.summary,
		.intel_syntax = syntax,
		.full_paths = request->style.full_paths,
	};
	return NULL;
}

static struct error *parse_options(struct annotate *annotate, struct command *command, int argc,
				   char **argv)
{
	add_options(annotate, command);
	TRY(command__parse(command, USAGE, &argc, &argv));
	if (argc > !annotate->request.symbol)
		return error__usage("unexpected argument '%s'", argv[argc - 1]);
	if (argc == 1)
		annotate->request.symbol = argv[0];
	return settle_request(annotate);
}

static struct error *print_profile(struct annotate *annotate, struct command *command,
				   const struct hist_view *view)
{
	if (!view->session->totals.samples)
		return error__new("%s has no samples", view->session->name);

	struct error *error = annotate_profile__print(view, &annotate->request, &command->out);

	source_text__warn(&annotate->sources, &command->log);
	if (error && annotate->request.symbol)
		unresolved__warn(view->tally, view->options.filter, &command->log);
	return error;
}

static struct error *profile(struct annotate *annotate, struct command *command,
			     struct session *session)
{
	const struct hist_keys_request keys = { .sort = "dso,symbol" };
	struct hist_view_options view = { 0 };
	OWNED(filter) filter = NULL;
	CLEANUP(tally_options__deinit) struct tally_options counting = { 0 };
	CLEANUP(tally__deinit) struct tally tally = { 0 };

	TRY(filter__new(&annotate->read.filter, session, &filter));
	TRY(hist_keys__parse(&view.keys, &keys, session));
	view.filter = filter;
	if (annotate->group_given)
		view.grouping = annotate->group ? HIST_GROUP_ALL : HIST_GROUP_NONE;
	tally_options__add_filter(&counting, filter);
	tally__init(&tally, session, &counting);

	/* What came before any damage is still shown. */
	struct error *error = progress__read(&tally, filter);
	OWNED(hist_view) functions = hist_view__new(&tally, &view);

	command__start_pager(command);
	hist_view__warn_unmatched(functions);
	if (!annotate->request.symbol)
		unresolved__warn(&tally, filter, &command->log);
	weights__offer_merge(&session->weights, session->log);
	error = error__first(error, session__conclude(session));
	return error__first(error, print_profile(annotate, command, functions));
}

struct error *cmd_annotate(struct command *command, int argc, char **argv)
{
	CLEANUP(annotate__deinit) struct annotate annotate = { .read.takes_several = true };
	OWNED(session) session = NULL;

	TRY(parse_options(&annotate, command, argc, argv));
	TRY(read_options__open(&annotate.read, command, &session));
	return profile(&annotate, command, session);
}
