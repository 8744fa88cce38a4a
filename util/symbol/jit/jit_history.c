#include "util/symbol/jit/jit_history.h"

enum { SHADOW_BITS = 32 };

#define FIRST_SHADOW (1ULL << 62)
#define NAMELESS (1ULL << 61)

void jit_history__deinit(struct jit_history *history)
{
	vector__deinit(&history->lives);
	range_map__deinit(&history->past);
}

uint64_t shadow__start(const struct symbol *symbol)
{
	return FIRST_SHADOW + ((uint64_t)symbol->arrival << SHADOW_BITS);
}

const struct symbol *shadow__original(const struct range_map *symbols, uint64_t offset)
{
	const uint64_t arrival = (offset - FIRST_SHADOW) >> SHADOW_BITS;

	return offset >= FIRST_SHADOW && arrival < symbols->all.count ? symbols->all.items[arrival]
								      : NULL;
}

void jit_history__add(struct jit_history *history, const struct symbol *replaced, uint64_t from,
		      uint64_t until)
{
	vector__push(&history->lives,
		     (struct code_life){ from, until, replaced->start,
					 MIN(replaced->end - replaced->start, UINT32_MAX),
					 shadow__start(replaced) });
}

void jit_history__load(struct jit_history *history, struct cursor lives)
{
	for (const uint8_t *bytes; (bytes = cursor__bytes(&lives, sizeof(struct code_life)));) {
		struct code_life life;

		memcpy(&life, bytes, sizeof(life));
		if (life.size && life.start < UINT64_MAX)
			vector__push(&history->lives, life);
	}
}

void jit_history__forget_times(struct jit_history *history)
{
	vector__for_each (life, &history->lives)
		*life = (struct code_life){ 0, UINT64_MAX, life->start, life->size,
					    life->start | NAMELESS };
}

static int compare_by_birth(const void *left_item, const void *right_item)
{
	const struct code_life *left = left_item, *right = right_item;

	return COMPARE(left->from, right->from) ?: COMPARE(left->shadow, right->shadow);
}

uint64_t jit_history__offset(struct jit_history *history, uint64_t address, uint64_t time)
{
	if (!history->is_sorted)
		vector__sort(&history->lives, compare_by_birth);
	history->is_sorted = true;

	const struct code_life *lives = history->lives.items;

	for (size_t next;
	     (next = history->past.all.count) < history->lives.count && lives[next].from <= time;)
		range_map__add(&history->past, lives[next].start, lives[next].size, "", 0);

	const struct symbol *code = range_map__find(&history->past, address);
	const struct code_life *life = code ? &lives[code->arrival] : NULL;

	return life && time < life->until ? life->shadow + (address - life->start) : address;
}
