#include "util/resolve/rare_attributes.h"

#include "util/data/data_source.h"
#include "util/session/session.h"

#include <inttypes.h>
#include <sys/mman.h>

#define VALUE(name)                                                                                \
	static uint64_t name(const struct attribute *attribute __attribute__((unused)),            \
			     struct resolver *resolver __attribute__((unused)),                    \
			     const struct resolved_sample *sample)
#define FIELD_VALUE(field)                                                                         \
	VALUE(field##_value)                                                                       \
	{                                                                                          \
		return sample->fields->field;                                                      \
	}

struct rare_attribute {
	struct attribute attribute;
	void (*print)(uint64_t source, struct output *out); /* a part of the data source */
};

FIELD_VALUE(weight)
FIELD_VALUE(weight2)
FIELD_VALUE(weight3)

VALUE(hiding_value)
{
	return sample->is_hidden;
}

VALUE(parent_value)
{
	return (sample->parent ?: names__add(resolver->frames.names, "[other]"))->id;
}

static struct output *begin_text(struct resolver *resolver)
{
	resolver->scratch.length = 0;
	return &resolver->scratch;
}

static uint64_t end_text(struct resolver *resolver)
{
	return names__add(resolver->frames.names, output__string(&resolver->scratch))->id;
}

static uint64_t source_value(const struct attribute *attribute, struct resolver *resolver,
			     const struct resolved_sample *sample)
{
	CONTAINER_OF(attribute, struct rare_attribute, attribute)
		->print(sample->fields->data_source, begin_text(resolver));
	return end_text(resolver);
}

/* Data may lie on the other side from the code that touches it. */
static const struct mapping *data_mapping(const struct resolved_sample *sample, uint64_t address)
{
	return task_snapshot__mapping(
		sample->task, address >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		address);
}

static uint64_t place_value(struct resolver *resolver, const struct resolved_sample *sample,
			    uint64_t address, char level, bool with_offset)
{
	const struct mapping *mapping = data_mapping(sample, address);
	const frame_id id = frames__add(
		&resolver->frames, mapping,
		address >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, address);
	const struct symbol *symbol = frames__symbol(&resolver->frames, id);
	const uint64_t offset =
		symbol ? frames__get(&resolver->frames, id)->offset - symbol->start : 0;
	const char *name = symbol ? frames__symbol_name(&resolver->frames, id)->raw : NULL;
	struct output *text = begin_text(resolver);

	output__printf(text, "[%c] ", level ?: address >> 63 ? 'k' : '.');
	if (name)
		output__printf(text, offset && with_offset ? "%s+%#" PRIx64 : "%s", name, offset);
	else
		output__printf(text, "%#018" PRIx64, address);
	return end_text(resolver);
}

VALUE(data_symbol_value)
{
	return place_value(resolver, sample, sample->fields->addr, 0, true);
}

VALUE(code_symbol_value)
{
	return place_value(resolver, sample, sample->fields->ip, 0, false);
}

VALUE(cache_line_value)
{
	const struct mapping *mapping = data_mapping(sample, sample->fields->addr);

	return place_value(resolver, sample, sample->fields->addr & -(uint64_t)CACHE_LINE_SIZE,
			   !mapping			 ? 'X'
			   : mapping->flags & MAP_SHARED ? 's'
							 : 0,
			   true);
}

VALUE(data_object_value)
{
	const struct mapping *mapping = data_mapping(sample, sample->fields->addr);

	return (mapping ? mapping->dso->short_name
			: names__add(resolver->frames.names, "[unknown]"))
		->id;
}

VALUE(address_value)
{
	return names__format(resolver->frames.names, "%#" PRIx64, sample->fields->ip)->id;
}

VALUE(physical_value)
{
	return names__format(resolver->frames.names, "[%c] %#018" PRIx64,
			     sample->fields->mode == PERF_RECORD_MISC_KERNEL ? 'k' : '.',
			     sample->fields->physical_address)
		->id;
}

VALUE(data_page_value)
{
	page_size__print(sample->fields->data_page_size, begin_text(resolver));
	return end_text(resolver);
}

VALUE(code_page_value)
{
	page_size__print(sample->fields->code_page_size, begin_text(resolver));
	return end_text(resolver);
}

#define KEY(name_, heading_, width, value_, ...)                                                   \
	{                                                                                          \
		.id = ATTRIBUTE_RARE, .name = (name_), .heading = (heading_),                      \
		.source = FROM_SAMPLE, .least_width = (width), .value = (value_), __VA_ARGS__      \
	}
#define NEEDS(bits, flag) .sample_bits = (bits), .record_flag = (flag)
#define OF_DATA NEEDS(PERF_SAMPLE_ADDR, "-d")
#define OF_SOURCE NEEDS(PERF_SAMPLE_DATA_SRC, "-d")
#define WEIGHT .is_number = true
#define WEIGHTS .is_number = true, .is_per_sample = true

const struct attribute attribute_of_hiding =
	KEY("hidden", "Hidden", 0, hiding_value, .is_number = true);

static const struct rare_attribute attributes[] = {
	{ KEY("parent", "Parent symbol", 0, parent_value) },
	{ KEY("local_weight", "Local Weight", 12, weight_value, WEIGHT) },
	{ KEY("weight", "Weight", 12, weight_value, WEIGHTS) },
	{ KEY("local_ins_lat", "Local INSTR Latency", 0, weight2_value, WEIGHT) },
	{ KEY("ins_lat", "INSTR Latency", 0, weight2_value, WEIGHTS) },
	{ KEY("local_p_stage_cyc", "Local Retire Latency", 0, weight3_value, WEIGHT) },
	{ KEY("p_stage_cyc", "Retire Latency", 0, weight3_value, WEIGHTS) },
	{ KEY("local_retire_lat", "Local Retire Latency", 0, weight3_value, WEIGHT) },
	{ KEY("retire_lat", "Retire Latency", 0, weight3_value, WEIGHTS) },
	{ KEY("mem", "Memory access", 39, source_value, OF_SOURCE), data_source__print_level },
	{ KEY("snoop", "Snoop", 12, source_value, OF_SOURCE), data_source__print_snoop },
	{ KEY("tlb", "TLB access", 22, source_value, OF_SOURCE), data_source__print_tlb },
	{ KEY("locked", "Locked", 0, source_value, OF_SOURCE), data_source__print_lock },
	{ KEY("blocked", "Blocked", 10, source_value, OF_SOURCE), data_source__print_block },
	{ KEY("symbol_daddr", "Data Symbol", 22, data_symbol_value, OF_DATA) },
	{ KEY("symbol_iaddr", "Code Symbol", 22, code_symbol_value) },
	{ KEY("dso_daddr", "Data Object", 16, data_object_value, OF_DATA) },
	{ KEY("dcacheline", "Data Cacheline", 22, cache_line_value, OF_DATA) },
	{ KEY("addr", "Address", 18, address_value) },
	{ KEY("phys_daddr", "Data Physical Address", 22, physical_value,
	      NEEDS(PERF_SAMPLE_PHYS_ADDR, "--phys-data")) },
	{ KEY("data_page_size", "Data Page Size", 22, data_page_value,
	      NEEDS(PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size")) },
	{ KEY("code_page_size", "Code Page Size", 0, code_page_value,
	      NEEDS(PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size")) },
};

const struct attribute *rare_attribute__find(struct session *session, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		if (strcasecmp(name, attributes[i].attribute.name) != 0)
			continue;
		if (attributes[i].attribute.value == parent_value)
			stack_rules__need_parents(&session->rules);
		return &attributes[i].attribute;
	}
	return NULL;
}
