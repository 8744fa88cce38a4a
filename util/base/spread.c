#include "util/base/spread.h"

#include <math.h>

void spread__add(struct spread *spread, double value)
{
	const double step = value - spread->mean;

	spread->mean += step / ++spread->count;
	spread->squares += step * (value - spread->mean);
}

double spread__error(const struct spread *spread)
{
	return spread->count > 1 ? sqrt(spread->squares / (spread->count - 1) / spread->count) : 0;
}

double spread__percent(const struct spread *spread)
{
	return spread->mean > 0 ? 100 * spread__error(spread) / spread->mean : 0;
}
