#include "util/runtime/python/reader.h"

#include "util/runtime/python/steps.h"

#define SHIM "<shim>"

enum { REMEMBERED_THREADS = 256, STACK_PIECE_BITS = 16 };

/* The thread that was found for a piece of stack. */
struct found_thread {
	uint64_t runtime, piece, address, id;
	int32_t pid;
};

struct python_reader {
	struct python_code_table *codes;
	struct process_memory *memory;
	struct found_thread threads[REMEMBERED_THREADS];
	struct python_place places[PYTHON_MOST_FRAMES];
	struct python_walk walk;
};

PYTHON_STEP int python_walk__read(struct python_walk *walk, void *buffer, __u64 size, __u64 address)
{
	return process_memory__read(CONTAINER_OF(walk, struct python_reader, walk)->memory, address,
				    buffer, size);
}

struct python_reader *python_reader__new(struct python_code_table *codes, uint64_t seed)
{
	struct python_reader *reader = xcalloc(1, sizeof(*reader));

	reader->codes = codes;
	reader->walk.seed = seed;
	return reader;
}

void python_reader__delete(struct python_reader *reader)
{
	free(reader);
}

/*
 * A thread's id is the address of its pthread, which lies at the top of its stack. The first thread
 * has its stack above all those, and is the last in the list.
 */
static uint64_t search_threads(struct python_walk *walk, uint64_t sp)
{
	uint64_t nearest = 0, nearest_id = UINT64_MAX, last = 0;

	python_walk__begin_threads(walk);
	for (uint64_t count = 0, thread;
	     count < PYTHON_MOST_THREADS && (thread = python_walk__next_thread(walk)); count++) {
		last = thread;
		if (walk->thread_id >= sp && walk->thread_id < nearest_id) {
			nearest = thread;
			nearest_id = walk->thread_id;
		}
	}
	return nearest ?: last;
}

static bool enter_thread(struct python_reader *reader, uint64_t sp)
{
	struct python_walk *walk = &reader->walk;
	const struct found_thread wanted = { walk->process.runtime, sp >> STACK_PIECE_BITS,
					     .pid = reader->memory->pid };
	struct found_thread *found =
		&reader->threads[python__mix(wanted.piece, wanted.pid) % REMEMBERED_THREADS];

	if (found->runtime == wanted.runtime && found->piece == wanted.piece &&
	    found->pid == wanted.pid) {
		python_walk__read_thread(walk, found->address);
		if (walk->thread_id == found->id && python_walk__begin_frames(walk))
			return true;
	}
	*found = wanted;
	found->address = search_threads(walk, sp);
	python_walk__read_thread(walk, found->address);
	found->id = walk->thread_id;
	return python_walk__begin_frames(walk);
}

static void tell_code(struct python_reader *reader)
{
	struct python_walk *walk = &reader->walk;
	struct known_code *known = python_code_table__find(reader->codes, walk->code.key);

	if (known)
		known->told_at = JUST_TOLD;
	else
		python_code_table__add(reader->codes,
				       cursor__over(&walk->code, python_walk__complete_code(walk)));
}

struct python_reading python_reader__read(struct python_reader *reader,
					  struct process_memory *memory,
					  const struct python_process *process, uint64_t sp)
{
	struct python_walk *walk = &reader->walk;

	reader->memory = memory;
	walk->process = *process;
	if (!enter_thread(reader, sp))
		return (struct python_reading){};
	for (uint32_t step = 0; walk->frame && step <= 2 * PYTHON_MOST_FRAMES; step++) {
		if (!python_walk__next_frame(walk))
			continue;
		reader->places[walk->stack.depth - 1] = walk->place;
		/* In 3.12 this is the code of a frame that only marks a call, unless that has
		 * ended. */
		if (walk->code.path_text.size == strlen(SHIM) &&
		    memcmp(walk->code.path, SHIM, strlen(SHIM)) == 0)
			return (struct python_reading){};
		tell_code(reader);
	}
	return (struct python_reading){ &walk->stack, reader->places };
}

bool python_reader__confirm(struct python_reader *reader, struct process_memory *memory,
			    const struct python_process *process, uint64_t address, uint64_t key)
{
	reader->memory = memory;
	reader->walk.process = *process;
	reader->walk.path = 0;
	if (!python_walk__read_code(&reader->walk, address) || reader->walk.code.key != key)
		return false;

	/* In place of its count of references, a freed object has the address of the next, or 0. */
	const uint64_t references = python_walk__field(&reader->walk, 0);

	return (uint32_t)references && !(uint16_t)(references >> 32);
}
