/*
 * make-history MINUTE COUNT DIRECTORY WHOLE: repeats a recording of ours that is at most a minute
 * long, once a minute from 2027-01-01 00:00 UTC on. Each copy is a file in the directory, and WHOLE
 * is one file with all their samples.
 */
#include "util/data/read/reader.h"
#include "util/data/write/writer_features.h"

#include <err.h>
#include <fcntl.h>

#define MINUTE (60 * NSEC_PER_SEC)
#define MIDNIGHT (1798761600 * NSEC_PER_SEC)

static void check(struct error *error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", error->message);
}

static void add_shifted(struct writer *writer, const struct record *record, uint64_t shift)
{
	static uint8_t bytes[UINT16_MAX];
	const uint64_t time = record->time + shift;
	size_t place = offsetof(struct private_header, time);

	if (record->event)
		place = record->type == PERF_RECORD_SAMPLE
				? record->event->plan.time
				: record->size - record->event->plan.trailer_time;
	memcpy(bytes, record->bytes, record->size);
	if (record->time)
		memcpy(bytes + place, &time, sizeof(time));
	writer__add(writer, bytes, record->size);
}

/* What has no time describes the file, and so stands in it once. */
static void add_minute(struct writer *writer, const struct recording *recording,
		       const struct output *records, uint64_t minute, bool is_first)
{
	struct cursor payload;
	struct record record;

	for (size_t at = 0; at < records->length; at += record.size) {
		record__init(&record, recording, (const uint8_t *)records->data + at);
		if (record.type == RECORD_FINISHED_INIT && is_first)
			writer__end_init(writer);
		else if (record.type == RECORD_FINISHED_ROUND)
			writer__end_round(writer);
		else if ((record.time || is_first) && record.type != RECORD_COMPRESSED &&
			 record__as_private(&record, &payload) != PRIVATE_WALL_CLOCK)
			add_shifted(writer, &record, minute * MINUTE);
	}
}

static void write_file(const char *path, struct recording *recording, const struct output *records,
		       uint64_t first, uint64_t count)
{
	AUTO_CLOSE const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	const uint64_t start = recording->first_sample_time, end = recording->last_sample_time;
	struct wall_clock clock = { .points = { &(struct clock_point){ start + first * MINUTE,
								       MIDNIGHT + first * MINUTE },
						1 } };
	OWNED(writer) writer = NULL;

	memcpy(clock.boot_id, recording->clock.boot_id, sizeof(clock.boot_id));
	recording__describe_clock(recording, &clock);
	recording__describe_sample_times(recording, start + first * MINUTE,
					 end + (first + count - 1) * MINUTE);
	/* The recorder has neither before the end. */
	recording->features[FEATURE_EMBEDDED_SYMBOLS].present = false;
	recording->features[FEATURE_BUILD_ID].present = false;
	check(writer__new(
		&(struct writer_options){ fd, path, false,
					  recording->features[FEATURE_COMPRESSED].present },
		recording, &writer));
	for (uint64_t minute = first; minute < first + count; minute++)
		add_minute(writer, recording, records, minute, minute == first);
	recording->features[FEATURE_EMBEDDED_SYMBOLS].present = true;
	recording->features[FEATURE_BUILD_ID].present = true;
	check(writer__finish(writer, recording));
	recording__describe_sample_times(recording, start, end);
}

int main(int argc, char **argv)
{
	const struct log log = { stderr };
	OWNED(reader) reader = NULL;
	SCRATCH(records);
	enum reader_status status = READER_RECORD;

	if (argc != 5)
		errx(EXIT_FAILURE, "usage: make-history MINUTE COUNT DIRECTORY WHOLE");
	check(reader__open(&(struct reader_options){ argv[1], .file_order = true }, &log, &reader));
	for (const struct record *record = NULL; status == READER_RECORD;) {
		check(reader__next(reader, &record, &status));
		if (status == READER_RECORD)
			output__bytes(&records, record->bytes, record->size);
	}

	const uint64_t count = strtoull(argv[2], NULL, 10);

	for (uint64_t minute = 0; minute < count; minute++) {
		AUTO_FREE char *path = xasprintf("%s/perf.data.%016lu", argv[3], minute);

		write_file(path, reader__recording(reader), &records, minute, 1);
	}
	write_file(argv[4], reader__recording(reader), &records, 0, count);
	return 0;
}
