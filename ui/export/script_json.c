#include "ui/export/script_json.h"

#include "ui/stdio/inspect/hardware_text.h"
#include "util/data/machine_facts.h"

struct json {
	struct session *session;
	const struct resolved_sample *sample;
	uint64_t fields;
	struct output *out;
	bool needs_comma;
};

/* Starts a member of an object, or with NULL an item of an array. */
static void begin(struct json *json, const char *key)
{
	if (json->needs_comma)
		output__char(json->out, ',');
	json->needs_comma = true;
	if (key) {
		output__char(json->out, '"');
		output__text(json->out, key);
		output__text(json->out, "\":");
	}
}

static void open_group(struct json *json, const char *key, char bracket)
{
	begin(json, key);
	output__char(json->out, bracket);
	json->needs_comma = false;
}

static void close_group(struct json *json, char bracket)
{
	output__char(json->out, bracket);
	json->needs_comma = true;
}

static void put_name(struct json *json, const char *key, const struct name *name)
{
	begin(json, key);
	if (name)
		output__json_string(json->out, name->raw, name->raw_length);
	else
		output__text(json->out, "null");
}

static void put_address(struct json *json, const char *key, uint64_t address)
{
	begin(json, key);
	output__text(json->out, "\"0x");
	output__hex(json->out, address, 0);
	output__char(json->out, '"');
}

/* Both do nothing unless the field was chosen. */
static void put_number_field(struct json *json, uint64_t field, uint64_t value)
{
	if (json->fields & field) {
		begin(json, script_field__name(field));
		output__unsigned(json->out, value, 0);
	}
}

static void put_worded_field(struct json *json, uint64_t field, uint64_t value,
			     void (*print)(uint64_t value, struct output *out))
{
	if (json->fields & field) {
		begin(json, field == FIELD_BRSTACK || field == FIELD_BRSTACKSYM
				    ? "flags"
				    : script_field__name(field));
		output__char(json->out, '"');
		print(value, json->out);
		output__char(json->out, '"');
	}
}

static void put_attributes(struct json *json, const struct resolved_sample *sample, uint64_t fields,
			   bool of_frame)
{
	for (fields &= ATTRIBUTE_FIELDS; fields; fields &= fields - 1) {
		const struct attribute *attribute = attribute__get(__builtin_ctzll(fields));

		if ((attribute->source == FROM_FRAME) != of_frame)
			continue;

		if (attribute->id == ATTRIBUTE_SRCLINE) {
			put_name(json, attribute->name,
				 frames__source_line(&json->session->frames, sample->frame));
			continue;
		}

		const uint64_t value = attribute__value(attribute, json->session, sample);

		if (attribute->is_number) {
			begin(json, attribute->name);
			output__signed(json->out, (int64_t)value, 0);
		} else {
			put_name(json, attribute->name,
				 attribute__describe(attribute, json->session, value));
		}
	}
}

static void put_place(struct json *json, frame_id id, uint64_t address, uint64_t fields)
{
	struct frames *frames = &json->session->frames;
	const struct symbol *symbol = fields & FIELD_SYM ? frames__symbol(frames, id) : NULL;
	const struct frame frame = *frames__get(frames, id);
	struct resolved_sample at_frame = *json->sample;

	put_address(json, "ip", address);
	if (fields & FIELD_SYM)
		put_name(json, "sym", frames__symbol_name(frames, id));
	if (fields & FIELD_SYMOFF && symbol)
		put_address(json, "symoff", frame.offset - symbol->start);
	if (fields & FIELD_DSO)
		put_name(json, "dso", frame.dso ? frame.dso->path : NULL);
	if (fields & FIELD_DSOFF && frame.dso)
		put_address(json, "dsoff", frame.offset);
	at_frame.frame = id;
	put_attributes(json, &at_frame, fields & ~(uint64_t)(FIELD_SYM | FIELD_SYMOFF | FIELD_DSO),
		       true);
	if (frame.inlined) {
		begin(json, "inlined");
		output__text(json->out, "true");
	}
}

static void put_stack(struct json *json)
{
	const struct stack stack = session__stack(json->session, json->sample);

	open_group(json, "stack", '[');
	for (uint32_t i = 0; i < stack.depth; i++) {
		open_group(json, NULL, '{');
		put_place(json, stack.frames[i], stack.addresses[i], json->fields);
		close_group(json, '}');
	}
	close_group(json, ']');
}

static void put_registers(struct json *json, uint64_t field,
			  const struct sample_registers *registers)
{
	uint64_t value = 0;

	if (!(json->fields & field))
		return;
	open_group(json, script_field__name(field), '{');
	for (unsigned int number = 0; number < 64; number++) {
		if (sample_registers__get(registers, number, &value))
			put_address(json,
				    register__name(json->session->recording->arch, number).text,
				    value);
	}
	close_group(json, '}');
}

static void put_branch_end(struct json *json, const char *key, uint64_t address, uint64_t fields)
{
	open_group(json, key, '{');
	put_place(json, session__frame_at(json->session, json->sample, address), address, fields);
	close_group(json, '}');
}

static void put_branches(struct json *json, uint64_t field, uint64_t of_each_end)
{
	const struct sample *values = json->sample->fields;
	struct cursor entries = cursor__over(
		values->branches, values->branch_count * sizeof(struct perf_branch_entry));

	if (!(json->fields & field))
		return;
	of_each_end |= json->fields & (FIELD_DSO | FIELD_DSOFF);
	open_group(json, script_field__name(field), '[');
	while (cursor__left(&entries)) {
		open_group(json, NULL, '{');
		put_branch_end(json, "from", cursor__u64(&entries), of_each_end);
		put_branch_end(json, "to", cursor__u64(&entries), of_each_end);
		put_worded_field(json, field, cursor__u64(&entries), branch_flags__print);
		close_group(json, '}');
	}
	close_group(json, ']');
}

static void print_sample_misc(uint64_t misc, struct output *out)
{
	record_misc__print(PERF_RECORD_SAMPLE, (uint16_t)misc, out);
}

static void put_rare_fields(struct json *json, const struct sample *values)
{
	put_worded_field(json, FIELD_MISC, values->misc, print_sample_misc);
	if (json->fields & FIELD_ADDR)
		put_address(json, "addr", values->addr);
	if (json->fields & FIELD_PHYS_ADDR)
		put_address(json, "phys_addr", values->physical_address);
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

void script_json__print_sample(struct session *session, const struct resolved_sample *sample,
			       struct script_style style, uint64_t fields, uint64_t time,
			       struct output *out)
{
	struct json json = { session, sample, fields, out, false };

	open_group(&json, NULL, '{');
	if (fields & FIELD_TIME) {
		begin(&json, "time");
		output__seconds(out, time, 0, 9);
	}
	put_attributes(&json, sample, fields & ~(uint64_t)FIELD_TIME, false);
	if (fields & FIELD_IP)
		put_place(&json, sample->frame, sample->fields->ip, fields);
	if (script_style__shows_stack(style, sample->event, fields))
		put_stack(&json);
	put_rare_fields(&json, sample->fields);
	output__text(out, "}\n");
}
