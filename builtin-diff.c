/* perf diff: how the profile changed from one recording to others. */
#include "builtin.h"
#include "ui/cli/hist_options.h"
#include "ui/cli/progress.h"
#include "ui/cli/read_options.h"
#include "ui/stdio/report/diff.h"

#include <strings.h>

#define USAGE "[options] [baseline [recording...]]"

enum { MOST_RECORDINGS = 16 };

struct input {
	struct session *session;
	struct filter *filter;
	struct tally tally;
};

struct diff {
	struct read_options read;
	struct hist_options hist;
	struct comparison_options comparison;
	struct diff_style style;
	struct option_handler method_handler;
	uint64_t order;

	uint32_t count;
	const char *files[MOST_RECORDINGS];
	struct input inputs[MOST_RECORDINGS];
	struct hist_view *views[MOST_RECORDINGS];
	struct matcher matcher;
};

static void diff__deinit(struct diff *diff)
{
	matcher__deinit(&diff->matcher);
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

static void add_options(struct diff *diff, struct command *command)
{
	struct filter_options *filter = &diff->read.filter;
	const struct option_spec table[] = {
		OPT_HANDLER('c', "compute", &diff->method_handler, "method",
			    "delta-abs (the default), delta, ratio, abs or wdiff:WEIGHT,WEIGHT"),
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
	if (diff->order >= diff->count)
		return error__usage("--order must be below %u, the number of recordings",
				    diff->count);
	diff->comparison.order = diff->order;
	diff->style.files = diff->files;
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
					  .relative = diff->hist.view.relative };
	struct read_options own = diff->read;
	AUTO_FREE char *time = time_range_of(own.filter.time, index, diff->count);
	CLEANUP(tally_options__deinit) struct tally_options counting = {};

	own.filter.time = time;
	own.session.reader.path = diff->files[index];
	TRY(read_options__open(&own, command, &input->session));
	TRY(error__wrap(filter__new(&own.filter, input->session, &input->filter), "'%s'",
			diff->files[index]));
	TRY(error__wrap(choose_keys(diff, input->session, &view.keys), "'%s'", diff->files[index]));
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

		if (!input->tally.entries.count)
			log__warn(log, "'%s' has no samples to compare", diff->files[i]);
		filter__warn_unmatched(input->filter);
		TRY(session__conclude(input->session));
	}
	weights__offer_merge(&diff->inputs[0].session->weights, diff->inputs[0].session->log);
	return NULL;
}

static bool has_samples(const struct comparison *comparison)
{
	for (uint32_t side = 0; side < comparison->sides.count; side++) {
		if (comparison__total(comparison, side).samples)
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
				log__warn(&command->log, "only the baseline has the event '%s'",
					  session__event_name(diff->inputs[0].session, event->event)
						  ->raw);
			continue;
		}
		has_common_event |= !recorded_event__is_dummy(event->event);
		if (!has_samples(&comparison))
			continue;
		output__text(&command->out, is_first ? "" : "\n");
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
	struct diff diff = { .method_handler = { handle_method }, .order = 1 };

	hist_options__init(&diff.hist);
	TRY(parse_options(&diff, command, argc, argv));
	for (uint32_t i = 0; i < diff.count; i++)
		TRY(read_input(&diff, command, i));
	command__start_pager(command);
	TRY(warn(&diff, &command->log));
	return print_comparisons(&diff, command);
}
