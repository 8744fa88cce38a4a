/* The lines of "perf script", as upstream lays them out. */
#pragma once

#include "ui/stdio/script/script_places.h"

struct script_style {
	bool nanoseconds;
	bool hide_stacks;
};

struct task_text {
	const struct name *comm;
	int32_t pid, tid;
	uint32_t uid, file_number;
	const struct name *cgroup, *container, *command_line;
	uint64_t fields; /* FIELD_IP stands for a stack below */
	struct output text;
};

struct weight_text {
	const struct recorded_event *event;
	uint64_t period;
	struct output text;
};

struct script_text {
	struct resolver *resolver;
	struct output *out; /* a memory buffer */
	struct script_style style;
	struct script_places places;
	int event_width;
	size_t data_source_width; /* the widest so far */
	/* Parts of a line that recur are formatted once. */
	struct task_text tasks[256]; /* by tid */
	struct weight_text weights[16]; /* by event */
	struct {
		uint64_t start; /* in nanoseconds */
		struct output text;
	} second, day_second;
};

void script_text__init(struct script_text *text, struct resolver *resolver,
		       struct script_style style, struct output *out);
void script_text__deinit(struct script_text *text);

/* 'fields' is the same for all samples of an event; 'time' is what to show as the time. */
void script_text__print_sample(struct script_text *text, const struct resolved_sample *sample,
			       uint64_t fields, uint64_t time);
/* A side-band record, after the fields that say who and when. */
void script_text__print_record(struct script_text *text, const struct record *record,
			       uint64_t fields, uint64_t time);

/* "K", "U", "Sp", ...: the letters of the 'misc' field. */
void record_misc__print(uint32_t type, uint16_t misc, struct output *out);

/* Whether the sample is shown with its stack rather than its instruction pointer. */
static inline bool script_style__shows_stack(struct script_style style,
					     const struct recorded_event *event, uint64_t fields)
{
	return fields & FIELD_IP && !style.hide_stacks &&
	       event->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
}
