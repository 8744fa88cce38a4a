#include "ui/stdio/inspect/dump.h"

#include "ui/stdio/inspect/dump_sample.h"
#include "ui/stdio/inspect/dump_tool.h"
#include "ui/stdio/inspect/record_text.h"
#include "ui/stdio/inspect/stats.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 16 };

struct dump {
	struct session *session;
	struct output *out;
	const struct name *source;
	struct record_counts counts;
};

static void dump_line_of_bytes(const uint8_t *bytes, size_t count, struct output *out)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < count; i++)
		output__bytes(out, (char[]){ ' ', digits[bytes[i] >> 4], digits[bytes[i] & 15] },
			      3);
	output__repeat(out, ' ', (BYTES_PER_LINE - count) * 3 + 2);
	for (size_t i = 0; i < count; i++)
		output__char(out, bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
	output__repeat(out, ' ', BYTES_PER_LINE - count);
	output__char(out, '\n');
}

static void dump_bytes(const struct record *record, struct output *out)
{
	output__printf(out, ".\n. ... raw event: size %u bytes\n", record->size);
	for (size_t at = 0; at < record->size; at += BYTES_PER_LINE) {
		output__printf(out, ".  %04zx: ", at);
		dump_line_of_bytes(record->bytes + at, MIN(BYTES_PER_LINE, record->size - at), out);
	}
	output__char(out, '\n');
}

static void dump_cpu_and_time(const struct dump *dump, const struct record *record,
			      const struct sample *id)
{
	const struct recording *recording = dump->session->recording;
	const struct recorded_event *event = record->event;

	/* In a pipe, upstream knows no event until it has passed the first that is described. */
	if (!event && (!recording->is_pipe || dump->counts.by_type[RECORD_ATTR]))
		event = recording->events.items[0];
	if (!event || (record->type != PERF_RECORD_SAMPLE && !event->attr.sample_id_all)) {
		output__text(dump->out, "-1 -1 ");
		return;
	}
	if (recording__sample_type(recording) & PERF_SAMPLE_CPU)
		output__printf(dump->out, "%u ", id->cpu);
	if (event->attr.sample_type & PERF_SAMPLE_TIME)
		output__printf(dump->out, "%" PRIu64 " ", id->time);
}

/* Everything up to and including the name of the record's type. */
static void dump_opening(const struct dump *dump, const struct record *record,
			 const struct sample *id)
{
	/* Upstream counts a pipe's offsets from the end of its header. */
	const uint64_t offset =
		record->offset - (dump->session->recording->is_pipe ? PIPE_HEADER_SIZE : 0);

	output__printf(dump->out, "\n%#" PRIx64 "@%s [%#x]: event: %u\n", offset,
		       dump->source->text, record->size, record->type);
	dump_bytes(record, dump->out);
	dump_cpu_and_time(dump, record, id);
	output__printf(dump->out, "%#" PRIx64 " [%#x]: ", offset, record->size);
	record__print_type(record, dump->out);
}

static void dump_read(const struct dump *dump, const struct record *record)
{
	static const char *const labels[] = { "time enabled", "time running", "id", "lost" };
	static const uint64_t bits[] = { PERF_FORMAT_TOTAL_TIME_ENABLED,
					 PERF_FORMAT_TOTAL_TIME_RUNNING, PERF_FORMAT_ID,
					 PERF_FORMAT_LOST };
	struct cursor body = record__body(record);

	output__printf(dump->out, ": %d", cursor__u32(&body));
	output__printf(dump->out, " %d %s", cursor__u32(&body),
		       session__event_name(dump->session, record->event)->text);
	output__printf(dump->out, " %" PRIu64 "\n", cursor__u64(&body));
	for (size_t i = 0; i < ARRAY_SIZE(bits); i++) {
		if (record->event->attr.read_format & bits[i])
			output__printf(dump->out, "... %-12s : %" PRIu64 "\n", labels[i],
				       cursor__u64(&body));
	}
}

static void dump_record(const struct dump *dump, const struct record *record)
{
	struct sample id = {};
	struct lost_record lost;

	record__sample_id(record, &id);
	dump_opening(dump, record, &id);
	if (record->type >= RECORD_FIRST_TOOL_TYPE)
		dump_tool_record(record, dump->out);
	else if (record->type == PERF_RECORD_READ && record->event)
		dump_read(dump, record);
	else if (record->type == PERF_RECORD_LOST && record__as_lost(record, &lost))
		output__printf(dump->out, ": id:%" PRIu64 ": lost:%" PRIu64 "\n", lost.id,
			       lost.count);
	else if (record->type == PERF_RECORD_LOST_SAMPLES && record__as_lost(record, &lost))
		output__printf(dump->out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "\n", id.id,
			       lost.count);
	else
		record__print_details(record, dump->out);
}

/* False if the record is malformed. */
static bool dump_sample_record(struct dump *dump, const struct record *record)
{
	const struct recorded_event *event = record->event;
	struct machine *machine = &dump->session->machine;
	struct sample sample = {};
	const bool whole = event && record__as_sample(record, &sample);

	dump_opening(dump, record, &sample);
	if (!whole) {
		output__text(dump->out, event ? " (malformed)\n" : " (of no recorded event)\n");
		return !event;
	}
	record_counts__add_sample(&dump->counts, event);
	dump_sample(dump->session->recording, record, &sample, dump->out);

	struct thread *thread = machine__thread(machine, sample.pid, sample.tid);
	CLEANUP(task_snapshot__deinit) struct task_snapshot task;

	task_snapshot__init(&task, machine, thread);

	const struct mapping *mapping = task_snapshot__mapping(&task, sample.mode, sample.ip);

	output__printf(dump->out, " ... thread: %s:%d\n ...... dso: %s\n", thread->comm->text,
		       sample.tid, mapping ? mapping->dso->path->text : "<not found>");
	return true;
}

static bool dump_and_apply(struct dump *dump, const struct record *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return dump_sample_record(dump, record);
	dump_record(dump, record);
	return machine__apply(&dump->session->machine, record);
}

/* This bypasses session__next(), which splits, holds back and drops sample records. */
struct error *dump__print(struct session *session, struct output *out)
{
	const char *source = session->recording->is_pipe ? "pipe" : session->options.reader.path;
	struct dump dump = { session, out, names__add(&session->names, source) };
	enum reader_status status;
	const struct record *record = NULL;
	struct error *error;

	if (session__jobs(session) > 1)
		reader__start_thread(session->reader);
	while (!(error = reader__next(session->reader, &record, &status)) &&
	       status == READER_RECORD && !out->write_error) {
		if (!dump_and_apply(&dump, record))
			damage__add_record(&session->damage, record);
		record_counts__add_record(&dump.counts, record);
	}
	record_counts__print(&dump.counts, session, true, out);
	record_counts__deinit(&dump.counts);
	return error__first(error, session__conclude(session));
}
