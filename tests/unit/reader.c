/* The reader, on files that are built record by record. */
#include "tests/support/unit.h"

#include "tests/support/builder.h"
#include "util/data/read/reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <zstd.h>

#define BUILDER(name)                                                                              \
	CLEANUP(builder__deinit) struct builder name;                                              \
	builder__init(&(name));                                                                    \
	builder__cpu_clock(&(name), 0)

static const struct log silence = {};

struct file {
	int fd;
	char path[32];
};

static void file__deinit(struct file *file)
{
	close(file->fd);
}

#define FILE_OF(name, builder) CLEANUP(file__deinit) struct file name = write_file(builder)

static struct file write_file(struct builder *builder)
{
	struct file file = { memfd_create("perf.data", 0) };

	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	builder__write(builder, file.path);
	return file;
}

static void add_sample(struct builder *builder, uint64_t time, uint64_t ip)
{
	builder__sample(builder, (struct builder_sample){ .at = { time, 1 }, .ip = ip });
}

/* Appends the ip of every sample that is left. */
static struct error *drain(struct reader *reader, struct u64_vector *ips)
{
	for (enum reader_status status = READER_RECORD;;) {
		const struct record *record = NULL;

		TRY(reader__next(reader, &record, &status));
		if (status != READER_RECORD)
			return NULL;
		if (record->type == PERF_RECORD_SAMPLE)
			vector__push(ips, load_u64(record->bytes + record->event->plan.ip));
	}
}

static struct error *read_ips(const struct file *file, struct u64_vector *ips)
{
	OWNED(reader) reader = NULL;

	ips->count = 0;
	TRY(reader__open(&(struct reader_options){ .path = file->path }, &silence, &reader));
	return drain(reader, ips);
}

/* Several CPUs, read in rounds; each ip is the time, and then the place in the file. */
static size_t add_rounds(struct builder *builder, uint64_t seed)
{
	enum { CPUS = 5, ROUNDS = 40 };
	uint64_t clock[CPUS] = {};
	size_t count = 0;

	for (uint64_t round = 1; round <= ROUNDS; round++) {
		for (size_t cpu = 0; cpu < CPUS; cpu++) {
			/* A later ring is read later, and so reaches further. */
			while (clock[cpu] < round * 1000 + cpu * 100) {
				clock[cpu] += 1 + random_below(&seed, 9);
				add_sample(builder, clock[cpu], clock[cpu] << 24 | count++);
			}
		}
		builder__round(builder);
	}
	return count;
}

static void assert_all_in_order(struct builder *builder, size_t count)
{
	AUTO_VECTOR struct u64_vector ips = {};

	FILE_OF(file, builder);
	assert_ok(read_ips(&file, &ips));
	assert_int_equal(ips.count, count);
	for (size_t i = 1; i < ips.count; i++)
		assert_true(ips.items[i - 1] < ips.items[i]);
}

TEST(runs_are_merged_by_time_with_ties_in_file_order)
{
	for (uint64_t seed = 0; seed < 4; seed++) {
		BUILDER(builder);
		builder.pipe = seed % 2;
		assert_all_in_order(&builder, add_rounds(&builder, seed));
	}
}

/* Cuts one zstd stream at random, so that inner records straddle the compressed ones. */
static void compress_data(struct builder *builder, uint32_t type, uint64_t seed)
{
	CLEANUP(output__deinit) struct output plain = builder->data;
	const size_t bound = ZSTD_compressBound(plain.length);
	AUTO_FREE uint8_t *packed = xmalloc(bound);
	const size_t size = ZSTD_compress(packed, bound, plain.data, plain.length, 1);

	builder->data = OUTPUT_MEMORY;
	for (size_t at = 0; at < size;) {
		const uint64_t piece = 1 + random_below(&seed, MIN(size - at, 30000U));
		SCRATCH(body);

		if (type == RECORD_COMPRESSED2)
			output__bytes(&body, &piece, sizeof(piece));
		output__bytes(&body, packed + at, piece);
		if (type == RECORD_COMPRESSED2)
			output__repeat(&body, 0, (int64_t)(-piece % 8));
		builder__record(builder, type, 0, body.data, body.length, NULL);
		at += piece;
	}
}

TEST(records_may_straddle_compressed_records)
{
	for (uint64_t seed = 0; seed < 4; seed++) {
		BUILDER(builder);
		const size_t count = add_rounds(&builder, seed);

		compress_data(&builder, seed % 2 ? RECORD_COMPRESSED : RECORD_COMPRESSED2, seed);
		assert_all_in_order(&builder, count);
	}
}

/* Rounds of very different sizes, with records that come too late and records that describe. */
static void add_uneven_rounds(struct builder *builder, uint64_t seed)
{
	uint64_t now = 1000000;

	for (uint32_t round = 0; builder->data.length < 6 * 1024 * 1024; round++) {
		const uint64_t length = random_below(&seed, 4) ? 20 : 9000;

		for (int cpu = 0; cpu < 3; cpu++) {
			for (uint64_t i = 0; i < length; i++)
				add_sample(builder,
					   now + 3 * i - (random_below(&seed, 500) ? 0 : 30000),
					   builder->data.length);
		}
		now += 3 * length;
		builder__round(builder);
		if (round % 5 == 0)
			builder__traits(builder, 1U << round / 5 % 32);
	}
}

/* A pipe is never read on another thread, nor ahead. */
TEST(a_large_file_gives_what_a_pipe_of_it_gives)
{
	for (uint64_t seed = 0; seed < 3; seed++) {
		AUTO_VECTOR struct u64_vector from_file = {};
		AUTO_VECTOR struct u64_vector from_pipe = {};
		OWNED(reader) file_reader = NULL;
		OWNED(reader) pipe_reader = NULL;

		BUILDER(builder);
		builder.pipe = true;
		add_uneven_rounds(&builder, seed);
		if (seed == 2)
			compress_data(&builder, RECORD_COMPRESSED2, seed);

		FILE_OF(file, &builder);
		AUTO_FREE char *command = xasprintf("cat %s", file.path);
		FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c) */
		const struct reader_options piped = { "pipe", .use_fd = true, .fd = fileno(pipe) };

		assert_ok(reader__open(&piped, &silence, &pipe_reader));
		assert_ok(drain(pipe_reader, &from_pipe));
		assert_int_equal(pclose(pipe), 0);
		assert_ok(reader__open(&(struct reader_options){ file.path }, &silence,
				       &file_reader));
		assert_ok(drain(file_reader, &from_file));

		assert_true(reader__totals(pipe_reader).late_records > 0);
		assert_int_equal(reader__totals(file_reader).late_records,
				 reader__totals(pipe_reader).late_records);
		assert_int_equal(reader__recording(file_reader)->traits,
				 reader__recording(pipe_reader)->traits);
		assert_int_equal(from_file.count, from_pipe.count);
		assert_memory_equal(from_file.items, from_pipe.items,
				    from_pipe.count * sizeof(uint64_t));
	}
}

TEST(a_large_file_may_be_left_at_any_record)
{
	BUILDER(builder);
	add_uneven_rounds(&builder, 1);

	FILE_OF(file, &builder);
	for (size_t wanted = 0; wanted < 100000; wanted = wanted * 7 + 1) {
		OWNED(reader) reader = NULL;
		const struct record *record = NULL;
		enum reader_status status = READER_RECORD;

		assert_ok(reader__open(&(struct reader_options){ file.path }, &silence, &reader));
		for (size_t i = 0; i < wanted; i++)
			assert_ok(reader__next(reader, &record, &status));
		assert_int_equal(status, READER_RECORD);
	}
}

TEST(a_copy_cut_at_any_byte_yields_its_complete_records)
{
	enum { SAMPLES = 5, SAMPLE_SIZE = 56 };
	AUTO_VECTOR struct u64_vector ips = {};
	struct file_header header;

	BUILDER(builder);
	for (uint64_t i = 1; i <= SAMPLES; i++)
		add_sample(&builder, i, i);

	FILE_OF(file, &builder);
	assert_int_equal(pread(file.fd, &header, sizeof(header), 0), sizeof(header));
	for (off_t size = lseek(file.fd, 0, SEEK_END); size >= 0; size--) {
		assert_int_equal(ftruncate(file.fd, size), 0);

		OWNED(error) error = read_ips(&file, &ips);

		assert_int_equal(!error, (uint64_t)size >= header.data.offset);
		if (!error)
			assert_int_equal(ips.count, MIN((size - header.data.offset) / SAMPLE_SIZE,
							(uint64_t)SAMPLES));
	}
}

TEST(damage_is_reported_with_its_offset_after_the_records_before_it)
{
	AUTO_VECTOR struct u64_vector ips = {};

	BUILDER(builder);
	add_sample(&builder, 1, 1);
	output__repeat(&builder.data, 0, 8);
	add_sample(&builder, 2, 2);

	const size_t start = sizeof(struct file_header) + 8 + sizeof(struct perf_event_attr) + 16;
	AUTO_FREE char *expected = xasprintf("damaged at offset %#zx", start + 56);

	FILE_OF(file, &builder);
	assert_fails(read_ips(&file, &ips), expected);
	assert_int_equal(ips.count, 1);
}

TEST(a_file_that_shrinks_is_an_error)
{
	AUTO_VECTOR struct u64_vector ips = {};
	OWNED(reader) reader = NULL;

	BUILDER(builder);
	add_rounds(&builder, 1);

	FILE_OF(file, &builder);
	assert_ok(reader__open(&(struct reader_options){ .path = file.path }, &silence, &reader));
	assert_int_equal(ftruncate(file.fd, 2000000), 0);
	assert_fails(drain(reader, &ips), "shrank while it was being read");
}

TEST(a_decompression_bomb_is_refused)
{
	AUTO_VECTOR struct u64_vector ips = {};
	static const uint8_t filler[65000];

	BUILDER(builder);
	for (int i = 0; i < 100; i++)
		builder__record(&builder, 0, 0, filler, sizeof(filler), NULL);
	compress_data(&builder, RECORD_COMPRESSED, 1);

	const size_t once = builder.data.length;
	AUTO_FREE char *frame = xmemdup(builder.data.data, once);

	for (int i = 0; i < 1000; i++)
		output__bytes(&builder.data, frame, once);

	FILE_OF(file, &builder);
	assert_fails(read_ips(&file, &ips), "decompresses to more than the limit");
}

TEST(a_live_pipe_says_wait_and_then_goes_on)
{
	AUTO_VECTOR struct u64_vector ips = {};
	OWNED(reader) reader = NULL;
	int ends[2];

	BUILDER(builder);
	builder.pipe = true;
	for (uint64_t i = 1; i <= 2; i++) {
		add_sample(&builder, i, i);
		builder__round(&builder);
	}

	FILE_OF(file, &builder);
	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	assert_true(splice(file.fd, NULL, ends[1], NULL, 4096, 0) > 0);

	const struct reader_options options = { .path = "live", .use_fd = true, .fd = ends[0] };

	assert_ok(reader__open(&options, &silence, &reader));
	assert_ok(drain(reader, &ips));
	assert_int_equal(ips.count, 1);
	close(ends[1]);
	assert_ok(drain(reader, &ips));
	assert_int_equal(ips.count, 2);
	close(ends[0]);
}

TEST(a_repeated_section_leaves_the_earlier_one_in_place)
{
	CLEANUP(recording__deinit) struct recording recording = {};
	static const char first[] = "\4\0\0\0one", second[] = "\4\0\0\0two";

	assert_ok(recording__set_feature(&recording, FEATURE_ARCH, first, sizeof(first)));

	const struct cursor bytes = recording__feature(&recording, FEATURE_ARCH);
	const char *text = recording.arch;

	assert_ok(recording__set_feature(&recording, FEATURE_ARCH, second, sizeof(second)));
	assert_string_equal(recording.arch, "two");
	assert_string_equal(text, "one");
	assert_memory_equal(bytes.at, first, sizeof(first));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_are_merged_by_time_with_ties_in_file_order),
		cmocka_unit_test(records_may_straddle_compressed_records),
		cmocka_unit_test(a_large_file_gives_what_a_pipe_of_it_gives),
		cmocka_unit_test(a_large_file_may_be_left_at_any_record),
		cmocka_unit_test(a_copy_cut_at_any_byte_yields_its_complete_records),
		cmocka_unit_test(damage_is_reported_with_its_offset_after_the_records_before_it),
		cmocka_unit_test(a_file_that_shrinks_is_an_error),
		cmocka_unit_test(a_decompression_bomb_is_refused),
		cmocka_unit_test(a_live_pipe_says_wait_and_then_goes_on),
		cmocka_unit_test(a_repeated_section_leaves_the_earlier_one_in_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
