#include "util/stat/repeats.h"

#include <math.h>

void repeats__deinit(struct repeats *series)
{
	counts__deinit(&series->sum);
	vector__deinit(&series->values);
	vector__deinit(&series->times);
}

void repeats__add(struct repeats *series, const struct counts *run)
{
	counts__add(&series->sum, run);
	vector__extend(&series->values, run->cells.count);
	for (size_t i = 0; i < run->cells.count; i++) {
		const struct count *count = &run->cells.items[i];

		/* A run in which the event never got a counter says nothing about its value. */
		if (count__was_counted(count) || !count->enabled)
			spread__add(&series->values.items[i], count->value);
	}
	spread__add(&series->elapsed, run->elapsed);
	vector__push(&series->times, run->elapsed);
}

void repeats__average(const struct repeats *series, struct counts *mean)
{
	const size_t runs = series->times.count;

	counts__clear(mean);
	counts__add(mean, &series->sum);
	mean->elapsed = llround(series->elapsed.mean);
	for (size_t i = 0; i < mean->cells.count; i++) {
		struct count *count = &mean->cells.items[i];

		count->value = series->values.items[i].mean;
		count->spread = spread__percent(&series->values.items[i]);
		count->enabled /= runs;
		count->running /= runs;
	}
}
