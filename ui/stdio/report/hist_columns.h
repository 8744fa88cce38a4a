/* The headings, widths and cells of a histogram's columns, for tables and for the browser. */
#pragma once

#include "util/hist/hists.h"

struct column_style {
	const char *separator; /* NULL pads cells with spaces */
	struct u32_vector widths; /* forced, by column; 0 leaves a column alone */
	uint32_t screen_width; /* if set, long paths and command lines lose their middles to fit */
	bool verbose; /* show addresses beside symbols */
	bool nanoseconds;
	bool no_addresses; /* an unresolved symbol stands for all of its object */
	const struct filter_options
		*filter; /* if set, a column that it makes constant is left out */
};

struct hist_column {
	const struct hist_key *key;
	uint32_t width; /* of all the members of a group together */
	bool is_forced;
	const struct hist_row *last_fitted;
};

/* Holds nothing to free. The histogram and the style must outlive it. */
struct hist_columns {
	const struct hists *hists;
	const struct column_style *style;
	struct hist_column items[HIST_MAX_KEYS];
	uint32_t count;
};

/* Measures every row. A key that belongs to another event has no column. */
void hist_columns__init(struct hist_columns *columns, const struct hists *hists,
			const struct column_style *style);
/* The same in steps, for rows that come from several histograms with the same keys. */
void hist_columns__init_empty(struct hist_columns *columns, const struct hists *hists,
			      const struct column_style *style);
void hist_columns__fit(struct hist_columns *columns, const struct hist_row *row,
		       struct output *scratch);

/*
 * Both append the column's width of text to a memory buffer, with colour if that takes it. As in
 * upstream's tables, some kinds of cell are left short at the end of a line.
 */
void hist_columns__heading(const struct hist_column *column, struct output *out);
void hist_columns__cell(const struct hist_columns *columns, const struct hist_column *column,
			const struct hist_row *row, struct output *line);

/* Whether two rows of one histogram are sure to have the same cell. */
bool hist_column__repeats(const struct hist_column *column, const struct hist_row *row,
			  const struct hist_row *above);

/* A row's value for a key that is no metric, escaped, neither padded nor cut: "[.] main". */
void hist_key__format(const struct hist_key *key, const struct hist_row *row,
		      const struct column_style *style, struct output *out);

/* A metric that is no share, padded on the left. */
void hist_row__format_figure(const struct hist_row *row, enum hist_key_kind metric, uint32_t member,
			     int width, struct output *out);

/* The one name that a filter allows for a key, or NULL. */
const char *hist_key__only_value(const struct hist_key *key, const struct filter_options *filter);

/* Red from 5%, green from 0.5%, otherwise NULL. */
const char *share_color(double percent);
/* "12.34%" in its colour, padded on the left. */
void share__print(double percent, int width, struct output *out);

/* "Samples: 12K of event 'cycles'" */
void hists__describe(const struct hists *hists, struct output *out);
