/* The interactive page: the files beside this one, and the flame as JSON, which model.js describes.
 */
#include "ui/page/flame_palette.h"
#include "ui/page/flame_picture.h"
#include "util/base/json.h"

/* Builds a file into the program as a string. make/page.mk tells make about these files. */
#define EMBED(symbol, path)                                                                        \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n.incbin \"" path          \
		"\"\n.byte 0\n.popsection");                                                       \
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

static void begin_list(struct json *json, const char *key)
{
	json__space(json, "\n");
	json__open(json, key, '[');
}

/* An object of a name and a number, in a list. It is left open. */
static void begin_choice(struct json *json, const char *name, const char *key, uint64_t number)
{
	json__open(json, NULL, '{');
	json__text(json, "name", name);
	json__unsigned(json, key, number);
}

static void write_choices(const struct flame *flame, struct json *json)
{
	begin_list(json, "events");
	vector__for_each (event, &flame->events) {
		begin_choice(json, event->name->text, "countsTime", event->counts_time);
		json__unsigned(json, "isOffCpu", event->is_off_cpu);
		json__close(json, '}');
	}
	json__close(json, ']');
	begin_list(json, "groupings");
	for (enum flame_grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
		begin_choice(json, flame_grouping__name(grouping), "offered",
			     flame->groupings >> grouping & 1);
		json__close(json, '}');
	}
	json__close(json, ']');
	begin_list(json, "kinds");
	for (enum flame_kind kind = 0; kind < FLAME_KIND_COUNT; kind++) {
		begin_choice(json, flame_kind__name(kind), "color", flame_kind__color(kind));
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void write_labels(const struct flame *flame, struct json *json)
{
	begin_list(json, "labels");
	vector__for_each (label, &flame->labels) {
		json__open(json, NULL, '[');
		json__text(json, NULL, label->name->text);
		json__text(json, NULL, label->object->text);
		json__unsigned(json, NULL, label->kind);
		json__unsigned(json, NULL, flame_label__color(label));
		json__close(json, ']');
	}
	json__close(json, ']');
}

static void write_contexts(const struct flame *flame, struct json *json)
{
	begin_list(json, "contexts");
	for (uint32_t id = 0; id < intern_table__count(&flame->contexts); id++) {
		const struct flame_context *context = flame__context(flame, id);

		json__unsigned(json, NULL, context->event);
		for (enum flame_grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
			json__unsigned(json, NULL, context->groups[grouping]);
	}
	json__close(json, ']');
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
static void write_rows(const struct flame *flame, struct json *json)
{
	AUTO_VECTOR VECTOR(struct sorted_row) rows = {};
	struct label_path previous = {};

	vector__for_each (row, &flame->rows)
		vector__push(&rows, (struct sorted_row){
					    label_path__get(&flame->stacks, row->stack), row });
	vector__sort(&rows, compare_rows);
	begin_list(json, "rows");
	vector__for_each (sorted, &rows) {
		const uint32_t shared = label_path__shared(previous, sorted->stack);

		json__unsigned(json, NULL, sorted->row->context);
		for (int side = 0; side <= flame->has_baseline; side++) {
			json__unsigned(json, NULL, sorted->row->weights[side].period);
			json__unsigned(json, NULL, sorted->row->weights[side].samples);
		}
		json__unsigned(json, NULL, shared);
		json__unsigned(json, NULL, sorted->stack.depth);
		for (uint32_t i = shared; i < sorted->stack.depth; i++)
			json__unsigned(json, NULL, sorted->stack.labels[i]);
		previous = sorted->stack;
	}
	json__close(json, ']');
}

static void write_data(const struct flame_picture *picture, struct output *out)
{
	const struct flame *flame = picture->flame;
	struct json json = { out };

	json__open(&json, NULL, '{');
	json__text(&json, "title", picture->title);
	json__text(&json, "subtitle", picture->subtitle);
	write_choices(flame, &json);
	write_labels(flame, &json);
	write_contexts(flame, &json);
	write_rows(flame, &json);
	json__space(&json, "\n");
	json__unsigned(&json, "rowCount", flame->rows.count);
	json__unsigned(&json, "hasBaseline", flame->has_baseline);
	output__printf(json__value(&json, "noise"), "{\"deviations\":%f,\"share\":%f}",
		       noise__deviations(flame->labels.count), LEAST_RELATIVE_CHANGE);
	output__printf(json__value(&json, "colors"),
		       "{\"unchanged\":%u,\"grown\":%u,\"shrunk\":%u}", COLOR_UNCHANGED,
		       COLOR_GROWN, COLOR_SHRUNK);
	output__printf(json__value(&json, "view"), "{\"event\":%u,\"grouping\":%d,\"inverted\":%d}",
		       picture->view.event, picture->view.grouping, picture->view.inverted);
	json__close(&json, '}');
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
