/* The frames are those of HotSpot's frame_x86.hpp. */
#include "util/runtime/hotspot/hotspot.h"

#include "util/runtime/hotspot/vm.h"

enum {
	WORD = sizeof(uint64_t),
	MOST_BYTES = 48 << 20,
	FRAMES_OF_PROOF = 3,
	MOST_SCANNED_WORDS = 64,
	LARGEST_STUB_FRAME = 4096,
};

/* In an interpreted frame, in words from its frame pointer. */
enum { CALLER_FP, RETURN_ADDRESS, CALLER_SP = -1, METHOD = -3, LOCALS = -7, BYTECODE_POINTER = -8 };

enum { RAX = 0, R13 = 13, R14 = 14 };

struct java_frame {
	uint64_t pc, sp, fp;
};

struct stepper {
	struct hotspot *vm;
	struct unwind_state *state;
};

struct hotspot *hotspot__new(const struct hotspot_exports *exports, uint64_t bias,
			     struct process_memory *memory, struct function_table *functions)
{
	struct hotspot *vm = xcalloc(1, sizeof(*vm));

	*vm = (struct hotspot){ memory, functions, functions->generation, *exports, bias };
	return vm;
}

static void forget(struct hotspot *vm)
{
	hotspot__forget_methods(vm);
	hotspot__forget_blobs(vm);
	vm->bytes = 0;
	vm->generation = vm->functions->generation;
}

void hotspot__delete(struct hotspot *vm)
{
	if (vm)
		forget(vm);
	free(vm);
}

void hotspot__begin_sample(struct hotspot *vm, uint64_t round)
{
	if (vm->bytes > MOST_BYTES || vm->generation != vm->functions->generation)
		forget(vm);
	vm->round = round;
	if (vm->is_ready || vm->tried_in == round || hotspot__is_unknown(vm))
		return;
	vm->tried_in = vm->news_in = round;
	vm->is_ready = hotspot_layout__read(&vm->layout, vm->memory, &vm->exports, vm->bias) &&
		       hotspot__read_heaps(vm);
	if (vm->memory->is_forbidden)
		vm->news_in = 0;
}

bool hotspot__is_unknown(const struct hotspot *vm)
{
	return vm->layout.is_unknown;
}

bool hotspot__has_news(const struct hotspot *vm)
{
	return vm->news_in == vm->round;
}

/* 0 if it is not in the copy. */
static uint64_t word_at(const struct stepper *stepper, uint64_t base, int64_t index)
{
	uint64_t word = 0;

	unwind_state__read(stepper->state, base + index * WORD, WORD, &word);
	return word;
}

static uint64_t register_value(const struct stepper *stepper, uint8_t number)
{
	uint64_t value = 0;

	unwind_state__get(stepper->state, number, &value);
	return value;
}

static struct java_frame caller_by_size(const struct stepper *stepper, struct java_frame frame,
					uint64_t size, bool has_saved_fp)
{
	const uint64_t sp = frame.sp + size;

	return (struct java_frame){ word_at(stepper, sp, -1), sp,
				    has_saved_fp ? word_at(stepper, sp, -2) : frame.fp };
}

static struct java_frame caller_by_fp(const struct stepper *stepper, struct java_frame frame)
{
	if (frame.fp - frame.sp >= LARGEST_STUB_FRAME)
		return (struct java_frame){};
	return caller_by_size(stepper, frame, frame.fp - frame.sp + 2ULL * WORD, true);
}

/* Its function with a line; 0 if the frame pointer leads to no interpreted frame. */
static uint64_t interpreted_function(const struct stepper *stepper, struct java_frame frame,
				     bool is_leaf)
{
	if (frame.fp % WORD || frame.fp + BYTECODE_POINTER * (int64_t)WORD < frame.sp)
		return 0;

	const struct java_method *method =
		hotspot__method(stepper->vm, word_at(stepper, frame.fp, METHOD));
	const uint64_t saved = word_at(stepper, frame.fp, BYTECODE_POINTER);

	if (!method || (saved ? saved - method->bytecode > method->size : method->size))
		return 0;

	const uint64_t current = register_value(stepper, R13) - method->bytecode;
	const uint64_t locals = word_at(stepper, frame.fp, LOCALS),
		       r14 = register_value(stepper, R14);

	/* While a method is entered or left, the frame pointer may be that of any caller. */
	if (is_leaf && current > method->size && r14 != locals && r14 != frame.fp + locals * WORD)
		return 0;
	return function__at_line(
		method->function,
		line_table__find(&method->lines, is_leaf && current < method->size
							 ? current
							 : saved - method->bytecode));
}

static struct java_frame caller_of_interpreted(const struct stepper *stepper,
					       struct java_frame frame)
{
	return (struct java_frame){ word_at(stepper, frame.fp, RETURN_ADDRESS),
				    word_at(stepper, frame.fp, CALLER_SP),
				    word_at(stepper, frame.fp, CALLER_FP) };
}

/* A frame that is to be deoptimized returns to a stub at the end of its code. */
static uint64_t return_address(const struct stepper *stepper, const struct code_blob *blob,
			       struct java_frame frame)
{
	return frame.pc >= blob->stubs && !code_blob__is_return_address(blob, stepper->vm, frame.pc)
		       ? word_at(stepper, frame.sp + blob->original_pc_at, 0)
		       : frame.pc;
}

/*
 * For a frame that has made a call, and so is complete. The result's pc is 0 if it is no such
 * frame. 'functions' may be NULL.
 */
static struct java_frame caller_of_caller(const struct stepper *stepper, struct java_frame frame,
					  struct u64_vector *functions)
{
	struct hotspot *vm = stepper->vm;
	struct code_blob *blob = hotspot__blob(vm, frame.pc);

	if (!blob || !blob->function)
		return (struct java_frame){};
	if (blob->kind == BLOB_COMPILED) {
		const uint64_t pc = return_address(stepper, blob, frame);

		if (!code_blob__is_return_address(blob, vm, pc) || !blob->frame_size)
			return (struct java_frame){};
		if (functions && vm->round >= blob->doubted_until)
			code_blob__list_methods(blob, vm, pc, functions);
		return caller_by_size(stepper, frame, blob->frame_size, true);
	}

	const uint64_t function = blob->kind == BLOB_INTERPRETER
					  ? interpreted_function(stepper, frame, false)
					  : blob->function;

	if (!function)
		return (struct java_frame){};
	if (functions)
		vector__push(functions,
			     frame.pc == vm->call_stub_return
				     ? function_table__add(vm->functions, FUNCTION_IS_STUB, 0,
							   "call_stub", "[hotspot]")
				     : function);
	if (blob->kind == BLOB_INTERPRETER)
		return caller_of_interpreted(stepper, frame);
	return blob->frame_size ? caller_by_size(stepper, frame, blob->frame_size, true)
				: caller_by_fp(stepper, frame);
}

/* Whether a few frames from this one on are all sound, or reach the call from C that began them. */
static bool leads_on(const struct stepper *stepper, struct java_frame frame)
{
	stepper->state->outran_copy = false;
	for (int proof = 0; proof < FRAMES_OF_PROOF; proof++) {
		const struct java_frame caller = caller_of_caller(stepper, frame, NULL);

		if (!caller.pc || caller.sp <= frame.sp)
			return stepper->state->outran_copy && hotspot__heap(stepper->vm, frame.pc);
		if (frame.pc == stepper->vm->call_stub_return)
			break;
		frame = caller;
	}
	return true;
}

/* For code whose frame is of unknown size: the first return address on the stack that leads on. */
static struct java_frame scan(const struct stepper *stepper, struct java_frame frame,
			      uint64_t words)
{
	for (uint64_t size = WORD; size <= words * WORD; size += WORD) {
		const struct java_frame plain = caller_by_size(stepper, frame, size, false);
		/* On the way into the interpreter, r13 has the caller's sp. */
		const struct java_frame guesses[] = {
			plain,
			caller_by_size(stepper, frame, size, true),
			{ plain.pc, MAX(register_value(stepper, R13), plain.sp), plain.fp }
		};

		for (size_t i = 0; hotspot__heap(stepper->vm, plain.pc) && i < ARRAY_SIZE(guesses);
		     i++) {
			if (leads_on(stepper, guesses[i]))
				return guesses[i];
		}
	}
	return (struct java_frame){};
}

static struct java_frame guess_caller(const struct stepper *stepper, struct java_frame frame)
{
	const struct java_frame on_top = scan(stepper, frame, stepper->state->interrupted);
	const struct java_frame by_fp = caller_by_fp(stepper, frame);
	const struct java_frame in_rax = { register_value(stepper, RAX), frame.sp, frame.fp };

	if (on_top.pc)
		return on_top;
	if (stepper->state->interrupted && leads_on(stepper, in_rax))
		return in_rax;
	return leads_on(stepper, by_fp) ? by_fp : scan(stepper, frame, MOST_SCANNED_WORDS);
}

static bool code_is(const struct code_blob *blob, uint64_t address, const char *bytes)
{
	struct cursor code = blob->instructions;

	cursor__bytes(&code, address - blob->code);

	const uint8_t *found = cursor__bytes(&code, strlen(bytes));

	return found && memcmp(found, bytes, strlen(bytes)) == 0;
}

#define PUSH_FP "\x55"
#define POP_FP "\x5d"
#define RETURN "\xc3"
#define SHORT_POLL "\x49\x3b\x67" /* cmp disp8(%r15), %rsp */
#define LONG_POLL "\x49\x3b\xa7"
#define JUMP_IF_ABOVE "\x0f\x87"

/* How much of its frame compiled code has at any instruction, with the return address. */
static uint64_t frame_size_at(const struct code_blob *blob, uint64_t pc)
{
	enum { LONGEST_PROLOGUE = 64 };

	if (pc >= blob->stubs || code_is(blob, pc, RETURN) || code_is(blob, pc, SHORT_POLL) ||
	    code_is(blob, pc, LONG_POLL) ||
	    (code_is(blob, pc, JUMP_IF_ABOVE) &&
	     (code_is(blob, pc - 4, SHORT_POLL) || code_is(blob, pc - 7, LONG_POLL))))
		return WORD;
	if (code_is(blob, pc, POP_FP))
		return 2ULL * WORD;
	if (pc >= blob->frame_complete)
		return blob->frame_size;
	for (uint64_t at = pc - 1; at >= blob->code && pc - at < LONGEST_PROLOGUE; at--) {
		if (code_is(blob, at, "\x48\x83\xec") ||
		    code_is(blob, at, "\x48\x81\xec")) /* sub */
			return blob->frame_size;
	}
	return code_is(blob, pc - 1, PUSH_FP) || code_is(blob, pc - 4, PUSH_FP "\x48") ? 2ULL * WORD
										       : WORD;
}

/* For a frame that was interrupted anywhere. */
static struct java_frame caller_of_leaf(const struct stepper *stepper, struct java_frame frame,
					struct u64_vector *functions)
{
	struct code_blob *blob = hotspot__blob(stepper->vm, frame.pc);

	if (!blob || !blob->function || stepper->vm->round < blob->doubted_until)
		return guess_caller(stepper, frame);
	if (blob->kind == BLOB_COMPILED) {
		const uint64_t size = frame_size_at(blob, frame.pc);
		const struct java_frame caller = caller_by_size(
			stepper, frame, size, size > WORD && frame.pc >= blob->frame_complete);

		const bool is_sound = leads_on(stepper, caller);

		/* Code that does not fit the stack may have come there after the sample. */
		if (is_sound || stepper->state->outran_copy ||
		    blob->read_in + ROUNDS_OF_DOUBT < stepper->vm->round)
			code_blob__list_methods(blob, stepper->vm, frame.pc + 1, functions);
		return is_sound ? caller : guess_caller(stepper, frame);
	}

	const uint64_t function =
		blob->kind == BLOB_INTERPRETER ? interpreted_function(stepper, frame, true) : 0;

	vector__push(functions, function ?: blob->function);
	return function ? caller_of_interpreted(stepper, frame) : guess_caller(stepper, frame);
}

enum hotspot_step hotspot__step(struct hotspot *vm, struct unwind_state *state,
				struct u64_vector *functions)
{
	const struct unwind_arch *arch = state->arch;
	const struct stepper stepper = { vm, state };
	const struct java_frame frame = { state->values[arch->ip], state->values[arch->sp],
					  register_value(&stepper, arch->fp) };

	if (!vm->is_ready || !hotspot__heap(vm, frame.pc))
		return HOTSPOT_FOREIGN;
	state->outran_copy = false;

	struct java_frame caller = state->interrupted
					   ? caller_of_leaf(&stepper, frame, functions)
					   : caller_of_caller(&stepper, frame, functions);

	if (!state->interrupted && !state->outran_copy && frame.pc != vm->call_stub_return &&
	    !hotspot__heap(vm, caller.pc))
		caller = guess_caller(&stepper, frame);
	if (!caller.pc || caller.sp < frame.sp + !state->interrupted)
		return HOTSPOT_STUCK;
	state->known = 1ULL << arch->ip | 1ULL << arch->sp | 1ULL << arch->fp;
	state->values[arch->ip] = caller.pc;
	state->values[arch->sp] = caller.sp;
	state->values[arch->fp] = caller.fp;
	state->interrupted = false;
	return HOTSPOT_STEPPED;
}
