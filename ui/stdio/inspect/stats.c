#include "ui/stdio/inspect/stats.h"

#include <inttypes.h>

void record_counts__deinit(struct record_counts *counts)
{
	vector__deinit(&counts->by_event);
}

static struct event_counts *counts_of(struct record_counts *counts,
				      const struct recorded_event *event)
{
	vector__extend(&counts->by_event, event->index + 1);
	return &counts->by_event.items[event->index];
}

void record_counts__add_sample(struct record_counts *counts, const struct recorded_event *event)
{
	counts_of(counts, event)->samples++;
}

void record_counts__add_record(struct record_counts *counts, const struct record *record)
{
	struct lost_record lost;

	if (record->type < ARRAY_SIZE(counts->by_type) && record_type__name(record->type))
		counts->by_type[record->type]++;
	else
		counts->unknown++;
	if (record->type == PERF_RECORD_LOST_SAMPLES && record->event &&
	    record__as_lost(record, &lost)) {
		struct event_counts *own = counts_of(counts, record->event);

		*(lost.was_filtered ? &own->filtered_samples : &own->lost_samples) += lost.count;
	}
}

/* A total of 0 leaves out the share. */
static void print_count(const char *name, uint64_t count, uint64_t total, struct output *out)
{
	output__printf(out, "%20s events: %10" PRIu64, name, count);
	if (total)
		output__printf(out, "  (%4.1f%%)", 100.0 * count / total);
	output__char(out, '\n');
}

static void print_types(const struct record_counts *counts, bool skip_empty, struct output *out)
{
	uint64_t total = counts->unknown;

	for (uint32_t type = 0; type < ARRAY_SIZE(counts->by_type); type++)
		total += counts->by_type[type];
	print_count("TOTAL", total, 0, out);
	for (uint32_t type = 0; type < ARRAY_SIZE(counts->by_type); type++) {
		const char *name = record_type__name(type);
		const bool newer_than_upstream =
			type == RECORD_CALLCHAIN_DEFERRED || type > RECORD_FINISHED_INIT;

		if (name && (counts->by_type[type] || (!skip_empty && !newer_than_upstream)))
			print_count(name, counts->by_type[type], total, out);
	}
	if (counts->unknown)
		print_count("UNKNOWN", counts->unknown, total, out);
}

void record_counts__print(struct record_counts *counts, struct session *session, bool skip_empty,
			  struct output *out)
{
	output__text(out, "\nAggregated stats:\n");
	print_types(counts, skip_empty, out);
	vector__for_each (event, &session->recording->events) {
		const struct event_counts *own = counts_of(counts, *event);

		if (skip_empty && !own->samples && !own->lost_samples && !own->filtered_samples)
			continue;
		output__printf(out, "%s stats:\n", session__event_name(session, *event)->text);
		if (own->samples)
			print_count("SAMPLE", own->samples, 0, out);
		if (own->lost_samples)
			print_count("LOST_SAMPLES", own->lost_samples, 0, out);
		if (own->filtered_samples)
			print_count("LOST_SAMPLES (BPF)", own->filtered_samples, 0, out);
	}
}

struct error *stats__print(struct session *session, bool skip_empty, struct output *out)
{
	CLEANUP(record_counts__deinit) struct record_counts counts = {};
	struct session_item item;
	struct error *error;

	while (!(error = session__next(session, &item)) && item.kind != SESSION_END) {
		if (item.kind == SESSION_SAMPLE)
			record_counts__add_sample(&counts, item.sample->event);
		else
			record_counts__add_record(&counts, item.record);
	}
	/* A sample record that reads a group is several samples, or none. */
	counts.by_type[PERF_RECORD_SAMPLE] = session->totals.samples;
	record_counts__print(&counts, session, skip_empty, out);
	return error__first(error, session__conclude(session));
}
