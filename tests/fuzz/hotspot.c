/* Takes its input for a VM's memory and for a stack, and walks that while the memory changes. */
#include "util/runtime/hotspot/hotspot.h"
#include "tests/fuzz/memory.h"
#include "tests/fuzz/target.h"
#include "util/runtime/hotspot/vm.h"

enum { WORD = sizeof(uint64_t), SEGMENT_BITS = 9, ROUNDS = 4, STEPS = 8, STACK_AT = 16 };

/* Each field gets a word of its own. */
static void make_up_layout(struct hotspot_layout *layout, uint8_t choice)
{
	*layout = (struct hotspot_layout){ .version = choice & 1 ? 17 : 25 };
	for (enum vm_field field = 0; field < VM_FIELD_COUNT; field++) {
		layout->fields[field].value = (uint64_t)field * WORD;
		layout->fields[field].width =
			field < VM_FIELDS_OF_ALL || choice >> field % 7 & 2 ? WORD : 0;
	}
	layout->fields[BLOCK_IS_USED].value = layout->fields[PC_OFFSET].value = 0;
	layout->fields[BLOCK_SIZEOF].value = layout->fields[PC_SCOPE].value = WORD;
	layout->fields[PC_SIZEOF].value = layout->fields[POOL_SIZEOF].value = 2ULL * WORD;
}

static void walk(struct hotspot *vm, const uint64_t *words, bool interrupted)
{
	struct unwind_state state = { unwind_arch__find("x86_64"),
				      (const uint8_t *)words,
				      (uintptr_t)words,
				      (uint64_t)MEMORY_WORDS * WORD,
				      UINT64_MAX,
				      .interrupted = interrupted };
	AUTO_VECTOR struct u64_vector functions = {};

	memcpy(state.values, words, sizeof(state.values));
	state.values[state.arch->sp] = (uintptr_t)&words[STACK_AT];
	for (int step = 0; step < STEPS && hotspot__step(vm, &state, &functions) == HOTSPOT_STEPPED;
	     step++)
		continue;
	vector__for_each (function, &functions) {
		if (!address__is_function(*function))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint64_t words[MEMORY_WORDS];
	static const uint8_t segment_map[(sizeof(words) >> SEGMENT_BITS) + 1] = { 0, 0, 1, 0,
										  1, 2, 0, 0xff };
	struct cursor input = cursor__over(data, size);
	const uint8_t choice = cursor__u8(&input), changed = cursor__u8(&input);
	CLEANUP(process_memory__deinit) struct process_memory memory = { getpid() };
	CLEANUP(function_table__deinit) struct function_table functions = {};
	struct hotspot_exports exports = { .is_x86_64 = true };

	fill_memory(words, input);
	for (size_t i = 0; i < HOTSPOT_EXPORT_COUNT; i++)
		exports.addresses[i] = (uintptr_t)&words[MEMORY_WORDS - 1 - i];

	struct hotspot *vm = hotspot__new(&exports, 0, &memory, &functions);

	hotspot__begin_sample(vm, 1);
	make_up_layout(&vm->layout, choice);
	vm->is_ready = true;
	vm->heaps[0] = (struct code_heap){ (uintptr_t)words, (uintptr_t)(words + MEMORY_WORDS),
					   (uintptr_t)segment_map, SEGMENT_BITS };
	for (uint64_t round = 1; round <= ROUNDS; round++) {
		process_memory__begin_pass(&memory);
		hotspot__begin_sample(vm, round);
		walk(vm, words, round % 2);
		words[changed] += round == 2 ? WORD : 0;
		memory.is_gone = round == 3;
	}
	hotspot__delete(vm);
	return 0;
}
