#include "ui/stdio/report.h"

#include <inttypes.h>

/* The one name that a filter allows for a key, or NULL. */
static const char *only_value(const struct hist_key *key, const struct filter_options *filter)
{
	const struct text_list *list = NULL;

	if (key->kind != HIST_KEY_ATTRIBUTE)
		return NULL;
	if (key->attribute->id == ATTRIBUTE_COMM)
		list = &filter->comms;
	else if (key->attribute->id == ATTRIBUTE_DSO)
		list = &filter->dsos;
	else if (key->attribute->id == ATTRIBUTE_SYMBOL)
		list = &filter->symbols;
	return list && list->count == 1 && !text__after(list->items[0], "file://") ? list->items[0]
										   : NULL;
}

/* Prints the constant columns, and returns those to leave out of the tables: never all. */
static uint32_t print_constant_columns(const struct hist_keys *keys,
				       const struct filter_options *filter, struct output *out)
{
	uint32_t elided = 0, count = 0;

	for (uint32_t i = 0; i < keys->columns.count; i++) {
		const struct hist_key *key = &keys->columns.items[i];
		const char *value = only_value(key, filter);

		if (!value)
			continue;
		output__printf(out, "# %s: ", key->attribute->name);
		output__escaped(out, value);
		output__char(out, '\n');
		elided |= 1U << key->attribute->id;
		count++;
	}
	return count < keys->distinct.count ? elided : 0;
}

static void print_summary(const struct hists *hists, struct output *out)
{
	uint64_t period = 0;

	for (uint32_t member = 0; member < hists->members.count; member++)
		period += hists__total(hists, member);
	output__text(out, "# ");
	hists__describe(hists, out);
	output__printf(out, "\n# Event count (approx.): %" PRIu64 "\n#\n", period);
}

void report__print(const struct hist_view *view, const struct table_style *style,
		   const struct filter_options *filter, struct output *out)
{
	CLEANUP(output__deinit) struct output unseen = OUTPUT_MEMORY;
	struct output *comments = style->no_headings ? &unseen : out;
	struct table_style table_style = *style;
	const uint32_t elided = print_constant_columns(&view->options.keys, filter, comments);

	if (!view->options.hierarchy)
		table_style.columns.elided = elided;
	output__printf(comments, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
		       view->session->totals.lost_samples);
	vector__for_each (hists, &view->hists) {
		if (!hists->members.items[0].samples && !view->options.keep_empty)
			continue;
		print_summary(hists, comments);
		hist_table__print(hists, &table_style, out);
		output__text(out, "\n\n");
	}
	output__text(comments,
		     "#\n# (Tip: 'perf flamegraph' draws this profile as a picture)\n#\n");
}
