/* An ELF file for generated code, whose addresses are its offsets. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/output.h"
#include "util/data/build_id.h"

struct code_file {
	struct output image, symbols, names;
	uint64_t frames, frames_header; /* where those sections start, or 0 */
};

void code_file__init(struct code_file *file);
void code_file__deinit(struct code_file *file);

/* Returns its offset. The caller fills in so many bytes of the image from there. */
uint64_t code_file__add_function(struct code_file *file, const char *name, uint64_t size);
/* For a file of one function, after that. */
void code_file__add_frames(struct code_file *file, struct cursor eh_frame);
/* Completes the image. */
struct build_id code_file__finish(struct code_file *file, uint16_t machine);
