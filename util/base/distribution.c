#include "util/base/distribution.h"

#include "util/base/buckets.h"

#include <math.h>

void key_counts__add(struct key_counts *counts, uint32_t key, uint64_t count)
{
	size_t at = 0;

	for (size_t end = counts->count; at < end;) {
		const size_t middle = (at + end) / 2;

		if (counts->items[middle].key < key)
			at = middle + 1;
		else
			end = middle;
	}
	if (at == counts->count || counts->items[at].key != key) {
		vector__extend(counts, counts->count + 1);
		memmove(counts->items + at + 1, counts->items + at,
			(counts->count - 1 - at) * sizeof(*counts->items));
		counts->items[at] = (struct key_count){ key };
	}
	counts->items[at].count += count;
}

void distribution__deinit(struct distribution *distribution)
{
	vector__deinit(&distribution->buckets);
}

void distribution__add(struct distribution *distribution, struct moments values,
		       bool with_percentiles)
{
	struct moments *all = &distribution->all;

	if (!values.count)
		return;
	*all = (struct moments){ all->count + values.count, all->total + values.total,
				 all->count ? MIN(all->least, values.least) : values.least,
				 MAX(all->most, values.most), all->squares + values.squares };
	if (with_percentiles)
		key_counts__add(&distribution->buckets, bucket_of(values.least), values.count);
}

uint64_t distribution__percentile(const struct distribution *distribution, unsigned int percent)
{
	const struct moments *all = &distribution->all;
	uint64_t seen = 0;

	vector__for_each (bucket, &distribution->buckets) {
		seen += bucket->count;
		if (seen * 100 >= all->count * percent)
			return MIN(MAX(bucket_middle(bucket->key), all->least), all->most);
	}
	return 0;
}

double distribution__relative_error(const struct distribution *distribution)
{
	const struct moments *all = &distribution->all;
	const double count = (double)all->count, mean = (double)all->total / MAX(count, 1);

	return all->count < 2 || !all->total
		       ? 0
		       : sqrt(MAX(all->squares - count * mean * mean, 0) / (count - 1) / count) /
				 mean;
}
