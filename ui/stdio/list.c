#include "ui/stdio/list.h"

#include "util/base/json.h"

enum { NAME_WIDTH = 50 };

static const char *type_of(const struct catalog_entry *entry)
{
	switch (entry->class) {
	case EVENT_CLASS_HARDWARE:
		return "Hardware event";
	case EVENT_CLASS_SOFTWARE:
		return "Software event";
	case EVENT_CLASS_TOOL:
		return "Tool event";
	case EVENT_CLASS_CACHE:
		return "Hardware cache event";
	case EVENT_CLASS_PMU:
		return "Kernel PMU event";
	case EVENT_CLASS_VENDOR:
		return "Vendor event";
	case EVENT_CLASS_TRACEPOINT:
		return "Tracepoint event";
	case EVENT_CLASS_MARKER:
		return "SDT event";
	default:
		return text__after(entry->name, "mem:") ? "Hardware breakpoint"
							: "Raw event descriptor";
	}
}

static void print_remark(const char *text, struct output *out)
{
	output__text(out, "       [");
	output__escaped(out, text);
	output__text(out, "]\n");
}

static void print_text(const struct catalog_entry *entry, const struct list_style *style,
		       struct output *out)
{
	AUTO_FREE char *names = entry->alias ? xasprintf("%s OR %s", entry->name, entry->alias)
					     : xstrdup(entry->name);

	output__text(out, "  ");
	output__escaped(out, names);
	output__repeat(out, ' ', NAME_WIDTH - (int)strlen(names));
	output__printf(out, " [%s]\n", type_of(entry));

	/* A generic event's name says enough, and scripts expect one line for each. */
	if (entry->description && style->descriptions &&
	    (entry->class == EVENT_CLASS_VENDOR || style->encodings))
		print_remark(entry->description, out);
	if (entry->encoding && style->encodings)
		print_remark(entry->encoding, out);
}

static void print_json(const struct catalog_entry *entry, struct json *json)
{
	const char *const fields[][2] = {
		{ "Unit", entry->pmu },		 { "EventName", entry->name },
		{ "EventAlias", entry->alias },	 { "ScaleUnit", entry->scale_and_unit },
		{ "EventType", type_of(entry) }, { "BriefDescription", entry->description },
		{ "Encoding", entry->encoding },
	};

	json__space(json, "\n");
	json__open(json, NULL, '{');
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!fields[i][1])
			continue;
		json__space(json, "\n\t");
		json__text(json, fields[i][0], fields[i][1]);
	}
	output__char(json->out, '\n');
	json__close(json, '}');
}

void list__print(const struct catalog *catalog, const struct list_style *style, struct output *out)
{
	struct json json = { out, ": " };

	if (style->format == LIST_JSON)
		json__open(&json, NULL, '[');
	vector__for_each (entry, &catalog->entries) {
		if (style->format == LIST_TEXT) {
			print_text(entry, style, out);
		} else if (style->format == LIST_JSON) {
			print_json(entry, &json);
		} else if (entry->class != EVENT_CLASS_FORM) {
			output__escaped(out, entry->name);
			output__text(out, entry->alias ? " " : "");
			output__escaped(out, entry->alias ? entry->alias : "");
			output__char(out, ' ');
		}
	}
	if (style->format != LIST_TEXT)
		output__text(out, style->format == LIST_JSON ? "\n]\n" : "\n");
}
