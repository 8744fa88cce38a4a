/*
 * make-scale KIND COUNT FILE [PROGRAM]: writes a pipe-mode recording that is large in one way. KIND
 * is samples, processes, threads, mappings, stacks, copies (of stacks), long-names (in stacks) or
 * sweep (over every byte of PROGRAM). It is written round by round, at any size.
 */
#include "tests/support/builder.h"

#include <err.h>
#include <sys/stat.h>

enum { CODE = 0x400000, PAGE = 4096, PARENT = 100, FIRST_CHILD = 1000, ROUND_SIZE = 1 << 20 };

struct scene {
	struct builder builder;
	uint64_t count;
	uint64_t time;
	const char *program;
	struct stat status; /* of the program */
};

static struct builder_origin next(struct scene *scene, int32_t pid, int32_t tid)
{
	scene->time += NSEC_PER_USEC;
	return (struct builder_origin){ scene->time, pid, tid };
}

static void map(struct scene *scene, int32_t pid, uint64_t start, uint64_t length)
{
	builder__mmap(&scene->builder, (struct builder_mmap){ next(scene, pid, 0), start, length,
							      .path = "/no/program" });
}

static void sample(struct scene *scene, int32_t pid, int32_t tid, uint64_t ip)
{
	builder__sample(&scene->builder,
			(struct builder_sample){ next(scene, pid, tid), .ip = ip });
}

static void add_sample(struct scene *scene, uint64_t index)
{
	sample(scene, PARENT, 0, CODE + index * 7 % 1000);
}

static void add_process(struct scene *scene, uint64_t index)
{
	const int32_t pid = FIRST_CHILD + (int32_t)index;

	builder__fork(&scene->builder, next(scene, pid, 0), PARENT, PARENT);
	builder__comm(&scene->builder, next(scene, pid, 0), "child", true);
	for (uint64_t i = 0; i < 4; i++) {
		map(scene, pid, CODE + i * PAGE, PAGE);
		sample(scene, pid, 0, CODE + i * PAGE);
	}
	builder__exit(&scene->builder, next(scene, pid, 0));
}

static void add_thread(struct scene *scene, uint64_t index)
{
	const int32_t tid = FIRST_CHILD + (int32_t)index;

	builder__fork(&scene->builder, next(scene, PARENT, tid), PARENT, PARENT);
	for (uint64_t i = 0; i < 4; i++)
		sample(scene, PARENT, tid, CODE + i);
}

/* Downwards, as mmap places them; after the last come 200 children that each add one. */
static void add_mapping(struct scene *scene, uint64_t index)
{
	const uint64_t start = (1ULL << 46) - index * 2 * PAGE;

	map(scene, PARENT, start, PAGE);
	sample(scene, PARENT, 0, start);
	for (int32_t pid = FIRST_CHILD; index == scene->count - 1 && pid < FIRST_CHILD + 200;
	     pid++) {
		builder__fork(&scene->builder, next(scene, pid, 0), PARENT, PARENT);
		map(scene, pid, start + PAGE, PAGE);
		sample(scene, pid, 0, start);
	}
}

/* The digits of the index, in base 4, are the frames. */
static void add_stack(struct scene *scene, uint64_t index)
{
	uint64_t chain[13] = { PERF_CONTEXT_USER };

	for (size_t depth = 1; depth < ARRAY_SIZE(chain); depth++, index /= 4)
		chain[depth] = CODE + depth * 16 + index % 4;
	builder__sample(&scene->builder,
			(struct builder_sample){ next(scene, PARENT, 0), .ip = chain[1],
						 .callchain = chain,
						 .callchain_count = ARRAY_SIZE(chain) });
}

static void add_copy(struct scene *scene, uint64_t index)
{
	enum { FIXED = 6, WORDS = 500 };
	const uint64_t time = next(scene, PARENT, 0).time, size = WORDS * sizeof(uint64_t);
	uint64_t body[FIXED + 1 + WORDS + 1] = {
		1, CODE + index % 1000, (uint64_t)PARENT << 32 | PARENT, time, 0, 1, size
	};

	body[ARRAY_SIZE(body) - 1] = size;
	builder__record(&scene->builder, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body,
			sizeof(body), NULL);
}

static void add_long_name(struct scene *scene, uint64_t index)
{
	char path[2000] = "/no/";

	memset(path + strlen(path), 'x', sizeof(path) - strlen(path) - 1);
	if (!index)
		builder__mmap(&scene->builder, (struct builder_mmap){ next(scene, PARENT, 0), CODE,
								      PAGE, .path = path });
	add_stack(scene, index);
}

static void add_next_byte(struct scene *scene, uint64_t index)
{
	if (!index && (!scene->program || stat(scene->program, &scene->status) < 0))
		errx(EXIT_FAILURE, "name a program to sweep");
	if (!index)
		builder__mmap(&scene->builder,
			      (struct builder_mmap){ next(scene, PARENT, 0), CODE,
						     scene->status.st_size, 0, scene->program,
						     scene->status.st_ino });
	sample(scene, PARENT, 0, CODE + index % MAX(scene->status.st_size, 1));
}

struct kind {
	const char *name;
	void (*add)(struct scene *scene, uint64_t index);
	uint64_t sample_bits;
};

static void write_scene(const struct kind *kind, uint64_t count, const char *path,
			const char *program)
{
	struct scene scene = { .count = count, .program = program };
	struct output *data = &scene.builder.data;

	builder__init(&scene.builder);
	scene.builder.pipe = true;
	builder__cpu_clock(&scene.builder, kind->sample_bits);
	builder__comm(&scene.builder, next(&scene, PARENT, 0), "parent", true);
	map(&scene, PARENT, CODE, PAGE);
	builder__write(&scene.builder, path);
	data->length = 0;

	FILE *file = fopen(path, "ae");

	for (uint64_t index = 0; file && index < count; index++) {
		kind->add(&scene, index);
		if (data->length < ROUND_SIZE && index + 1 < count)
			continue;
		builder__round(&scene.builder);
		fwrite(data->data, 1, data->length, file);
		data->length = 0;
	}
	if (!file || ferror(file) || fclose(file))
		err(EXIT_FAILURE, "cannot write %s", path);
	builder__deinit(&scene.builder);
}

int main(int argc, char **argv)
{
	static const struct kind kinds[] = {
		{ "samples", add_sample },
		{ "processes", add_process },
		{ "threads", add_thread },
		{ "mappings", add_mapping },
		{ "stacks", add_stack, PERF_SAMPLE_CALLCHAIN },
		{ "copies", add_copy, PERF_SAMPLE_STACK_USER },
		{ "long-names", add_long_name, PERF_SAMPLE_CALLCHAIN },
		{ "sweep", add_next_byte },
	};

	for (size_t i = 0; argc >= 4 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) == 0) {
			write_scene(&kinds[i], strtoull(argv[2], NULL, 10), argv[3], argv[4]);
			return 0;
		}
	}
	errx(EXIT_FAILURE, "usage: make-scale KIND COUNT FILE");
}
