/*
 * What the files of this folder share about one VM. It runs on while it is read, and is read some
 * time after each sample. So all that is remembered is looked at again once in each round, and what
 * has just taken the place of something in use is doubted for as long as older samples may come.
 */
#pragma once

#include "util/runtime/function_table.h"
#include "util/runtime/hotspot/layout.h"
#include "util/runtime/line_table.h"

enum { ROUNDS_OF_DOUBT = 2, MOST_CODE_HEAPS = 8 };

struct java_method {
	uint64_t function; /* 0 if the address holds no method */
	uint64_t bytecode;
	uint32_t size;
	struct line_table lines;
	uint64_t checked_in, doubted_until; /* rounds */
};

enum blob_kind { BLOB_STUB, BLOB_INTERPRETER, BLOB_COMPILED };

/* A piece of the code cache. */
struct code_blob {
	uint64_t start, end;
	enum blob_kind kind;
	uint64_t identity; /* of all that another at its place would hardly have too */
	uint64_t read_in, checked_in, doubted_until; /* rounds */
	bool is_freed;
	uint64_t function; /* the stub's, or that of the method that was compiled */
	uint64_t frame_size; /* in bytes, with the return address */

	/* Only for compiled code. */
	uint64_t code, frame_complete, stubs; /* addresses */
	uint64_t original_pc_at; /* from sp */
	struct cursor instructions, pcs, scopes, methods; /* all lie in 'copies' */
	struct arena copies;
	struct id_map site_by_scope; /* where its functions start in 'sites'; a 0 follows them */
	struct u64_vector sites;
};

struct code_heap {
	uint64_t start, end, segment_map;
	uint32_t segment_bits;
};

struct hotspot {
	struct process_memory *memory;
	struct function_table *functions;
	uint32_t generation; /* of that */
	struct hotspot_exports exports;
	uint64_t bias;
	uint64_t round, tried_in, news_in;

	bool is_ready;
	struct hotspot_layout layout;
	struct code_heap heaps[MOST_CODE_HEAPS];
	uint64_t call_stub_return;

	VECTOR(struct java_method) methods;
	struct id_map method_by_address;
	VECTOR(struct code_blob *) blobs;
	struct id_map blob_by_start, blob_by_line;
	size_t bytes; /* that those hold */
};

static inline uint64_t hotspot__get(struct hotspot *vm, enum vm_field field, uint64_t object)
{
	return hotspot_layout__get(&vm->layout, vm->memory, field, object);
}

/* Valid until the next call. NULL if the address holds none, or it is in doubt. */
const struct java_method *hotspot__method(struct hotspot *vm, uint64_t address);
void hotspot__forget_methods(struct hotspot *vm);

/* False while the VM has not set them up. */
bool hotspot__read_heaps(struct hotspot *vm);
const struct code_heap *hotspot__heap(const struct hotspot *vm, uint64_t address);
/* Valid until the blobs are forgotten. NULL if none holds the address. */
struct code_blob *hotspot__blob(struct hotspot *vm, uint64_t address);
void hotspot__forget_blobs(struct hotspot *vm);

/* Whether a call in compiled code returns to the address. */
bool code_blob__is_return_address(const struct code_blob *blob, const struct hotspot *vm,
				  uint64_t address);
/* Appends the methods that compiled code runs just before an address, innermost first. */
void code_blob__list_methods(struct code_blob *blob, struct hotspot *vm, uint64_t address,
			     struct u64_vector *functions);
