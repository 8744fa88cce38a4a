/* The static drawing: no script, and a tooltip on every box. */
#include "ui/page/flame_caption.h"
#include "ui/page/flame_palette.h"
#include "ui/page/flame_picture.h"

#include <inttypes.h>

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 12, HEADING = 62, FOOTING = 36, ROW = 18, TEXT_INSET = 4 };
#define NARROWEST_BOX 0.25
#define CHARACTER_WIDTH 6.7 /* of an 11-pixel monospaced font */

struct box {
	uint32_t label; /* ID_NONE for the root */
	uint32_t level;
	uint64_t start;
	struct amount weights[FLAME_SIDE_COUNT];
};

struct drawing {
	const struct flame_picture *picture;
	VECTOR(struct box) boxes;
	uint32_t levels;
	uint64_t total;
	double scale; /* pixels for each unit of period */
	struct output *out;
};

/* Sweeps over the sorted lines: a box is open for as long as they share its path. */
struct sweep {
	VECTOR(struct box) open; /* their weights are those passed when they were opened */
	struct amount passed[FLAME_SIDE_COUNT];
};

static void open_box(struct sweep *sweep, uint32_t label)
{
	struct box box = { label, sweep->open.count, sweep->passed[FLAME_AFTER].period };

	memcpy(box.weights, sweep->passed, sizeof(box.weights));
	vector__push(&sweep->open, box);
}

static void close_boxes(struct sweep *sweep, size_t keep, struct drawing *drawing)
{
	while (sweep->open.count > keep) {
		struct box box = sweep->open.items[--sweep->open.count];

		for (enum flame_side side = 0; side < FLAME_SIDE_COUNT; side++) {
			box.weights[side].period =
				sweep->passed[side].period - box.weights[side].period;
			box.weights[side].samples =
				sweep->passed[side].samples - box.weights[side].samples;
		}
		if ((double)box.weights[FLAME_AFTER].period * drawing->scale >= NARROWEST_BOX) {
			drawing->levels = MAX(drawing->levels, box.level + 1);
			vector__push(&drawing->boxes, box);
		}
	}
}

static void lay_out_boxes(struct drawing *drawing)
{
	CLEANUP(folded__deinit) struct folded folded;
	struct label_path previous = {};
	struct sweep sweep = {};

	folded__init(&folded, drawing->picture->flame, drawing->picture->view);
	open_box(&sweep, ID_NONE);
	vector__for_each (line, &folded.lines) {
		const uint32_t shared = label_path__shared(previous, line->path);

		close_boxes(&sweep, shared + 1, drawing);
		for (uint32_t i = shared; i < line->path.depth; i++)
			open_box(&sweep, line->path.labels[i]);
		for (enum flame_side side = 0; side < FLAME_SIDE_COUNT; side++)
			amount__add(&sweep.passed[side], line->weights[side]);
		previous = line->path;
	}
	close_boxes(&sweep, 0, drawing);
	vector__deinit(&sweep.open);
}

/* 'text' is escaped already. Past 'room' characters it ends in an ellipsis. */
static void print_xml(const char *text, size_t room, struct output *out)
{
	for (size_t characters = 0; *text; text++) {
		if ((*text & 0xc0) != 0x80 && ++characters == room && text[1]) {
			output__text(out, "&#x2026;");
			return;
		}
		if (text__after(text, "\xef\xbf\xbe") || text__after(text, "\xef\xbf\xbf")) {
			output__text(out, "&#xfffd;"); /* XML forbids U+FFFE and U+FFFF */
			text += 2;
		} else if (*text == '<' || *text == '>' || *text == '&') {
			output__printf(out, "&#%d;", *text);
		} else {
			output__char(out, *text);
		}
	}
}

static void print_weight(const struct drawing *drawing, struct amount weight)
{
	const struct flame_picture *picture = drawing->picture;

	flame_event__print_amount(&picture->flame->events.items[picture->view.event], weight.period,
				  drawing->out);
	output__printf(drawing->out, ", %" PRIu64 " sample%s", weight.samples,
		       weight.samples == 1 ? "" : "s");
}

static void draw_tooltip(const struct drawing *drawing, const struct box *box, const char *name)
{
	struct output *out = drawing->out;

	output__text(out, "<title>");
	print_xml(name, SIZE_MAX, out);
	output__printf(out, " (%.2f%%, ",
		       100.0 * (double)box->weights[FLAME_AFTER].period / (double)drawing->total);
	print_weight(drawing, box->weights[FLAME_AFTER]);
	if (drawing->picture->flame->has_baseline) {
		output__text(out, "; before: ");
		print_weight(drawing, box->weights[FLAME_BEFORE]);
	}
	output__text(out, ")</title>");
}

static void draw_box(const struct drawing *drawing, const struct box *box)
{
	const struct flame *flame = drawing->picture->flame;
	const struct flame_label *label = box->level ? &flame->labels.items[box->label] : NULL;
	const char *name = label ? label->name->text : "all";
	const double x = MARGIN + (double)box->start * drawing->scale;
	const double width = (double)box->weights[FLAME_AFTER].period * drawing->scale;
	const double room = (width - 2 * TEXT_INSET) / CHARACTER_WIDTH;
	const uint32_t row =
		drawing->picture->view.inverted ? box->level : drawing->levels - 1 - box->level;
	uint32_t color = label ? flame_label__color(label) : COLOR_UNCHANGED;
	struct output *out = drawing->out;

	if (flame->has_baseline)
		color = flame_change__color(box->weights[FLAME_BEFORE], box->weights[FLAME_AFTER],
					    flame->labels.count);
	output__text(out, "<g>");
	draw_tooltip(drawing, box, name);
	output__printf(
		out,
		"<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%u\" rx=\"2\" fill=\"#%06x\"/>",
		x, HEADING + row * ROW, width > 3 ? width - 1 : width, ROW - 1, color);
	if (room >= 3) {
		output__printf(out, "<text x=\"%.2f\" y=\"%u\">", x + TEXT_INSET,
			       HEADING + row * ROW + ROW - 6);
		print_xml(name, (size_t)room, out);
		output__text(out, "</text>");
	}
	output__text(out, "</g>\n");
}

static void draw_key(const struct drawing *drawing, int *x, const char *name, uint32_t color)
{
	const uint32_t y = HEADING + drawing->levels * ROW + FOOTING / 2;

	output__printf(drawing->out,
		       "<circle cx=\"%d\" cy=\"%u\" r=\"5\" fill=\"#%06x\"/>"
		       "<text x=\"%d\" y=\"%u\">%s</text>\n",
		       *x + 5, y, color, *x + 15, y + 4, name);
	*x += 32 + (int)((double)strlen(name) * CHARACTER_WIDTH);
}

static void draw_legend(const struct drawing *drawing)
{
	const struct flame *flame = drawing->picture->flame;
	bool drawn[FLAME_KIND_COUNT] = {};
	int x = MARGIN;

	if (flame->has_baseline) {
		draw_key(drawing, &x, "more than before", COLOR_GROWN);
		draw_key(drawing, &x, "less", COLOR_SHRUNK);
		draw_key(drawing, &x, "within sampling noise", COLOR_UNCHANGED);
		return;
	}
	vector__for_each (box, &drawing->boxes) {
		if (box->level)
			drawn[flame->labels.items[box->label].kind] = true;
	}
	for (enum flame_kind kind = 0; kind < FLAME_GROUP; kind++) {
		if (drawn[kind])
			draw_key(drawing, &x, flame_kind__name(kind), flame_kind__color(kind));
	}
}

static void draw_line_of_text(const char *raw, int y, const char *style, struct output *out)
{
	SCRATCH(text);

	output__escaped(&text, raw);
	output__printf(out, "<text x=\"%d\" y=\"%d\" font-family=\"sans-serif\" %s>", MARGIN, y,
		       style);
	print_xml(output__string(&text), SIZE_MAX, out);
	output__text(out, "</text>\n");
}

static void draw_heading(const struct flame_picture *picture, struct output *out)
{
	AUTO_FREE char *subtitle =
		xasprintf("%s%s%s", picture->flame->events.items[picture->view.event].name->raw,
			  *picture->subtitle ? CAPTION_SEPARATOR : "", picture->subtitle);

	draw_line_of_text(picture->title, 27, "font-size=\"17\" font-weight=\"bold\"", out);
	draw_line_of_text(subtitle, 46, "font-size=\"12\" fill=\"#666d78\"", out);
}

void flame_picture__write_svg(const struct flame_picture *picture, struct output *out)
{
	struct drawing drawing = { picture, .out = out };

	drawing.total =
		MAX(flame__total(picture->flame, picture->view.event, FLAME_AFTER).period, 1U);
	drawing.scale = (WIDTH - 2 * MARGIN) / (double)drawing.total;
	lay_out_boxes(&drawing);

	const uint32_t height = HEADING + drawing.levels * ROW + FOOTING;

	output__printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		"viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"11\" "
		"fill=\"#1d2026\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
		WIDTH, height, WIDTH, height);
	draw_heading(picture, out);
	vector__for_each (box, &drawing.boxes)
		draw_box(&drawing, box);
	draw_legend(&drawing);
	output__text(out, "</svg>\n");
	vector__deinit(&drawing.boxes);
}
