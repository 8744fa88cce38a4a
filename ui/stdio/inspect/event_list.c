#include "ui/stdio/inspect/event_list.h"

#include "util/data/attr_text.h"
#include "util/tracepoint/format.h"
#include "util/tracepoint/tracepoints.h"

void event_list__print_group(const struct recording *recording, const struct recorded_event *leader,
			     struct output *out)
{
	if (leader->group_name)
		output__escaped(out, leader->group_name);
	for (uint32_t i = 0; i < leader->group_size; i++) {
		output__char(out, i ? ',' : '{');
		output__escaped(out, recording->events.items[leader->index + i]->name);
	}
	output__char(out, '}');
}

static void print_trace_fields(struct session *session, const struct recorded_event *event,
			       struct output *out)
{
	const struct tracepoint_format *format = tracepoints__format(session->tracepoints, event);

	if (!format) {
		output__text(out, event->attr.type == PERF_TYPE_TRACEPOINT ? "(no trace field)"
									   : "(not a tracepoint)");
		return;
	}
	output__text(out, format->event->format.fields ? "trace_fields: " : "(no trace field)");
	for (const struct tep_format_field *field = format->event->format.fields; field;
	     field = field->next) {
		output__escaped(out, field->name);
		output__text(out, field->next ? "," : "");
	}
}

static void print_event(struct session *session, const struct recorded_event *event,
			enum event_list_view view, bool trace_fields, struct output *out)
{
	const bool has_details = view == EVENT_LIST_ATTRS || view == EVENT_LIST_RATES;

	output__text(out, session__event_name(session, event)->text);
	output__text(out, has_details || trace_fields ? ": " : "");
	if (view == EVENT_LIST_ATTRS)
		recorded_event__print_attr(event, session->recording, ATTR_LAYOUT_COLONS, out);
	else if (view == EVENT_LIST_RATES)
		output__printf(out, "sample_%s=%llu", event->attr.freq ? "freq" : "period",
			       event->attr.sample_period);
	if (trace_fields) {
		output__text(out, has_details ? ", " : "");
		print_trace_fields(session, event, out);
	}
}

void event_list__print(struct session *session, enum event_list_view view, bool trace_fields,
		       struct output *out)
{
	vector__for_each (item, &session->recording->events) {
		const struct recorded_event *event = *item;

		if (view == EVENT_LIST_GROUPS && event->leader != event->index)
			continue;
		if (view == EVENT_LIST_GROUPS && event->group_size > 1)
			event_list__print_group(session->recording, event, out);
		else
			print_event(session, event, view, trace_fields, out);
		output__char(out, '\n');
	}
}
