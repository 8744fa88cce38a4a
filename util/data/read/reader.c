#include "util/data/read/reader.h"

#include "util/base/helper_thread.h"
#include "util/base/relay.h"
#include "util/data/read/scanner.h"

enum { LISTS = 8, SMALLEST_FILE_FOR_THREAD = 1024 * 1024 };

struct reader {
	struct recording recording;
	struct scanner *scanner;
	struct record_list *lists; /* without a thread, only the first is used */
	struct record_list *list; /* the one in hand */
	uint32_t next;
	bool says_wait_first;

	enum { NOT_STARTED, SCANS_HERE, SCANS_ON_THREAD } mode;
	struct relay relay;
	pthread_t thread;
};

struct error *reader__open(const struct reader_options *options, const struct log *log,
			   struct reader **opened)
{
	OWNED(reader) reader = xcalloc(1, sizeof(*reader));

	reader->relay = RELAY(LISTS);
	reader->list = reader->lists = xcalloc(LISTS, sizeof(*reader->lists));
	TRY(scanner__open(options, log, &reader->recording, &reader->scanner));
	reader->says_wait_first =
		options->says_wait_first && !scanner__input(reader->scanner)->seekable;
	*opened = STEAL(reader);
	return NULL;
}

void reader__delete(struct reader *reader)
{
	if (!reader)
		return;
	relay__close(&reader->relay);
	if (reader->mode == SCANS_ON_THREAD)
		pthread_join(reader->thread, NULL);
	for (size_t i = 0; reader->scanner && i < LISTS; i++)
		scanner__empty(reader->scanner, &reader->lists[i]);
	scanner__delete(reader->scanner);
	free(reader->lists);
	recording__deinit(&reader->recording);
	free(reader);
}

const struct recording *reader__recording(const struct reader *reader)
{
	return &reader->recording;
}

const char *reader__name(const struct reader *reader)
{
	return scanner__input(reader->scanner)->name;
}

struct reader_totals reader__totals(const struct reader *reader)
{
	return reader->list->totals;
}

void reader__ignore_samples(struct reader *reader, const struct recorded_event *event)
{
	if (reader->mode != SCANS_ON_THREAD)
		reader->recording.events.items[event->index]->samples_ignored = true;
}

/* The recording changes only while the other thread waits for a list. */
static void *fill_lists(void *argument)
{
	struct reader *reader = argument;
	uint32_t slot = 0;

	for (bool ended = false; !ended && relay__claim(&reader->relay, &slot);) {
		if (scanner__will_describe(reader->scanner) && !relay__drain(&reader->relay))
			break;
		scanner__fill(reader->scanner, &reader->lists[slot]);
		ended = reader->lists[slot].then == READER_END;
		relay__send(&reader->relay);
	}
	return NULL;
}

static void start(struct reader *reader)
{
	const struct input *input = scanner__input(reader->scanner);
	const bool is_large = input->seekable && input->size >= SMALLEST_FILE_FOR_THREAD;

	reader->mode = is_large && helper_thread__start(&reader->thread, fill_lists, reader)
			       ? SCANS_ON_THREAD
			       : SCANS_HERE;
}

static void take_list(struct reader *reader)
{
	uint32_t slot = 0;

	if (reader->mode == NOT_STARTED)
		start(reader);
	if (reader->mode == SCANS_ON_THREAD)
		relay__receive(&reader->relay, &slot);
	else
		scanner__fill(reader->scanner, reader->lists);
	reader->list = &reader->lists[slot];
	reader->next = 0;
	if (reader->says_wait_first && reader->list->then == READER_RECORD)
		reader->list->then = READER_WAIT;
	for (uint32_t i = 0; i < MIN(reader->list->count, (uint32_t)RECORD_PREFETCH_DISTANCE); i++)
		record__prefetch(&reader->list->records[i]);
}

struct error *reader__next(struct reader *reader, const struct record **record,
			   enum reader_status *status)
{
	while (UNLIKELY(reader->next == reader->list->count)) {
		*status = reader->list->then;
		if (*status == READER_END)
			return STEAL(reader->list->failure);
		if (*status == READER_WAIT) {
			reader->list->then = READER_RECORD;
			return NULL;
		}
		take_list(reader);
	}
	*status = READER_RECORD;
	*record = &reader->list->records[reader->next];
	records__prefetch(*record, reader->list->count - reader->next++);
	return NULL;
}

uint32_t reader__peek(const struct reader *reader, const struct record **records)
{
	*records = &reader->list->records[reader->next];
	return reader->list->count - reader->next;
}

void reader__skip(struct reader *reader, uint32_t count)
{
	reader->next += count;
}
