/* The calls of each thread, or of each user or container, summed by name. */
#pragma once

#include "util/capture/bpf/call_probe.h"
#include "util/resolve/attribute.h"
#include "util/trace/calls.h"

struct call_row {
	const struct name *name;
	uint64_t calls, errors; /* also those whose start was not seen */
	struct distribution durations;
	struct key_counts by_error;
};

struct call_group {
	char *label; /* a thread's or a process's name, or else the attribute's value; escaped */
	int64_t id; /* of a thread or a process; otherwise -1 */
	uint64_t events; /* two for a call, as upstream counts */
	VECTOR(struct call_row) rows;
};

/* Starts out zeroed, but for the first three members. */
struct call_summary {
	struct call_reader *reader;
	const struct attribute *by;
	bool has_percentiles;

	VECTOR(struct call_group) groups;
	struct intern_table group_keys;
	struct id_map group_by_owner, row_by_group_and_name;
	struct call_sums waiting; /* for the sample that says whose they are */
	struct {
		uint64_t value;
		const struct name *comm;
		uint32_t group;
	} last;
};

void call_summary__deinit(struct call_summary *summary);
void call_summary__add(struct call_summary *summary, const struct call *call,
		       const struct resolved_sample *sample);
/* Adds what is waiting, as far as it can. */
void call_summary__add_sums(struct call_summary *summary);
/* Then all of it; and sorts the groups by rising events, and their rows by falling time. */
void call_summary__finish(struct call_summary *summary);
/* After names have come to stand for others. */
void call_summary__forget_names(struct call_summary *summary);
