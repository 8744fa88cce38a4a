/* From an address to the blob of code that holds it, and to the methods that were compiled there.
 */
#include "util/runtime/hotspot/vm.h"

enum {
	WORD = sizeof(uint64_t),
	LINE_BITS = 6, /* no segment of a heap is smaller */
	FREE_SEGMENT = 0xff,
	MOST_HOPS = 4096,
	LONGEST_PART = 4 << 20,
	MOST_SCOPES = 128,
};

static uint64_t value_of(const struct hotspot *vm, enum vm_field field)
{
	return hotspot_layout__value(&vm->layout, field);
}

bool hotspot__read_heaps(struct hotspot *vm)
{
	const uint64_t list = hotspot__get(vm, VM_HEAPS, 0),
		       items = hotspot__get(vm, ARRAY_ITEMS, list);
	const uint64_t count = MIN(hotspot__get(vm, ARRAY_LENGTH, list), (uint64_t)MOST_CODE_HEAPS);

	for (size_t i = 0; i < count; i++) {
		const uint64_t heap = process_memory__word(vm->memory, items + i * WORD);
		const uint64_t space = heap + value_of(vm, HEAP_MEMORY);

		vm->heaps[i] = (struct code_heap){
			hotspot__get(vm, SPACE_START, space), hotspot__get(vm, SPACE_END, space),
			hotspot__get(vm, SPACE_START, heap + value_of(vm, HEAP_SEGMENT_MAP)),
			hotspot__get(vm, HEAP_SEGMENT_BITS, heap) % 16
		};
	}
	vm->call_stub_return = hotspot__get(vm, VM_CALL_STUB_RETURN, 0);
	return count && vm->call_stub_return;
}

const struct code_heap *hotspot__heap(const struct hotspot *vm, uint64_t address)
{
	for (const struct code_heap *heap = vm->heaps; heap < vm->heaps + MOST_CODE_HEAPS; heap++) {
		if (address >= heap->start && address < heap->end)
			return heap;
	}
	return NULL;
}

/* The map has a byte for each segment, which says how far to go back towards its block's first. */
static uint64_t find_start(struct hotspot *vm, const struct code_heap *heap, uint64_t address)
{
	uint64_t segment = (address - heap->start) >> heap->segment_bits;

	for (uint32_t hops = 0; hops < MOST_HOPS; hops++) {
		uint8_t back = FREE_SEGMENT;

		process_memory__read(vm->memory, heap->segment_map + segment, &back, 1);
		if (back == FREE_SEGMENT || back > segment)
			break;
		if (!back)
			return heap->start + (segment << heap->segment_bits) +
			       value_of(vm, BLOCK_SIZEOF);
		segment -= back;
	}
	return 0;
}

/* 0 if the block is free. */
static uint64_t identify(struct hotspot *vm, uint64_t start, bool is_compiled)
{
	if (!hotspot__get(vm, BLOCK_IS_USED, start - value_of(vm, BLOCK_SIZEOF)))
		return 0;
	return (hotspot__get(vm, BLOB_NAME, start) * 31 + hotspot__get(vm, BLOB_SIZE, start)) ^
	       (is_compiled ? hotspot__get(vm, NMETHOD_COMPILE_ID, start) << 32 : 0);
}

static struct cursor copy(struct hotspot *vm, struct code_blob *blob, uint64_t start, uint64_t end)
{
	const uint64_t size = end - start <= LONGEST_PART ? end - start : 0;
	uint8_t *bytes = arena__alloc(&blob->copies, size + 1);

	vm->bytes += size;
	return cursor__over(bytes, process_memory__read(vm->memory, start, bytes, size) ? size : 0);
}

/* Version 23 moved the scopes out of the blob, and 25 the list of methods. */
static void copy_tables(struct hotspot *vm, struct code_blob *blob)
{
	const uint64_t start = blob->start, pcs = hotspot__get(vm, NMETHOD_PCS, start);
	const uint64_t methods = start + hotspot__get(vm, NMETHOD_METADATA, start);

	if (!hotspot_layout__has(&vm->layout, NMETHOD_IMMUTABLE_DATA)) {
		const uint64_t scopes = hotspot__get(vm, NMETHOD_SCOPES_ADDRESS, start);

		blob->methods = copy(vm, blob, methods, scopes);
		blob->scopes = copy(vm, blob, scopes, start + pcs);
		blob->pcs = copy(vm, blob, start + pcs,
				 start + hotspot__get(vm, NMETHOD_DEPENDENCIES, start));
		return;
	}

	const uint64_t data = hotspot__get(vm, NMETHOD_IMMUTABLE_DATA, start);
	const uint64_t scopes = data + hotspot__get(vm, NMETHOD_SCOPES_OFFSET, start);
	const uint64_t rest = hotspot__get(vm, BLOB_MUTABLE_DATA, start);

	blob->pcs = copy(vm, blob, data + pcs, scopes);
	blob->scopes =
		copy(vm, blob, scopes, data + hotspot__get(vm, NMETHOD_IMMUTABLE_SIZE, start));
	blob->methods =
		rest ? copy(vm, blob, rest + hotspot__get(vm, BLOB_RELOCATION_SIZE, start),
			    rest + hotspot__get(vm, BLOB_MUTABLE_SIZE, start))
		     : copy(vm, blob, methods + hotspot__get(vm, BLOB_DATA, start), blob->end);
}

static void read_compiled(struct hotspot *vm, struct code_blob *blob)
{
	const uint64_t start = blob->start;
	const struct java_method *method =
		hotspot__method(vm, hotspot__get(vm, NMETHOD_METHOD, start));

	blob->function = method ? method->function : 0;
	blob->code = hotspot__get(vm, BLOB_CODE_ADDRESS, start)
			     ?: start + hotspot__get(vm, BLOB_CODE_OFFSET, start);
	blob->frame_complete = blob->code + hotspot__get(vm, BLOB_FRAME_COMPLETE, start);
	blob->stubs = start + hotspot__get(vm, NMETHOD_STUBS, start);
	blob->original_pc_at = hotspot__get(vm, NMETHOD_ORIGINAL_PC, start);
	blob->instructions = copy(vm, blob, blob->code, start + hotspot__get(vm, BLOB_DATA, start));
	copy_tables(vm, blob);
}

static struct code_blob *read_blob(struct hotspot *vm, uint64_t start)
{
	struct code_blob *blob = xcalloc(1, sizeof(*blob));
	const int64_t words = (int64_t)hotspot__get(vm, BLOB_FRAME_SIZE, start);
	char name[64];

	process_memory__string(vm->memory, hotspot__get(vm, BLOB_NAME, start), name, sizeof(name));
	*blob = (struct code_blob){
		.start = start,
		.end = start + (uint32_t)hotspot__get(vm, BLOB_SIZE, start),
		.kind = strcmp(name, "nmethod") == 0 || strcmp(name, "native nmethod") == 0
				? BLOB_COMPILED
			: strcmp(name, "Interpreter") == 0 ? BLOB_INTERPRETER
							   : BLOB_STUB,
		.read_in = vm->round,
		.checked_in = vm->round,
		.frame_size = words > 0 ? (uint64_t)words * WORD : 0,
	};
	blob->identity = identify(vm, start, blob->kind == BLOB_COMPILED);
	if (blob->kind == BLOB_COMPILED)
		read_compiled(vm, blob);
	else if (*name)
		blob->function =
			function_table__add(vm->functions, FUNCTION_IS_STUB, 0, name, "[hotspot]");
	vm->bytes += 2 * sizeof(*blob);
	vm->news_in = vm->round;
	id_map__set(&vm->blob_by_start, start, vm->blobs.count);
	vector__push(&vm->blobs, blob);
	return blob;
}

/* One whose method was in doubt is read again. */
static bool is_current(struct hotspot *vm, struct code_blob *blob)
{
	if (!blob->is_freed && blob->checked_in != vm->round) {
		const bool is_same =
			identify(vm, blob->start, blob->kind == BLOB_COMPILED) == blob->identity;

		blob->is_freed = (!is_same || !blob->function) && !vm->memory->is_gone;
		blob->checked_in = blob->is_freed ? blob->checked_in : vm->round;
	}
	return !blob->is_freed;
}

static struct code_blob *find(const struct hotspot *vm, const struct id_map *map, uint64_t key)
{
	const uint32_t index = id_map__get(map, key);

	return index == ID_NONE ? NULL : vm->blobs.items[index];
}

static struct code_blob *search(struct hotspot *vm, uint64_t address)
{
	const struct code_heap *heap = hotspot__heap(vm, address);
	const uint64_t start = heap ? find_start(vm, heap, address) : 0;
	struct code_blob *blob = find(vm, &vm->blob_by_start, start);

	if (blob && is_current(vm, blob))
		return blob;
	return start && identify(vm, start, false) ? read_blob(vm, start) : NULL;
}

/* After the process has gone, only what is remembered can tell. */
static struct code_blob *recall(const struct hotspot *vm, uint64_t address)
{
	for (size_t i = vm->blobs.count; i--;) {
		if (address >= vm->blobs.items[i]->start && address < vm->blobs.items[i]->end)
			return vm->blobs.items[i]->is_freed ? NULL : vm->blobs.items[i];
	}
	return NULL;
}

struct code_blob *hotspot__blob(struct hotspot *vm, uint64_t address)
{
	struct code_blob *old = find(vm, &vm->blob_by_line, address >> LINE_BITS), *blob = old;

	if (!old || !is_current(vm, old)) {
		const bool was_in_use = old && old->checked_in + 1 >= vm->round;

		blob = search(vm, address);
		if (!blob)
			blob = was_in_use ? old : vm->memory->is_gone ? recall(vm, address) : NULL;
		else if (was_in_use && old->function)
			blob->doubted_until = vm->round + ROUNDS_OF_DOUBT;
		if (blob && !blob->is_freed) {
			id_map__set(&vm->blob_by_line, address >> LINE_BITS,
				    id_map__get(&vm->blob_by_start, blob->start));
			vm->bytes += 2 * sizeof(struct id_map_slot);
		}
	}
	return blob && address >= blob->start && address < blob->end ? blob : NULL;
}

void hotspot__forget_blobs(struct hotspot *vm)
{
	vector__for_each (blob, &vm->blobs) {
		arena__deinit(&(*blob)->copies);
		id_map__deinit(&(*blob)->site_by_scope);
		vector__deinit(&(*blob)->sites);
		free(*blob);
	}
	vector__deinit(&vm->blobs);
	id_map__deinit(&vm->blob_by_start);
	id_map__deinit(&vm->blob_by_line);
}

static int32_t pc_field(const struct code_blob *blob, const struct hotspot *vm, size_t index,
			enum vm_field field)
{
	struct cursor pcs = blob->pcs;

	cursor__array(&pcs, index, value_of(vm, PC_SIZEOF));
	cursor__bytes(&pcs, value_of(vm, field));
	return (int32_t)cursor__u32(&pcs);
}

/* The first description of a place from the address on; their number if there is none. */
static size_t first_pc_from(const struct code_blob *blob, const struct hotspot *vm,
			    uint64_t address)
{
	size_t first = 0;

	for (size_t end = cursor__left(&blob->pcs) / MAX(value_of(vm, PC_SIZEOF), 1U);
	     first < end;) {
		const size_t middle = first + (end - first) / 2;

		if (pc_field(blob, vm, middle, PC_OFFSET) < (int64_t)(address - blob->code))
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

/* A call of a stub or of C that cannot stop for the collector has no description. */
bool code_blob__is_return_address(const struct code_blob *blob, const struct hotspot *vm,
				  uint64_t address)
{
	enum { LONGEST_CALL = 5 };
	const uint64_t offset = address - blob->code;
	const uint8_t *end = blob->instructions.at + MIN(offset, cursor__left(&blob->instructions));

	if (offset < LONGEST_CALL || offset > cursor__left(&blob->instructions))
		return false;
	return end[-LONGEST_CALL] == 0xe8 || (end[-2] == 0xff && end[-1] >> 3 == 0xd0 >> 3) ||
	       (uint64_t)pc_field(blob, vm, first_pc_from(blob, vm, address), PC_OFFSET) == offset;
}

/* Each scope is the offset of its caller's, the number of its method, and 1 more than its bci. */
static bool decode_scopes(struct code_blob *blob, struct hotspot *vm, uint32_t offset)
{
	for (uint32_t depth = 0; offset && depth < MOST_SCOPES; depth++) {
		struct cursor scope = blob->scopes, methods = blob->methods;

		cursor__bytes(&scope, offset);
		offset = hotspot_layout__number(&vm->layout, &scope);
		cursor__array(&methods, hotspot_layout__number(&vm->layout, &scope) - 1ULL, WORD);

		const uint32_t next = hotspot_layout__number(&vm->layout, &scope);
		const struct java_method *method = hotspot__method(vm, cursor__u64(&methods));

		if (!method || scope.overrun)
			return false;
		vector__push(&blob->sites,
			     function__at_line(method->function,
					       line_table__find(&method->lines, next - !!next)));
		vm->bytes += 2 * WORD;
	}
	return !offset &&
	       *vector__last(&blob->sites) / FUNCTION_LINES == blob->function / FUNCTION_LINES;
}

void code_blob__list_methods(struct code_blob *blob, struct hotspot *vm, uint64_t address,
			     struct u64_vector *functions)
{
	const uint32_t scope =
		address > blob->frame_complete
			? pc_field(blob, vm, first_pc_from(blob, vm, address), PC_SCOPE)
			: 0;
	uint32_t site = id_map__get(&blob->site_by_scope, scope);

	if (site == ID_NONE && scope && !blob->is_freed) {
		const size_t first = blob->sites.count;

		if (decode_scopes(blob, vm, scope)) {
			vector__push(&blob->sites, 0);
			id_map__set(&blob->site_by_scope, scope, site = first);
		} else {
			blob->sites.count = first;
		}
	}
	if (site == ID_NONE)
		vector__push(functions, blob->function);
	for (; site != ID_NONE && blob->sites.items[site]; site++)
		vector__push(functions, blob->sites.items[site]);
}
