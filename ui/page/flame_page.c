/* The interactive page: the files beside this one, and the flame as JSON, which model.js describes.
 */
#include "ui/page/flame_numbers.h"
#include "ui/page/flame_palette.h"
#include "ui/page/flame_picture.h"
#include "util/base/json.h"

/* Builds a file into the program as a string. make/page.mk tells make about these files. */
#define PART(name) ".incbin \"ui/page/" name "\"\n"
#define EMBED(symbol, parts)                                                                       \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n" parts                   \
		".byte 0\n.popsection");                                                           \
	extern const char symbol[] __attribute__((visibility("hidden")))

EMBED(page_style, PART("style.css"));
EMBED(page_body, PART("body.html"));
/* In the order in which they depend on each other. */
/* clang-format off */
EMBED(page_script, PART("model.js") PART("words.js") PART("view.js") PART("tree.js")
		   PART("graph.js") PART("timeline.js") PART("table.js") PART("page.js")
		   PART("input.js"));
/* clang-format on */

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
		json__unsigned(json, "interval", event->interval);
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
	begin_list(json, "states");
	for (enum wait_state state = 0; state < STATE_COUNT; state++) {
		begin_choice(json, wait_state_names[state], "color", wait_state__color(state));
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

		json__open(json, NULL, '[');
		json__unsigned(json, NULL, context->event);
		json__unsigned(json, NULL, context->state);
		json__text(json, NULL, names__get(&flame->names, context->waker)->text);
		json__text(json, NULL, names__get(&flame->names, context->awaited)->text);
		for (enum flame_grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
			json__unsigned(json, NULL, context->groups[grouping]);
		json__close(json, ']');
	}
	json__close(json, ']');
}

static void write_data(const struct flame_picture *picture, struct output *out)
{
	struct flame *flame = picture->flame;
	struct json json = { out };

	json__open(&json, NULL, '{');
	json__text(&json, "title", picture->title);
	json__text(&json, "subtitle", picture->subtitle);
	write_choices(flame, &json);
	write_labels(flame, &json);
	write_contexts(flame, &json);
	flame__write_numbers(flame, &json);
	json__space(&json, "\n");
	json__unsigned(&json, "hasBaseline", flame->has_baseline);
	output__printf(json__value(&json, "noise"), "{\"deviations\":%f,\"share\":%f}",
		       noise__deviations(flame->labels.count), LEAST_RELATIVE_CHANGE);
	output__printf(json__value(&json, "colors"),
		       "{\"unchanged\":%u,\"grown\":%u,\"shrunk\":%u,\"offCpu\":%u}",
		       COLOR_UNCHANGED, COLOR_GROWN, COLOR_SHRUNK, COLOR_OFF_CPU);
	output__printf(json__value(&json, "view"),
		       "{\"event\":%u,\"sumsTime\":%d,\"grouping\":%d,\"inverted\":%d}",
		       picture->view.event, picture->view.sums_time, picture->view.grouping,
		       picture->view.inverted);
	json__close(&json, '}');
}

void flame_picture__write_page(const struct flame_picture *picture, struct output *out)
{
	output__printf(out, "%s<style>\n%s</style>\n</head>\n<body>\n%s", page_head, page_style,
		       page_body);
	output__text(out, "<script type=\"application/json\" id=\"data\">");
	write_data(picture, out);
	output__printf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n</body>\n</html>\n",
		       page_script);
}
