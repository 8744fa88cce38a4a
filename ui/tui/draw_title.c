#include "ui/tui/draw_title.h"

#include "ui/stdio/units.h"
#include "ui/tui/screen/pen.h"
#include "ui/tui/screen/text_fit.h"

#include <inttypes.h>

enum { ITEM_GAP = 2 };

/* Items flow into rows like words. */
struct title {
	struct pen pen;
	int most_rows;
};

static void start_row(struct title *title, int row)
{
	title->pen = pen__at(title->pen.terminal, row);
	pen__pad(&title->pen, INK_TITLE, title->pen.end);
	title->pen.column = 1;
}

static void end_row(struct title *title)
{
	if (title->pen.row + 1 < title->most_rows)
		start_row(title, title->pen.row + 1);
}

static PRINTF_LIKE(3) void add(struct title *title, enum ink ink, const char *format, ...)
{
	SCRATCH(escaped);
	struct pen *pen = &title->pen;
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *text = xvasprintf(format, arguments);

	va_end(arguments);
	output__escaped(&escaped, text);
	if (pen->column > 1 && text__width(output__string(&escaped)) > pen__room(pen))
		end_row(title);
	pen__elided(pen, ink, output__string(&escaped), pen__room(pen));
	pen__pad(pen, INK_TITLE, pen->column + ITEM_GAP);
}

static void add_text(struct title *title, const char *kind, const char *text)
{
	if (text && *text)
		add(title, INK_TITLE_FILTER, "%s: %s", kind, text);
}

static void add_list(struct title *title, const char *kind, const struct text_list *list)
{
	SCRATCH(text);

	vector__for_each (item, list)
		output__printf(&text, "%s%s", text.length ? "," : "", *item);
	add_text(title, kind, output__string(&text));
}

static void add_ids(struct title *title, const char *kind, const struct u32_vector *ids)
{
	SCRATCH(text);

	print_id_list(ids, &text);
	add_text(title, kind, output__string(&text));
}

static void add_samples(struct title *title, const struct browser *browser)
{
	SCRATCH(text);
	uint32_t events = 0, place = 0;

	hists__describe(browser__hists(browser), &text);

	/* A count without a unit is followed by two spaces, for the sake of upstream's tables. */
	char *gap = strstr(output__string(&text), "  of event");

	if (gap)
		memmove(gap, gap + 1, strlen(gap));
	for (uint32_t event = 0; event < browser->view->hists.count; event++) {
		events += browser__offers_event(browser, event);
		place = event == browser->event ? events : place;
	}
	if (events > 1)
		add(title, INK_TITLE, "%s (%" PRIu32 " of %" PRIu32 ")", text.data, place, events);
	else
		add(title, INK_TITLE, "%s", text.data);
}

static void add_target(struct title *title, const struct live_profile *live)
{
	const struct target *target = live->target;

	add_text(title, "UID", live->users);
	if (target->kind == TARGET_TASKS) {
		add_ids(title, "PID", &target->pids);
		add_ids(title, "TID", &target->tids);
	}
	add_text(title, "CPU", target->cpu_list);
	add_list(title, "Cgroup", &target->cgroups);
}

static void add_filters(struct title *title, const struct filter_options *filters)
{
	add_list(title, "UID", &filters->users);
	add_list(title, "Cgroup", &filters->cgroups);
	add_list(title, "Container", &filters->containers);
	add_list(title, "Command", &filters->comms);
	add_list(title, "DSO", &filters->dsos);
	add_list(title, "Symbol", &filters->symbols);
	add_ids(title, "PID", &filters->pids);
	add_ids(title, "TID", &filters->tids);
	add_text(title, "CPU", filters->cpus);
	add_text(title, "Time", filters->time);
}

static void add_view(struct title *title, const struct browser *browser)
{
	const struct hist_view_options *options = &browser->view_options;
	const struct hists *hists = browser__hists(browser);
	const struct hist_member *leader = hists ? &hists->members.items[0] : NULL;

	for (uint32_t i = 0; i < options->zoom_count; i++)
		add_text(title, zoom__kind(options->zooms[i].attribute),
			 browser->zoom_labels[i]->raw);
	add_text(title, "Focus", browser->tally->session->options.rules.focus);
	add_text(title, "Ignored", browser->tally->session->options.rules.ignore);
	for (uint32_t i = 0; i < options->focus_count; i++)
		add_text(title, options->foci[i].drops ? "Ignored" : "Focus",
			 options->foci[i].name->raw);
	add_text(title, "Symbol", options->symbol_part);
	add_text(title, "Hidden", options->hide_kernel ? "kernel" : NULL);
	add_text(title, "Hidden", options->hide_user ? "user space" : NULL);
	add_text(title, "Hidden", options->hide_unresolved ? "unresolved" : NULL);
	if (leader && leader->shown_period != leader->period)
		add(title, INK_TITLE, "(%.1f%% of all)",
		    100 * (double)leader->shown_period / (double)leader->period);
	add_text(title, "Search", browser->search);
	if (browser->outline_options.has_calls)
		add(title, INK_TITLE, "Graph: %s",
		    browser->outline_options.tree.order == CALL_ORDER_CALLER ? "callees"
									     : "callers");
}

static void add_rates(struct title *title, const struct live_profile *live)
{
	const struct live_rates *rates = &live->rates;
	SCRATCH(load);

	live_profile__describe_load(live, &load);
	add(title, INK_TITLE_STRONG, "%s", output__string(&load));
	add(title, INK_TITLE, "%" PRIu64 " samples/s", rates->per_second);
	add(title, INK_TITLE, "kernel: %.1f%%", rates->kernel_percent);
	add(title, rates->lost ? INK_TITLE_ALERT : INK_TITLE, "lost: %" PRIu64, rates->lost_in_all);
	add(title, INK_TITLE, "delay: %gs", (double)live->controls.delay / NSEC_PER_SEC);
	if (live->controls.zeroes)
		add(title, INK_TITLE, "zeroing");
	if (live->has_ended)
		add(title, INK_TITLE_ALERT, " the target has exited ");
	else if (live->controls.is_frozen)
		add(title, INK_TITLE_ALERT, " frozen ");
}

int draw_title(struct terminal *terminal, const struct browser *browser,
	       const struct title_facts *facts, int most_rows)
{
	struct title title = { { terminal }, most_rows };

	start_row(&title, 0);
	add(&title, INK_TITLE_STRONG, "perf %s", facts->command);
	if (browser__hists(browser))
		add_samples(&title, browser);
	if (facts->live)
		add_target(&title, facts->live);
	add_filters(&title, facts->filters);
	add_view(&title, browser);
	if (facts->live) {
		if (title.pen.row == 0)
			end_row(&title);
		add_rates(&title, facts->live);
	}
	if (browser->unread_warnings)
		add(&title, INK_TITLE_ALERT, " %zu warning%s: press w ", browser->unread_warnings,
		    browser->unread_warnings == 1 ? "" : "s");
	return title.pen.row + 1;
}
