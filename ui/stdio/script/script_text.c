#include "ui/stdio/script/script_text.h"

#include "ui/stdio/inspect/hardware_text.h"
#include "ui/stdio/inspect/record_text.h"
#include "util/base/digits.h"
#include "util/data/machine_facts.h"
#include "util/tracepoint/tracepoints.h"

#include <inttypes.h>

#define BEFORE_IP_FIELDS                                                                           \
	(FIELD_TRACE | FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT |                \
	 FIELD_RETIRE_LAT | FIELD_CGROUP | OTHER_ATTRIBUTES)
#define AFTER_IP_FIELDS                                                                            \
	(FIELD_IREGS | FIELD_UREGS | FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_PHYS_ADDR |          \
	 FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

/* A copy of constant size is a few stores rather than a call, so kept texts have this much room. */
enum { USUAL_SIZE = 32 };

static struct output *begin_kept(struct output *kept)
{
	kept->length = 0;
	output__reserve(kept, USUAL_SIZE);
	return kept;
}

static inline char *write_kept(char *at, const struct output *kept)
{
	const size_t length = kept->length;

	if (LIKELY(length <= USUAL_SIZE))
		memcpy(at, kept->data, USUAL_SIZE);
	else
		memcpy(at, kept->data, length);
	return at + length;
}

__attribute__((noinline)) static void keep_second(struct script_text *text, uint64_t time)
{
	text->second.start = time - time % NSEC_PER_SEC;
	output__unsigned(begin_kept(&text->second.text), time / NSEC_PER_SEC, 5);
}

void script_text__init(struct script_text *text, struct resolver *resolver,
		       struct script_style style, struct output *out)
{
	*text = (struct script_text){
		.resolver = resolver,
		.out = out,
		.style = style,
		.second.text = OUTPUT_MEMORY,
		.day_second.text = OUTPUT_MEMORY,
	};
	for (size_t i = 0; i < ARRAY_SIZE(text->tasks); i++)
		text->tasks[i].text = OUTPUT_MEMORY;
	for (size_t i = 0; i < ARRAY_SIZE(text->weights); i++)
		text->weights[i].text = OUTPUT_MEMORY;
	keep_second(text, 0);
	script_places__init(&text->places, resolver, out);
	vector__for_each (event, &resolver->session->recording->events) {
		const int width = (int)resolver__event_name(resolver, *event)->length;

		text->event_width = MAX(text->event_width, width);
	}
}

void script_text__deinit(struct script_text *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(text->tasks); i++)
		output__deinit(&text->tasks[i].text);
	for (size_t i = 0; i < ARRAY_SIZE(text->weights); i++)
		output__deinit(&text->weights[i].text);
	output__deinit(&text->second.text);
	output__deinit(&text->day_second.text);
	script_places__deinit(&text->places);
}

static void print_name(struct output *out, const struct name *name)
{
	output__bytes(out, name->text, name->length);
}

static void format_task(const struct script_text *text, const struct resolved_sample *sample,
			uint64_t fields, struct output *out)
{
	if (fields & FIELD_COMM) {
		output__padded(out, sample->comm->text, sample->comm->length,
			       fields & FIELD_IP ? 0 : 16);
		output__char(out, ' ');
	}
	if (fields & (FIELD_PID | FIELD_TID)) {
		output__signed(out, fields & FIELD_PID ? sample->pid : sample->tid, 7);
		if (fields & FIELD_PID && fields & FIELD_TID) {
			output__char(out, '/');
			output__signed(out, sample->tid, -7);
		}
		output__char(out, ' ');
	}
	other_attributes__print(text->resolver, sample, fields, FROM_TASK, out);
}

__attribute__((noinline)) static void keep_task(const struct script_text *text,
						struct task_text *task,
						const struct resolved_sample *sample,
						uint64_t fields)
{
	*task = (struct task_text){ sample->comm,
				    sample->pid,
				    sample->tid,
				    sample->uid,
				    text->resolver->session->file_number,
				    sample->cgroup,
				    sample->container,
				    sample->command_line,
				    fields,
				    task->text };
	format_task(text, sample, fields, begin_kept(&task->text));
}

static inline const struct output *task_text(struct script_text *text,
					     const struct resolved_sample *sample, uint64_t fields)
{
	struct task_text *last = &text->tasks[(uint32_t)sample->tid % ARRAY_SIZE(text->tasks)];

	if (!script_style__shows_stack(text->style, sample->event, fields))
		fields &= ~FIELD_IP;
	if (UNLIKELY(last->tid != sample->tid || last->comm != sample->comm ||
		     last->pid != sample->pid || last->fields != fields ||
		     last->uid != sample->uid || last->cgroup != sample->cgroup ||
		     last->container != sample->container ||
		     last->command_line != sample->command_line ||
		     last->file_number != text->resolver->session->file_number))
		keep_task(text, last, sample, fields);
	return &last->text;
}

void record_misc__print(uint32_t type, uint16_t misc, struct output *out)
{
	static const char *const modes[] = { "", "K", "U", "H", "G", "g", "", "" };
	const bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;

	output__text(out, modes[misc & PERF_RECORD_MISC_CPUMODE_MASK]);
	if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
	    misc & PERF_RECORD_MISC_MMAP_DATA)
		output__char(out, 'M');
	if (type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC)
		output__char(out, 'E');
	if (is_switch && misc & PERF_RECORD_MISC_SWITCH_OUT)
		output__text(out, misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
}

static inline char *write_time(char *at, struct script_text *text, uint64_t time)
{
	if (UNLIKELY(time < text->second.start || time - text->second.start >= NSEC_PER_SEC))
		keep_second(text, time);

	const uint32_t fraction = time - text->second.start;

	at = digits__fraction(write_kept(at, &text->second.text), fraction,
			      text->style.nanoseconds ? 9 : 6);
	return mempcpy(at, ": ", 2);
}

static inline char *write_cpu(char *at, uint32_t cpu)
{
	*at++ = '[';
	at = cpu == NO_CPU ? mempcpy(at, "-01", 3)
			   : digits__exactly(at, cpu, MAX(decimal_digits(cpu), 3));
	return mempcpy(at, "] ", 2);
}

__attribute__((noinline)) static char *write_misc(char *at, uint32_t record_type, uint16_t misc)
{
	enum { MISC_WIDTH = 6 };
	SCRATCH(letters);

	record_misc__print(record_type, misc, &letters);
	output__repeat(&letters, ' ', MISC_WIDTH - (int64_t)letters.length);
	return mempcpy(at, letters.data, letters.length);
}

__attribute__((noinline)) static char *write_time_of_day(char *at, struct script_text *text,
							 uint64_t time)
{
	const uint64_t wall = wall_clock__of(text->resolver->session->clock, time);

	if (wall / NSEC_PER_SEC != text->day_second.start / NSEC_PER_SEC ||
	    !text->day_second.text.length) {
		text->day_second.start = wall;
		output__time_of_day(begin_kept(&text->day_second.text), wall, 0);
	}
	at = digits__fraction(write_kept(at, &text->day_second.text), wall % NSEC_PER_SEC,
			      text->style.nanoseconds ? 9 : 6);
	*at++ = ' ';
	return at;
}

/* Who and when. Returns their end, where 'more' bytes of kept text may follow. */
__attribute__((always_inline)) static inline char *
write_start(struct script_text *text, const struct resolved_sample *sample, uint32_t record_type,
	    uint64_t fields, uint64_t time, size_t more)
{
	const struct output *task = task_text(text, sample, fields);
	char *at = write_kept(
		output__reserve(text->out, task->length + more + (size_t)6 * DIGITS_ROOM), task);

	prefetch_to_fill(at);
	if (fields & FIELD_CPU)
		at = write_cpu(at, sample->cpu);
	if (UNLIKELY(fields & FIELD_MISC))
		at = write_misc(at, record_type, sample->fields->misc);
	if (UNLIKELY(fields & FIELD_TOD))
		at = write_time_of_day(at, text, sample->time);
	return fields & FIELD_TIME ? write_time(at, text, time) : at;
}

static void print_code(struct script_text *text, const struct resolved_sample *sample,
		       uint64_t fields)
{
	if (script_style__shows_stack(text->style, sample->event, fields)) {
		output__char(text->out, '\n');
		script_places__print_stack(&text->places, sample, fields);
	} else {
		output__char(text->out, ' ');
		script_places__print(&text->places, sample, sample->frame, sample->fields->ip,
				     fields);
	}
}

/* Whether 'addr' is a place in the sample's process, and so has a symbol and an object. */
static bool addr_is_place(const struct recorded_event *event)
{
	const uint64_t config = event->attr.config;

	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void print_addr(struct script_text *text, const struct resolved_sample *sample,
		       uint64_t fields)
{
	const uint64_t addr = sample->fields->addr;
	const uint64_t of_place = FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF;

	if (addr_is_place(sample->event))
		script_places__print(&text->places, sample,
				     resolver__frame_at(text->resolver, sample, addr), addr,
				     fields & of_place);
	else
		output__hex(text->out, addr, ADDRESS_WIDTH);
}

static void print_data_source(struct script_text *text, uint64_t source)
{
	SCRATCH(field);

	output__hex(&field, source, ADDRESS_WIDTH);
	output__char(&field, ' ');
	data_source__print(source, &field);
	text->data_source_width = MAX(text->data_source_width, field.length);
	output__padded(text->out, field.data, field.length, -(int)text->data_source_width);
}

__attribute__((noinline)) static void
print_before_code(struct script_text *text, const struct resolved_sample *sample, uint64_t fields)
{
	const struct sample *values = sample->fields;
	struct output *out = text->out;

	if (UNLIKELY(fields & OTHER_ATTRIBUTES))
		other_attributes__print(text->resolver, sample, fields, FROM_SAMPLE, out);
	if (fields & FIELD_TRACE)
		tracepoints__print(text->resolver, sample, out);
	if (fields & FIELD_ADDR)
		print_addr(text, sample, fields);
	if (fields & FIELD_DATA_SRC)
		print_data_source(text, values->data_source);
	if (fields & FIELD_WEIGHT)
		output__unsigned(out, values->weight, ADDRESS_WIDTH);
	if (fields & FIELD_INS_LAT)
		output__unsigned(out, values->weight2, ADDRESS_WIDTH);
	if (fields & FIELD_RETIRE_LAT)
		output__unsigned(out, values->weight3, ADDRESS_WIDTH);
	if (fields & FIELD_CGROUP) {
		output__char(out, ' ');
		print_name(out, sample->cgroup);
	}
}

static void print_registers(struct script_text *text, const struct sample_registers *registers)
{
	uint64_t value = 0;

	if (!registers->values)
		return;
	output__printf(text->out, " ABI:%" PRIu64 " ", registers->abi);
	for (unsigned int number = 0; number < 64; number++) {
		if (sample_registers__get(registers, number, &value))
			output__printf(
				text->out, "%5s:0x%" PRIx64 " ",
				register__name(text->resolver->session->recording->arch, number)
					.text,
				value);
	}
}

static void print_branches(struct script_text *text, const struct resolved_sample *sample,
			   uint64_t fields)
{
	struct cursor entries =
		cursor__over(sample->fields->branches,
			     sample->fields->branch_count * sizeof(struct perf_branch_entry));

	while (cursor__left(&entries)) {
		if (fields & FIELD_BRSTACK)
			output__char(text->out, ' ');
		script_places__print_branch_end(&text->places, sample, cursor__u64(&entries),
						fields);
		script_places__print_branch_end(&text->places, sample, cursor__u64(&entries),
						fields);
		branch_flags__print(cursor__u64(&entries), text->out);
		output__char(text->out, ' ');
	}
}

__attribute__((noinline)) static void
print_after_code(struct script_text *text, const struct resolved_sample *sample, uint64_t fields)
{
	const struct sample *values = sample->fields;

	if (fields & FIELD_IREGS)
		print_registers(text, &values->interrupt_registers);
	if (fields & FIELD_UREGS)
		print_registers(text, &values->user_registers);
	if (fields & (FIELD_BRSTACK | FIELD_BRSTACKSYM))
		print_branches(text, sample, fields);
	if (fields & FIELD_PHYS_ADDR)
		output__hex(text->out, values->physical_address, ADDRESS_WIDTH);
	if (fields & FIELD_DATA_PAGE_SIZE) {
		output__char(text->out, ' ');
		page_size__print(values->data_page_size, text->out);
	}
	if (fields & FIELD_CODE_PAGE_SIZE) {
		output__char(text->out, ' ');
		page_size__print(values->code_page_size, text->out);
	}
}

__attribute__((noinline)) static void keep_weight(struct script_text *text,
						  struct weight_text *weight,
						  const struct resolved_sample *sample,
						  uint64_t fields)
{
	const struct name *name = resolver__event_name(text->resolver, sample->event);
	struct output *kept = begin_kept(&weight->text);

	weight->period = sample->period;
	weight->event = sample->event;
	if (fields & FIELD_PERIOD) {
		output__unsigned(kept, sample->period, 10);
		output__char(kept, ' ');
	}
	if (fields & FIELD_EVENT) {
		output__padded(kept, name->text, name->length, text->event_width);
		output__text(kept, ": ");
	}
}

void script_text__print_sample(struct script_text *text, const struct resolved_sample *sample,
			       uint64_t fields, uint64_t time)
{
	struct output *out = text->out;
	struct weight_text *weight =
		&text->weights[sample->event->index % ARRAY_SIZE(text->weights)];
	const struct resolved_sample *who = sample;
	struct resolved_sample nameless;

	/* Upstream's lines lose the name of a thread that is on its way out. */
	if (UNLIKELY(sample->task->exited)) {
		nameless = *sample;
		nameless.comm =
			names__format(&text->resolver->session->names, ":%" PRId32, sample->tid);
		who = &nameless;
	}
	if (UNLIKELY(weight->period != sample->period || weight->event != sample->event))
		keep_weight(text, weight, sample, fields);

	char *at = write_start(text, who, PERF_RECORD_SAMPLE, fields, time, weight->text.length);

	out->length = write_kept(at, &weight->text) - out->data;
	if (fields & BEFORE_IP_FIELDS)
		print_before_code(text, sample, fields);
	if (fields & FIELD_IP)
		print_code(text, sample, fields);
	if (UNLIKELY(fields & AFTER_IP_FIELDS))
		print_after_code(text, sample, fields);
	output__char(out, '\n');
}

/* The task that a record is about, which need not be the one that caused it. */
static void find_subject(const struct record *record, int32_t *pid, int32_t *tid)
{
	struct cursor body = record__body(record);
	const bool is_task = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;

	if (!is_task && record->type != PERF_RECORD_COMM && record->type != PERF_RECORD_MMAP &&
	    record->type != PERF_RECORD_MMAP2 && record->type != PERF_RECORD_NAMESPACES)
		return;
	*pid = (int32_t)cursor__u32(&body);
	cursor__bytes(&body, is_task ? sizeof(uint32_t) : 0);
	*tid = (int32_t)cursor__u32(&body);
}

void script_text__print_record(struct script_text *text, const struct record *record,
			       uint64_t fields, uint64_t time)
{
	struct sample who = { .misc = record->misc };
	const bool has_sample_id = record__sample_id(record, &who);
	int32_t pid = who.pid;
	int32_t tid = who.tid;

	find_subject(record, &pid, &tid);

	const struct thread *subject = machine__thread(&text->resolver->session->machine, pid, tid);
	const struct resolved_sample start = {
		.event = record->event ? record->event->merged : NULL,
		.time = record->time,
		.pid = has_sample_id ? who.pid : pid,
		.tid = has_sample_id ? who.tid : tid,
		.cpu = who.cpu,
		.uid = subject->uid,
		.is_idle = subject->is_idle,
		.comm = subject->comm,
		.fields = &who,
	};

	if (record->event) {
		const char *end = write_start(text, &start, record->type, fields, time, 0);

		text->out->length = end - text->out->data;
	}
	record__print(record, text->out);
}
