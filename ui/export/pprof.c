#include "ui/export/pprof.h"

#include "ui/export/protobuf.h"
#include "util/base/clock.h"

#include <inttypes.h>
#include <libdeflate.h>

/* The field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_PATH,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };

enum { PAGE = 4096 };

/* One for each dso, shared by all processes: its addresses are offsets into the dso. */
struct pprof_mapping {
	const struct dso *dso;
	uint64_t lowest, highest;
	size_t locations;
	bool has_functions, has_lines;
};

/* Ids count from 1, and indexes into the strings from 0. */
struct pprof {
	const struct profile *profile;
	struct frames *frames;
	struct output message;
	uint32_t labelled; /* a bit for each attribute */
	struct intern_table strings, functions;
	uint32_t location_count;
	struct intern_table inlined_calls; /* the frames of a location, and by their id: */
	struct u32_vector inlined_locations;
	VECTOR(struct pprof_mapping) mappings;
	struct u32_vector plain_locations; /* by frame, for those with no inlined call; or 0 */
	struct id_map function_by_symbol; /* for those with no file */
	struct output location, line; /* scratch */
	struct id_map mapping_by_dso;
	struct intern_table label_sets; /* encoded, and their ids by context: */
	struct id_map labels_by_context;
};

static void pprof__deinit(struct pprof *pprof)
{
	output__deinit(&pprof->message);
	intern_table__deinit(&pprof->strings);
	intern_table__deinit(&pprof->functions);
	intern_table__deinit(&pprof->inlined_calls);
	vector__deinit(&pprof->inlined_locations);
	vector__deinit(&pprof->mappings);
	vector__deinit(&pprof->plain_locations);
	id_map__deinit(&pprof->function_by_symbol);
	output__deinit(&pprof->location);
	output__deinit(&pprof->line);
	id_map__deinit(&pprof->mapping_by_dso);
	intern_table__deinit(&pprof->label_sets);
	id_map__deinit(&pprof->labels_by_context);
}

/* Escaped, because a string of Protocol Buffers must be valid UTF-8. */
static uint32_t string_of(struct pprof *pprof, const char *raw)
{
	SCRATCH(text);

	output__escaped(&text, raw);
	return intern_table__add(&pprof->strings, output__string(&text), text.length);
}

static uint32_t add_function(struct pprof *pprof, frame_id frame, struct source_location source)
{
	AUTO_FREE char *file = source_location__whole_path(&source);
	const uint32_t key[] = {
		string_of(pprof, frames__symbol_name(pprof->frames, frame)->raw),
		string_of(pprof, frames__symbol(pprof->frames, frame)->mangled),
		string_of(pprof, file),
	};
	const size_t known = intern_table__count(&pprof->functions);
	const uint32_t id = 1 + intern_table__add(&pprof->functions, key, sizeof(key));
	SCRATCH(function);

	if (id > known) {
		protobuf__number(&function, FUNCTION_ID, id);
		protobuf__number(&function, FUNCTION_NAME, key[0]);
		protobuf__number(&function, FUNCTION_SYSTEM_NAME, key[1]);
		protobuf__number(&function, FUNCTION_FILE, key[2]);
		protobuf__nest(&pprof->message, PROFILE_FUNCTION, &function);
	}
	return id;
}

static uint32_t function_of(struct pprof *pprof, frame_id frame, struct source_location source)
{
	const uintptr_t symbol = (uintptr_t)frames__symbol(pprof->frames, frame);
	uint32_t id = source.path ? ID_NONE : id_map__get(&pprof->function_by_symbol, symbol);

	if (id != ID_NONE)
		return id;
	id = add_function(pprof, frame, source);
	if (!source.path)
		id_map__set(&pprof->function_by_symbol, symbol, id);
	return id;
}

static struct pprof_mapping *mapping_of(struct pprof *pprof, const struct frame *frame)
{
	uint32_t index = id_map__get(&pprof->mapping_by_dso, frame->dso->id);

	if (index == ID_NONE) {
		index = pprof->mappings.count;
		id_map__set(&pprof->mapping_by_dso, frame->dso->id, index);
		vector__push(&pprof->mappings, (struct pprof_mapping){ frame->dso, frame->offset });
	}

	struct pprof_mapping *mapping = &pprof->mappings.items[index];

	mapping->lowest = MIN(mapping->lowest, frame->offset);
	mapping->highest = MAX(mapping->highest, frame->offset);
	mapping->locations++;
	return mapping;
}

static void add_location(struct pprof *pprof, uint32_t id, struct frame_list calls)
{
	const struct frame host = *frames__get(pprof->frames, calls.frames[calls.count - 1]);
	struct pprof_mapping nowhere = {};
	struct pprof_mapping *mapping = host.dso ? mapping_of(pprof, &host) : &nowhere;
	struct output *location = &pprof->location, *line = &pprof->line;

	protobuf__number(location, LOCATION_ID, id);
	if (host.dso)
		protobuf__number(location, LOCATION_MAPPING, 1 + mapping - pprof->mappings.items);
	protobuf__number(location, LOCATION_ADDRESS, host.offset);
	for (const frame_id *frame = calls.frames; frame < calls.frames + calls.count; frame++) {
		struct source_location source;

		if (!frames__symbol(pprof->frames, *frame))
			continue;
		if (frames__source_location(pprof->frames, *frame, &source))
			mapping->has_lines = true;
		else
			source = (struct source_location){};
		mapping->has_functions = true;
		protobuf__number(line, LINE_FUNCTION, function_of(pprof, *frame, source));
		protobuf__number(line, LINE_NUMBER, source.line);
		protobuf__nest(location, LOCATION_LINE, line);
	}
	protobuf__nest(&pprof->message, PROFILE_LOCATION, location);
}

/* 'calls' are the inlined calls at one address, and last the function that holds them. */
static uint32_t location_of(struct pprof *pprof, struct frame_list calls)
{
	uint32_t *id = NULL;

	if (calls.count == 1) {
		vector__extend(&pprof->plain_locations, (size_t)calls.frames[0] + 1);
		id = &pprof->plain_locations.items[calls.frames[0]];
	} else {
		const uint32_t index = intern_table__add(&pprof->inlined_calls, calls.frames,
							 calls.count * sizeof(frame_id));

		vector__extend(&pprof->inlined_locations, (size_t)index + 1);
		id = &pprof->inlined_locations.items[index];
	}
	if (!*id) {
		*id = ++pprof->location_count;
		add_location(pprof, *id, calls);
	}
	return *id;
}

static void list_locations(struct pprof *pprof, struct frame_list stack, struct output *list)
{
	for (uint32_t start = 0, i = 0; i < stack.count; i++) {
		if (frames__get(pprof->frames, stack.frames[i])->inlined && i + 1 < stack.count)
			continue;
		protobuf__varint(list, location_of(pprof, (struct frame_list){ stack.frames + start,
									       i + 1 - start }));
		start = i + 1;
	}
}

/* All are text, the pid too: servers index text labels and drop numeric ones. */
static struct intern_key labels_of(struct pprof *pprof, uint32_t context)
{
	uint32_t set = id_map__get(&pprof->labels_by_context, context);
	SCRATCH(labels);
	SCRATCH(label);

	if (set != ID_NONE)
		return intern_table__key(&pprof->label_sets, set);
	for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
		if (!(pprof->labelled >> id & 1) || !profile__has(pprof->profile, id))
			continue;
		protobuf__number(&label, LABEL_KEY, string_of(pprof, attribute__get(id)->name));
		protobuf__number(
			&label, LABEL_TEXT,
			string_of(pprof, profile__describe(pprof->profile, context, id)->raw));
		protobuf__nest(&labels, SAMPLE_LABEL, &label);
	}
	set = intern_table__add(&pprof->label_sets, output__string(&labels), labels.length);
	id_map__set(&pprof->labels_by_context, context, set);
	return intern_table__key(&pprof->label_sets, set);
}

/* Returns the mean period of a sample. */
static uint64_t add_samples(struct pprof *pprof, const struct recorded_event *event)
{
	uint64_t samples = 0, period = 0;
	SCRATCH(sample);
	SCRATCH(list);

	vector__for_each (entry, &pprof->profile->tally.entries) {
		if (profile__context(pprof->profile, entry)->event != event)
			continue;

		const struct intern_key labels = labels_of(pprof, entry->context);

		list_locations(pprof, profile__frames(pprof->profile, entry), &list);
		protobuf__nest(&sample, SAMPLE_LOCATIONS, &list);
		protobuf__varint(&list, entry->samples);
		protobuf__varint(&list, entry->period);
		protobuf__nest(&sample, SAMPLE_VALUES, &list);
		output__bytes(&sample, labels.bytes, labels.size);
		protobuf__nest(&pprof->message, PROFILE_SAMPLE, &sample);
		samples += entry->samples;
		period += entry->period;
	}
	return period / MAX(samples, 1U);
}

static void add_mapping(struct pprof *pprof, const struct pprof_mapping *mapping)
{
	const struct dso *dso = mapping->dso;
	const uint64_t start = mapping->lowest / PAGE * PAGE;
	const bool is_file = dso->kind == DSO_FILE || dso->kind == DSO_VDSO;
	const bool inlines = pprof->profile->session->options.stacks.inlines;
	SCRATCH(message);
	SCRATCH(build_id);

	build_id__print(&dso->build_id, &build_id);
	protobuf__number(&message, MAPPING_ID, 1 + mapping - pprof->mappings.items);
	protobuf__number(&message, MAPPING_START, start);
	protobuf__number(&message, MAPPING_LIMIT, (mapping->highest | (PAGE - 1)) + 1);
	protobuf__number(&message, MAPPING_OFFSET, is_file ? start : 0);
	protobuf__number(&message, MAPPING_PATH, string_of(pprof, dso->path->raw));
	protobuf__number(&message, MAPPING_BUILD_ID, string_of(pprof, output__string(&build_id)));
	protobuf__number(&message, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
	protobuf__number(&message, MAPPING_HAS_FILES, mapping->has_lines);
	protobuf__number(&message, MAPPING_HAS_LINES, mapping->has_lines);
	protobuf__number(&message, MAPPING_HAS_INLINES, mapping->has_lines && inlines);
	protobuf__nest(&pprof->message, PROFILE_MAPPING, &message);
}

/* Viewers take the first mapping for the program: that is the executable with most locations. */
static void add_mappings(struct pprof *pprof)
{
	const struct pprof_mapping *program = NULL;

	vector__for_each (mapping, &pprof->mappings) {
		if (mapping->dso->kind == DSO_FILE &&
		    !strstr(mapping->dso->short_name->raw, ".so") &&
		    (!program || mapping->locations > program->locations))
			program = mapping;
	}
	if (program)
		add_mapping(pprof, program);
	vector__for_each (mapping, &pprof->mappings) {
		if (mapping != program)
			add_mapping(pprof, mapping);
	}
}

static void add_value_type(struct pprof *pprof, unsigned int field, const char *type,
			   const char *unit)
{
	SCRATCH(message);

	protobuf__number(&message, VALUE_TYPE, string_of(pprof, type));
	protobuf__number(&message, VALUE_UNIT, string_of(pprof, unit));
	protobuf__nest(&pprof->message, field, &message);
}

/* Servers know a profile by these words. */
static const char *type_of(struct session *session, const struct recorded_event *event)
{
	if (!weights__are_times(&session->weights, event))
		return session__event_name(session, event)->raw;
	if (event == session->weights.off_cpu_event)
		return "off_cpu";
	return session->options.cpu_view == CPU_VIEW_BOTH || session->options.latency ? "wall"
										      : "cpu";
}

/* Without a clock reference, the last sample is taken to be as old as the file. */
static void add_times(struct pprof *pprof, const struct session *session)
{
	const struct time_span sampled = session->succession.sampled;
	const uint64_t duration = sampled.last
					  ? sampled.last - sampled.first
					  : session->totals.last_time - session->totals.first_time;
	const uint64_t modified = recording__modified(session->recording) * NSEC_PER_SEC;
	const uint64_t start =
		sampled.last ? sampled.first : (modified ?: clock__read(CLOCK_REALTIME)) - duration;

	protobuf__number(&pprof->message, PROFILE_TIME, start);
	protobuf__number(&pprof->message, PROFILE_DURATION, duration);
}

static void add_losses(struct pprof *pprof, const struct session *session)
{
	const uint64_t lost = session_totals__lost(&session->totals);
	AUTO_FREE char *comment = xasprintf("%" PRIu64 " samples lost", lost);

	if (lost)
		protobuf__number(&pprof->message, PROFILE_COMMENT, string_of(pprof, comment));
}

static void write_gzip(const struct output *plain, struct output *out)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);

	if (!compressor)
		out_of_memory();

	const size_t room = libdeflate_gzip_compress_bound(compressor, plain->length);
	char *to = output__reserve(out, room);

	out->length += libdeflate_gzip_compress(compressor, plain->data, plain->length, to, room);
	libdeflate_free_compressor(compressor);
}

void pprof__write(const struct profile *profile, const struct recorded_event *event,
		  uint32_t labels, struct output *out)
{
	struct session *session = profile->session;
	CLEANUP(pprof__deinit)
	struct pprof pprof = { profile, &session->resolver.frames, OUTPUT_MEMORY,
			       labels,	.location = OUTPUT_MEMORY, .line = OUTPUT_MEMORY };
	const char *type = type_of(session, event);
	const char *unit = weights__are_times(&session->weights, event) ? "nanoseconds" : "count";

	string_of(&pprof, ""); /* must come first */
	add_value_type(&pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
	add_value_type(&pprof, PROFILE_SAMPLE_TYPE, type, unit);
	add_value_type(&pprof, PROFILE_PERIOD_TYPE, type, unit);
	protobuf__number(&pprof.message, PROFILE_PERIOD, add_samples(&pprof, event));
	add_mappings(&pprof);
	add_times(&pprof, session);
	add_losses(&pprof, session);
	for (uint32_t id = 0; id < intern_table__count(&pprof.strings); id++) {
		const struct intern_key text = intern_table__key(&pprof.strings, id);

		protobuf__bytes(&pprof.message, PROFILE_STRING, text.bytes, text.size);
	}
	write_gzip(&pprof.message, out);
}
