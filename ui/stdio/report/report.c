#include "ui/stdio/report/report.h"

#include <inttypes.h>

static void print_constant_columns(const struct hist_key_list *columns,
				   const struct filter_options *filter, struct output *out)
{
	for (uint32_t i = 0; filter && i < columns->count; i++) {
		const char *value = hist_key__only_value(&columns->items[i], filter);

		if (value) {
			output__printf(out, "# %s: ", columns->items[i].attribute->name);
			output__escaped(out, value);
			output__char(out, '\n');
		}
	}
}

static void print_summary(const struct hists *hists, const struct filter_options *filter,
			  struct output *out)
{
	const struct hist_key_list *keys = &hists->view->options.keys.distinct;
	const bool weighs = hists->view->session->options.weighs_accesses;
	uint64_t period = 0;

	for (uint32_t member = 0; member < hists->members.count; member++)
		period += hists__total(hists, member);
	output__text(out, "# ");
	hists__describe(hists, out);
	if (filter && filter->time) {
		output__text(out, " (time slices: ");
		output__escaped(out, filter->time);
		output__char(out, ')');
	}
	output__printf(out, "\n# %s: %" PRIu64 "\n",
		       weighs ? "Total weight " : "Event count (approx.)", period);
	for (uint32_t i = 0; weighs && i < keys->count; i++)
		output__printf(out, "%s%s%s", i ? "," : "# Sort order   : ",
			       keys->items[i].attribute ? keys->items[i].attribute->name : "",
			       i + 1 < keys->count ? "" : "\n");
	output__text(out, "#\n");
}

void report__print(const struct hist_view *view, const struct table_style *style,
		   struct output *out)
{
	SCRATCH(unseen);
	struct output *comments = style->no_headings ? &unseen : out;

	print_constant_columns(&view->options.keys.columns, style->columns.filter, comments);
	output__printf(comments, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
		       session_totals__lost(&view->session->totals));
	vector__for_each (hists, &view->hists) {
		if (hist_member__is_empty(hists->members.items) && !view->options.keep_empty)
			continue;
		print_summary(hists, style->columns.filter, comments);
		hist_table__print(hists, style, out);
		output__text(out, "\n\n");
	}
	output__text(comments,
		     "#\n# (Tip: 'perf flamegraph' draws this profile as a picture)\n#\n");
}

static int compare_threads(const void *left, const void *right)
{
	return COMPARE(((const struct thread_count *)left)->ids.tid,
		       ((const struct thread_count *)right)->ids.tid);
}

void report__print_thread_counts(struct session *session, struct output *out)
{
	const struct recording *recording = session->recording;
	AUTO_FREE uint64_t *sums = xcalloc(recording->events.count + 1, sizeof(*sums));

	vector__sort(&session->thread_counts, compare_threads);
	output__printf(out, "# %5s  %5s", "PID", "TID");
	vector__for_each (event, &recording->events)
		output__printf(out, "  %s", session__event_name(session, *event)->text);
	output__char(out, '\n');
	vector__for_each (count, &session->thread_counts) {
		sums[MIN(count->event, recording->events.count)] += count->value;
		if (count != vector__last(&session->thread_counts) &&
		    count[1].ids.tid == count->ids.tid)
			continue;
		output__printf(out, "  %5d  %5d", count->ids.pid, count->ids.tid);
		for (size_t i = 0; i < recording->events.count; sums[i++] = 0)
			output__printf(out, "  %*" PRIu64,
				       (int)session__event_name(session, recording->events.items[i])
					       ->length,
				       sums[i]);
		output__char(out, '\n');
	}
}
