#include "util/data/attr_text.h"

#include "util/data/machine_facts.h"

#include <inttypes.h>

static const char *const hardware_events[] = { "CPU_CYCLES",
					       "INSTRUCTIONS",
					       "CACHE_REFERENCES",
					       "CACHE_MISSES",
					       "BRANCH_INSTRUCTIONS",
					       "BRANCH_MISSES",
					       "BUS_CYCLES",
					       "STALLED_CYCLES_FRONTEND",
					       "STALLED_CYCLES_BACKEND",
					       "REF_CPU_CYCLES" };
static const char *const software_events[] = {
	"CPU_CLOCK",	    "TASK_CLOCK",      "PAGE_FAULTS",	  "CONTEXT_SWITCHES",
	"CPU_MIGRATIONS",   "PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS",
	"EMULATION_FAULTS", "DUMMY",	       "BPF_OUTPUT",	  "CGROUP_SWITCHES"
};
static const char *const read_bits[] = { "TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP",
					 "LOST" };
static const char *const branch_bits[] = { "USER",	"KERNEL",     "HV",	   "ANY",
					   "ANY_CALL",	"ANY_RETURN", "IND_CALL",  "ABORT_TX",
					   "IN_TX",	"NO_TX",      "COND",	   "CALL_STACK",
					   "IND_JUMP",	"CALL",	      "NO_FLAGS",  "NO_CYCLES",
					   "TYPE_SAVE", "HW_INDEX",   "PRIV_SAVE", "COUNTERS" };

static const char *const flag_names[] = { "disabled",
					  "inherit",
					  "pinned",
					  "exclusive",
					  "exclude_user",
					  "exclude_kernel",
					  "exclude_hv",
					  "exclude_idle",
					  "mmap",
					  "comm",
					  "freq",
					  "inherit_stat",
					  "enable_on_exec",
					  "task",
					  "watermark",
					  "precise_ip",
					  "mmap_data",
					  "sample_id_all",
					  "exclude_host",
					  "exclude_guest",
					  "exclude_callchain_kernel",
					  "exclude_callchain_user",
					  "mmap2",
					  "comm_exec",
					  "use_clockid",
					  "context_switch",
					  "write_backward",
					  "namespaces",
					  "ksymbol",
					  "bpf_event",
					  "aux_output",
					  "cgroup",
					  "text_poke",
					  "build_id",
					  "inherit_thread",
					  "remove_on_exec",
					  "sigtrap" };

#define SAMPLE_BIT(name)                                                                           \
	{                                                                                          \
		PERF_SAMPLE_##name, #name                                                          \
	}

/* In upstream's order, which is not quite that of the bits. */
static const struct {
	uint64_t bit;
	const char *name;
} sample_bits[] = {
	SAMPLE_BIT(IP),
	SAMPLE_BIT(TID),
	SAMPLE_BIT(TIME),
	SAMPLE_BIT(ADDR),
	SAMPLE_BIT(READ),
	SAMPLE_BIT(CALLCHAIN),
	SAMPLE_BIT(ID),
	SAMPLE_BIT(CPU),
	SAMPLE_BIT(PERIOD),
	SAMPLE_BIT(STREAM_ID),
	SAMPLE_BIT(RAW),
	SAMPLE_BIT(BRANCH_STACK),
	SAMPLE_BIT(REGS_USER),
	SAMPLE_BIT(STACK_USER),
	SAMPLE_BIT(IDENTIFIER),
	SAMPLE_BIT(REGS_INTR),
	SAMPLE_BIT(DATA_SRC),
	SAMPLE_BIT(WEIGHT),
	SAMPLE_BIT(PHYS_ADDR),
	SAMPLE_BIT(AUX),
	SAMPLE_BIT(CGROUP),
	SAMPLE_BIT(DATA_PAGE_SIZE),
	SAMPLE_BIT(CODE_PAGE_SIZE),
	SAMPLE_BIT(WEIGHT_STRUCT),
	SAMPLE_BIT(TRANSACTION),
};

struct attr_printer {
	struct output *out;
	enum attr_layout layout;
	size_t fields;
	struct output value; /* of the field that comes next */
};

static void emit(struct attr_printer *printer, const char *name)
{
	const char *value = output__string(&printer->value);

	if (printer->layout == ATTR_LAYOUT_TABLE)
		output__printf(printer->out, "  %-32s %s\n", name, value);
	else if (printer->layout == ATTR_LAYOUT_COLONS)
		output__printf(printer->out, "%s%s: %s", printer->fields ? ", " : "", name, value);
	else
		output__printf(printer->out, ", %s = %s", name, value);
	printer->fields++;
	printer->value.length = 0;
}

static void emit_number(struct attr_printer *printer, const char *name, const char *format,
			uint64_t value)
{
	if (value) {
		output__printf(&printer->value, format, value);
		emit(printer, name);
	}
}

static void emit_bits(struct attr_printer *printer, const char *name, const char *const *names,
		      size_t count, uint64_t bits)
{
	if (!bits)
		return;
	for (size_t i = 0; i < count; i++) {
		if (bits >> i & 1)
			output__printf(&printer->value, "%s|", names[i]);
	}
	if (bits >> count)
		output__printf(&printer->value, "%#" PRIx64 "|", bits >> count << count);
	printer->value.length--;
	emit(printer, name);
}

static void emit_sample_type(struct attr_printer *printer, uint64_t bits)
{
	if (!bits)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(sample_bits); i++) {
		if (bits & sample_bits[i].bit)
			output__printf(&printer->value, "%s|", sample_bits[i].name);
		bits &= ~sample_bits[i].bit;
	}
	if (bits)
		output__printf(&printer->value, "%#" PRIx64 "|", bits);
	printer->value.length--;
	emit(printer, "sample_type");
}

static void note(struct attr_printer *printer, const char *text)
{
	if (text) {
		output__text(&printer->value, " (");
		output__escaped(&printer->value, text);
		output__char(&printer->value, ')');
	}
}

static void emit_type(struct attr_printer *printer, uint32_t type, const char *source)
{
	static const char *const fixed[] = { "PERF_TYPE_HARDWARE", "software",	    "tracepoint",
					     "PERF_TYPE_HW_CACHE", "PERF_TYPE_RAW", "breakpoint" };
	const bool is_fixed = type < ARRAY_SIZE(fixed) && !(type == PERF_TYPE_RAW && source);

	output__unsigned(&printer->value, type, 0);
	note(printer, is_fixed ? fixed[type] : source);
	emit(printer, "type");
}

static void note_cache_event(struct attr_printer *printer, uint64_t config)
{
	static const char *const caches[] = { "L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE" };
	static const char *const operations[] = { "READ", "WRITE", "PREFETCH" };
	const uint64_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;

	if (cache < ARRAY_SIZE(caches) && operation < ARRAY_SIZE(operations) && result < 2)
		output__printf(&printer->value,
			       " (PERF_COUNT_HW_CACHE_RESULT_%s | PERF_COUNT_HW_CACHE_OP_%s | "
			       "PERF_COUNT_HW_CACHE_%s)",
			       result ? "MISS" : "ACCESS", operations[operation], caches[cache]);
}

static void emit_config(struct attr_printer *printer, uint32_t type, uint64_t config,
			const char *source)
{
	output__printf(&printer->value, "%#" PRIx64, config);
	if (type == PERF_TYPE_HARDWARE && config < ARRAY_SIZE(hardware_events))
		output__printf(&printer->value, " (PERF_COUNT_HW_%s)", hardware_events[config]);
	else if (type == PERF_TYPE_SOFTWARE && config < ARRAY_SIZE(software_events))
		output__printf(&printer->value, " (PERF_COUNT_SW_%s)", software_events[config]);
	else if (type == PERF_TYPE_HW_CACHE)
		note_cache_event(printer, config);
	else if (type == PERF_TYPE_TRACEPOINT)
		note(printer, source);
	emit(printer, "config");
}

#define DECIMAL_AS(name, field) emit_number(printer, name, "%" PRIu64, attr->field)
#define HEX_AS(name, field) emit_number(printer, name, "%#" PRIx64, attr->field)
#define DECIMAL(field) DECIMAL_AS(#field, field)
#define HEX(field) HEX_AS(#field, field)
#define BITS(field, names) emit_bits(printer, #field, names, ARRAY_SIZE(names), attr->field)

static void emit_flags(struct attr_printer *printer, const struct perf_event_attr *attr)
{
	/* The bit-fields fill the word after read_format. Only precise_ip is two bits wide. */
	uint64_t flags = load_u64((const char *)&attr->read_format + sizeof(attr->read_format));

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++) {
		const int width = strcmp(flag_names[i], "precise_ip") == 0 ? 2 : 1;

		emit_number(printer, flag_names[i], "%" PRIu64, flags & ((1 << width) - 1));
		flags >>= width;
	}
}

static void emit_fields(struct attr_printer *printer, const struct perf_event_attr *attr,
			const char *source)
{
	emit_type(printer, attr->type, source);
	DECIMAL(size);
	emit_config(printer, attr->type, attr->config, source);
	DECIMAL_AS("{ sample_period, sample_freq }", sample_period);
	emit_sample_type(printer, attr->sample_type);
	BITS(read_format, read_bits);
	emit_flags(printer, attr);
	DECIMAL_AS("{ wakeup_events, wakeup_watermark }", wakeup_events);
	DECIMAL(bp_type);
	HEX_AS("{ bp_addr, config1 }", config1);
	HEX_AS("{ bp_len, config2 }", config2);
	BITS(branch_sample_type, branch_bits);
	HEX(sample_regs_user);
	DECIMAL(sample_stack_user);
	emit_number(printer, "clockid", "%" PRId64, attr->clockid);
	HEX(sample_regs_intr);
	DECIMAL(aux_watermark);
	DECIMAL(sample_max_stack);
	DECIMAL(aux_sample_size);
	DECIMAL(sig_data);
}

void attr__print(const struct perf_event_attr *attr, const char *source, enum attr_layout layout,
		 struct output *out)
{
	struct attr_printer printer = { .out = out, .layout = layout, .value = OUTPUT_MEMORY };

	emit_fields(&printer, attr, source);
	output__deinit(&printer.value);
}

void recorded_event__print_attr(const struct recorded_event *event,
				const struct recording *recording, enum attr_layout layout,
				struct output *out)
{
	if (event->attr.type == PERF_TYPE_TRACEPOINT) {
		attr__print(&event->attr, event->name_is_recorded ? event->name : NULL, layout,
			    out);
	} else {
		AUTO_FREE char *pmu = recording__pmu_name(recording, event->attr.type);

		attr__print(&event->attr, pmu, layout, out);
	}
}
