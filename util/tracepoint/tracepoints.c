#include "util/tracepoint/tracepoints.h"

#include "util/tracepoint/printer.h"

#include <inttypes.h>
#include <strings.h>

struct field_attribute {
	struct attribute attribute;
	const struct tracepoint_format *format; /* NULL for any */
	bool in_any_subsystem; /* those of the same short name count too */
	const char *field;
};

struct event_slot {
	struct tracepoint *tracepoint; /* NULL if there is none to be had */
	bool looked_up;
};

struct tracepoints {
	struct session *session;
	pthread_mutex_t lock;
	struct address_space *kernel; /* that of the sample which the library is printing */
	bool is_loaded;
	struct tracing_data data;
	struct tracepoint_printer printer;
	struct id_map text_by_id;
	VECTOR(struct event_slot) by_text; /* owns the tracepoints */
	VECTOR(struct field_attribute *) attributes;
	_Atomic uint64_t formatless, misfits; /* payloads that could not be shown */
};

struct tracepoints *tracepoints__new(struct session *session)
{
	struct tracepoints *tracepoints = xcalloc(1, sizeof(*tracepoints));

	tracepoints->session = session;
	return tracepoints;
}

void tracepoints__delete(struct tracepoints *tracepoints)
{
	if (!tracepoints)
		return;
	vector__for_each (slot, &tracepoints->by_text)
		tracepoint__delete(slot->tracepoint);
	vector__for_each (attribute, &tracepoints->attributes)
		free(*attribute);
	if (tracepoints->is_loaded)
		tracepoint_printer__deinit(&tracepoints->printer);
	tracing_data__deinit(&tracepoints->data);
	id_map__deinit(&tracepoints->text_by_id);
	vector__deinit(&tracepoints->by_text);
	vector__deinit(&tracepoints->attributes);
	free(tracepoints);
}

/* For %ps and %pS. The library wants *address moved to the start of the function. */
static char *name_kernel_function(void *context, unsigned long long *address, char **module)
{
	const struct tracepoints *tracepoints = context;
	struct dso_table *dsos = tracepoints->session->dsos;
	const struct mapping *mapping =
		tracepoints->kernel ? address_space__find(tracepoints->kernel, *address) : NULL;
	struct symbol *symbol =
		mapping ? dso_table__symbol(dsos, mapping->dso, *address - mapping->bias) : NULL;

	if (!symbol)
		return NULL;
	*module = NULL;
	*address = symbol->start + mapping->bias;
	return (char *)dso_table__symbol_name(dsos, symbol)->raw;
}

static void load(struct tracepoints *tracepoints)
{
	struct session *session = tracepoints->session;
	const struct cursor section = recording__feature(session->recording, FEATURE_TRACING_DATA);

	tracepoints->is_loaded = true;
	tracepoints->data.kernel_strings = cursor__over(NULL, 0);
	if (cursor__left(&section))
		log__warn_error(session->log, tracing_data__decode(&tracepoints->data, section));
	tracepoint_printer__init(&tracepoints->printer, &tracepoints->data);
	tep_set_function_resolver(tracepoints->printer.library, name_kernel_function, tracepoints);
	vector__extend(&tracepoints->by_text, tracepoints->data.formats.count);
	for (size_t i = 0; i < tracepoints->data.formats.count; i++)
		id_map__set(&tracepoints->text_by_id,
			    format_text__id(&tracepoints->data.formats.items[i]), i);
}

static struct tracepoint *look_up(struct tracepoints *tracepoints,
				  const struct recorded_event *event)
{
	const struct log *log = tracepoints->session->log;

	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;

	LOCKED(&tracepoints->lock);

	if (!tracepoints->is_loaded)
		load(tracepoints);

	const uint32_t index = id_map__get(&tracepoints->text_by_id, event->attr.config);

	if (index == ID_NONE)
		return NULL;

	struct event_slot *slot = &tracepoints->by_text.items[index];

	if (!slot->looked_up) {
		struct error *error =
			tracepoint__new(&tracepoints->printer,
					&tracepoints->data.formats.items[index], &slot->tracepoint);

		log__warn_error(log,
				error__wrap(error, "cannot use the format of '%s'", event->name));
		slot->looked_up = true;
	}
	return slot->tracepoint;
}

static const struct tracepoint *tracepoint_of(struct resolver *resolver,
					      const struct recorded_event *event)
{
	vector__extend(&resolver->tracepoints, (size_t)event->index + 1);

	const struct tracepoint **known = &resolver->tracepoints.items[event->index];

	if (UNLIKELY(!*known))
		*known = look_up(resolver->session->tracepoints, event);
	return *known;
}

const struct tracepoint_format *tracepoints__format(struct tracepoints *tracepoints,
						    const struct recorded_event *event)
{
	const struct tracepoint *tracepoint = look_up(tracepoints, event);

	return tracepoint ? &tracepoint->format : NULL;
}

const char *tracepoints__event_name(struct tracepoints *tracepoints,
				    const struct recorded_event *event)
{
	const struct tracepoint_format *format = tracepoints__format(tracepoints, event);

	return format ? format->name : NULL;
}

static struct payload payload_of(const struct resolved_sample *sample)
{
	return (struct payload){ sample->fields->raw, sample->fields->raw_size };
}

/* Appends the sample's text, unescaped, to a memory buffer; or returns NULL. */
static const struct tracepoint *render(struct resolver *resolver,
				       const struct resolved_sample *sample, struct output *text)
{
	struct tracepoints *tracepoints = resolver->session->tracepoints;
	const struct tracepoint *tracepoint = tracepoint_of(resolver, sample->event);
	const struct payload payload = payload_of(sample);
	const size_t start = text->length;

	if (!tracepoint || !payload.size) {
		if (payload.size && sample->event->attr.type == PERF_TYPE_TRACEPOINT)
			tracepoints->formatless++;
		return NULL;
	}
	if (!payload__fits(payload, &tracepoint->format)) {
		tracepoints->misfits++;
		return NULL;
	}
	if (tracepoint->is_quick) {
		tracepoint_program__run(&tracepoint->program, payload, text);
	} else {
		LOCKED(&tracepoints->lock);

		tracepoints->kernel = &sample->task->kernel;
		tracepoint_printer__print(&tracepoints->printer, tracepoint, payload, text);
		tracepoints->kernel = NULL;
	}
	if (text->length > start && text->data[text->length - 1] == '\n')
		text->length--;
	return tracepoint;
}

static struct output *empty_scratch(struct resolver *resolver)
{
	resolver->scratch.length = 0;
	return &resolver->scratch;
}

void tracepoints__print(struct resolver *resolver, const struct resolved_sample *sample,
			struct output *out)
{
	const size_t start = out->length;

	if (!render(resolver, sample, out))
		return;

	const size_t length = out->length - start;

	if (LIKELY(!length || printable_span(out->data + start, length) == length))
		return;
	output__bytes(empty_scratch(resolver), out->data + start, length);
	out->length = start;

	const char *at = resolver->scratch.data, *end = at + length;

	/* Some formats align their text with tabs, which do no harm. */
	for (const char *tab; (tab = memchr(at, '\t', end - at)); at = tab + 1) {
		output__escaped_bytes(out, at, tab - at);
		output__char(out, '\t');
	}
	output__escaped_bytes(out, at, end - at);
}

const struct name *tracepoints__text(struct resolver *resolver,
				     const struct resolved_sample *sample)
{
	return names__add(&resolver->session->names,
			  render(resolver, sample, empty_scratch(resolver))
				  ? output__string(&resolver->scratch)
				  : "N/A");
}

static const struct tep_format_field *find_field(const struct field_attribute *wanted,
						 const struct tracepoint_format *format)
{
	const struct tep_event *event = format->event;

	if (wanted->format && wanted->format != format &&
	    !(wanted->in_any_subsystem && strcmp(wanted->format->event->name, event->name) == 0))
		return NULL;
	for (int common = 0; common < 2; common++) {
		const struct tep_format_field *field =
			common ? event->format.common_fields : event->format.fields;

		for (; field; field = field->next) {
			if (strcasecmp(field->name, wanted->field) == 0)
				return field;
		}
	}
	return NULL;
}

/* What follows "name=" in trace text, where a number may stand as a symbol or as flags. */
static const char *find_labelled(const char *text, const char *name)
{
	const size_t length = strlen(name);

	for (const char *at = text; (at = strstr(at, name)); at += length) {
		if ((at == text || at[-1] == ' ') && at[length] == '=')
			return at + length + 1;
	}
	return NULL;
}

static uint64_t field_value(const struct attribute *attribute, struct resolver *resolver,
			    const struct resolved_sample *sample)
{
	const struct field_attribute *wanted =
		CONTAINER_OF(attribute, struct field_attribute, attribute);
	struct output *text = empty_scratch(resolver);
	const struct tracepoint *tracepoint = render(resolver, sample, text);
	const struct tep_format_field *field =
		tracepoint ? find_field(wanted, &tracepoint->format) : NULL;

	if (!field)
		return names__add(&resolver->session->names, "N/A")->id;

	const char *shown = find_labelled(output__string(text), field->name);

	if (shown && !trace_field__is_text(field))
		return names__add_bytes(&resolver->session->names, shown, strcspn(shown, " "))->id;
	text->length = 0;
	trace_field__print(field, payload_of(sample), text);
	return names__add(&resolver->session->names, output__string(text))->id;
}

static const struct tep_format_field *first_field(struct tracepoints *tracepoints,
						  const struct field_attribute *wanted)
{
	vector__for_each (event, &tracepoints->session->recording->events) {
		const struct tracepoint_format *format = tracepoints__format(tracepoints, *event);
		const struct tep_format_field *field = format ? find_field(wanted, format) : NULL;

		if (field)
			return field;
	}
	return NULL;
}

static bool is_named(const struct tracepoint_format *format, size_t index, const char *word)
{
	AUTO_FREE char *place = xasprintf("%%%zu", index + 1);

	return strcasecmp(word, format->name) == 0 || strcasecmp(word, format->event->name) == 0 ||
	       strcmp(word, place) == 0;
}

/* By its name, its place such as "%2", or a part of its name that no other has. */
static struct error *find_format(struct tracepoints *tracepoints, const char *word,
				 const struct tracepoint_format **found)
{
	const struct recording *recording = tracepoints->session->recording;
	const struct tracepoint_format *rival = NULL;

	for (size_t i = 0; i < recording->events.count; i++) {
		const struct tracepoint_format *format =
			tracepoints__format(tracepoints, recording->events.items[i]);

		if (format && is_named(format, i, word)) {
			*found = format;
			return NULL;
		}
		if (format && format != *found && strcasestr(format->name, word)) {
			rival = *found;
			*found = format;
		}
	}
	if (rival)
		return error__usage("'%s' could be '%s' or '%s'", word, rival->name,
				    (*found)->name);
	return *found ? NULL : error__usage("no recorded tracepoint is named like '%s'", word);
}

/* As upstream: room for all of an array, or for a number in hexadecimal. */
static uint32_t field_width(const struct tep_format_field *field)
{
	enum { WIDEST = 256 };

	return MIN(trace_field__is_text(field) ? field->size : 2 * MIN(field->size, WIDEST) + 2,
		   WIDEST);
}

struct error *tracepoints__field(struct tracepoints *tracepoints, const char *name,
				 const struct attribute **found)
{
	const char *dot = strrchr(name, '.');
	AUTO_FREE char *event = dot ? xstrndup(name, dot - name) : NULL;
	struct field_attribute wanted = { .field = dot ? dot + 1 : name };

	if (event) {
		TRY(find_format(tracepoints, event, &wanted.format));
		wanted.in_any_subsystem = strcasecmp(event, wanted.format->event->name) == 0;
	}

	const struct tep_format_field *field = first_field(tracepoints, &wanted);

	*found = NULL;
	if (!field)
		return NULL;
	wanted.field = field->name;
	wanted.attribute = (struct attribute){
		.id = ATTRIBUTE_TRACE_FIELD,
		.name = field->name,
		.heading = field->name,
		.source = FROM_SAMPLE,
		.least_width = field_width(field),
		.sample_bits = PERF_SAMPLE_RAW,
		.record_flag = "-R",
		.value = field_value,
	};
	vector__push(&tracepoints->attributes, xmemdup(&wanted, sizeof(wanted)));
	*found = &(*vector__last(&tracepoints->attributes))->attribute;
	return NULL;
}

void tracepoints__suggest_field(struct tracepoints *tracepoints, struct suggestion *suggestion)
{
	vector__for_each (event, &tracepoints->session->recording->events) {
		const struct tracepoint_format *format = tracepoints__format(tracepoints, *event);

		for (const struct tep_format_field *field = format ? format->event->format.fields
								   : NULL;
		     field; field = field->next)
			suggestion__consider(suggestion, field->name);
	}
}

void tracepoints__warn(const struct tracepoints *tracepoints)
{
	if (tracepoints->formatless)
		log__warn(tracepoints->session->log,
			  "%" PRIu64 " tracepoint payloads are not shown: the recording holds no "
			  "usable format for them",
			  tracepoints->formatless);
	if (tracepoints->misfits)
		log__warn(tracepoints->session->log,
			  "%" PRIu64
			  " tracepoint payloads are shorter than their formats, and are not shown",
			  tracepoints->misfits);
}
