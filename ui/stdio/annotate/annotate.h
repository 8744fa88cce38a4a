/* An annotated function as text. */
#pragma once

#include "util/hist/annotation.h"

struct annotate_style {
	struct annotation_basis basis;
	bool show_samples, show_period; /* in place of the share */
	bool summary; /* first list the hottest lines of source, and name them beside their code */
	bool raw_bytes;
	bool full_paths;
};

/* 'hists' is the histogram that was counted last. */
void annotate__print(const struct annotation *annotation, const struct hists *hists,
		     const struct annotate_style *style, struct output *out);
