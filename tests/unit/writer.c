#include "tests/support/unit.h"

#include "util/data/read/reader.h"
#include "util/data/write/encode.h"
#include "util/data/write/writer_features.h"

#include <sys/mman.h>

static const struct log silence;

struct trial {
	bool pipe, finished;
	int compression_level;
};

static void describe(struct recording *recording, int compression_level)
{
	const struct perf_event_attr attr = { .size = sizeof(attr),
					      .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW };
	struct recorded_event *event = NULL;

	assert_ok(recording__add_event(recording, &attr, sizeof(attr), &event));
	assert_ok(recording__add_id(recording, event, 7));
	recorded_event__set_name(event, "a name");
	recording__describe_events(recording);
	if (compression_level)
		recording__describe_compression(recording, 1, (struct writer_totals){});
}

/* Of any size up to the largest, with bytes that do not compress. */
static void add_sample(struct output *samples, uint64_t time, uint64_t *seed)
{
	const size_t start = encode_record_begin(samples, PERF_RECORD_SAMPLE, 0);
	const size_t words = random_below(seed, 10) ? random_below(seed, 20) : 8188;

	encode_u64(samples, time);
	encode_u32(samples, words * 8 + 4);
	encode_u32(samples, 0);
	for (size_t i = 0; i < words; i++)
		encode_u64(samples, random_next(seed));
	assert_true(encode_record_end(samples, start));
}

static void write_samples(int fd, struct trial trial, struct output *samples)
{
	const struct writer_options options = { fd, "memory", trial.pipe, trial.compression_level };
	CLEANUP(recording__deinit) struct recording recording = {};
	OWNED(writer) writer = NULL;
	uint64_t seed = 1;

	describe(&recording, trial.compression_level);
	assert_ok(writer__new(&options, &recording, &writer));
	writer__end_init(writer);
	for (uint64_t time = 1; time <= 200; time++) {
		const size_t start = samples->length;

		add_sample(samples, time, &seed);
		writer__add(writer, samples->data + start, samples->length - start);
		if (!random_below(&seed, 20))
			writer__end_round(writer);
	}
	assert_ok(trial.finished ? writer__finish(writer, &recording) : writer__flush(writer));
	assert_int_equal(writer__totals(writer).size, lseek(fd, 0, SEEK_END));
}

static void assert_round_trip(struct trial trial)
{
	AUTO_CLOSE const int fd = memfd_create("recording", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	SCRATCH(written);
	SCRATCH(read);
	enum reader_status status = READER_RECORD;
	OWNED(reader) reader = NULL;
	const struct record *record = NULL;

	write_samples(fd, trial, &written);
	assert_ok(reader__open(&(struct reader_options){ path }, &silence, &reader));
	assert_string_equal(reader__recording(reader)->events.items[0]->name, "a name");
	assert_int_equal(reader__recording(reader)->unfinished, !trial.finished && !trial.pipe);
	while (status == READER_RECORD) {
		assert_ok(reader__next(reader, &record, &status));
		if (status == READER_RECORD && record->type == PERF_RECORD_SAMPLE)
			output__bytes(&read, record->bytes, record->size);
	}
	assert_int_equal(read.length, written.length);
	assert_memory_equal(read.data, written.data, written.length);
}

TEST(what_is_flushed_is_read_back_in_every_mode)
{
	for (int mode = 0; mode < 8; mode++)
		assert_round_trip((struct trial){ mode & 1, mode & 2, mode & 4 });
}

TEST(a_pipe_refuses_more_ids_than_a_record_holds)
{
	CLEANUP(recording__deinit) struct recording recording = {};
	OWNED(writer) writer = NULL;

	describe(&recording, 0);
	for (uint64_t id = 100; id < 9000; id++)
		assert_ok(recording__add_id(&recording, recording.events.items[0], id));
	assert_fails(writer__new(&(struct writer_options){ -1, "", true }, &recording, &writer),
		     "too many for a pipe");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_flushed_is_read_back_in_every_mode),
		cmocka_unit_test(a_pipe_refuses_more_ids_than_a_record_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
