/*
 * One function as lines of source and instructions, each instruction with the samples that fell on
 * it. Disassembling and counting are apart, so that a live view can count again and again:
 *
 *	annotation__new(session, row->frame, &options, &annotation);
 *	annotation__count(annotation, samples);		with annotation_samples__new(row->hists)
 */
#pragma once

#include "util/hist/annotation_samples.h"
#include "util/symbol/code/disassembler.h"
#include "util/symbol/code/source_text.h"

struct annotation_options {
	struct source_text *sources; /* NULL leaves out the lines of source */
	bool locations; /* have each instruction's location, even so */
	bool intel_syntax;
	bool full_paths;
};

struct annotation_line {
	bool is_source;
	const char *text; /* escaped; empty for a line of source that cannot be had */
	const char *location; /* "file.c:12", escaped; or NULL */

	/* Only for an instruction. */
	struct instruction instruction;
	uint32_t target_line; /* where a jump leads within the function; otherwise ID_NONE */
	bool is_jump_target;
};

struct annotation_count {
	uint64_t samples, period;
};

/* A zeroed basis is the share of the function's period. */
struct annotation_basis {
	bool global; /* of the whole profile */
	bool samples; /* by the number of samples */
};

struct annotation {
	struct dso *dso;
	const struct symbol *symbol;
	const struct name *name;
	uint64_t address; /* as the file has it */
	VECTOR(struct annotation_line) lines;

	/* There is a column for each member of the histogram that was counted last. */
	uint32_t columns;
	VECTOR(struct annotation_count) counts; /* by line, then by column */
	VECTOR(struct annotation_count) function_totals, profile_totals;

	struct u32_vector instruction_lines;
	struct arena arena;
};

/*
 * Disassembles the function that holds a frame; for an inlined frame, the one that it was inlined
 * into. Fails, saying why, if the frame has no symbol or its code cannot be had.
 */
MUST_CHECK struct error *annotation__new(struct session *session, frame_id frame,
					 const struct annotation_options *options,
					 struct annotation **annotation);
void annotation__delete(struct annotation *annotation);
DEFINE_OWNED(annotation)

/* Replaces all counts. */
void annotation__count(struct annotation *annotation, const struct annotation_samples *samples);

static inline struct annotation_count annotation__line_count(const struct annotation *annotation,
							     size_t line, uint32_t column)
{
	return annotation->counts.items[line * annotation->columns + column];
}

double annotation__percent(const struct annotation *annotation, size_t line, uint32_t column,
			   struct annotation_basis basis);
