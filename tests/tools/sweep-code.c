/*
 * sweep-code OUTPUT STEP BINARY [OPTION...]
 *
 * Writes a recording with a sample every STEP bytes of a binary's code, as process 7. Options:
 *   as=PATH        the path that the mapping gives
 *   by=inode       identify the file by its inode, not by its build-id; by=path, by nothing
 *   host=NAME      the host name of the recording
 *
 * A BINARY of the form NAME@START+SIZE stands for a mapping without a file: "//anon" in user space,
 * and anything else in the kernel. Then release=TEXT and anchor=ADDRESS describe that kernel.
 */
#include "tests/support/builder.h"
#include "util/base/log.h"
#include "util/base/text.h"
#include "util/symbol/elf/elf_file.h"

#include <sys/stat.h>

enum { PID = 7, PAGE = 4096 };

#define LOAD_BIAS 0x7f0000000000ULL

static const char *option(char **words, const char *prefix, const char *otherwise)
{
	for (; *words; words++) {
		if (text__after(*words, prefix))
			return text__after(*words, prefix);
	}
	return otherwise;
}

static void sweep(struct builder *builder, uint64_t start, uint64_t size, uint64_t step)
{
	for (uint64_t at = 0; at < size; at += step)
		builder__sample(builder,
				(struct builder_sample){ .at = { 1000, PID }, .ip = start + at });
}

static struct error *sweep_file(struct builder *builder, uint64_t step, char **words)
{
	const char *by = option(words, "by=", "build-id");
	OWNED(elf_file) file = NULL;
	struct stat status = {};

	TRY(elf_file__open(words[0], &file));
	fstat(file->fd, &status);
	vector__for_each (segment, &file->segments) {
		const uint64_t lead = segment->offset % PAGE, start = LOAD_BIAS + segment->address;

		if (!segment->executable)
			continue;
		builder__mmap(builder,
			      (struct builder_mmap){
				      .at = { 1000, PID },
				      .start = start - lead,
				      .length = roundup(lead + segment->file_size, PAGE),
				      .file_offset = segment->offset - lead,
				      .path = option(words, "as=", words[0]),
				      .inode = strcmp(by, "inode") == 0 ? status.st_ino : 0,
				      .build_id = strcmp(by, "build-id") == 0 ? file->build_id.bytes
									      : NULL,
			      });
		sweep(builder, start, segment->file_size, step);
	}
	return NULL;
}

static void sweep_range(struct builder *builder, uint64_t step, char **words)
{
	char *size, *range = strrchr(words[0], '@');
	const uint64_t start = strtoull(range + 1, &size, 16), length = strtoull(size, NULL, 16);

	*range = 0;
	builder__mmap(builder,
		      (struct builder_mmap){
			      .at = { 1000, strcmp(words[0], "//anon") == 0 ? PID : -1 },
			      .start = start,
			      .length = length,
			      .file_offset = strtoull(option(words, "anchor=", "0"), NULL, 16),
			      .path = words[0],
		      });
	sweep(builder, start, length, step);
}

static void describe(struct builder *builder, enum feature feature, const char *text)
{
	if (text)
		builder__text_feature(builder, feature, text);
}

int main(int argc, char **argv)
{
	CLEANUP(builder__deinit) struct builder builder;
	struct error *error = NULL;

	builder__init(&builder);
	if (argc < 4)
		return EXIT_USAGE;

	const uint64_t step = strtoull(argv[2], NULL, 0);

	builder__cpu_clock(&builder, 0);
	describe(&builder, FEATURE_HOSTNAME, option(argv + 4, "host=", NULL));
	describe(&builder, FEATURE_OS_RELEASE, option(argv + 4, "release=", NULL));
	if (strchr(argv[3], '@'))
		sweep_range(&builder, step, argv + 3);
	else
		error = sweep_file(&builder, step, argv + 3);
	builder__write(&builder, argv[1]);
	log__error(&(struct log){ .stream = stderr }, error);
	return !!error;
}
