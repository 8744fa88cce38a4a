#include "ui/export/script_json.h"

#include "ui/stdio/inspect/hardware_text.h"
#include "util/data/machine_facts.h"

#include <time.h>

void script_json__init(struct script_json *json, struct resolver *resolver,
		       struct script_style style, struct output *out)
{
	*json = (struct script_json){ resolver, style, { out }, .texts = FRAME_TEXTS };
}

void script_json__deinit(struct script_json *json)
{
	frame_texts__deinit(&json->texts);
}

static void put_name(struct script_json *json, const char *key, const struct name *name)
{
	json__text(&json->writer, key, name ? name->raw : NULL);
}

/* Both do nothing unless the field was chosen. */
static void put_number_field(struct script_json *json, uint64_t field, uint64_t value)
{
	if (json->fields & field)
		json__unsigned(&json->writer, script_field__name(field), value);
}

static void put_worded_field(struct script_json *json, uint64_t field, uint64_t value,
			     void (*print)(uint64_t value, struct output *out))
{
	if (json->fields & field) {
		json__value(&json->writer, field == FIELD_BRSTACK || field == FIELD_BRSTACKSYM
						   ? "flags"
						   : script_field__name(field));
		output__char(json->writer.out, '"');
		print(value, json->writer.out);
		output__char(json->writer.out, '"');
	}
}

static void put_attributes(struct script_json *json, const struct resolved_sample *sample,
			   uint64_t fields, bool of_frame)
{
	for (fields &= ATTRIBUTE_FIELDS; fields; fields &= fields - 1) {
		const struct attribute *attribute = attribute__get(__builtin_ctzll(fields));

		if ((attribute->source == FROM_FRAME) != of_frame)
			continue;

		if (attribute->id == ATTRIBUTE_SRCLINE) {
			put_name(json, attribute->name,
				 frames__source_line(&json->resolver->frames, sample->frame));
			continue;
		}

		const uint64_t value = attribute__value(attribute, json->resolver, sample);

		if (attribute->is_number)
			json__signed(&json->writer, attribute->name, (int64_t)value);
		else
			put_name(json, attribute->name,
				 attribute__describe(attribute, json->resolver, value));
	}
}

/* All that follows the address. */
static void put_frame(struct script_json *json, frame_id id, uint64_t fields)
{
	struct frames *frames = &json->resolver->frames;
	const struct symbol *symbol = fields & FIELD_SYM ? frames__symbol(frames, id) : NULL;
	const struct frame frame = *frames__get(frames, id);
	struct resolved_sample at_frame = *json->sample;

	if (fields & FIELD_SYM)
		put_name(json, "sym", frames__symbol_name(frames, id));
	if (fields & FIELD_SYMOFF && symbol)
		json__address(&json->writer, "symoff", frame.offset - symbol->start);
	if (fields & FIELD_DSO)
		put_name(json, "dso", frame.dso ? frame.dso->path : NULL);
	if (fields & FIELD_DSOFF && frame.dso)
		json__address(&json->writer, "dsoff", frame.offset);
	at_frame.frame = id;
	put_attributes(json, &at_frame, fields & ~(uint64_t)(FIELD_SYM | FIELD_SYMOFF | FIELD_DSO),
		       true);
	if (frame.inlined)
		output__text(json__value(&json->writer, "inlined"), "true");
}

static void put_place(struct script_json *json, frame_id id, uint64_t address, uint64_t fields)
{
	struct frame_texts *texts = &json->texts;
	struct output *out = json->writer.out;

	json__address(&json->writer, "ip", address);
	if (!frame_texts__has(texts, id, fields)) {
		struct output *kept = frame_texts__begin(texts, id, fields);

		json->writer.out = kept ?: out;
		put_frame(json, id, fields);
		json->writer.out = out;
		if (!kept)
			return;
		frame_texts__end(texts, id);
	}

	const char *end = frame_texts__write(texts, id, address,
					     output__reserve(out, frame_texts__room(texts, id)));

	out->length = end - out->data;
}

void script_json__put_stack(struct script_json *json, struct stack stack, uint64_t fields)
{
	json__open(&json->writer, "stack", '[');
	for (uint32_t i = 0; i < stack.depth; i++) {
		json__open(&json->writer, NULL, '{');
		put_place(json, stack.frames[i], stack.addresses[i], fields);
		json__close(&json->writer, '}');
	}
	json__close(&json->writer, ']');
}

static void put_registers(struct script_json *json, uint64_t field,
			  const struct sample_registers *registers)
{
	uint64_t value = 0;

	if (!(json->fields & field))
		return;
	json__open(&json->writer, script_field__name(field), '{');
	for (unsigned int number = 0; number < 64; number++) {
		if (sample_registers__get(registers, number, &value))
			json__address(
				&json->writer,
				register__name(json->resolver->session->recording->arch, number)
					.text,
				value);
	}
	json__close(&json->writer, '}');
}

static void put_branch_end(struct script_json *json, const char *key, uint64_t address,
			   uint64_t fields)
{
	json__open(&json->writer, key, '{');
	put_place(json, resolver__frame_at(json->resolver, json->sample, address), address, fields);
	json__close(&json->writer, '}');
}

static void put_branches(struct script_json *json, uint64_t field, uint64_t of_each_end)
{
	const struct sample *values = json->sample->fields;
	struct cursor entries = cursor__over(
		values->branches, values->branch_count * sizeof(struct perf_branch_entry));

	if (!(json->fields & field))
		return;
	of_each_end |= json->fields & (FIELD_DSO | FIELD_DSOFF);
	json__open(&json->writer, script_field__name(field), '[');
	while (cursor__left(&entries)) {
		json__open(&json->writer, NULL, '{');
		put_branch_end(json, "from", cursor__u64(&entries), of_each_end);
		put_branch_end(json, "to", cursor__u64(&entries), of_each_end);
		put_worded_field(json, field, cursor__u64(&entries), branch_flags__print);
		json__close(&json->writer, '}');
	}
	json__close(&json->writer, ']');
}

static void print_sample_misc(uint64_t misc, struct output *out)
{
	record_misc__print(PERF_RECORD_SAMPLE, (uint16_t)misc, out);
}

static void put_rare_fields(struct script_json *json, const struct sample *values)
{
	put_worded_field(json, FIELD_MISC, values->misc, print_sample_misc);
	if (json->fields & FIELD_ADDR)
		json__address(&json->writer, "addr", values->addr);
	if (json->fields & FIELD_PHYS_ADDR)
		json__address(&json->writer, "phys_addr", values->physical_address);
	put_worded_field(json, FIELD_DATA_SRC, values->data_source, data_source__print);
	put_number_field(json, FIELD_WEIGHT, values->weight);
	put_number_field(json, FIELD_INS_LAT, values->weight2);
	put_number_field(json, FIELD_RETIRE_LAT, values->weight3);
	put_number_field(json, FIELD_DATA_PAGE_SIZE, values->data_page_size);
	put_number_field(json, FIELD_CODE_PAGE_SIZE, values->code_page_size);
	put_registers(json, FIELD_IREGS, &values->interrupt_registers);
	put_registers(json, FIELD_UREGS, &values->user_registers);
	put_branches(json, FIELD_BRSTACK, 0);
	put_branches(json, FIELD_BRSTACKSYM, FIELD_SYM | FIELD_SYMOFF);
}

/* In UTC, as RFC 3339 has it. */
static void put_time_of_day(struct script_json *json, uint64_t time)
{
	const uint64_t wall = wall_clock__of(json->resolver->session->clock, time);
	const time_t seconds = (time_t)(wall / NSEC_PER_SEC);
	char text[32] = "";
	struct tm parts;

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &parts));
	output__printf(json__value(&json->writer, "tod"), "\"%s.%09uZ\"", text,
		       (unsigned int)(wall % NSEC_PER_SEC));
}

void script_json__begin(struct script_json *json, const struct resolved_sample *sample,
			uint64_t fields, uint64_t time)
{
	json->sample = sample;
	json->fields = fields;
	json->writer.needs_comma = false;
	json__open(&json->writer, NULL, '{');
	if (fields & FIELD_TIME)
		output__seconds(json__value(&json->writer, "time"), time, 0, 9);
	if (fields & FIELD_TOD)
		put_time_of_day(json, sample->time);
	put_attributes(json, sample, fields & ~(uint64_t)FIELD_TIME, false);
	if (fields & FIELD_IP)
		put_place(json, sample->frame, sample->fields->ip, fields);
	if (script_style__shows_stack(json->style, sample->event, fields))
		script_json__put_stack(json, resolver__stack(json->resolver, sample), fields);
	if (fields & ~(ATTRIBUTE_FIELDS | FIELD_IP | FIELD_DSOFF | FIELD_TOD))
		put_rare_fields(json, sample->fields);
}

void script_json__print_sample(struct script_json *json, const struct resolved_sample *sample,
			       uint64_t fields, uint64_t time)
{
	script_json__begin(json, sample, fields, time);
	output__text(json->writer.out, "}\n");
}
