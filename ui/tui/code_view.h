/* The browser's view of one function: its instructions and source lines, with their shares. */
#pragma once

#include "ui/tui/screen/scroller.h"
#include "util/hist/annotation.h"

/* A zeroed view is closed. */
struct code_view {
	struct annotation *annotation; /* NULL while it is closed */
	struct source_text sources;
	bool hides_source;
	struct u32_vector lines; /* those of the annotation that are shown */
	struct u32_vector jumps; /* the lines that jumps were followed from */
	struct scroller scroller;
};

void code_view__deinit(struct code_view *view);

/* Opens at the hottest instruction of the function that holds a frame. */
MUST_CHECK struct error *code_view__open(struct code_view *view, const struct hists *hists,
					 frame_id frame);
void code_view__close(struct code_view *view);
/* Takes the shares from a newer histogram. */
void code_view__count(struct code_view *view, const struct hists *hists);

/* The line of the annotation that is under the cursor. */
uint32_t code_view__current(const struct code_view *view);
double code_view__percent(const struct code_view *view, uint32_t line, uint32_t column);

void code_view__toggle_source(struct code_view *view);
/* To the next instruction with samples in order of their share, or the previous; it wraps round. */
void code_view__visit_hot(struct code_view *view, bool backwards);
/* These three say whether there was anywhere to go. */
bool code_view__follow_jump(struct code_view *view);
bool code_view__go_back(struct code_view *view);
bool code_view__find(struct code_view *view, const char *text);
