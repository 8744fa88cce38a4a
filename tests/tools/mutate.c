/*
 * mutate SEED IN OUT: writes a damaged copy of a file. One seed in four cuts it short; the others
 * overwrite a few bytes or words, as often in the headers at its two ends as anywhere else.
 */
#include "tests/support/unit.h"

#include "util/base/alloc.h"
#include "util/base/file.h"

#include <err.h>

enum { LONGEST_FILE = 64 * 1024 * 1024, HEADER_SIZE = 2048 };

static size_t pick_offset(uint64_t *seed, size_t size)
{
	const size_t near_an_end = random_below(seed, MIN(size, (size_t)HEADER_SIZE));

	switch (random_below(seed, 4)) {
	case 0:
		return near_an_end;
	case 1:
		return size - 1 - near_an_end;
	default:
		return random_below(seed, size);
	}
}

static void overwrite(uint64_t *seed, struct output *content)
{
	const uint64_t values[] = { 0, 1, UINT64_MAX, INT32_MAX, 1ULL << 63, random_next(seed) };
	const size_t width = 1U << random_below(seed, 4);
	const size_t offset = pick_offset(seed, content->length) / width * width;

	memcpy(content->data + offset, &values[random_below(seed, ARRAY_SIZE(values))],
	       MIN(width, content->length - offset));
}

static struct error *mutate(uint64_t seed, const char *from, const char *to)
{
	SCRATCH(content);
	CLEANUP(replacement__deinit) struct replacement copy = {};

	TRY(file__read(from, LONGEST_FILE, &content));
	if (!content.length)
		return error__new("'%s' is empty", from);
	if (seed % 4 == 0) {
		content.length = pick_offset(&seed, content.length);
	} else {
		for (uint64_t left = 1 + random_below(&seed, 24); left; left--)
			overwrite(&seed, &content);
	}
	TRY(replacement__init(&copy, to, 0600));
	output__bytes(&copy.out, content.data, content.length);
	return replacement__commit(&copy);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(EXIT_FAILURE, "usage: mutate SEED IN OUT");

	OWNED(error) error = mutate(strtoull(argv[1], NULL, 10), argv[2], argv[3]);

	if (error)
		errx(EXIT_FAILURE, "%s", error->message);
	return 0;
}
