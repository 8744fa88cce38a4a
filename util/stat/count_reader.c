#include "util/stat/count_reader.h"

#include "util/data/machine_facts.h"

#include <inttypes.h>

enum { MOST_CELLS = 4 * 1024 * 1024 };

struct error *count_reader__begin(struct count_reader *counts)
{
	const struct recording *recording = reader__recording(counts->reader);

	if (!recording->features[FEATURE_STAT].present && !recording->is_pipe)
		return error__hint(error__new("%s was not made by 'perf stat record'",
					      reader__name(counts->reader)),
				   "'perf report' reads samples");
	if (recording->events.count > EVLIST_LIMIT)
		return error__new("%s counts more than the limit of %d events",
				  reader__name(counts->reader), EVLIST_LIMIT);
	vector__for_each (event, &recording->events)
		evlist__add(&counts->evlist, evsel__new(&(*event)->attr, (*event)->name))
			->unsupported = true;
	count_layout__init(&counts->layout, &counts->evlist, false, false);
	return NULL;
}

void count_reader__deinit(struct count_reader *counts)
{
	aggregation__deinit(&counts->aggregation);
	count_layout__deinit(&counts->layout);
	evlist__deinit(&counts->evlist);
	id_map__deinit(&counts->index_by_source);
	vector__deinit(&counts->previous);
	reader__delete(counts->reader);
}

static struct evsel *take_event(const struct count_reader *counts, struct cursor *body)
{
	const struct recorded_event *event =
		recording__event_by_id(reader__recording(counts->reader), cursor__u64(body));

	return event && event->index < counts->evlist.events.count
		       ? counts->evlist.events.items[event->index]
		       : NULL;
}

static void update_event(const struct count_reader *counts, struct cursor *body)
{
	const uint64_t kind = cursor__u64(body);
	struct evsel *evsel = take_event(counts, body);

	if (evsel && kind == EVENT_UPDATE_UNIT) {
		free(evsel->unit);
		evsel->unit = xstrdup(cursor__string(body));
	} else if (evsel && kind == EVENT_UPDATE_SCALE) {
		const uint64_t bits = cursor__u64(body);

		memcpy(&evsel->scale, &bits, sizeof(bits));
	}
}

static void take_settings(struct count_reader *counts, struct cursor *body)
{
	for (uint64_t left = cursor__u64(body); left && !body->overrun; left--) {
		const uint64_t tag = cursor__u64(body);
		const uint64_t value = cursor__u64(body);

		if (tag == STAT_CONFIG_AGGREGATION && !counts->mode &&
		    cpu_map__count(&counts->cpus))
			counts->mode = aggregation_mode__from_number(value);
		else if (tag == STAT_CONFIG_INTERVAL)
			counts->has_intervals = value;
		else if (tag == STAT_CONFIG_SCALE)
			counts->no_scale = !value;
	}
}

static struct error *make_units(struct count_reader *counts)
{
	AUTO_VECTOR struct topology topology = {};
	const bool has_topology = topology__decode(&topology, reader__recording(counts->reader));
	const char *name = reader__name(counts->reader);

	if (counts->mode && !cpu_map__count(&counts->cpus))
		return error__hint(error__new("%s has no counts by CPU", name),
				   "record with -a or -C");
	if (counts->mode > AGGREGATE_CPU && !has_topology)
		return error__new("%s does not say where its CPUs lie", name);
	if (cpu_map__count(&counts->cpus) * counts->evlist.events.count > MOST_CELLS)
		return error__new("%s has more than the limit of %d counters", name, MOST_CELLS);
	aggregation__init(&counts->aggregation, counts->mode, &counts->cpus, &topology);
	return NULL;
}

static void take_count(struct count_reader *counts, struct cursor *body, struct counts *round)
{
	struct evsel *evsel = take_event(counts, body);
	const uint32_t cpu = cursor__u32(body);
	const uint32_t thread = cursor__u32(body);
	const uint8_t *bytes = cursor__bytes(body, sizeof(struct reading));
	struct reading now;

	if (!evsel || !bytes || cpu + 1 > CPU_LIMIT) {
		cursor__fail(body);
		return;
	}
	memcpy(&now, bytes, sizeof(now));

	const uint64_t source = (uint64_t)thread << 32 | (evsel->index * (CPU_LIMIT + 1) + cpu + 1);
	const uint32_t unit =
		counts->aggregation.mode ? id_map__get(&counts->aggregation.unit_by_id, cpu) : 0;

	if (id_map__get(&counts->index_by_source, source) == ID_NONE) {
		id_map__set(&counts->index_by_source, source, counts->previous.count);
		vector__append(&counts->previous);
	}
	now = reading__advance(
		&counts->previous.items[id_map__get(&counts->index_by_source, source)], now);
	evsel->unsupported = false;
	if (unit != ID_NONE)
		count__add_reading(counts__cell(round, unit, evsel->index), now, !counts->no_scale);
}

static void end_round(struct count_reader *counts, struct cursor *body, struct counts *round)
{
	cursor__u64(body); /* its kind */

	const uint64_t time = cursor__u64(body);

	round->elapsed = time - MIN(counts->time, time);
	counts->time = time;
}

struct error *count_reader__next(struct count_reader *counts, struct counts *round, bool *has_more)
{
	const struct record *record = NULL;
	enum reader_status status;

	counts__clear(round);
	do {
		TRY(reader__next(counts->reader, &record, &status));
		*has_more = status == READER_RECORD;
		if (!*has_more)
			return NULL;

		struct cursor body = record__body(record);

		if ((record->type == RECORD_STAT || record->type == RECORD_STAT_ROUND) &&
		    !counts->aggregation.units.count)
			TRY(make_units(counts));
		if (record->type == RECORD_EVENT_UPDATE)
			update_event(counts, &body);
		else if (record->type == RECORD_CPU_MAP)
			cursor__cpu_map(&body, &counts->cpus);
		else if (record->type == RECORD_STAT_CONFIG)
			take_settings(counts, &body);
		else if (record->type == RECORD_STAT)
			take_count(counts, &body, round);
		else if (record->type == RECORD_STAT_ROUND)
			end_round(counts, &body, round);
		if (body.overrun)
			return error__new("%s is damaged at offset %#" PRIx64
					  ": a %s record is malformed",
					  reader__name(counts->reader), record->offset,
					  record_type__name(record->type));
	} while (record->type != RECORD_STAT_ROUND);
	return NULL;
}
