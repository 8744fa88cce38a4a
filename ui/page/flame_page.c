/* The interactive page: the files beside this one, and the flame as JSON, which model.js describes.
 */
#include "ui/page/flame_palette.h"
#include "ui/page/flame_picture.h"

/* Builds a file into the program as a string. make/page.mk tells make about these files. */
#define EMBED(symbol, path)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char symbol[] __attribute__((visibility("hidden")))

EMBED(page_style, "ui/page/style.css");
EMBED(page_body, "ui/page/body.html");
EMBED(page_model, "ui/page/model.js");
EMBED(page_graph, "ui/page/graph.js");
EMBED(page_controls, "ui/page/controls.js");

static const char page_head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>Flame graph</title>\n";

static void write_text(const char *text, struct output *out)
{
	output__json_string(out, text, strlen(text));
}

/* Every item of a list is followed by a comma, and the last of those becomes the bracket. */
static void write_number(uint64_t number, struct output *out)
{
	output__unsigned(out, number, 0);
	output__char(out, ',');
}

static void end_list(struct output *out)
{
	out->length -= out->data[out->length - 1] == ',';
	output__text(out, "],");
}

static void begin_list(const char *key, struct output *out)
{
	output__printf(out, "\n\"%s\":[", key);
}

static void write_choices(const struct flame *flame, struct output *out)
{
	begin_list("events", out);
	vector__for_each (event, &flame->events) {
		output__text(out, "{\"name\":");
		write_text(event->name->text, out);
		output__printf(out, ",\"countsTime\":%d,\"isOffCpu\":%d},", event->counts_time,
			       event->is_off_cpu);
	}
	end_list(out);
	begin_list("groupings", out);
	for (enum flame_grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
		output__printf(out, "{\"name\":\"%s\",\"offered\":%d},",
			       flame_grouping__name(grouping), flame->groupings >> grouping & 1);
	end_list(out);
	begin_list("kinds", out);
	for (enum flame_kind kind = 0; kind < FLAME_KIND_COUNT; kind++)
		output__printf(out, "{\"name\":\"%s\",\"color\":%u},", flame_kind__name(kind),
			       flame_kind__color(kind));
	end_list(out);
}

static void write_labels(const struct flame *flame, struct output *out)
{
	begin_list("labels", out);
	vector__for_each (label, &flame->labels) {
		output__char(out, '[');
		write_text(label->name->text, out);
		output__char(out, ',');
		write_text(label->object->text, out);
		output__printf(out, ",%d,%u],", label->kind, flame_label__color(label));
	}
	end_list(out);
}

static void write_contexts(const struct flame *flame, struct output *out)
{
	begin_list("contexts", out);
	for (uint32_t id = 0; id < intern_table__count(&flame->contexts); id++) {
		const struct flame_context *context = flame__context(flame, id);

		write_number(context->event, out);
		for (enum flame_grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
			write_number(context->groups[grouping], out);
	}
	end_list(out);
}

struct sorted_row {
	struct label_path stack;
	const struct flame_row *row;
};

static int compare_rows(const void *left, const void *right)
{
	const struct sorted_row *a = left, *b = right;
	const int order = memcmp(a->stack.labels, b->stack.labels,
				 MIN(a->stack.depth, b->stack.depth) * sizeof(uint32_t));

	if (order)
		return order;
	return a->stack.depth != b->stack.depth ? COMPARE(a->stack.depth, b->stack.depth)
						: COMPARE(a->row, b->row);
}

/* Sorted, most stacks repeat most of the one before, and that part is left out. */
static void write_rows(const struct flame *flame, struct output *out)
{
	AUTO_VECTOR VECTOR(struct sorted_row) rows = {};
	struct label_path previous = {};

	vector__for_each (row, &flame->rows)
		vector__push(&rows, (struct sorted_row){
					    label_path__get(&flame->stacks, row->stack), row });
	vector__sort(&rows, compare_rows);
	begin_list("rows", out);
	vector__for_each (sorted, &rows) {
		const uint32_t shared = label_path__shared(previous, sorted->stack);

		write_number(sorted->row->context, out);
		for (int side = 0; side <= flame->has_baseline; side++) {
			write_number(sorted->row->weights[side].period, out);
			write_number(sorted->row->weights[side].samples, out);
		}
		write_number(shared, out);
		write_number(sorted->stack.depth, out);
		for (uint32_t i = shared; i < sorted->stack.depth; i++)
			write_number(sorted->stack.labels[i], out);
		previous = sorted->stack;
	}
	end_list(out);
}

static void write_data(const struct flame_picture *picture, struct output *out)
{
	const struct flame *flame = picture->flame;

	output__text(out, "{\"title\":");
	write_text(picture->title, out);
	output__text(out, ",\"subtitle\":");
	write_text(picture->subtitle, out);
	output__char(out, ',');
	write_choices(flame, out);
	write_labels(flame, out);
	write_contexts(flame, out);
	write_rows(flame, out);
	output__printf(out,
		       "\n\"rowCount\":%zu,\"hasBaseline\":%d,"
		       "\"noise\":{\"deviations\":%f,\"share\":%f},"
		       "\"colors\":{\"unchanged\":%u,\"grown\":%u,\"shrunk\":%u},"
		       "\"view\":{\"event\":%u,\"grouping\":%d,\"inverted\":%d}}",
		       flame->rows.count, flame->has_baseline,
		       noise__deviations(flame->labels.count), LEAST_RELATIVE_CHANGE,
		       COLOR_UNCHANGED, COLOR_GROWN, COLOR_SHRUNK, picture->view.event,
		       picture->view.grouping, picture->view.inverted);
}

void flame_picture__write_page(const struct flame_picture *picture, struct output *out)
{
	output__printf(out, "%s<style>\n%s</style>\n</head>\n<body>\n%s", page_head, page_style,
		       page_body);
	output__text(out, "<script type=\"application/json\" id=\"data\">");
	write_data(picture, out);
	output__printf(
		out,
		"</script>\n<script>\n\"use strict\";\n%s\n%s\n%s</script>\n</body>\n</html>\n",
		page_model, page_graph, page_controls);
}
