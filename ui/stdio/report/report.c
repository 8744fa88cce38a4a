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
	output__printf(out, "\n# Event count (approx.): %" PRIu64 "\n#\n", period);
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
