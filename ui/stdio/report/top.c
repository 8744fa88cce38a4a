#include "ui/stdio/report/top.h"

#include "ui/cli/interrupt.h"
#include "ui/stdio/units.h"
#include "util/base/clock.h"

#include <inttypes.h>

enum { RULE_WIDTH = 79, HEADER_ROWS = 5 };

static void print_ids(const char *kind, const struct u32_vector *ids, struct output *out)
{
	output__text(out, ids->count ? kind : "");
	print_id_list(ids, out);
}

static void print_target(const struct live_profile *profile, struct output *out)
{
	const struct target *target = profile->target;
	const size_t cpus = cpu_map__count(&target->cpus);

	if (target->kind == TARGET_TASKS) {
		print_ids("target_pid: ", &target->pids, out);
		print_ids(target->pids.count ? ", target_tid: " : "target_tid: ", &target->tids,
			  out);
	} else {
		output__text(out, profile->users ? "uid: " : "all");
		output__escaped(out, profile->users ?: "");
	}
	vector__for_each (cgroup, &target->cgroups) {
		output__text(out, cgroup == target->cgroups.items ? ", cgroup: " : ",");
		output__escaped(out, *cgroup);
	}
	if (target->cpu_list) {
		output__text(out, cpus > 1 ? ", CPUs: " : ", CPU: ");
		output__escaped(out, target->cpu_list);
	} else if (target->kind != TARGET_TASKS) {
		output__printf(out, ", %zu CPU%s", cpus, cpus > 1 ? "s" : "");
	}
}

/* Upstream drops samples that it is too slow to process. Here they wait, or count as lost. */
static void print_header(const struct live_profile *profile, const struct hists *hists,
			 uint32_t width, struct output *out)
{
	const struct perf_event_attr *attr = &hists->members.items[0].event->attr;
	const struct live_rates *rates = &profile->rates;

	output__printf(out,
		       "\n   PerfTop:%8" PRIu64
		       " irqs/sec  kernel:%4.1f%%  exact: %4.1f%% lost: %" PRIu64 "/%" PRIu64
		       " drop: 0/0 [%" PRIu64 "%s ",
		       rates->per_second, rates->kernel_percent, rates->exact_percent, rates->lost,
		       rates->lost_in_all, (uint64_t)attr->sample_period, attr->freq ? "Hz" : "");
	vector__for_each (member, &hists->members)
		output__printf(out, "%s%s", member == hists->members.items ? "" : ", ",
			       session__event_name(profile->session, member->event)->text);
	output__text(out, "],  (");
	print_target(profile, out);
	output__text(out, ")\n");
	if (profile->shown.options.counts_cpus) {
		output__text(out, "   ");
		live_profile__describe_load(profile, out);
		output__char(out, '\n');
	}
	output__repeat(out, '-', width ?: RULE_WIDTH);
	output__text(out, "\n\n");
}

/* Keeps the first lines of a text. */
static void cut_to_lines(struct output *text, int lines)
{
	for (size_t i = 0; i < text->length; i++) {
		if (text->data[i] == '\n' && --lines <= 0)
			text->length = i + 1;
	}
}

static bool is_shown(const struct hists *hists)
{
	return !recorded_event__is_dummy(hists->members.items[0].event);
}

/* On a terminal the tables share its height, unless -E says how long they are. */
static void print_tables(const struct live_profile *profile, const struct hist_options *options,
			 struct winsize screen, struct output *out)
{
	OWNED(hist_view) view = hist_view__new(&profile->shown, &options->view);
	CLEANUP(output__deinit) struct output table = { .fd = -1, .color = out->color };
	struct table_style style = options->style;
	const bool fits_screen = screen.ws_row && !style.max_rows;
	int tables = 0;

	vector__for_each (hists, &view->hists)
		tables += is_shown(hists);

	const int rows = MAX((screen.ws_row - 1) / MAX(tables, 1) - HEADER_ROWS -
				     profile->shown.options.counts_cpus,
			     1);

	style.no_headings = true;
	style.max_width = style.columns.screen_width = screen.ws_col;
	style.max_rows = fits_screen ? (uint64_t)rows : style.max_rows;
	vector__for_each (hists, &view->hists) {
		if (!is_shown(hists))
			continue;
		print_header(profile, hists, screen.ws_col, out);
		table.length = 0;
		hist_table__print(hists, &style, &table);
		if (fits_screen)
			cut_to_lines(&table, rows);
		output__bytes(out, table.data, table.length);
	}
}

struct error *top__print(struct live_profile *profile, const struct hist_options *options,
			 uint64_t iterations, struct command *command)
{
	/* With a set number of tables, each of them is meant to be read. */
	const bool redraws = command->stdout_is_terminal && !iterations;

	interrupt__catch(true);
	for (uint64_t printed = 0; !profile->has_ended && (!iterations || printed < iterations);) {
		struct pollfd source = { live_profile__fd(profile), POLLIN };

		interrupt__wait(&source, 1, live_profile__alarm(profile));
		if (interrupt__is_pending())
			break;
		TRY(live_profile__read(profile));
		if (clock__now() < live_profile__deadline(profile))
			continue;
		live_profile__refresh(profile);
		if (live_profile__needs_sweep(profile))
			live_profile__sweep(profile, options->view.filter);
		if (redraws && printed)
			output__text(&command->out, CLEAR_SCREEN);
		print_tables(profile, options, command__screen(command), &command->out);
		TRY(output__flush(&command->out));
		printed++;
	}
	command->exit_status = interrupt__exit_status();
	return NULL;
}
