/* perf diff: how the profile changed from one recording to others. */
#include "builtin.h"
#include "ui/cli/hist_options.h"
#include "ui/cli/progress.h"
#include "ui/cli/read_options.h"
#include "ui/export/diff_json.h"
#include "ui/stdio/report/diff.h"
#include "util/data/read/listing.h"

#include <strings.h>

#define USAGE "[options] [baseline [recording...]]"

enum { MOST_RECORDINGS = 64, EXIT_SLOWER = 2 };

struct input {
	struct session *session;
	struct filter *filter;
	struct tally tally;
};

struct runs {
	struct option_handler handler;
	struct text_list paths;
};

struct diff {
	struct read_options read;
	struct hist_options hist;
	struct comparison_options comparison;
	struct diff_style style;
	struct option_handler method_handler;
	bool has_method, children, json;
	uint64_t order;
	struct runs base, new;
	char *names_of_runs[2];
	const char *limit_text;
	double limit;
	struct output verdicts;
	bool has_new_samples; /* among those that were judged */

	uint32_t count;
	const char *files[MOST_RECORDINGS];
	struct input inputs[MOST_RECORDINGS];
	struct hist_view *views[MOST_RECORDINGS];
	struct matcher matcher;
};

static void diff__deinit(struct diff *diff)
{
	matcher__deinit(&diff->matcher);
	text_list__deinit(&diff->base.paths);
	text_list__deinit(&diff->new.paths);
	free(diff->names_of_runs[0]);
	free(diff->names_of_runs[1]);
	output__deinit(&diff->verdicts);
	for (uint32_t i = 0; i < diff->count; i++) {
		hist_view__delete(diff->views[i]);
		tally__deinit(&diff->inputs[i].tally);
		filter__delete(diff->inputs[i].filter);
		session__delete(diff->inputs[i].session);
	}
	hist_options__deinit(&diff->hist);
	read_options__deinit(&diff->read);
}

static struct error *handle_method(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	static const char *const METHODS[] = {
		[COMPARE_DELTA_SIZE] = "delta-abs", [COMPARE_DELTA] = "delta",
		[COMPARE_RATIO] = "ratio",	    [COMPARE_WEIGHTED] = "wdiff",
		[COMPARE_ABSOLUTE] = "abs",
	};
	struct comparison_options *options =
		&CONTAINER_OF(handler, struct diff, method_handler)->comparison;
	CLEANUP(text_list__deinit) struct text_list words = {};

	text_list__split(&words, value, ":,");
	for (enum comparison_method method = 0; method < ARRAY_SIZE(METHODS); method++) {
		if (words.count != (method == COMPARE_WEIGHTED ? 3 : 1) ||
		    strcasecmp(words.items[0], METHODS[method]) != 0)
			continue;
		options->method = method;
		if (method != COMPARE_WEIGHTED)
			return NULL;
		TRY(text__to_i64(words.items[1], &options->baseline_weight));
		return text__to_i64(words.items[2], &options->weight);
	}
	return error__hint(error__usage("cannot compute '%s'", value),
			   "choose delta-abs, delta, ratio, abs or wdiff:WEIGHT,WEIGHT");
}

static struct error *handle_runs(struct option_handler *handler, const char *value,
				 bool negated __attribute__((unused)))
{
	return recordings__list(value, &CONTAINER_OF(handler, struct runs, handler)->paths);
}

static void add_options(struct diff *diff, struct command *command)
{
	struct filter_options *filter = &diff->read.filter;
	const struct option_spec table[] = {
		OPT_HANDLER('c', "compute", &diff->method_handler, "method",
			    "delta-abs (the default), delta, ratio, abs or wdiff:WEIGHT,WEIGHT",
			    .given = &diff->has_method),
		OPT_FLAG(0, "children", &diff->children,
			 "compare each function with all that it calls"),
		OPT_HANDLER(0, "base", &diff->base.handler, "files",
			    "several runs of the baseline, or their directory",
			    .takes_also = word__names_recordings),
		OPT_HANDLER(0, "new", &diff->new.handler, "files", "the runs to compare with those",
			    .takes_also = word__names_recordings),
		OPT_TEXT(
			0, "fail-above", &diff->limit_text, "percent",
			"exit with 2 if the total, or that of --focus, grew by more, beyond noise"),
		OPT_FLAG(0, "json", &diff->json, "print an object on a line for each row"),
		OPT_TEXT('s', "sort", &diff->hist.keys.sort, "keys",
			 "one row for each of these, as in report (default dso,symbol)"),
		OPT_UNSIGNED('o', "order", &diff->order, "n",
			     "order by the change in recording n (default 1); 0 is the baseline"),
		OPT_FLAG('b', "baseline-only", &diff->comparison.baseline_only,
			 "only rows that the baseline has"),
		OPT_FLAG('p', "period", &diff->style.periods, "add each recording's period"),
		OPT_FLAG('F', "formula", &diff->style.formulas, "add how each figure is computed"),
		OPT_TEXT('t', "field-separator", &diff->style.columns.separator, "text",
			 "put this between columns"),
		OPT_HANDLER(0, "percentage", &diff->hist.percentage_handler, "relative|absolute",
			    "shares of what passed the filters, or of everything (the default)"),
		OPT_FLAG('f', "force", &diff->read.session.reader.force,
			 "read recordings that belong to another user"),
		OPT_LIST('C', "comms", &filter->comms, "list", "only these commands"),
		OPT_TEXT(0, "time", &filter->time, "ranges",
			 "only this time, as in report; ':' or ';' separates the recordings' "
			 "ranges"),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_jobs(&diff->read, command);
	read_options__add_filters(&diff->read, command);
	read_options__add_weights(&diff->read, command);
	read_options__add_symbols(&diff->read, command);
}

static struct error *take_runs(struct diff *diff, int words)
{
	const struct text_list *sides[] = { &diff->base.paths, &diff->new.paths };

	if (words || !sides[0]->count || !sides[1]->count)
		return error__usage("--base and --new go together, and name all the recordings");
	if (sides[0]->count + sides[1]->count > MOST_RECORDINGS)
		return error__usage("at most %d recordings can be compared", MOST_RECORDINGS);
	if (diff->order > 1)
		return error__usage("with --base and --new, --order is 0 or 1");
	diff->count = 0;
	for (size_t side = 0; side < ARRAY_SIZE(sides); side++) {
		vector__for_each (path, sides[side])
			diff->files[diff->count++] = *path;
		diff->names_of_runs[side] = sides[side]->count == 1
						    ? xstrdup(sides[side]->items[0])
						    : xasprintf("%zu %s runs", sides[side]->count,
								side ? "new" : "base");
	}
	diff->comparison.base_runs = sides[0]->count;
	diff->comparison.method = diff->has_method ? diff->comparison.method : COMPARE_ABSOLUTE;
	diff->style.files = (const char *const *)diff->names_of_runs;
	return NULL;
}

static struct error *parse_limit(struct diff *diff)
{
	AUTO_FREE char *copy = xstrdup(diff->limit_text);
	char *number = text__trim(copy);

	if (text__ends_with(number, "%"))
		number[strlen(number) - 1] = '\0';
	TRY(error__wrap(text__to_double(number, &diff->limit), "option '--fail-above'"));
	return diff->limit >= 0 ? NULL
				: error__usage("--fail-above takes a percentage of 0 or more");
}

static struct error *parse_options(struct diff *diff, struct command *command, int argc,
				   char **argv)
{
	add_options(diff, command);
	TRY(command__parse(command, USAGE, &argc, &argv));
	if (argc > MOST_RECORDINGS)
		return error__usage("at most %d recordings can be compared", MOST_RECORDINGS);
	diff->count = MAX(argc, 2);
	diff->files[0] = "perf.data.old";
	diff->files[1] = "perf.data";
	/* One name alone is compared with perf.data.old. */
	memcpy(diff->files + (argc == 1), argv, argc * sizeof(*argv));
	diff->style.files = diff->files;
	if (diff->base.paths.count || diff->new.paths.count)
		TRY(take_runs(diff, argc));
	if (diff->limit_text)
		TRY(parse_limit(diff));
	if (diff->json &&
	    (diff->style.periods || diff->style.formulas || diff->style.columns.separator))
		return error__usage("-p, -F and -t do not apply to --json");
	if (diff->order >= diff->count)
		return error__usage("--order must be below %u, the number of recordings",
				    diff->count);
	diff->comparison.order = diff->order;
	diff->style.list_files = command->log.verbosity;
	diff->style.no_headings = command->log.quiet;
	diff->style.columns.no_addresses = true;
	diff->style.columns.filter = &diff->read.filter;
	return NULL;
}

/* Times of day have colons of their own, so semicolons separate those. */
static char separator_of(const char *ranges, uint32_t recordings)
{
	uint32_t colons = 0;

	for (const char *at = ranges; (at = strchr(at, ':')); at++)
		colons++;
	return strchr(ranges, ';') || colons >= recordings ? ';' : ':';
}

/* A recording's own part of --time, to be freed; NULL for all of its time. */
static char *time_range_of(const char *ranges, uint32_t index, uint32_t recordings)
{
	const char separator = separator_of(ranges ?: "", recordings);

	if (!ranges || !strchr(ranges, separator))
		return ranges ? xstrdup(ranges) : NULL;
	for (; index > 0; index--) {
		ranges = strchrnul(ranges, separator);
		ranges += *ranges == separator;
	}

	const size_t length = strchrnul(ranges, separator) - ranges;

	return length ? xstrndup(ranges, length) : NULL;
}

static struct error *choose_keys(struct diff *diff, struct session *session, struct hist_keys *keys)
{
	const char *sort = diff->hist.keys.sort ?: "dso,symbol";
	const char *more = text__after(sort, "+");
	AUTO_FREE char *all = xasprintf("%s%s", more ? "dso,symbol," : "", more ?: sort);

	TRY(hist_keys__parse(keys, &(struct hist_keys_request){ all, .fields = all }, session));
	if (keys->distinct.count != keys->columns.count)
		return error__hint(
			error__usage("'%s' holds a figure that rows cannot be matched by", sort),
			"-c and -o choose the order, and -p adds periods");
	return NULL;
}

static struct error *read_input(struct diff *diff, struct command *command, uint32_t index)
{
	struct input *input = &diff->inputs[index];
	struct hist_view_options view = { .grouping = HIST_GROUP_NONE,
					  .children = diff->children,
					  .relative = diff->hist.view.relative };
	struct read_options own = diff->read;
	const uint32_t base_runs = diff->comparison.base_runs;
	AUTO_FREE char *time = base_runs ? time_range_of(own.filter.time, index >= base_runs, 2)
					 : time_range_of(own.filter.time, index, diff->count);
	CLEANUP(tally_options__deinit) struct tally_options counting = { .stacks = diff->children };

	own.filter.time = time;
	own.session.reader.path = diff->files[index];
	TRY(read_options__open(&own, command, &input->session));
	TRY(error__wrap(filter__new(&own.filter, input->session, &input->filter), "'%s'",
			diff->files[index]));
	TRY(error__wrap(choose_keys(diff, input->session, &view.keys), "'%s'", diff->files[index]));
	if (diff->children && !recording__has_stacks(input->session->recording))
		return error__hint(
			error__new("'%s' has no stacks for --children", diff->files[index]),
			"record with -g, or with --call-graph unwind");
	hist_keys__add_to_tally(&view.keys, &counting);
	tally_options__add_filter(&counting, input->filter);
	tally__init(&input->tally, input->session, &counting);
	TRY(progress__read(&input->tally, input->filter));
	view.filter = input->filter;
	diff->views[index] = hist_view__new(&input->tally, &view);
	matcher__add_side(&diff->matcher, &input->tally);
	return NULL;
}

/* A name that only some of the recordings have is a difference, and no mistake. */
static struct error *warn(struct diff *diff, const struct log *log)
{
	for (uint32_t i = 1; i < diff->count; i++)
		filter__take_matches(diff->inputs[0].filter, diff->inputs[i].filter);
	for (uint32_t i = 0; i < diff->count; i++) {
		const struct input *input = &diff->inputs[i];

		if (!input->tally.entries.count && diff->limit_text)
			return error__new("'%s' has no samples to judge", diff->files[i]);
		if (!input->tally.entries.count)
			log__warn(log, "'%s' has no samples to compare", diff->files[i]);
		filter__warn_unmatched(input->filter);
		TRY(session__conclude(input->session));
	}
	weights__offer_merge(&diff->inputs[0].session->weights, diff->inputs[0].session->log);
	return NULL;
}

static bool has_samples(const struct comparison *comparison, const struct compared_row *row,
			uint32_t first_side)
{
	for (uint32_t side = first_side; side < comparison->sides.count; side++) {
		if (row->sides[side].amount.samples)
			return true;
	}
	return false;
}

static struct error *print_comparisons(struct diff *diff, struct command *command)
{
	bool has_common_event = false, is_first = true;

	vector__for_each (baseline, &diff->views[0]->hists) {
		CLEANUP(comparison__deinit) struct comparison comparison;
		const struct hist_member *event = &baseline->members.items[0];

		if (!comparison__init(&comparison, baseline, diff->views, &diff->matcher,
				      &diff->comparison)) {
			if (event->samples)
				log__warn(&command->log, "%s the event '%s'",
					  diff->comparison.base_runs ? "not every run has"
								     : "only the baseline has",
					  session__event_name(diff->inputs[0].session, event->event)
						  ->raw);
			continue;
		}
		has_common_event |= !recorded_event__is_dummy(event->event);
		if (!has_samples(&comparison, comparison.total, 0))
			continue;
		diff->has_new_samples |= has_samples(&comparison, comparison.shown, 1);
		if (diff->limit_text && has_samples(&comparison, comparison.shown, 0) &&
		    diff__judge(&comparison, &diff->style, diff->limit, &diff->verdicts))
			command->exit_status = EXIT_SLOWER;
		output__text(&command->out, is_first || diff->json ? "" : "\n");
		if (diff->json)
			diff_json__print(&comparison, diff->style.files, &command->out);
		else
			diff__print(&comparison, &diff->style, &command->out);
		is_first = false;
	}
	if (!has_common_event)
		return error__hint(error__new("the recordings have no event in common"),
				   "'perf evlist -i FILE' lists a recording's events");
	return NULL;
}

struct error *cmd_diff(struct command *command, int argc, char **argv)
{
	CLEANUP(diff__deinit)
	struct diff diff = { .method_handler = { handle_method },
			     .order = 1,
			     .base.handler = { handle_runs },
			     .new.handler = { handle_runs },
			     .verdicts = OUTPUT_MEMORY };

	hist_options__init(&diff.hist);
	TRY(parse_options(&diff, command, argc, argv));
	for (uint32_t i = 0; i < diff.count; i++)
		TRY(read_input(&diff, command, i));
	if (!diff.limit_text)
		command__start_pager(command);
	TRY(warn(&diff, &command->log));
	TRY(print_comparisons(&diff, command));
	if (!diff.limit_text)
		return NULL;
	if (!diff.verdicts.length)
		return error__new("no sample passes the filters, so there is nothing to judge");
	if (!diff.has_new_samples)
		return error__hint(error__new("only samples of the baseline pass the filters"),
				   "if a function has a new name, join both with '|'");
	TRY(output__flush(&command->out));
	if (command->exit_status || !command->log.quiet)
		fputs(output__string(&diff.verdicts), command->log.stream);
	return NULL;
}
