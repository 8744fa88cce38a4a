/* What "make demo" profiles: makes up a text, counts its words, and sorts them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEP static __attribute__((noinline))

enum { WORDS = 1500000, WORD_SIZE = 8, BUCKETS = 1 << 21 };

static char words[WORDS][WORD_SIZE];
static const char *buckets[BUCKETS];

STEP void make_words(void)
{
	uint64_t state = 1;

	for (size_t i = 0; i < WORDS; i++) {
		for (size_t letter = 0; letter < 3 + i % 4; letter++) {
			state = state * 6364136223846793005ULL + 1;
			words[i][letter] = (char)('a' + (state >> 33) % 26);
		}
	}
}

STEP size_t hash_word(const char *word)
{
	uint64_t hash = 14695981039346656037ULL;

	while (*word)
		hash = (hash ^ (uint8_t)*word++) * 1099511628211ULL;
	return (hash ^ hash >> 32) % BUCKETS;
}

STEP size_t count_distinct(void)
{
	size_t distinct = 0;

	for (size_t i = 0; i < WORDS; i++) {
		size_t bucket = hash_word(words[i]);

		while (buckets[bucket] && strcmp(buckets[bucket], words[i]) != 0)
			bucket = (bucket + 1) % BUCKETS;
		distinct += !buckets[bucket];
		buckets[bucket] = words[i];
	}
	return distinct;
}

STEP int compare_words(const void *left, const void *right)
{
	return strcmp(left, right);
}

int main(void)
{
	make_words();

	const size_t distinct = count_distinct();

	qsort(words, WORDS, WORD_SIZE, compare_words);
	printf("%zu distinct words, from '%s' to '%s'\n", distinct, words[0], words[WORDS - 1]);
	return 0;
}
