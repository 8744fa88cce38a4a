#include "util/hist/moments.h"

enum { SHORTEST_TICK_BITS = 16, LONGEST_TICK_BITS = 63 };

/* Each is merged into the last of its entry, which is nearly always the latest. */
static void merge(struct moments *moments, size_t entries)
{
	AUTO_VECTOR struct u32_vector last = {}; /* by entry: an index plus one */
	struct moment *all = moments->all.items;
	size_t kept = 0;

	vector__extend(&last, entries);
	vector__for_each (moment, &moments->all) {
		uint32_t *place = &last.items[moment->entry];
		struct moment *earlier = *place ? &all[*place - 1] : NULL;

		if (earlier && (earlier->time ^ moment->time) >> moments->tick_bits == 0 &&
		    earlier->count <= UINT32_MAX - moment->count) {
			earlier->time = MAX(earlier->time, moment->time);
			earlier->period += moment->period;
			earlier->count += moment->count;
		} else {
			all[kept++] = *moment;
			*place = kept;
		}
	}
	moments->all.count = kept;
}

void moments__thin(struct moments *moments, size_t entries, size_t spare)
{
	for (uint32_t bits = MAX(moments->tick_bits, (uint32_t)SHORTEST_TICK_BITS);
	     moments->all.count > entries + spare && bits <= LONGEST_TICK_BITS; bits++) {
		moments->tick_bits = bits;
		merge(moments, entries);
	}
}
