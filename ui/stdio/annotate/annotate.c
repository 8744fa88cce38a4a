#include "ui/stdio/annotate/annotate.h"

#include "ui/stdio/report/hist_columns.h"

#include <inttypes.h>

#define HOT_PERCENT 0.5

enum { SHARE_WIDTH = 8, PERIOD_WIDTH = 12, RAW_BYTES_WIDTH = 24, LOCATION_WIDTH = 20 };

struct printer {
	const struct annotation *annotation;
	const struct annotate_style *style;
	struct output *out;
	int column_width, address_width;
};

struct hot_line {
	const char *location;
	double percent;
};

/* The greatest of its columns. */
static double line_percent(const struct printer *printer, size_t line)
{
	double most = 0;

	for (uint32_t column = 0; column < printer->annotation->columns; column++)
		most = MAX(most, annotation__percent(printer->annotation, line, column,
						     printer->style->basis));
	return most;
}

static int compare_hot_lines(const void *left_pointer, const void *right_pointer)
{
	const struct hot_line *left = left_pointer, *right = right_pointer;

	return COMPARE(right->percent, left->percent) ?: strcmp(left->location, right->location);
}

static void print_colored(struct output *out, const char *color, const char *text)
{
	if (color)
		output__color(out, color);
	output__text(out, text);
	if (color)
		output__color(out, COLOR_RESET);
}

static void print_summary(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	CLEANUP(intern_table__deinit) struct intern_table locations = { 0 };
	AUTO_VECTOR VECTOR(struct hot_line) hot = { 0 };
	char cell[32];

	for (size_t i = 0; i < annotation->lines.count; i++) {
		const char *location = annotation->lines.items[i].location;

		if (!location)
			continue;

		const uint32_t id = intern_table__add(&locations, location, strlen(location));

		vector__extend(&hot, id + 1);
		hot.items[id].location = location;
		hot.items[id].percent += line_percent(printer, i);
	}
	vector__sort(&hot, compare_hot_lines);
	output__printf(printer->out, "\nSorted summary for file %s\n", annotation->dso->path->text);
	output__repeat(printer->out, '-', 46);
	output__text(printer->out, "\n\n");
	for (size_t i = 0; i < hot.count && hot.items[i].percent > HOT_PERCENT; i++) {
		snprintf(cell, sizeof(cell), "%*.2f", SHARE_WIDTH, hot.items[i].percent);
		print_colored(printer->out, share_color(hot.items[i].percent), cell);
		output__printf(printer->out, " %s\n", hot.items[i].location);
	}
}

static void print_event_names(const struct hists *hists, struct output *out)
{
	struct session *session = hists->view->session;
	const char *group = hists->members.items[0].event->group_name;

	if (hists->is_group) {
		output__escaped(out, group ?: "anon group");
		output__text(out, " { ");
	}
	vector__for_each (member, &hists->members)
		output__printf(out, "%s%s", member == hists->members.items ? "" : ", ",
			       session__event_name(session, member->event)->text);
	if (hists->is_group)
		output__text(out, " }");
}

static void print_heading(const struct printer *printer, const struct hists *hists)
{
	const struct annotation *annotation = printer->annotation;
	const struct annotate_style *style = printer->style;
	const struct dso *dso = annotation->dso;
	SCRATCH(line);
	const char *unit = style->show_samples ? "Samples" : "Percent";

	output__printf(&line, " %-*s|\tSource code & Disassembly of %s for ",
		       printer->column_width * (int)annotation->columns,
		       style->show_period ? "Period" : unit,
		       (style->full_paths ? dso->path : dso->short_name)->text);
	print_event_names(hists, &line);
	output__printf(&line, " (%" PRIu64 " samples, percent: %s %s)\n",
		       annotation->function_totals.items[0].samples,
		       style->basis.global ? "global" : "local",
		       style->basis.samples ? "hits" : "period");
	output__bytes(printer->out, line.data, line.length);
	output__repeat(printer->out, '-', (int64_t)line.length + 4);
	output__char(printer->out, '\n');
}

static void print_margin(const struct printer *printer)
{
	output__repeat(printer->out, ' ', printer->column_width * printer->annotation->columns);
	output__text(printer->out, " : ");
}

static void print_source(const struct printer *printer, const struct annotation_line *line)
{
	print_margin(printer);
	output__color(printer->out, COLOR_BLUE);
	output__padded(printer->out, line->location, strlen(line->location),
		       *line->text ? -LOCATION_WIDTH : 0);
	output__color(printer->out, COLOR_RESET);
	output__printf(printer->out, "%s%s\n", *line->text ? " " : "", line->text);
}

static void print_cell(const struct printer *printer, size_t line, uint32_t column)
{
	const struct annotate_style *style = printer->style;
	const struct annotation_count count =
		annotation__line_count(printer->annotation, line, column);
	const double percent = annotation__percent(printer->annotation, line, column, style->basis);
	char cell[32];

	if (style->show_period || style->show_samples)
		snprintf(cell, sizeof(cell), " %*" PRIu64, printer->column_width - 1,
			 style->show_period ? count.period : count.samples);
	else
		snprintf(cell, sizeof(cell), "%*.2f", printer->column_width, percent);
	print_colored(printer->out, share_color(percent), cell);
}

static void print_raw_bytes(const struct instruction *instruction, struct output *out)
{
	for (uint32_t i = 0; i < instruction->size; i++)
		output__printf(out, "%02x ", instruction->bytes[i]);
	output__repeat(out, ' ', RAW_BYTES_WIDTH - 3 * (int)instruction->size);
}

static void print_instruction(const struct printer *printer, const struct annotation_line *line)
{
	const size_t index = line - printer->annotation->lines.items;
	struct output *out = printer->out;

	for (uint32_t column = 0; column < printer->annotation->columns; column++)
		print_cell(printer, index, column);
	output__text(out, " :   ");
	output__hex(out, line->instruction.address, printer->address_width);
	output__text(out, ":        ");
	if (printer->style->raw_bytes)
		print_raw_bytes(&line->instruction, out);
	output__text(out, line->text);
	if (printer->style->summary && line->location && line_percent(printer, index) > HOT_PERCENT)
		output__printf(out, " // %s", line->location);
	output__char(out, '\n');
}

void annotate__print(const struct annotation *annotation, const struct hists *hists,
		     const struct annotate_style *style, struct output *out)
{
	const uint64_t last = vector__last(&annotation->lines)->instruction.address;
	const struct printer printer = {
		.annotation = annotation,
		.style = style,
		.out = out,
		.column_width = style->show_period ? PERIOD_WIDTH : SHARE_WIDTH,
		.address_width = snprintf(NULL, 0, "%" PRIx64, last),
	};

	if (style->summary)
		print_summary(&printer);
	print_heading(&printer, hists);
	print_margin(&printer);
	output__printf(out, "0    0x%" PRIx64 " <%s>:\n", annotation->address,
		       annotation->name->text);
	vector__for_each (line, &annotation->lines) {
		if (line->is_source)
			print_source(&printer, line);
		else
			print_instruction(&printer, line);
	}
}
