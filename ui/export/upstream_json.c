#include "ui/export/upstream_json.h"

#include "util/base/json.h"
#include "util/tracepoint/printer.h"
#include "util/tracepoint/tracepoints.h"

#include <time.h>

static void put_headers(struct json *json, const struct recording *recording)
{
	const time_t modified = recording__modified(recording);
	char date[32] = "";
	struct tm parts;

	strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&modified, &parts));
	json__open(json, "headers", '{');
	json__unsigned(json, "header-version", 1);
	json__text(json, "captured-on", date);
	json__unsigned(json, "data-offset", recording->data.offset);
	json__unsigned(json, "data-size", recording->data.size);
	json__unsigned(json, "feat-offset", recording->data.offset + recording->data.size);
	json__text(json, "hostname", recording->hostname);
	json__text(json, "os-release", recording->os_release);
	json__text(json, "arch", recording->arch);
	json__text(json, "cpu-desc", recording->cpu_description);
	json__text(json, "cpuid", recording->cpu_id);
	json__unsigned(json, "nrcpus-online", recording->cpus_online);
	json__unsigned(json, "nrcpus-avail", recording->cpus_available);
	json__text(json, "perf-version", recording->version);
	json__open(json, "cmdline", '[');
	vector__for_each (word, &recording->command_line)
		json__text(json, NULL, *word);
	json__close(json, ']');
	json__close(json, '}');
}

static void put_frame(struct json *json, struct frames *frames, frame_id id, uint64_t address)
{
	const struct name *name = frames__symbol_name(frames, id);

	json__open(json, NULL, '{');
	json__address(json, "ip", address);
	if (name) {
		json__text(json, "symbol", name->raw);
		json__text(json, "dso",
			   frames__get(frames, id)->dso
				   ? frames__get(frames, id)->dso->short_name->raw
				   : NULL);
	}
	json__close(json, '}');
}

static void put_fields(struct json *json, struct resolver *resolver,
		       const struct resolved_sample *sample)
{
	const struct tracepoint_format *format =
		tracepoints__format(resolver->session->tracepoints, sample->event);
	const struct payload payload = { sample->fields->raw, sample->fields->raw_size };

	for (const struct tep_format_field *field =
		     format && payload__fits(payload, format) ? format->event->format.fields : NULL;
	     field; field = field->next) {
		resolver->scratch.length = 0;
		trace_field__print(field, payload, &resolver->scratch);
		json__key(json, field->name);
		json__text(json, NULL, output__string(&resolver->scratch));
	}
}

static void put_sample(struct json *json, struct resolver *resolver,
		       const struct resolved_sample *sample)
{
	const struct stack stack = resolver__calls(resolver, sample);

	json__space(json, "\n");
	json__open(json, NULL, '{');
	json__unsigned(json, "timestamp", sample->time);
	json__signed(json, "pid", sample->pid);
	json__signed(json, "tid", sample->tid);
	if (sample->cpu != NO_CPU)
		json__unsigned(json, "cpu", sample->cpu);
	json__text(json, "comm", sample->comm->raw);
	json__open(json, "callchain", '[');
	if (!stack.depth)
		put_frame(json, &resolver->frames, sample->frame, sample->fields->ip);
	for (uint32_t i = 0; i < stack.depth; i++)
		put_frame(json, &resolver->frames, stack.frames[i], stack.addresses[i]);
	json__close(json, ']');
	put_fields(json, resolver, sample);
	json__close(json, '}');
}

struct error *upstream_json__write(struct session *session, struct filter *filter,
				   struct output *out)
{
	struct json json = { out, ": " };
	struct session_item item = {};

	json__open(&json, NULL, '{');
	json__unsigned(&json, "linux-perf-json-version", 1);
	put_headers(&json, session->recording);
	json__open(&json, "samples", '[');
	while (item.kind != SESSION_END) {
		TRY(session__next(session, &item));
		if (item.kind == SESSION_SAMPLE && filter__accepts(filter, item.sample))
			put_sample(&json, &session->resolver, item.sample);
	}
	output__text(out, "\n]}\n");
	return NULL;
}
