#include "util/stat/counts.h"

#include "util/base/intern.h"

#include <math.h>

void count_layout__init(struct count_layout *layout, const struct evlist *evlist, bool merge_uncore,
			bool merge_cores)
{
	CLEANUP(id_map__deinit) struct id_map row_by_origin = {};
	CLEANUP(intern_table__deinit) struct intern_table names = {};

	*layout = (struct count_layout){};
	vector__for_each (item, &evlist->events) {
		const struct evsel *evsel = *item;
		const bool merged = evsel->family_name &&
				    (evsel__ignores_threads(evsel) ? merge_uncore : merge_cores);
		/* A pattern of probes stands for several names. */
		const uint64_t origin = (uint64_t)evsel->origin << 32 |
					(evsel->is_probe ? intern_table__add(&names, evsel->name,
									     strlen(evsel->name))
							 : 0);
		uint32_t row = merged ? id_map__get(&row_by_origin, origin) : ID_NONE;

		if (row == ID_NONE && !evsel->is_hidden) {
			row = layout->rows.count;
			vector__push(&layout->rows, (struct count_row){ evsel, merged });
		}
		if (merged)
			id_map__set(&row_by_origin, origin, row);
		vector__push(&layout->row_of_event, row);
	}
}

void count_layout__deinit(struct count_layout *layout)
{
	vector__deinit(&layout->rows);
	vector__deinit(&layout->row_of_event);
}

const char *count_row__name(const struct count_row *row)
{
	return row->merged ? row->evsel->family_name : row->evsel->name;
}

void counts__deinit(struct counts *counts)
{
	vector__deinit(&counts->cells);
}

void counts__clear(struct counts *counts)
{
	counts->cells.count = 0;
	counts->elapsed = 0;
}

struct count *counts__cell(struct counts *counts, size_t unit, size_t row)
{
	const size_t index = unit * counts->layout->rows.count + row;

	vector__extend(&counts->cells, index + 1);
	return &counts->cells.items[index];
}

struct count counts__get(const struct counts *counts, size_t unit, size_t row)
{
	const size_t index = unit * counts->layout->rows.count + row;

	return index < counts->cells.count ? counts->cells.items[index] : (struct count){};
}

void counts__add(struct counts *counts, const struct counts *later)
{
	const struct count_layout *layout = counts->layout;

	vector__extend(&counts->cells, later->cells.count);
	for (size_t i = 0; i < later->cells.count; i++) {
		const struct count *added = &later->cells.items[i];
		struct count *sum = &counts->cells.items[i];
		const bool is_level = layout->rows.items[i % layout->rows.count].evsel->snapshot;

		sum->value = added->value + (is_level ? 0 : sum->value);
		sum->enabled += added->enabled;
		sum->running += added->running;
		sum->sources = MAX(sum->sources, added->sources);
	}
	counts->elapsed += later->elapsed;
}

void count__add_reading(struct count *count, struct reading reading, bool scale)
{
	double value = reading.value;

	if (scale && reading.running && reading.running < reading.enabled)
		value = round(value * reading.enabled / reading.running);
	count->value += value;
	count->enabled += reading.enabled;
	count->running += reading.running;
	count->sources++;
}
