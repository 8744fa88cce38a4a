#include "util/data/read/scanner.h"

#include "util/data/read/description.h"
#include "util/data/read/file_header.h"

#include <zstd.h>

enum {
	HEADER_SIZE = sizeof(struct perf_event_header),
	/* Records that wait for their turn may fill this many batches: 160 MB. */
	MAX_BATCHES = 640,
	BATCHES_READ_ON = 2,
	PREFETCH_DISTANCE = 1024,
	MAX_ZSTD_WINDOW_LOG = 27,
	/* Real recordings shrink by a factor of tens, or hundreds with untrimmed stack copies. */
	MAX_EXPANSION = 4096,
	EXPANSION_ALLOWANCE = 64 * 1024 * 1024,
};

struct scanner {
	struct input input;
	const struct log *log;
	bool file_order;
	struct recording *recording;
	struct ordering ordering;
	struct window outer, inner; /* the input's own bytes, and those that it holds compressed */
	bool scans_inner;

	ZSTD_DStream *zstd;
	ZSTD_inBuffer compressed; /* lies in the outer window, which stands still meanwhile */
	bool inflating;
	uint64_t compressed_offset, inflated_bytes;

	size_t most_batches; /* that were in use at once */
	uint64_t ignored_samples, cut_bytes;
	bool described; /* the records that describe a pipe's recording have all been seen */
	/* A step that would change the recording when it may not is taken again for the next list.
	 */
	bool may_describe, will_describe;
	bool must_wait;
	bool has_end_mark; /* which only our recorder writes */
	bool ended;
	struct error *failure; /* reported once the records before it are out */
};

static struct error *fill_outer(struct scanner *scanner, ssize_t *got)
{
	return window__fill(&scanner->outer, &scanner->ordering, &scanner->input, got);
}

/* Takes the bytes that follow a record outside its size; with 'into' NULL, skips them. */
static struct error *take_payload(struct scanner *scanner, const struct record *record,
				  uint64_t size, struct output *into)
{
	struct window *outer = &scanner->outer;

	if (scanner->scans_inner)
		return input__damaged(&scanner->input, record->offset,
				      "a compressed record claims a payload");
	for (ssize_t got = 1; got;) {
		const size_t at_hand = MIN(size, window__unscanned(outer));

		if (into)
			output__bytes(into, window__next_bytes(outer), at_hand);
		outer->scanned += at_hand;
		size -= at_hand;
		if (!size)
			return NULL;
		TRY(fill_outer(scanner, &got));
		if (got < 0)
			input__wait(&scanner->input);
	}
	if (scanner->recording->unfinished)
		return NULL;
	return input__damaged(&scanner->input, record->offset,
			      "the data ends inside a record's payload");
}

static struct error *begin_inflating(struct scanner *scanner, const struct record *record)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_COMPRESSED2)
		body = cursor__slice(&body, cursor__u64(&body));
	if (body.overrun || scanner->scans_inner)
		return input__damaged(&scanner->input, record->offset,
				      "a compressed record is malformed");
	if (!scanner->zstd) {
		scanner->zstd = ZSTD_createDStream();
		if (!scanner->zstd)
			out_of_memory();
		ZSTD_DCtx_setParameter(scanner->zstd, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
	}
	scanner->compressed = (ZSTD_inBuffer){ body.at, cursor__left(&body), 0 };
	scanner->compressed_offset = record->offset;
	scanner->inflating = true;
	return NULL;
}

static struct error *take_description(struct scanner *scanner, const struct record *record)
{
	SCRATCH(payload);
	uint32_t size = 0;

	TRY(description__payload_size(&scanner->input, record, &size));
	if (size)
		TRY(take_payload(scanner, record, size, &payload));
	return description__apply(&scanner->input, record,
				  cursor__over(payload.data, payload.length), scanner->recording,
				  scanner->log);
}

/* A tool's records say how to read those after them, so they act when scanned, not in turn. */
static struct error *take_tool_record(struct scanner *scanner, const struct record *record)
{
	struct cursor body = record__body(record), payload;

	scanner->has_end_mark |= record->type == RECORD_EVENT_TYPE &&
				 record__as_private(record, &payload) == PRIVATE_END;
	switch (record->type) {
	case RECORD_FINISHED_ROUND:
		ordering__end_round(&scanner->ordering);
		scanner->described = true;
		return NULL;
	case RECORD_FINISHED_INIT:
	case RECORD_STAT_CONFIG:
		scanner->described = true;
		return NULL;
	case RECORD_AUXTRACE:
		return take_payload(scanner, record, cursor__u64(&body), NULL);
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return begin_inflating(scanner, record);
	default:
		return record__describes(record) ? take_description(scanner, record) : NULL;
	}
}

/* Side-band records without a time cannot be sorted among samples that have one. */
static void choose_order(struct scanner *scanner)
{
	const struct recording *recording = scanner->recording;

	if (!scanner->ordering.latest)
		scanner->ordering.keep_order =
			scanner->file_order || (recording->events.count &&
						!recording->events.items[0]->attr.sample_id_all);
}

static uint64_t outer_offset(const struct scanner *scanner)
{
	return scanner->input.position - window__unscanned(&scanner->outer);
}

/* An unfinished recording may end in anything, and a pipe in stray text. */
static struct error *end_early(struct scanner *scanner, uint64_t offset, const char *what)
{
	const struct input *input = &scanner->input;
	const bool may_end_anywhere = input->end == input->size && scanner->recording->unfinished;

	scanner->ended = true;
	if (!may_end_anywhere)
		return input__damaged(&scanner->input, offset, what);
	scanner->cut_bytes += (input->seekable ? input->end : input->position) - offset;
	return NULL;
}

/* Queues whole records up to the next of a tool's, or a broken one, which becomes 'stopper'. */
__attribute__((flatten)) static bool queue_kernel_records(struct scanner *scanner,
							  struct window *window, uint64_t offset,
							  struct record *stopper)
{
	struct window rest = *window;
	struct record record;
	bool stopped = false;

	while (window__has_record(&rest)) {
		record__init(&record, scanner->recording, window__next_bytes(&rest));
		record.offset = offset;
		stopped = record.size < HEADER_SIZE || record.type >= RECORD_FIRST_TOOL_TYPE;
		if (UNLIKELY(stopped)) {
			*stopper = record;
			break;
		}
		rest.scanned += record.size;
		offset += scanner->scans_inner ? 0 : record.size;
		prefetch(window__next_bytes(&rest) +
			 MIN(window__unscanned(&rest), (size_t)PREFETCH_DISTANCE));
		scanner->described |= record.type == PERF_RECORD_SAMPLE;
		if (record.event && record.type == PERF_RECORD_SAMPLE &&
		    (record.time < record.event->first_wanted ||
		     record.time > record.event->last_wanted))
			scanner->ignored_samples++;
		else
			ordering__push(&scanner->ordering, rest.batch, &record);
	}
	*window = rest;
	return stopped;
}

static struct error *scan(struct scanner *scanner, struct window *window)
{
	struct record record;

	scanner->scans_inner = window == &scanner->inner;
	choose_order(scanner);
	if (!queue_kernel_records(scanner, window,
				  scanner->scans_inner ? scanner->compressed_offset
						       : outer_offset(scanner),
				  &record))
		return NULL;
	if (memcmp(record.bytes, FILE_MAGIC, HEADER_SIZE) == 0)
		return input__holds_another(&scanner->input);
	if (record.size < HEADER_SIZE)
		return end_early(scanner, record.offset, "a record is shorter than its header");
	scanner->will_describe = record__describes(&record) && !scanner->may_describe;
	if (scanner->will_describe)
		return NULL;
	window->scanned += record.size;
	ordering__push(&scanner->ordering, window->batch, &record);
	return take_tool_record(scanner, &record);
}

static struct error *inflate(struct scanner *scanner)
{
	struct window *inner = &scanner->inner;

	window__make_room(inner, &scanner->ordering);

	ZSTD_outBuffer into = { inner->batch->bytes, BATCH_CAPACITY, inner->filled };
	const size_t result = ZSTD_decompressStream(scanner->zstd, &into, &scanner->compressed);

	if (ZSTD_isError(result))
		return error__hint(input__damaged(&scanner->input, scanner->compressed_offset,
						  "its compressed data cannot be unpacked"),
				   "zstd says: %s", ZSTD_getErrorName(result));
	scanner->inflated_bytes += into.pos - inner->filled;
	inner->filled = into.pos;
	scanner->inflating =
		scanner->compressed.pos < scanner->compressed.size || into.pos == into.size;
	if (scanner->inflated_bytes > EXPANSION_ALLOWANCE + MAX_EXPANSION * outer_offset(scanner))
		return input__damaged(
			&scanner->input, scanner->compressed_offset,
			"it decompresses to more than the limit of 4096 times its size");
	return NULL;
}

static struct error *reach_end(struct scanner *scanner)
{
	struct recording *recording = scanner->recording;
	const bool is_cut =
		window__unscanned(&scanner->outer) || window__unscanned(&scanner->inner);

	if (window__unscanned(&scanner->outer) >= HEADER_SIZE &&
	    memcmp(window__next_bytes(&scanner->outer), FILE_MAGIC, HEADER_SIZE) == 0)
		return input__holds_another(&scanner->input);
	scanner->ended = !is_cut && !(recording->is_pipe && recording->format_version &&
				      !scanner->has_end_mark);
	scanner->will_describe = !scanner->ended && !scanner->may_describe;
	if (scanner->ended || scanner->will_describe)
		return NULL;
	recording->unfinished |= recording->is_pipe;
	scanner->cut_bytes += window__unscanned(&scanner->inner);
	return end_early(scanner, outer_offset(scanner), "the data ends inside a record");
}

/* Much of a stack copy or a tracepoint's data is never looked at, so reading it all is a waste. */
static bool is_worth_mapping(const struct scanner *scanner)
{
	return !scanner->zstd && recording__sample_type(scanner->recording) &
					 (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW);
}

static struct error *read_more(struct scanner *scanner)
{
	ssize_t got = 0;

	if (is_worth_mapping(scanner) &&
	    window__map(&scanner->outer, &scanner->ordering, &scanner->input))
		return NULL;
	TRY(fill_outer(scanner, &got));
	scanner->must_wait = got < 0;
	return got ? NULL : reach_end(scanner);
}

static struct error *take_step(struct scanner *scanner)
{
	if (window__has_record(&scanner->inner))
		return scan(scanner, &scanner->inner);
	if (scanner->inflating)
		return inflate(scanner);
	if (window__has_record(&scanner->outer))
		return scan(scanner, &scanner->outer);
	return read_more(scanner);
}

static void advance(struct scanner *scanner)
{
	scanner->must_wait = false;
	scanner->failure = take_step(scanner);
	scanner->ended |= scanner->failure != NULL;
}

static bool queue_is_full(const struct scanner *scanner)
{
	return scanner->ordering.batches_in_use > MAX_BATCHES;
}

static struct error *read_description(struct scanner *scanner)
{
	while (!scanner->described && !scanner->ended && !queue_is_full(scanner)) {
		advance(scanner);
		if (scanner->must_wait)
			input__wait(&scanner->input);
	}
	if (scanner->recording->events.count)
		return NULL;
	if (scanner->failure)
		return STEAL(scanner->failure);
	return error__new("%s ends before it describes any event", scanner->input.name);
}

struct error *scanner__open(const struct reader_options *options, const struct log *log,
			    struct recording *recording, struct scanner **opened)
{
	OWNED(scanner) scanner = xcalloc(1, sizeof(*scanner));

	scanner->log = log;
	scanner->file_order = options->file_order;
	scanner->recording = recording;
	scanner->ordering.holds_spent = true;
	scanner->may_describe = true;
	TRY(input__init(&scanner->input, options));
	TRY(file_header__read(&scanner->input, recording, log));
	if (options->part) {
		input__deinit(&scanner->input);
		TRY(input__init(&scanner->input,
				&(struct reader_options){ options->part, options->force }));
	}
	TRY(read_description(scanner));
	*opened = STEAL(scanner);
	return NULL;
}

void scanner__delete(struct scanner *scanner)
{
	if (!scanner)
		return;
	error__delete(scanner->failure);
	ZSTD_freeDStream(scanner->zstd);
	ordering__release_batch(&scanner->ordering, scanner->outer.batch);
	ordering__release_batch(&scanner->ordering, scanner->inner.batch);
	ordering__deinit(&scanner->ordering);
	input__deinit(&scanner->input);
	free(scanner);
}

const struct input *scanner__input(const struct scanner *scanner)
{
	return &scanner->input;
}

static struct reader_totals totals_so_far(const struct scanner *scanner)
{
	const struct input *input = &scanner->input;
	const uint64_t start = scanner->recording->data.offset;

	return (struct reader_totals){
		.bytes_read = input->position - start,
		.bytes_in_all = input->seekable ? input->end - start : 0,
		.late_records = scanner->ordering.late_records,
		.ignored_samples = scanner->ignored_samples,
		.cut_bytes = scanner->cut_bytes,
	};
}

/* A list keeps its spent batches from being used again, so it ends with the second. */
static bool is_full(const struct record_list *list, const struct ordering *ordering)
{
	return list->count == LIST_CAPACITY || (ordering->spent && ordering->spent->next);
}

static enum reader_status list_records(struct scanner *scanner, struct record_list *list)
{
	while (!is_full(list, &scanner->ordering) && !scanner->will_describe) {
		const size_t popped = ordering__pop(&scanner->ordering, list->records + list->count,
						    LIST_CAPACITY - list->count);

		if (popped) {
			list->count += popped;
		} else if (scanner->ended && !ordering__is_empty(&scanner->ordering)) {
			ordering__release_until(&scanner->ordering, UINT64_MAX);
		} else if (scanner->ended) {
			list->failure = STEAL(scanner->failure);
			return READER_END;
		} else if (list->count && !scanner->input.seekable) {
			break; /* more may be long in coming */
		} else if (queue_is_full(scanner)) {
			ordering__release_half(&scanner->ordering);
		} else {
			advance(scanner);
			if (scanner->must_wait)
				return READER_WAIT;
		}
	}
	return READER_RECORD;
}

/*
 * A round can be many megabytes, and none of it can be listed before all is read. So that lists
 * keep coming evenly, some is read after each, into the memory that the largest rounds have needed.
 */
static void read_on(struct scanner *scanner)
{
	const struct window *fresh = scanner->zstd ? &scanner->inner : &scanner->outer;
	const size_t in_use = scanner->ordering.batches_in_use;

	scanner->most_batches = MAX(scanner->most_batches, in_use);

	const size_t goal = MIN(scanner->most_batches, in_use + BATCHES_READ_ON);

	while (!scanner->will_describe && !scanner->ended &&
	       (scanner->ordering.batches_in_use < goal || window__has_record(fresh)))
		advance(scanner);
}

void scanner__fill(struct scanner *scanner, struct record_list *list)
{
	scanner__empty(scanner, list);
	scanner->may_describe = scanner->will_describe;
	scanner->will_describe = false;
	list->then = list_records(scanner, list);
	if (scanner->input.seekable)
		read_on(scanner);
	list->spent = STEAL(scanner->ordering.spent);
	list->precedes_description = scanner->will_describe;
	list->totals = totals_so_far(scanner);
}

void scanner__empty(struct scanner *scanner, struct record_list *list)
{
	ordering__recycle(&scanner->ordering, STEAL(list->spent));
	error__delete(STEAL(list->failure));
	list->count = 0;
}
