/* Takes its input for a Python's memory and for a native stack, and matches the one to the other.
 */
#include "tests/fuzz/memory.h"
#include "tests/fuzz/target.h"
#include "util/runtime/python/merge.h"

enum { NATIVE_FRAMES = 3, WORDS_IN_FRAME = 24 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint64_t words[MEMORY_WORDS];
	static struct python_stack identified;
	struct cursor input = cursor__over(data, size);
	const uint8_t choice = cursor__u8(&input);
	const struct python_interpreter interpreter = { { (uintptr_t)words,
							  { 9 + choice % 6, 0, 8, 0, 0, 16, 8, 0, 0,
							    8, 16, 24, 8, 16, 32, 24, 0, 40 } },
							.evaluator = { { 0, 1 } } };
	CLEANUP(process_memory__deinit) struct process_memory memory = { getpid() };
	CLEANUP(python_code_table__deinit) struct python_code_table codes = {};
	CLEANUP(python_sightings__deinit) struct python_sightings sightings = {};
	CLEANUP(function_table__deinit) struct function_table functions = {};
	AUTO_VECTOR struct u64_vector merged = {};
	struct python_reader *reader = python_reader__new(&codes, 0);
	const uint64_t addresses[NATIVE_FRAMES] = { choice >> 4 & 1, choice >> 5 & 1,
						    choice >> 6 & 1 };
	struct unwind_state states[NATIVE_FRAMES];
	const struct native_stack native = { addresses, states, NATIVE_FRAMES, choice >> 7,
					     &interpreter };

	fill_memory(words, input);
	python_code_table__add(&codes, input);
	for (size_t i = 0; i < NATIVE_FRAMES; i++) {
		states[i] =
			(struct unwind_state){ unwind_arch__find("x86_64"), (const uint8_t *)words,
					       (uintptr_t)words, sizeof(words) };
		states[i].values[states[i].arch->sp] = (uintptr_t)&words[i * WORDS_IN_FRAME];
	}

	const struct python_reading read =
		python_reader__read(reader, &memory, &interpreter.process, 0);

	if (read.stack) {
		python_sightings__add(&sightings, read.stack->frames, read.places,
				      read.stack->depth, 1);
		native_stack__merge(&native, read.stack, &codes, &functions, &merged);
	}
	if (native_stack__identify(
		    &native, &sightings,
		    &(struct sighting_query){ 2, 2, &codes, reader, &memory, &interpreter.process },
		    &identified))
		native_stack__merge(&native, &identified, &codes, &functions, &merged);
	python_code_table__forget(&codes, UINT64_MAX, 0);
	if (codes.all.count || codes.bytes)
		abort();
	python_reader__delete(reader);
	return 0;
}
