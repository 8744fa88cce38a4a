#include "ui/stdio/script/script_fields.h"

#include "ui/cli/choice.h"
#include <strings.h>

_Static_assert(ATTRIBUTE_COUNT < 32, "attributes take the low half of a set of fields");

#define TASK_FIELDS (FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT)
#define CODE_FIELDS (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define MEMORY_FIELDS                                                                              \
	(FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_RETIRE_LAT |           \
	 FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

struct field {
	uint64_t bit;
	const char *name;
	uint64_t sample_bits; /* any one of them will do */
	const char *record_flag;
};

static const struct field plain_fields[] = {
	{ FIELD_IP, "ip" },
	{ FIELD_SYM, "sym" },
	{ FIELD_DSOFF, "dsoff" },
	{ FIELD_MISC, "misc" },
	{ FIELD_TOD, "tod", PERF_SAMPLE_TIME, "-T" },
	{ FIELD_ADDR, "addr", PERF_SAMPLE_ADDR, "-d" },
	{ FIELD_DATA_SRC, "data_src", PERF_SAMPLE_DATA_SRC, "-d" },
	{ FIELD_WEIGHT, "weight", PERF_SAMPLE_WEIGHT_TYPE, "-W" },
	{ FIELD_INS_LAT, "ins_lat", PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ FIELD_RETIRE_LAT, "retire_lat", PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ FIELD_IREGS, "iregs", PERF_SAMPLE_REGS_INTR, "--intr-regs" },
	{ FIELD_UREGS, "uregs", PERF_SAMPLE_REGS_USER, "--user-regs" },
	{ FIELD_BRSTACK, "brstack", PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ FIELD_BRSTACKSYM, "brstacksym", PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ FIELD_PHYS_ADDR, "phys_addr", PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	{ FIELD_DATA_PAGE_SIZE, "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ FIELD_CODE_PAGE_SIZE, "code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
};

/* Upstream's fields for hardware traces, guests, metrics and source text. */
static const char unsupported_fields[] =
	"bpf-output brcntr brstackdisasm brstackinsn brstackinsnlen brstackoff callindent disasm "
	"flags insn insnlen ipc machine_pid metric srccode synth vcpu";

static const char *const class_names[] = {
	[CLASS_HW] = "hw",   [CLASS_SW] = "sw",	      [CLASS_TRACE] = "trace",
	[CLASS_RAW] = "raw", [CLASS_BREAK] = "break",
};

enum { FIELD_COUNT = ARRAY_SIZE(plain_fields) + ATTRIBUTE_COUNT };

/* The plain fields, and then the attributes. */
static struct field field_at(size_t index)
{
	if (index < ARRAY_SIZE(plain_fields))
		return plain_fields[index];

	const struct attribute *attribute = attribute__get(index - ARRAY_SIZE(plain_fields));

	return (struct field){ FIELD_OF(attribute->id), attribute->name, attribute->sample_bits,
			       attribute->record_flag };
}

const char *script_field__name(uint64_t field)
{
	size_t index = 0;

	while (field_at(index).bit != field)
		index++;
	return field_at(index).name;
}

static struct error *find_field(const char *name, uint64_t *bit)
{
	SCRATCH(all);
	struct suggestion suggestion = { .word = name };

	for (size_t i = 0; i < FIELD_COUNT; i++) {
		const struct field field = field_at(i);

		*bit = field.bit;
		if (strcasecmp(field.name, name) == 0)
			return NULL;
		suggestion__consider(&suggestion, field.name);
		output__printf(&all, "%s%s", i ? ", " : "", field.name);
	}
	if (text__has_word_in_any_case(unsupported_fields, name))
		return error__hint(error__usage("the field '%s' is not supported", name),
				   "the fields are %s", output__string(&all));

	struct error *error = error__usage("unknown field '%s'", name);

	if (suggestion.best)
		return error__hint(error, "did you mean '%s'?", suggestion.best);
	return error__hint(error, "the fields are %s", output__string(&all));
}

struct field_list {
	uint64_t plain, added, removed;
};

static struct error *parse_list(const char *text, struct field_list *list)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	text_list__split(&words, text, ",");
	vector__for_each (word, &words) {
		const char sign = **word;
		uint64_t *set = sign == '+'   ? &list->added
				: sign == '-' ? &list->removed
					      : &list->plain;
		uint64_t bit = 0;

		TRY(find_field(text__trim(*word + (set != &list->plain)), &bit));
		list->added &= ~bit;
		list->removed &= ~bit;
		*set |= bit;
	}
	if (list->plain && (list->added || list->removed))
		return error__usage("'%s' mixes plain fields with fields that have + or -", text);
	return NULL;
}

struct error *script_fields__parse(struct script_fields *fields, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *colon = strchr(copy, ':');
	struct field_list list = {};
	unsigned int first = 0;

	if (colon) {
		*colon = '\0';
		TRY(error__wrap(choice__parse(copy, class_names, ARRAY_SIZE(class_names), &first),
				"the type of event"));
	}
	TRY(parse_list(colon ? colon + 1 : copy, &list));

	const bool replaces = !list.added && !list.removed;

	if (!colon && replaces && !list.plain)
		return error__usage("the list is empty");
	for (size_t i = first; i < (colon ? first + 1 : CLASS_COUNT); i++) {
		__typeof__(*fields->classes) *kind = &fields->classes[i];

		kind->replaced |= replaces;
		kind->added = replaces ? list.plain : (kind->added & ~list.removed) | list.added;
		kind->removed = replaces ? 0 : (kind->removed & ~list.added) | list.removed;
	}
	return NULL;
}

static enum event_class class_of(const struct perf_event_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
		return CLASS_HW;
	case PERF_TYPE_SOFTWARE:
		return CLASS_SW;
	case PERF_TYPE_TRACEPOINT:
		return CLASS_TRACE;
	case PERF_TYPE_RAW:
		return CLASS_RAW;
	case PERF_TYPE_BREAKPOINT:
		return CLASS_BREAK;
	default:
		return CLASS_OTHER;
	}
}

static uint64_t default_fields(enum event_class kind, uint64_t sample_type)
{
	if (kind == CLASS_TRACE)
		return TASK_FIELDS | FIELD_TRACE |
		       (sample_type & PERF_SAMPLE_CALLCHAIN ? CODE_FIELDS : 0);
	return TASK_FIELDS | FIELD_PERIOD | CODE_FIELDS | (kind == CLASS_RAW ? MEMORY_FIELDS : 0);
}

static uint64_t chosen_fields(const struct script_fields *fields, enum event_class kind,
			      uint64_t sample_type)
{
	const uint64_t defaults =
		fields->classes[kind].replaced ? 0 : default_fields(kind, sample_type);

	return (defaults | fields->classes[kind].added) & ~fields->classes[kind].removed;
}

static uint64_t lacking_fields(uint64_t sample_type)
{
	uint64_t lacking = sample_type & PERF_SAMPLE_TID ? 0 : FIELD_PID | FIELD_TID;

	for (size_t i = 0; i < FIELD_COUNT; i++) {
		const struct field field = field_at(i);

		if (field.sample_bits && !(field.sample_bits & sample_type))
			lacking |= field.bit;
	}
	return lacking;
}

uint64_t script_fields__for_event(const struct script_fields *fields,
				  const struct recorded_event *event)
{
	const enum event_class kind = class_of(&event->attr);
	const uint64_t type = event->attr.sample_type;
	const uint64_t chosen = chosen_fields(fields, kind, type) & ~lacking_fields(type);

	return (kind == CLASS_TRACE ? chosen : chosen & ~(uint64_t)FIELD_TRACE) |
	       (chosen & FIELD_DSOFF ? FIELD_DSO : 0);
}

bool script_fields__may_print(const struct script_fields *fields, uint64_t wanted)
{
	for (enum event_class kind = 0; kind < CLASS_COUNT; kind++) {
		if (chosen_fields(fields, kind, UINT64_MAX) & wanted)
			return true;
	}
	return false;
}

static struct error *require(struct field field, struct session *session)
{
	if (field.bit & ATTRIBUTE_FIELDS)
		return attribute__require(attribute__get(__builtin_ctzll(field.bit)), session);
	if (!field.sample_bits || field.sample_bits & recording__sample_type(session->recording))
		return NULL;
	/* BOLT looks for these words. */
	if (field.bit == FIELD_ADDR)
		return error__hint(error__new("Samples for '%s' event do not have ADDR attribute "
					      "set. Cannot print 'addr' field.",
					      session->recording->events.items[0]->name),
				   "record with %s", field.record_flag);
	return error__hint(error__new("the samples of this recording have no '%s'", field.name),
			   "record with %s", field.record_flag);
}

/* As upstream, these say something of an address and print nothing without one. */
static void warn_of_idle_fields(uint64_t asked, uint64_t chosen, const struct log *log)
{
	const uint64_t addresses = FIELD_IP | FIELD_ADDR | FIELD_BRSTACK | FIELD_BRSTACKSYM;
	const uint64_t idle = asked & (FIELD_SYM | FIELD_DSO | FIELD_DSOFF | FIELD_SRCLINE);

	if (idle && !(chosen & addresses))
		log__warn(log, "the field '%s' prints nothing without 'ip' or 'addr'",
			  script_field__name(idle & -idle));
	if (asked & FIELD_SYMOFF && !(chosen & FIELD_SYM))
		log__warn(log, "the field 'symoff' prints nothing without 'sym'");
}

struct error *script_fields__check(const struct script_fields *fields, struct session *session,
				   const struct log *log)
{
	uint64_t asked = 0;
	uint64_t chosen = 0;

	vector__for_each (event, &session->recording->events) {
		asked |= fields->classes[class_of(&(*event)->attr)].added;
		chosen |= script_fields__for_event(fields, *event);
	}
	/* Stock command lines name 'trace' whatever was recorded, so it is no error. */
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		if (asked & field_at(i).bit & ~(uint64_t)FIELD_TRACE)
			TRY(require(field_at(i), session));
	}
	if (asked & ~chosen & FIELD_TRACE)
		log__warn(log, "the field 'trace' prints nothing: no tracepoint was recorded");
	warn_of_idle_fields(asked, chosen, log);
	return NULL;
}
