#include "util/data/read/reader.h"

#include "util/base/helper_thread.h"
#include "util/base/relay.h"
#include "util/data/read/scanner.h"

enum { LISTS = 8 };

struct reader {
	struct recording *recording;
	struct scanner *scanner;
	struct record_list *lists; /* without a thread, only the first is used */
	struct record_list *list; /* the one in hand; at first an empty one past the others */
	uint32_t next;
	bool says_wait_first;

	bool has_thread;
	struct relay relay;
	pthread_t thread;
};

struct error *reader__open(const struct reader_options *options, const struct log *log,
			   struct reader **opened)
{
	OWNED(reader) reader = xcalloc(1, sizeof(*reader));

	reader->recording = xcalloc(1, sizeof(*reader->recording));
	reader->relay = RELAY(LISTS);
	reader->lists = xcalloc(LISTS + 1, sizeof(*reader->lists));
	reader->list = &reader->lists[LISTS];
	TRY(scanner__open(options, log, reader->recording, &reader->scanner));
	reader->says_wait_first =
		options->says_wait_first && !scanner__input(reader->scanner)->seekable;
	*opened = STEAL(reader);
	return NULL;
}

struct recording *reader__leave_recording(struct reader *reader)
{
	struct recording *recording = reader->recording;

	relay__close(&reader->relay);
	if (reader->has_thread)
		pthread_join(reader->thread, NULL);
	for (size_t i = 0; reader->scanner && i <= LISTS; i++)
		scanner__empty(reader->scanner, &reader->lists[i]);
	scanner__delete(reader->scanner);
	free(reader->lists);
	free(reader);
	return recording;
}

void reader__delete(struct reader *reader)
{
	AUTO_FREE struct recording *recording = reader ? reader__leave_recording(reader) : NULL;

	if (recording)
		recording__deinit(recording);
}

struct recording *reader__recording(const struct reader *reader)
{
	return reader->recording;
}

const char *reader__name(const struct reader *reader)
{
	return scanner__input(reader->scanner)->name;
}

struct reader_totals reader__totals(const struct reader *reader)
{
	return reader->list->totals;
}

uint64_t reader__file_size(const struct reader *reader)
{
	const struct input *input = scanner__input(reader->scanner);

	return input->seekable ? input->size : 0;
}

void reader__want_samples(struct reader *reader, const struct recorded_event *event, uint64_t first,
			  uint64_t last)
{
	if (reader->has_thread)
		return;
	reader->recording->events.items[event->index]->first_wanted = first;
	reader->recording->events.items[event->index]->last_wanted = last;
}

/* The recording changes only while the other thread waits for a list. */
static void *fill_lists(void *argument)
{
	struct reader *reader = argument;
	uint32_t slot = 0;

	for (bool ended = false, will_describe = false;
	     !ended && relay__claim(&reader->relay, &slot);) {
		if (will_describe && !relay__drain(&reader->relay))
			break;
		scanner__fill(reader->scanner, &reader->lists[slot]);
		ended = reader->lists[slot].then == READER_END;
		will_describe = reader->lists[slot].precedes_description;
		relay__send(&reader->relay);
	}
	return NULL;
}

void reader__start_thread(struct reader *reader)
{
	reader->has_thread = helper_thread__start(&reader->thread, fill_lists, reader);
}

bool reader__needs_more(const struct reader *reader)
{
	return reader->next == reader->list->count;
}

bool reader__will_describe(const struct reader *reader)
{
	return reader__needs_more(reader) && reader->list->precedes_description;
}

void reader__hold(struct reader *reader, struct batch **held)
{
	struct batch *spent = reader->list->spent;

	reader->list->spent = *held;
	*held = spent;
}

struct error *reader__read_more(struct reader *reader, enum reader_status *status)
{
	uint32_t slot = 0;

	*status = reader->list->then;
	if (*status == READER_END)
		return STEAL(reader->list->failure);
	if (*status == READER_WAIT) {
		reader->list->then = READER_RECORD;
		return NULL;
	}
	if (reader->has_thread)
		relay__receive(&reader->relay, &slot);
	else
		scanner__fill(reader->scanner, reader->lists);
	reader->list = &reader->lists[slot];
	reader->next = 0;
	if (reader->says_wait_first && reader->list->then == READER_RECORD)
		reader->list->then = READER_WAIT;
	return NULL;
}

struct error *reader__next(struct reader *reader, const struct record **record,
			   enum reader_status *status)
{
	for (*status = READER_RECORD; reader__needs_more(reader);) {
		TRY(reader__read_more(reader, status));
		if (*status != READER_RECORD)
			return NULL;
	}
	*record = &reader->list->records[reader->next++];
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
