#include "util/data/write/repair.h"

#include "util/data/tracing_data.h"
#include "util/data/write/writer_features.h"

#include <inttypes.h>

enum { RECORDS_PER_FLUSH = 64 * 1024 };

enum verdict {
	KEEP,
	ABSORBED, /* the copy has its content in another form */
	MALFORMED,
	HARDWARE_TRACE,
	TOO_NEW,
	VERDICT_COUNT,
};

struct repair {
	struct recording recording;
	uint64_t counts[VERDICT_COUNT];
	uint64_t samples, first_time, last_time;
	struct record_editor *editor; /* or NULL */
	struct sample sample; /* scratch */
};

static void repair__deinit(struct repair *repair)
{
	recording__deinit(&repair->recording);
}

static struct error *copy_events(struct recording *copy, const struct recording *original)
{
	vector__for_each (event, &original->events) {
		struct recorded_event *added = NULL;

		TRY(recording__add_event(copy, &(*event)->attr, sizeof((*event)->attr), &added));
		recorded_event__set_name(added, (*event)->name);
		vector__for_each (id, &(*event)->ids)
			TRY(recording__add_id(copy, added, *id));
	}
	return NULL;
}

static bool is_worth_copying(const struct recording *original, unsigned int feature)
{
	const bool describes_what_is_left_out = feature == FEATURE_COMPRESSED ||
						feature == FEATURE_AUXTRACE ||
						feature == FEATURE_DIRECTORY_FORMAT;
	const bool is_marker = feature == FEATURE_STAT && original->features[feature].present;

	return (original->features[feature].size || is_marker) && !describes_what_is_left_out;
}

static void copy_features(struct recording *copy, const struct recording *original)
{
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		const struct feature_section *section = &original->features[feature];

		if (!is_worth_copying(original, feature) || feature == FEATURE_EVENT_DESC)
			continue;

		/* The reader has warned of a damaged section, which would stop upstream. */
		OWNED(error) damage =
			recording__set_feature(copy, feature, section->bytes, section->size);

		copy->features[feature].present = !damage;
	}
	recording__describe_events(copy);
}

static bool is_whole(struct repair *repair, const struct record *record)
{
	union {
		struct mmap_record mmap;
		struct comm_record comm;
		struct task_record task;
	} view;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return record->event && record__as_sample(record, &repair->sample);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return record__as_mmap(record, &view.mmap);
	case PERF_RECORD_COMM:
		return record__as_comm(record, &view.comm);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return record__as_task(record, &view.task);
	default:
		return true;
	}
}

static enum verdict judge(struct repair *repair, const struct record *record)
{
	switch (record->type) {
	case RECORD_ATTR:
	case RECORD_FEATURE:
	case RECORD_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return ABSORBED;
	case RECORD_AUXTRACE_INFO:
	case RECORD_AUXTRACE:
	case RECORD_AUXTRACE_ERROR:
		return HARDWARE_TRACE;
	case RECORD_CALLCHAIN_DEFERRED:
		return TOO_NEW;
	default:
		if (record->type > RECORD_FINISHED_INIT || !record_type__name(record->type))
			return TOO_NEW;
		return is_whole(repair, record) ? KEEP : MALFORMED;
	}
}

static void take(struct repair *repair, const struct record *record, struct writer *writer)
{
	const enum verdict verdict = judge(repair, record);

	repair->counts[verdict]++;
	if (verdict != KEEP)
		return;
	writer__add(writer, record->bytes, record->size);
	if (record->type == PERF_RECORD_SAMPLE) {
		repair->first_time =
			repair->samples++ ? MIN(repair->first_time, record->time) : record->time;
		repair->last_time = MAX(repair->last_time, record->time);
	}
}

static struct error *copy_records(struct repair *repair, struct reader *reader,
				  struct writer *writer, const struct log *log)
{
	SCRATCH(added);

	for (uint64_t count = 1;; count++) {
		bool is_kept = true;
		enum reader_status status;
		const struct record *record = NULL;
		struct error *error = reader__next(reader, &record, &status);

		/* An errno is a fault of the disk or the pipe, and reading again may give more. */
		if (error && error->code)
			return error;
		if (error) {
			log__warn_error(log, error);
			log__warn(log, "the records after the damage are lost");
			return NULL;
		}
		if (status != READER_RECORD)
			return NULL;
		added.length = 0;
		TRY(repair->editor ? repair->editor->edit(repair->editor, record, &added, &is_kept)
				   : NULL);
		writer__add(writer, added.data, added.length);
		if (is_kept)
			take(repair, record, writer);
		if (count % RECORDS_PER_FLUSH == 0)
			TRY(writer__flush(writer));
	}
}

static void warn_of_losses(const struct repair *repair, const struct reader *reader,
			   const struct log *log)
{
	static const char *const reasons[VERDICT_COUNT] = {
		[MALFORMED] = "that are malformed",
		[HARDWARE_TRACE] = "of hardware trace",
		[TOO_NEW] = "of types that perf 6.1 does not know",
	};
	const uint64_t cut = reader__totals(reader).cut_bytes;

	if (cut)
		log__warn(log,
			  "the last %" PRIu64 " bytes are no complete record, and are left out",
			  cut);
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		if (reasons[verdict] && repair->counts[verdict])
			log__warn(log, "%" PRIu64 " records %s are left out",
				  repair->counts[verdict], reasons[verdict]);
	}
}

static const char stand_in_format[] =
	"name: id_%llu\nID: %llu\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n\n"
	"print fmt: \"format lost\"\n";
static const char stand_in_page[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				    "\tfield: char overwrite;\toffset:8;\tsize:1;\tsigned:0;\n"
				    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

/* Upstream refuses a file with a tracepoint that has no format. Returns how many there were. */
static size_t stand_in_for_formats(struct recording *recording)
{
	CLEANUP(tracing_data__deinit) struct tracing_data data = { .long_size = sizeof(long) };
	CLEANUP(text_list__deinit) struct text_list texts = {};
	struct output section = OUTPUT_MEMORY;

	vector__for_each (event, &recording->events) {
		const struct perf_event_attr *attr = &(*event)->attr;

		if (attr->type != PERF_TYPE_TRACEPOINT)
			continue;

		char *text = xasprintf(stand_in_format, attr->config, attr->config);

		vector__push(&texts, text);
		vector__push(&data.formats,
			     (struct format_text){ "unknown", cursor__over(text, strlen(text)) });
	}
	if (texts.count) {
		tracing_data__encode(&data, cursor__over(stand_in_page, strlen(stand_in_page)),
				     cursor__over(NULL, 0), &section);
		recording__put_feature(recording, FEATURE_TRACING_DATA, &section);
	}
	return texts.count;
}

static void mark_end(struct writer *writer, uint64_t time)
{
	SCRATCH(end);

	private_record__append(&end, PRIVATE_END, time, NULL, 0);
	writer__add(writer, (const uint8_t *)end.data, end.length);
}

struct error *repair__copy(struct reader *reader, const struct recording *additions,
			   struct record_editor *editor, const struct writer_options *output,
			   const struct log *log, uint64_t *samples)
{
	const struct recording *original = reader__recording(reader);
	CLEANUP(repair__deinit) struct repair repair = { .editor = editor };
	struct recording *copy = &repair.recording;
	OWNED(writer) writer = NULL;

	TRY(copy_events(copy, original));
	copy_features(copy, original);
	if (!copy->features[FEATURE_TRACING_DATA].present && stand_in_for_formats(copy))
		log__warn(
			log,
			"%s lacks the formats of its tracepoints, so their fields cannot be shown",
			reader__name(reader));
	TRY(writer__new(output, copy, &writer));
	TRY(copy_records(&repair, reader, writer, log));
	if (original->events.count != copy->events.count)
		return error__new("%s adds events among its samples, which a file cannot hold",
				  reader__name(reader));
	if (original->format_version && original->unfinished)
		mark_end(writer, repair.last_time);
	/* In a stream, a section may come at any point. */
	if (original->is_pipe)
		copy_features(copy, original);
	for (unsigned int feature = 0; additions && feature < FEATURE_LIMIT; feature++) {
		const struct feature_section *section = &additions->features[feature];

		if (section->present)
			TRY(recording__set_feature(copy, feature, section->bytes, section->size));
	}
	if (original->format_version)
		recording__describe_clock(copy, &original->clock);
	if (repair.last_time)
		recording__describe_sample_times(copy, repair.first_time, repair.last_time);
	if (editor)
		editor->finish(editor, copy);
	warn_of_losses(&repair, reader, log);
	*samples = repair.samples;
	return writer__finish(writer, copy);
}
