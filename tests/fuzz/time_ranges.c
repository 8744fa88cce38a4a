/* The text of --time, in a zone that changes its clocks. */
#include "tests/fuzz/target.h"

#include "util/resolve/time_ranges.h"

#include <time.h>

#define NOW (1800000000 * NSEC_PER_SEC)

__attribute__((constructor)) static void set_zone(void)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct time_span recorded[] = { { 1, 2 }, { NOW / 2, NOW } };
	const struct time_base base = { { 1000, NOW }, { recorded, 2 }, size % 2, NOW };
	AUTO_VECTOR struct time_ranges ranges = {};
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	OWNED(error) error = time_ranges__parse(&ranges, text, &base);

	if (error)
		return 0;
	if (!ranges.count)
		abort();
	vector__for_each (range, &ranges) {
		if (range->is_wall && !strchr(text, '%') && range->wall.first > range->wall.last)
			abort();
	}
	return 0;
}
