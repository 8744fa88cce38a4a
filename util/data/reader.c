#include "util/data/reader.h"

#include "util/data/file_header.h"
#include "util/data/window.h"

#include <inttypes.h>
#include <zstd.h>

enum {
	HEADER_SIZE = sizeof(struct perf_event_header),
	/* Records that wait for their turn may fill this many batches: 160 MB. */
	MAX_BATCHES = 640,
	SMALLEST_READ_AHEAD = 1024 * 1024,
	SCAN_AHEAD = 1024, /* the bytes come from the other thread's cache */
	MAX_ZSTD_WINDOW_LOG = 27,
	/* Real recordings shrink by a factor of tens, or hundreds with untrimmed stack copies. */
	MAX_EXPANSION = 4096,
	EXPANSION_ALLOWANCE = 64 * 1024 * 1024,
	SIMPLEPERF_TRACING_DATA = 32777,
	EVENT_UPDATE_NAME = 2,
};

struct reader {
	struct input input;
	const struct log *log;
	bool file_order;
	struct recording recording;
	struct ordering ordering;
	struct read_ahead *ahead;
	struct window outer, inner; /* the input's own bytes, and those that it holds compressed */
	bool scans_inner;

	ZSTD_DStream *zstd;
	ZSTD_inBuffer compressed; /* lies in the outer window, which stands still meanwhile */
	bool inflating;
	uint64_t compressed_offset, inflated_bytes;

	uint64_t ignored_samples, cut_bytes;
	bool described; /* the records that describe a pipe's recording have all been seen */
	bool must_wait;
	bool ended;
	struct error *failure; /* reported once the records before it are out */
};

static struct error *damaged(const struct reader *reader, uint64_t offset, const char *what)
{
	return error__new("%s is damaged at offset %#" PRIx64 ": %s", reader->input.name, offset,
			  what);
}

static struct error *fill_outer(struct reader *reader, ssize_t *got)
{
	return window__fill(&reader->outer, &reader->ordering, &reader->input, reader->ahead, got);
}

/* Takes the bytes that follow a record outside its size; with 'into' NULL, skips them. */
static struct error *take_payload(struct reader *reader, const struct record *record, uint64_t size,
				  struct output *into)
{
	struct window *outer = &reader->outer;

	if (reader->scans_inner)
		return damaged(reader, record->offset, "a compressed record claims a payload");
	for (ssize_t got = 1; got;) {
		const size_t at_hand = MIN(size, window__unscanned(outer));

		if (into)
			output__bytes(into, window__next_bytes(outer), at_hand);
		outer->scanned += at_hand;
		size -= at_hand;
		if (!size)
			return NULL;
		TRY(fill_outer(reader, &got));
		if (got < 0)
			input__wait(&reader->input);
	}
	if (reader->recording.unfinished)
		return NULL;
	return damaged(reader, record->offset, "the data ends inside a record's payload");
}

static void add_feature(struct reader *reader, const struct record *record, uint64_t feature,
			struct cursor section)
{
	file_header__add_feature(&reader->input, &reader->recording, reader->log, feature, section,
				 record->offset);
}

/* perf writes the data after the record, and simpleperf inside it. */
static struct error *take_tracing_data(struct reader *reader, const struct record *record)
{
	struct cursor body = record__body(record);
	const uint32_t size = cursor__u32(&body);

	if (size <= cursor__left(&body)) {
		add_feature(reader, record, FEATURE_TRACING_DATA, cursor__slice(&body, size));
		return NULL;
	}
	if (record->type == SIMPLEPERF_TRACING_DATA)
		return NULL;
	if (size > MAX_FEATURE_SIZE || size > reader->input.size)
		return damaged(reader, record->offset, "the tracing data is larger than can be");

	SCRATCH(payload);

	TRY(take_payload(reader, record, size, &payload));
	add_feature(reader, record, FEATURE_TRACING_DATA,
		    cursor__over(payload.data, payload.length));
	return NULL;
}

static struct error *take_attr(struct reader *reader, const struct record *record)
{
	struct cursor body = record__body(record);
	struct cursor peek = body;
	struct recorded_event *event = NULL;

	cursor__u32(&peek);

	const uint32_t size = cursor__u32(&peek);
	const uint8_t *attr = cursor__bytes(&body, size);

	if (!attr)
		return damaged(reader, record->offset, "an event is larger than its record");

	struct error *error = recording__add_event(&reader->recording, attr, size, &event);

	while (!error && cursor__left(&body) >= sizeof(uint64_t))
		error = recording__add_id(&reader->recording, event, cursor__u64(&body));
	return error__wrap(error, "%s at offset %#" PRIx64, reader->input.name, record->offset);
}

static void take_event_update(struct reader *reader, struct cursor body)
{
	const uint64_t kind = cursor__u64(&body);
	struct recorded_event *event =
		recording__event_by_id(&reader->recording, cursor__u64(&body));
	const char *name = cursor__string(&body);

	if (kind == EVENT_UPDATE_NAME && event && *name)
		recorded_event__set_name(event, name);
}

static void take_private(struct reader *reader, const struct record *record)
{
	struct cursor payload;

	if (record__as_private(record, &payload) != PRIVATE_FORMAT)
		return;
	reader->recording.format_version = cursor__u32(&payload);
	reader->recording.traits |= cursor__u32(&payload);
}

static struct error *begin_inflating(struct reader *reader, const struct record *record)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_COMPRESSED2)
		body = cursor__slice(&body, cursor__u64(&body));
	if (body.overrun || reader->scans_inner)
		return damaged(reader, record->offset, "a compressed record is malformed");
	if (!reader->zstd) {
		reader->zstd = ZSTD_createDStream();
		if (!reader->zstd)
			out_of_memory();
		ZSTD_DCtx_setParameter(reader->zstd, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
	}
	reader->compressed = (ZSTD_inBuffer){ body.at, cursor__left(&body), 0 };
	reader->compressed_offset = record->offset;
	reader->inflating = true;
	return NULL;
}

/* A tool's records say how to read those after them, so they act when scanned, not in turn. */
static struct error *take_tool_record(struct reader *reader, const struct record *record)
{
	struct cursor body = record__body(record);

	switch (record->type) {
	case RECORD_ATTR:
		return take_attr(reader, record);
	case RECORD_EVENT_TYPE:
		take_private(reader, record);
		return NULL;
	case RECORD_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
		return take_tracing_data(reader, record);
	case RECORD_BUILD_ID:
		if (!recording__add_build_id(&reader->recording, record->bytes, record->size))
			return damaged(reader, record->offset, "a build-id record is malformed");
		return NULL;
	case RECORD_FINISHED_ROUND:
		ordering__end_round(&reader->ordering);
		reader->described = true;
		return NULL;
	case RECORD_FINISHED_INIT:
		reader->described = true;
		return NULL;
	case RECORD_AUXTRACE:
		return take_payload(reader, record, cursor__u64(&body), NULL);
	case RECORD_EVENT_UPDATE:
		take_event_update(reader, body);
		return NULL;
	case RECORD_FEATURE: {
		const uint64_t feature = cursor__u64(&body);

		if (cursor__left(&body))
			add_feature(reader, record, feature, body);
		return NULL;
	}
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return begin_inflating(reader, record);
	default:
		return NULL;
	}
}

/* Side-band records without a time cannot be sorted among samples that have one. */
static void choose_order(struct reader *reader)
{
	const struct recording *recording = &reader->recording;

	if (!reader->ordering.latest)
		reader->ordering.keep_order =
			reader->file_order || (recording->events.count &&
					       !recording->events.items[0]->attr.sample_id_all);
}

static uint64_t outer_offset(const struct reader *reader)
{
	return reader->input.position - window__unscanned(&reader->outer);
}

/* An unfinished recording may end in anything, and a pipe in stray text. */
static struct error *end_early(struct reader *reader, uint64_t offset, const char *what)
{
	const struct input *input = &reader->input;
	const bool may_end_anywhere = input->end == input->size && reader->recording.unfinished;

	reader->ended = true;
	if (!may_end_anywhere)
		return damaged(reader, offset, what);
	reader->cut_bytes += (input->seekable ? input->end : input->position) - offset;
	return NULL;
}

/* Queues whole records until there are no more, or until one of a tool's has to be acted on. */
static struct error *scan(struct reader *reader, struct window *window)
{
	const bool is_outer = window == &reader->outer;
	struct record record = { .offset = is_outer ? outer_offset(reader)
						    : reader->compressed_offset };

	reader->scans_inner = !is_outer;
	choose_order(reader);
	while (window__has_record(window)) {
		record__init(&record, &reader->recording, window__next_bytes(window));
		if (UNLIKELY(record.size < HEADER_SIZE))
			return end_early(reader, record.offset,
					 "a record is shorter than its header");
		window->scanned += record.size;
		__builtin_prefetch(window__next_bytes(window) +
				   MIN(window__unscanned(window), (size_t)SCAN_AHEAD));
		if (record.event && record.event->samples_ignored &&
		    record.type == PERF_RECORD_SAMPLE)
			reader->ignored_samples++;
		else
			ordering__push(&reader->ordering, window->batch, &record);
		if (UNLIKELY(record.type >= RECORD_FIRST_TOOL_TYPE))
			return take_tool_record(reader, &record);
		reader->described |= record.type == PERF_RECORD_SAMPLE;
		record.offset += is_outer ? record.size : 0;
	}
	return NULL;
}

static struct error *inflate(struct reader *reader)
{
	struct window *inner = &reader->inner;

	window__make_room(inner, &reader->ordering);

	ZSTD_outBuffer into = { inner->batch->bytes, BATCH_CAPACITY, inner->filled };
	const size_t result = ZSTD_decompressStream(reader->zstd, &into, &reader->compressed);

	if (ZSTD_isError(result))
		return damaged(reader, reader->compressed_offset, ZSTD_getErrorName(result));
	reader->inflated_bytes += into.pos - inner->filled;
	inner->filled = into.pos;
	reader->inflating =
		reader->compressed.pos < reader->compressed.size || into.pos == into.size;
	if (reader->inflated_bytes > EXPANSION_ALLOWANCE + MAX_EXPANSION * outer_offset(reader))
		return damaged(reader, reader->compressed_offset,
			       "it decompresses to more than the limit of 4096 times its size");
	return NULL;
}

static struct error *reach_end(struct reader *reader)
{
	reader->ended = true;
	if (!window__unscanned(&reader->outer) && !window__unscanned(&reader->inner))
		return NULL;
	reader->recording.unfinished |= reader->recording.is_pipe;
	reader->cut_bytes += window__unscanned(&reader->inner);
	return end_early(reader, outer_offset(reader), "the data ends inside a record");
}

static struct error *read_more(struct reader *reader)
{
	ssize_t got = 0;

	TRY(fill_outer(reader, &got));
	reader->must_wait = got < 0;
	return got ? NULL : reach_end(reader);
}

static struct error *take_step(struct reader *reader)
{
	if (window__has_record(&reader->inner))
		return scan(reader, &reader->inner);
	if (reader->inflating)
		return inflate(reader);
	if (window__has_record(&reader->outer))
		return scan(reader, &reader->outer);
	return read_more(reader);
}

static void advance(struct reader *reader)
{
	reader->must_wait = false;
	reader->failure = take_step(reader);
	reader->ended |= reader->failure != NULL;
	if (reader->ended)
		ordering__release_until(&reader->ordering, UINT64_MAX);
}

static bool queue_is_full(const struct reader *reader)
{
	return reader->ordering.batches_in_use > MAX_BATCHES;
}

static struct error *read_description(struct reader *reader)
{
	while (!reader->described && !reader->ended && !queue_is_full(reader)) {
		advance(reader);
		if (reader->must_wait)
			input__wait(&reader->input);
	}
	if (reader->recording.events.count)
		return NULL;
	if (reader->failure)
		return STEAL(reader->failure);
	return error__new("%s ends before it describes any event", reader->input.name);
}

struct error *reader__open(const struct reader_options *options, const struct log *log,
			   struct reader **opened)
{
	OWNED(reader) reader = xcalloc(1, sizeof(*reader));

	reader->log = log;
	reader->file_order = options->file_order;
	TRY(input__init(&reader->input, options));
	TRY(file_header__read(&reader->input, &reader->recording, log));
	if (reader->input.seekable && reader->input.size > SMALLEST_READ_AHEAD)
		reader->ahead = read_ahead__new(&reader->input, &reader->ordering);
	TRY(read_description(reader));
	*opened = STEAL(reader);
	return NULL;
}

void reader__delete(struct reader *reader)
{
	if (!reader)
		return;
	error__delete(reader->failure);
	read_ahead__delete(reader->ahead);
	ZSTD_freeDStream(reader->zstd);
	ordering__release_batch(&reader->ordering, reader->outer.batch);
	ordering__release_batch(&reader->ordering, reader->inner.batch);
	ordering__deinit(&reader->ordering);
	recording__deinit(&reader->recording);
	input__deinit(&reader->input);
	free(reader);
}

const struct recording *reader__recording(const struct reader *reader)
{
	return &reader->recording;
}

const struct ordering *reader__ordering(const struct reader *reader)
{
	return &reader->ordering;
}

const char *reader__name(const struct reader *reader)
{
	return reader->input.name;
}

struct reader_totals reader__totals(const struct reader *reader)
{
	const struct input *input = &reader->input;
	const uint64_t start = reader->recording.data.offset;

	return (struct reader_totals){
		.bytes_read = input->position - start,
		.bytes_in_all = input->seekable ? input->end - start : 0,
		.late_records = reader->ordering.late_records,
		.ignored_samples = reader->ignored_samples,
		.cut_bytes = reader->cut_bytes,
	};
}

void reader__ignore_samples(struct reader *reader, const struct recorded_event *event)
{
	reader->recording.events.items[event->index]->samples_ignored = true;
}

struct error *reader__next(struct reader *reader, struct record *record, enum reader_status *status)
{
	*status = READER_RECORD;
	while (!ordering__pop(&reader->ordering, record)) {
		if (reader->ended) {
			*status = READER_END;
			return STEAL(reader->failure);
		}
		if (queue_is_full(reader)) {
			ordering__release_half(&reader->ordering);
			continue;
		}
		advance(reader);
		if (reader->must_wait) {
			*status = READER_WAIT;
			break;
		}
	}
	return NULL;
}
