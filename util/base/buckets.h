/* Steps of about 3%, by which durations are counted. The BPF programs include this too. */
#pragma once

enum { BUCKET_BITS = 5, BUCKETS_PER_DOUBLING = 1 << BUCKET_BITS };

/* BPF has no instruction that counts leading zeroes. */
static inline unsigned int bucket_of(unsigned long long value)
{
	unsigned int shift = 0;

	for (unsigned int step = 32; step; step /= 2) {
		/* All ones if so much can be shifted out and leave more than BUCKET_BITS. */
		const unsigned int fits =
			(unsigned int)((long long)-(value >> step >> BUCKET_BITS) >> 63) & step;

		value >>= fits;
		shift += fits;
	}
	return shift * BUCKETS_PER_DOUBLING + (unsigned int)value;
}

static inline unsigned long long bucket_middle(unsigned int bucket)
{
	const unsigned int shift =
		bucket < BUCKETS_PER_DOUBLING ? 0 : bucket / BUCKETS_PER_DOUBLING - 1;

	return ((unsigned long long)(bucket - shift * BUCKETS_PER_DOUBLING) << shift) +
	       (1ULL << shift) / 2;
}
