#include "ui/stdio/trace/trace_text.h"

#include "util/base/digits.h"
#include "util/tracepoint/printer.h"
#include "util/tracepoint/tracepoints.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { CALL_WIDTH = 69, STACK_INDENT = 39 };

static void print_milliseconds(struct output *out, uint64_t nanoseconds, int width)
{
	const uint64_t microseconds = (nanoseconds + NSEC_PER_USEC / 2) / NSEC_PER_USEC;
	char *at = digits__decimal(output__reserve(out, 2 * DIGITS_ROOM), microseconds / 1000,
				   width - 4);

	*at = '.';
	out->length = digits__exactly(at + 1, microseconds % 1000, 3) - out->data;
}

/* 'start' is 0 if it is not known, and 'duration' NULL. */
static void print_opening(struct trace_text *text, const struct resolved_sample *sample,
			  uint64_t start, const uint64_t *duration)
{
	struct output *out = text->out;

	if (!text->origin && !text->style.absolute_times)
		text->origin = start;
	if (start >= text->origin && start)
		print_milliseconds(out, start - text->origin, 10);
	else if (start)
		output__printf(out, "%10.3f", -(double)(text->origin - start) / NSEC_PER_MSEC);
	else
		output__text(out, "         ?");
	if (duration) {
		output__text(out, " (");
		print_milliseconds(out, *duration, 6);
		output__text(out, " ms): ");
	} else {
		output__text(out, text->style.shows_durations ? " (         ): " : " ");
	}
	if (text->style.shows_tid && text->style.shows_comm) {
		output__bytes(out, sample->comm->text, sample->comm->length);
		output__char(out, '/');
	}
	if (text->style.shows_tid) {
		output__signed(out, sample->tid, 0);
		output__char(out, ' ');
	}
}

static void print_quoted(struct output *out, const char *bytes, size_t size)
{
	output__char(out, '"');
	for (size_t at = 0, plain = 0; at <= size; at++) {
		if (at < size && bytes[at] != '"' && bytes[at] != '\\')
			continue;
		output__escaped_bytes(out, bytes + plain, at - plain);
		output__text(out, at < size ? "\\" : "\"");
		plain = at;
	}
}

static void print_words(struct output *out, struct call_text words)
{
	const char *bytes = (const char *)words.bytes;

	output__char(out, '[');
	for (size_t at = 0, length; at < words.size; at += length + 1) {
		output__text(out, at ? ", " : "");
		print_quoted(out, bytes + at, length = strnlen(bytes + at, words.size - at));
	}
	output__text(out, words.is_cut ? "...]" : "]");
}

static void print_argument(struct trace_text *text, const struct parameter *parameter,
			   uint64_t value, struct call_text pointee)
{
	struct output *out = text->out;

	if (!pointee.bytes || parameter->role <= ROLE_DESCRIPTOR)
		parameter__print(parameter, value, out);
	if (!pointee.bytes)
		return;
	if (parameter->role == ROLE_STRING) {
		print_quoted(out, (const char *)pointee.bytes, pointee.size);
	} else if (parameter->role == ROLE_WORDS) {
		print_words(out, pointee);
	} else if (parameter->role == ROLE_DESCRIPTOR) {
		output__char(out, '<');
		output__escaped_bytes(out, (const char *)pointee.bytes, pointee.size);
		output__char(out, '>');
	} else if (parameter->role) {
		text->scratch.length = 0;
		socket_address__print(pointee.bytes, pointee.size, &text->scratch);
		output__text(out, "{ ");
		output__escaped_bytes(out, text->scratch.data, text->scratch.length);
		output__text(out, " }");
	}
}

static void print_arguments(struct trace_text *text, const struct call *call)
{
	const char *separator = "";

	for (uint32_t i = 0; call->has_arguments && i < call->type->parameter_count; i++) {
		const struct parameter *parameter = &call->type->parameters[i];
		const uint64_t value = call__argument(call, i);

		if (!value && !parameter__shows_zero(parameter))
			continue;
		output__text(text->out, separator);
		output__bytes(text->out, parameter->name->text, parameter->name->length);
		output__text(text->out, ": ");
		print_argument(text, parameter, value, call->texts[i]);
		separator = ", ";
	}
}

static void print_result(struct output *out, const struct call *call)
{
	const uint32_t error = call__error(call);
	const int64_t result = call->traced.result;

	if (call->traced.flags & CALL_HAS_NO_END) {
		output__char(out, '?');
	} else if (error && error_number__name(error)) {
		output__text(out, "-1 ");
		output__text(out, error_number__name(error));
		output__text(out, " (");
		output__text(out, error_number__text(error));
		output__char(out, ')');
	} else if (call->type->returns_address ||
		   (call->type->flags & CALL_IS_FUNCTION && result != (int32_t)result)) {
		output__text(out, "0x");
		output__hex(out, result, 0);
	} else {
		output__signed(out, result, 0);
	}
}

static void print_owners(struct trace_text *text, const struct resolved_sample *sample)
{
	struct session *session = text->session;
	const int32_t pid = session__parent_of(session, sample->pid);
	const struct thread *parent = machine__find_thread(&session->machine, pid);

	output__text(text->out, " [");
	if (sample->uid != NO_UID)
		output__printf(
			text->out, "user %s, ",
			user_table__name(&session->machine.users, &session->names, sample->uid)
				->text);
	output__printf(text->out, "parent %s/%d]",
		       parent && parent->comm_is_known ? parent->comm->text : "?", pid);
}

void trace_text__print_call(struct trace_text *text, const struct call *call,
			    const struct resolved_sample *sample)
{
	const struct traced_call *traced = &call->traced;
	const uint32_t missing = traced->flags & (CALL_HAS_NO_START | CALL_HAS_NO_END);
	struct output *out = text->out;

	print_opening(text, sample, missing & CALL_HAS_NO_START ? 0 : traced->start,
		      missing ? NULL : &(uint64_t){ traced->duration });

	const size_t start = out->length;

	output__text(out, missing == CALL_HAS_NO_START ? " ... [continued]: " : "");
	output__bytes(out, call->type->name->text, call->type->name->length);
	output__char(out, '(');
	print_arguments(text, call);
	output__char(out, ')');
	if (missing == (CALL_HAS_NO_START | CALL_HAS_NO_END)) {
		output__text(out, " ...\n");
		return;
	}
	output__repeat(out, ' ', CALL_WIDTH - (int64_t)(out->length - start));
	output__text(out, " = ");
	print_result(out, call);
	if (text->style.shows_owners && call->type->traits & CALL_RUNS_PROGRAM)
		print_owners(text, sample);
	output__char(out, '\n');
}

static void print_fields(struct trace_text *text, const struct tracepoint_format *format,
			 struct payload payload)
{
	for (const struct tep_format_field *field = format->event->format.fields; field;
	     field = field->next) {
		text->scratch.length = 0;
		trace_field__print(field, payload, &text->scratch);
		output__text(text->out, field == format->event->format.fields ? "" : ", ");
		output__escaped(text->out, field->name);
		output__text(text->out, ": ");
		if (trace_field__is_text(field))
			print_quoted(text->out, output__string(&text->scratch),
				     text->scratch.length);
		else
			output__escaped(text->out, output__string(&text->scratch));
	}
}

static void print_fault(struct trace_text *text, const struct resolved_sample *sample)
{
	struct frames *frames = &text->session->resolver.frames;
	const struct symbol *symbol = frames__symbol(frames, sample->frame);
	const uint64_t address = sample->fields->addr;
	const struct mapping *mapping =
		task_snapshot__mapping(sample->task, PERF_RECORD_MISC_USER, address);

	output__printf(text->out, "%sfault [",
		       sample->event->attr.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ? "maj" : "min");
	if (symbol)
		output__printf(text->out, "%s+", frames__symbol_name(frames, sample->frame)->text);
	output__printf(text->out, "0x%" PRIx64 "] => ",
		       symbol ? frames__get(frames, sample->frame)->offset - symbol->start
			      : sample->fields->ip);
	if (mapping)
		output__printf(text->out, "%s@", mapping->dso->path->text);
	output__printf(text->out, "0x%" PRIx64 " (%c%c)\n",
		       mapping ? address - mapping->bias : address,
		       !mapping				 ? '?'
		       : mapping->protection & PROT_EXEC ? 'x'
							 : 'd',
		       frame__level(frames__get(frames, sample->frame)));
}

void trace_text__print_event(struct trace_text *text, const struct resolved_sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	const struct tracepoint_format *format =
		tracepoints__format(text->session->tracepoints, sample->event);
	const struct payload payload = { sample->fields->raw, sample->fields->raw_size };

	if (attr->type == PERF_TYPE_SOFTWARE && attr->sample_type & PERF_SAMPLE_ADDR &&
	    (attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ||
	     attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN)) {
		print_opening(text, sample, sample->time, &(uint64_t){ 0 });
		print_fault(text, sample);
		return;
	}
	print_opening(text, sample, sample->time, NULL);
	output__text(text->out,
		     resolver__event_name(&text->session->resolver, sample->event)->text);
	output__char(text->out, '(');
	if (format && payload__fits(payload, format))
		print_fields(text, format, payload);
	output__text(text->out, ")\n");
}

void trace_text__print_stack(struct trace_text *text, struct stack stack)
{
	struct frames *frames = &text->session->resolver.frames;

	for (uint32_t i = 0; i < stack.depth; i++) {
		const struct name *name = frames__symbol_name(frames, stack.frames[i]);
		const struct frame *frame = frames__get(frames, stack.frames[i]);

		output__repeat(text->out, ' ', STACK_INDENT);
		if (name)
			output__text(text->out, name->text);
		else
			output__printf(text->out, "[%#" PRIx64 "]", frame->offset);
		output__printf(text->out, " (%s)\n",
			       frame->inlined ? "inlined"
			       : frame->dso   ? frame->dso->path->text
					      : "[unknown]");
	}
}
