/* The samples behind a histogram that pass its filters and zooms, by function and offset. */
#pragma once

#include "util/hist/hists.h"

struct annotation_hit {
	uint64_t offset; /* into the dso */
	uint64_t samples, period;
	uint32_t column; /* the member of the histogram */
	uint32_t next; /* in the same function, or ID_NONE */
};

struct annotation_samples {
	const struct hists *hists;
	VECTOR(struct annotation_hit) hits;
	struct id_map first_by_symbol;
};

/* The histogram must outlive the samples. */
struct annotation_samples *annotation_samples__new(const struct hists *hists);
void annotation_samples__delete(struct annotation_samples *samples);
DEFINE_OWNED(annotation_samples)

/* A function's hits, in no order, and then NULL. An offset can come more than once. */
const struct annotation_hit *annotation_samples__first(const struct annotation_samples *samples,
						       const struct symbol *symbol);
const struct annotation_hit *annotation_samples__next(const struct annotation_samples *samples,
						      const struct annotation_hit *hit);
