#include "ui/stdio/report/hist_columns.h"

#include "util/base/digits.h"

#include <inttypes.h>
#include <math.h>

enum {
	SHARE_WIDTH = 8,
	NUMBER_WIDTH = 12,
	TASK_ID_WIDTH = 7,
	CPU_DIGITS = 3,
	ADDRESS_DIGITS = 16,
	VERBOSE_ADDRESS_WIDTH = 18,
	TIME_WIDTH = 12,
	NANOSECOND_TIME_WIDTH = 16,
	NARROWEST_ELIDED = 24,
};

static bool shows(const struct hist_key *key, enum attribute_id id)
{
	return key->attribute && key->attribute->id == id;
}

static bool shows_task(const struct hist_key *key)
{
	return shows(key, ATTRIBUTE_TID) || shows(key, ATTRIBUTE_PID);
}

static void format_name(const struct name *name, struct output *out)
{
	output__bytes(out, name->text, name->length);
}

/* A thread or a process goes by the last name that it had. */
static void format_task(const struct hist_key *key, const struct hist_row *row, struct output *out)
{
	const struct hist_view *view = row->hists->view;
	const struct tally_context *context = &view->tally->contexts.all.items[row->context];
	const bool is_thread = key->kind == HIST_KEY_THREAD;
	const int32_t id = is_thread ? context->sample.tid : context->sample.pid;
	const struct thread *thread = machine__find_thread(&view->session->machine, id);
	const bool is_same =
		thread &&
		(is_thread ? thread->serial == context->thread_serial
			   : thread->pid == id && context->thread_serial >=
							  view->session->machine.first_of_boot);

	output__signed(out, id, view->options.hierarchy ? 0 : TASK_ID_WIDTH);
	output__char(out, ':');
	format_name(is_same ? thread->comm : context->sample.comm, out);
}

static void format_address(uint64_t address, struct output *out)
{
	char *at = mempcpy(output__reserve(out, DIGITS_ROOM), "0x", 2);

	out->length = digits__whole_hex(address ? at : at - 2, address) - out->data;
}

static void format_symbol(struct frames *frames, frame_id id, const struct column_style *style,
			  struct output *out)
{
	const struct frame frame = *frames__get(frames, id);
	const char level[] = { '[', frame__level(&frame), ']', ' ' };
	const bool is_resolved = frames__symbol(frames, id);

	if (style->verbose)
		output__printf(out, "%#-*" PRIx64 " %c ", VERBOSE_ADDRESS_WIDTH, frame.offset,
			       !is_resolved			       ? '!'
			       : frame.mode == PERF_RECORD_MISC_KERNEL ? 'k'
								       : 'd');
	output__bytes(out, level, sizeof(level));
	if (is_resolved)
		format_name(frames__symbol_name(frames, id), out);
	else if (style->no_addresses)
		output__text(out, "[unknown]");
	else
		format_address(frames__function_start(frames, id), out);
	if (frame.inlined)
		output__text(out, " (inlined)");
}

static void format_attribute(const struct hist_key *key, const struct hist_row *row,
			     const struct column_style *style, struct output *out)
{
	struct session *session = row->hists->view->session;
	const uint64_t value = row->values[key->slot];

	if (shows_task(key))
		format_task(key, row, out);
	else if (shows(key, ATTRIBUTE_SYMBOL))
		format_symbol(&session->resolver.frames, value, style, out);
	else if (key->attribute->is_per_sample)
		output__unsigned(out, value * row->counts[0].samples, 0);
	else if (shows(key, ATTRIBUTE_CPU) && (uint32_t)value != NO_CPU)
		output__zero_padded(out, value, CPU_DIGITS);
	else if (shows(key, ATTRIBUTE_TIME) && !session->series)
		output__seconds(out, value, 0, style->nanoseconds ? 9 : 6);
	else
		format_name(attribute__describe(key->attribute, &session->resolver, value), out);
}

void hist_key__format(const struct hist_key *key, const struct hist_row *row,
		      const struct column_style *style, struct output *out)
{
	const uint64_t value = row->values[key->slot];

	if (key->attribute)
		format_attribute(key, row, style, out);
	else if (key->kind == HIST_KEY_MISPREDICT)
		output__text(out, !value ? "N/A" : value & BRANCH_PREDICTED ? "N" : "Y");
	else if (key->kind == HIST_KEY_IN_TRANSACTION)
		output__char(out, value ? 'T' : '.');
	else if (key->kind == HIST_KEY_ABORT)
		output__char(out, value ? 'A' : '.');
	else if (value)
		output__unsigned(out, value, 0);
	else
		output__char(out, '-');
}

const char *share_color(double percent)
{
	if (percent >= 5)
		return COLOR_RED;
	return percent >= 0.5 ? COLOR_GREEN : NULL;
}

void share__print(double percent, int width, struct output *out)
{
	const char *color = share_color(percent);
	const double hundredths = percent * 100, nearest = nearbyint(hundredths);

	if (color)
		output__color(out, color);
	/* printf costs as much as all the rest of a row: it is left the figures that are a toss-up.
	 */
	if (hundredths >= 0 && hundredths <= 10000 && fabs(hundredths - nearest) < 0.499 &&
	    width <= WIDEST_DIGITS) {
		const unsigned int value = (unsigned int)nearest;
		const char rest[] = { '.', '0' + value / 10 % 10, '0' + value % 10, '%' };
		char *at =
			digits__decimal(output__reserve(out, DIGITS_ROOM), value / 100, width - 4);

		out->length = (char *)mempcpy(at, rest, sizeof(rest)) - out->data;
	} else {
		output__printf(out, "%*.2f%%", MAX(width - 1, 0), percent);
	}
	if (color)
		output__color(out, COLOR_RESET);
}

void hist_row__format_figure(const struct hist_row *row, enum hist_key_kind metric, uint32_t member,
			     int width, struct output *out)
{
	if (metric != HIST_KEY_CPUS && metric != HIST_KEY_SECONDS) {
		output__unsigned(out, hist_row__metric(row, metric, member), width);
		return;
	}

	const double figure =
		(metric == HIST_KEY_CPUS ? hist_row__cpus : hist_row__seconds)(row, member);

	if (isnan(figure))
		output__printf(out, "%*s", width, "-");
	else
		output__printf(out, "%*.*f", width, metric == HIST_KEY_CPUS ? 2 : 3, figure);
}

static uint32_t least_width(const struct hist_columns *columns, const struct hist_key *key)
{
	const uint32_t heading = strlen(key->heading);

	if (hist_key__is_metric(key))
		return MAX(heading, (key->kind <= HIST_KEY_CPUS ? SHARE_WIDTH : NUMBER_WIDTH) *
					    columns->hists->members.count);
	if (shows_task(key))
		return TASK_ID_WIDTH + strlen(strchr(key->heading, ':'));
	if (shows(key, ATTRIBUTE_TIME))
		return columns->style->nanoseconds ? NANOSECOND_TIME_WIDTH : TIME_WIDTH;
	return MAX(heading, key->attribute ? key->attribute->least_width : 0);
}

/* Upstream leaves room for an address in the column of objects, if a row has no symbol. */
static bool needs_address_room(const struct hist_columns *columns, const struct hist_column *column,
			       const struct hist_row *row)
{
	const struct column_style *style = columns->style;

	return shows(column->key, ATTRIBUTE_DSO) && column->width < ADDRESS_DIGITS &&
	       !style->separator && !style->widths.count &&
	       !(style->filter && style->filter->dsos.count) &&
	       !frames__symbol(&row->hists->view->session->resolver.frames, row->frame);
}

const char *hist_key__only_value(const struct hist_key *key, const struct filter_options *filter)
{
	const struct text_list *list = NULL;

	if (key->kind != HIST_KEY_ATTRIBUTE)
		return NULL;
	if (shows(key, ATTRIBUTE_COMM))
		list = &filter->comms;
	else if (shows(key, ATTRIBUTE_DSO))
		list = &filter->dsos;
	else if (shows(key, ATTRIBUTE_SYMBOL))
		list = &filter->symbols;
	if (!list || list->count != 1 || text__after(list->items[0], "file://"))
		return NULL;
	return list->items[0];
}

static bool is_constant(const struct hist_key *key, const struct column_style *style)
{
	return style->filter && hist_key__only_value(key, style->filter);
}

/* Constant columns are left out, unless no key would be left. */
static bool drops_constants(const struct hist_view_options *options,
			    const struct column_style *style)
{
	for (uint32_t i = 0; !options->hierarchy && i < options->keys.distinct.count; i++) {
		if (!is_constant(&options->keys.distinct.items[i], style))
			return true;
	}
	return false;
}

/* False for the field of another tracepoint. */
static bool is_used(const struct hist_key *key, const struct hists *hists)
{
	if (!shows(key, ATTRIBUTE_TRACE_FIELD) || hists->view->options.hierarchy)
		return true;

	const uint32_t missing = names__add(&hists->view->session->names, "N/A")->id;

	for (const struct hist_row *row = hist_tree__first(&hists->rows); row;
	     row = hist_row__next(row)) {
		if (row->values[key->slot] != missing)
			return true;
	}
	return false;
}

void hist_columns__init_empty(struct hist_columns *columns, const struct hists *hists,
			      const struct column_style *style)
{
	const struct hist_key_list *keys = &hists->view->options.keys.columns;
	const bool drops = drops_constants(&hists->view->options, style);

	*columns = (struct hist_columns){ hists, style };
	for (uint32_t i = 0; i < keys->count; i++) {
		const struct hist_key *key = &keys->items[i];
		const uint32_t forced = i < style->widths.count ? style->widths.items[i] : 0;

		if (is_used(key, hists) && !(drops && is_constant(key, style)))
			columns->items[columns->count++] =
				(struct hist_column){ key, forced ?: least_width(columns, key),
						      forced };
	}
}

/*
 * Upstream sizes this column by the last name of each thread, and cuts earlier ones to fit. Only
 * the name that a workload has before its exec is cut here, so that usual tables are as wide.
 */
static size_t command_width(const struct hist_row *row, struct output *text)
{
	const struct hist_view *view = row->hists->view;
	const struct thread *thread = machine__find_thread(
		&view->session->machine, view->tally->contexts.all.items[row->context].sample.tid);

	if (thread && strcmp(output__string(text), "perf-exec") == 0)
		return thread->comm->length;
	return text->length;
}

static void fit_column(const struct hist_columns *columns, struct hist_column *column,
		       const struct hist_row *row, struct output *scratch)
{
	const struct hist_key *key = column->key;
	const struct hist_row *last = column->last_fitted;

	if (!last || last->hists != row->hists || last->context != row->context ||
	    !hist_column__repeats(column, row, last)) {
		scratch->length = 0;
		hist_key__format(key, row, columns->style, scratch);
		column->width =
			MAX(column->width, shows(key, ATTRIBUTE_COMM) ? command_width(row, scratch)
								      : scratch->length);
	}
	if (needs_address_room(columns, column, row))
		column->width = ADDRESS_DIGITS;
	column->last_fitted = row;
}

void hist_columns__fit(struct hist_columns *columns, const struct hist_row *row,
		       struct output *scratch)
{
	for (uint32_t i = 0; i < columns->count; i++) {
		struct hist_column *column = &columns->items[i];

		if (!hist_key__is_metric(column->key) && !column->is_forced &&
		    column->key->level == row->level)
			fit_column(columns, column, row, scratch);
	}
}

static bool may_be_elided(const struct hist_column *column)
{
	return !hist_key__is_metric(column->key) && column->key->attribute &&
	       column->key->attribute->may_be_long && !column->is_forced;
}

/* Narrows the widest paths and command lines, so that they leave room for the other columns. */
static void fit_screen(struct hist_columns *columns)
{
	for (uint32_t cap = columns->style->screen_width; cap >= NARROWEST_ELIDED; cap--) {
		uint32_t total = 0;

		for (struct hist_column *column = columns->items;
		     column < columns->items + columns->count; column++) {
			column->width =
				may_be_elided(column) ? MIN(column->width, cap) : column->width;
			/* The levels of a hierarchy stand below each other. */
			if (hist_key__is_metric(column->key) || !column->key->level)
				total += strlen("  ") + column->width;
		}
		if (total <= columns->style->screen_width)
			return;
	}
}

void hist_columns__init(struct hist_columns *columns, const struct hists *hists,
			const struct column_style *style)
{
	SCRATCH(scratch);

	hist_columns__init_empty(columns, hists, style);
	for (size_t i = 0; i < hists->by_arrival.count; i++)
		hist_columns__fit(columns, hists__row_by_arrival(hists, i), &scratch);
	if (style->screen_width && !style->separator)
		fit_screen(columns);
}

/* The longest start of a text that has at most 'most' bytes and ends on a whole character. */
static size_t cut_length(const char *text, size_t length, size_t most)
{
	if (length <= most)
		return length;
	while (most && (text[most] & 0xc0) == 0x80)
		most--;
	return most;
}

static bool is_right_aligned(const struct hist_key *key)
{
	return hist_key__is_metric(key) || shows(key, ATTRIBUTE_TRACE_FIELD);
}

void hist_columns__heading(const struct hist_column *column, struct output *out)
{
	const char *heading = column->key->heading;
	const size_t indent = shows_task(column->key) ? TASK_ID_WIDTH - strcspn(heading, ":") : 0;
	const int width = column->width - MIN(indent, column->width);

	output__repeat(out, ' ', column->width - width);
	output__padded(out, heading, cut_length(heading, strlen(heading), width),
		       is_right_aligned(column->key) ? width : -width);
}

static void metric_cell(const struct hist_columns *columns, const struct hist_column *column,
			const struct hist_row *row, struct output *cell)
{
	const enum hist_key_kind metric = column->key->kind;
	const uint32_t members = row->hists->members.count;
	const int width = columns->style->separator ? 0 : column->width / members;

	for (uint32_t member = 0; member < members; member++) {
		if (!width)
			output__char(cell, ' ');
		if (hist_key__is_share(column->key))
			share__print(hist_row__percent(row, metric, member), width, cell);
		else
			hist_row__format_figure(row, metric, member, width, cell);
	}
}

/* A field may not hold the separator. */
static void hide_separators(char *text, const char *separator)
{
	for (char *at = text; *separator && (at = strstr(at, separator)); at += strlen(separator))
		memset(at, '.', strlen(separator));
}

static bool ends_line(const struct hist_columns *columns, const struct hist_column *column)
{
	return column + 1 == columns->items + columns->count ||
	       (!hist_key__is_metric(column->key) && column[1].key->level != column->key->level);
}

static bool is_always_padded(const struct hist_key *key)
{
	return !hist_key__is_metric(key) &&
	       (!key->attribute || shows_task(key) || shows(key, ATTRIBUTE_COMM) ||
		shows(key, ATTRIBUTE_DSO));
}

static void align_right(struct output *line, size_t start, uint32_t width)
{
	const size_t length = line->length - start;

	output__repeat(line, ' ', width - length);
	memmove(line->data + line->length - length, line->data + start, length);
	memset(line->data + start, ' ', width - length);
}

/* Puts dots in the middle of the text that ends a line. */
static void elide(struct output *line, size_t start, uint32_t width)
{
	AUTO_FREE char *text = xstrdup(output__string(line) + start);
	const size_t length = line->length - start, kept = width - strlen("...");
	const char *tail = text + length - kept / 2;

	while ((*tail & 0xc0) == 0x80)
		tail++;
	line->length = start + cut_length(text, length, kept - kept / 2);
	output__printf(line, "...%s", tail);
}

void hist_columns__cell(const struct hist_columns *columns, const struct hist_column *column,
			const struct hist_row *row, struct output *line)
{
	const struct hist_key *key = column->key;
	const size_t start = line->length;

	if (hist_key__is_metric(key)) {
		metric_cell(columns, column, row, line);
	} else {
		hist_key__format(key, row, columns->style, line);
		if (may_be_elided(column) && line->length - start > column->width)
			elide(line, start, column->width);
		line->length = start + cut_length(output__string(line) + start,
						  line->length - start, column->width);
		if (columns->style->separator)
			hide_separators((char *)output__string(line) + start,
					columns->style->separator);
	}
	if (shows(key, ATTRIBUTE_TRACE_FIELD))
		align_right(line, start, column->width);
	else if (is_always_padded(key) || !ends_line(columns, column))
		output__repeat(line, ' ', (int64_t)(start + column->width) - (int64_t)line->length);
}

bool hist_column__repeats(const struct hist_column *column, const struct hist_row *row,
			  const struct hist_row *above)
{
	const struct hist_key *key = column->key;

	if (!hist_key__is_metric(key))
		return row->values[key->slot] == above->values[key->slot] && !shows_task(key);
	if (key->kind == HIST_KEY_CPUS)
		return false;
	for (uint32_t member = 0; member < row->hists->members.count; member++) {
		if (hist_row__metric(row, key->kind, member) !=
		    hist_row__metric(above, key->kind, member))
			return false;
	}
	return true;
}

static void describe_events(const struct hists *hists, struct output *out)
{
	struct session *session = hists->view->session;
	const struct recorded_event *first = hists->members.items[0].event;
	const struct recorded_event *leader = session->recording->events.items[first->leader];
	const bool is_recorded = hists->is_group && leader->group_size > 1;

	if (is_recorded) {
		output__escaped(out, leader->group_name ?: "anon group");
		output__text(out, " { ");
	}
	vector__for_each (member, &hists->members) {
		if (member != hists->members.items)
			output__text(out, ", ");
		format_name(session__event_name(session, member->event), out);
	}
	if (is_recorded)
		output__text(out, " }");
}

void hists__describe(const struct hists *hists, struct output *out)
{
	const char *unit = " KMG";
	uint64_t samples = 0;

	vector__for_each (member, &hists->members)
		samples += hists->view->options.relative ? member->shown_samples : member->samples;
	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	output__printf(out, "Samples: %" PRIu64 "%c of event%s '", samples, *unit,
		       hists->is_group || hists->members.items[0].event->group_size > 1 ? "s" : "");
	describe_events(hists, out);
	output__char(out, '\'');
}
