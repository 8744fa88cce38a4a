#include "ui/export/trace_json.h"

#include "util/tracepoint/printer.h"
#include "util/tracepoint/tracepoints.h"

static void put_seconds(struct json *json, const char *key, uint64_t nanoseconds)
{
	output__seconds(json__value(json, key), nanoseconds, 0, 9);
}

static void put_bytes(struct json *json, const void *bytes, size_t size)
{
	output__json_string(json__value(json, NULL), bytes, size);
}

static void put_argument(struct json *json, const struct parameter *parameter, uint64_t value,
			 struct call_text text, struct output *scratch)
{
	scratch->length = 0;
	if (text.bytes && parameter->role == ROLE_STRING) {
		put_bytes(json, text.bytes, text.size);
	} else if (text.bytes && parameter->role == ROLE_WORDS) {
		json__open(json, NULL, '[');
		for (size_t at = 0, length; at < text.size; at += length + 1)
			put_bytes(json, text.bytes + at,
				  length = strnlen((const char *)text.bytes + at, text.size - at));
		if (text.is_cut)
			json__text(json, NULL, "...");
		json__close(json, ']');
	} else if (text.bytes && parameter->role >= ROLE_ADDRESS) {
		socket_address__print(text.bytes, text.size, scratch);
		put_bytes(json, scratch->data, scratch->length);
	} else if (parameter->form == FORM_UNSIGNED) {
		json__unsigned(json, NULL, value);
	} else if (parameter->form == FORM_SIGNED || parameter->form == FORM_DESCRIPTOR) {
		json__signed(json, NULL, (int64_t)value);
	} else {
		parameter__print(parameter, value, scratch);
		put_bytes(json, scratch->data, scratch->length);
	}
}

void call__write_json(struct json *json, const struct call *call, struct output *scratch)
{
	const struct call_type *type = call->type;
	const uint32_t error = call__error(call), flags = call->traced.flags;

	json__text(json, "name", type->name->raw);
	json__open(json, "args", '{');
	for (uint32_t i = 0; call->has_arguments && i < type->parameter_count; i++) {
		json__key(json, type->parameters[i].name->raw);
		put_argument(json, &type->parameters[i], call__argument(call, i), call->texts[i],
			     scratch);
	}
	json__close(json, '}');
	json__open(json, "files", '{');
	for (uint32_t i = 0; i < type->parameter_count; i++) {
		if (type->parameters[i].role != ROLE_DESCRIPTOR || !call->texts[i].bytes)
			continue;
		json__key(json, type->parameters[i].name->raw);
		put_bytes(json, call->texts[i].bytes, call->texts[i].size);
	}
	json__close(json, '}');
	if (flags & CALL_HAS_NO_END)
		json__text(json, "result", NULL);
	else
		json__signed(json, "result", call->traced.result);
	json__text(json, "error", error ? error_number__name(error) ?: "unknown" : NULL);
	if (flags & (CALL_HAS_NO_START | CALL_HAS_NO_END))
		json__text(json, "duration", NULL);
	else
		put_seconds(json, "duration", call->traced.duration);
}

static void put_event(struct json *json, struct resolver *resolver,
		      const struct resolved_sample *sample)
{
	const struct tracepoint_format *format =
		tracepoints__format(resolver->session->tracepoints, sample->event);
	const struct payload payload = { sample->fields->raw, sample->fields->raw_size };
	struct output *scratch = &resolver->scratch;

	json__text(json, "name", resolver__event_name(resolver, sample->event)->raw);
	json__open(json, "args", '{');
	for (const struct tep_format_field *field =
		     format && payload__fits(payload, format) ? format->event->format.fields : NULL;
	     field; field = field->next) {
		scratch->length = 0;
		trace_field__print(field, payload, scratch);
		json__key(json, field->name);
		if (scratch->length && trace_field__is_number(field) &&
		    strspn(output__string(scratch), "-0123456789") == scratch->length)
			output__text(json__value(json, NULL), output__string(scratch));
		else
			put_bytes(json, output__string(scratch), scratch->length);
	}
	if (sample->fields->addr)
		json__address(json, "address", sample->fields->addr);
	json__close(json, '}');
}

void trace_json__print(struct script_json *json, const struct call *call,
		       const struct resolved_sample *sample, const struct stack *stack)
{
	const uint64_t fields =
		FIELD_TIME | FIELD_COMM | FIELD_PID | FIELD_TID |
		(sample->cpu != NO_CPU ? FIELD_CPU : 0) |
		(sample->uid != NO_UID ? FIELD_OF(ATTRIBUTE_USER) | FIELD_OF(ATTRIBUTE_UID) : 0) |
		(sample->cgroup ? FIELD_CGROUP | FIELD_OF(ATTRIBUTE_CONTAINER) : 0);

	script_json__begin(json, sample, fields,
			   call && !(call->traced.flags & CALL_HAS_NO_START) ? call->traced.start
									     : sample->time);
	json__signed(&json->writer, "ppid",
		     session__parent_of(json->resolver->session, sample->pid));
	if (call)
		call__write_json(&json->writer, call, &json->resolver->scratch);
	else
		put_event(&json->writer, json->resolver, sample);
	if (stack)
		script_json__put_stack(json, *stack, FIELD_SYM | FIELD_DSO);
	output__text(json->writer.out, "}\n");
}

static void put_row(struct json *json, const struct call_row *row, bool has_percentiles)
{
	const struct distribution *durations = &row->durations;

	json__text(json, "name", row->name->raw);
	json__unsigned(json, "calls", row->calls);
	json__unsigned(json, "errors", row->errors);
	json__open(json, "by_error", '{');
	vector__for_each (error, &row->by_error) {
		AUTO_FREE char *number = xasprintf("%u", error->key);

		json__unsigned(json, error_number__name(error->key) ?: number, error->count);
	}
	json__close(json, '}');
	put_seconds(json, "total", durations->all.total);
	put_seconds(json, "min", durations->all.least);
	put_seconds(json, "max", durations->all.most);
	if (has_percentiles) {
		put_seconds(json, "p50", distribution__percentile(durations, 50));
		put_seconds(json, "p99", distribution__percentile(durations, 99));
	}
}

void call_summary__write_json(const struct call_summary *summary, struct output *out)
{
	vector__for_each (group, &summary->groups) {
		vector__for_each (row, &group->rows) {
			struct json json = { out };

			json__open(&json, NULL, '{');
			if (group->id >= 0)
				json__signed(&json, summary->by->name, group->id);
			json__text(&json, group->id >= 0 ? "comm" : summary->by->name,
				   group->label);
			put_row(&json, row, summary->has_percentiles);
			output__text(out, "}\n");
		}
	}
}
