#include "util/runtime/python/sightings.h"

enum { MOST_SIGHTINGS = 16 * 1024, MOST_AT_ONE_ADDRESS = 512, MOST_CLUES = 256, UNIT = 2 };

/* Some code, running in a frame at one address. */
struct sighting {
	struct python_place place;
	struct python_frame frame;
	uint64_t caller_code; /* as it was last seen */
	int32_t caller_instruction;
	uint32_t caller; /* or ID_NONE */
	uint32_t earlier; /* at the same address, or ID_NONE */
	uint64_t first_seen, last_seen; /* numbers of readings */
	uint64_t lasted_until; /* its code was still there at this reading */
	bool has_replaced; /* other code at the same address, which 'first_seen' may have missed */
	bool is_freed;
};

/* The words that a call of the evaluator holds: its registers, then its part of the stack. */
struct clues {
	uint64_t words[MOST_CLUES];
	uint32_t count, register_count;
};

struct match {
	uint32_t sighting; /* or ID_NONE */
	int32_t instruction;
	uint32_t strength;
};

void python_sightings__deinit(struct python_sightings *sightings)
{
	vector__deinit(&sightings->all);
	id_map__deinit(&sightings->latest_by_frame);
}

static uint32_t find_or_add(struct python_sightings *sightings, const struct python_place *place)
{
	const uint32_t latest = id_map__get(&sightings->latest_by_frame, place->frame);
	uint32_t index = latest;

	for (uint32_t step = 0; index != ID_NONE && step < MOST_AT_ONE_ADDRESS; step++) {
		if (sightings->all.items[index].place.code == place->code)
			return index;
		index = sightings->all.items[index].earlier;
	}
	id_map__set(&sightings->latest_by_frame, place->frame, sightings->all.count);
	vector__push(&sightings->all, (struct sighting){ .earlier = latest });
	return sightings->all.count - 1;
}

void python_sightings__add(struct python_sightings *sightings, const struct python_frame *frames,
			   const struct python_place *places, uint32_t depth, uint64_t reading)
{
	uint32_t caller = ID_NONE;

	if (sightings->all.count >= MOST_SIGHTINGS)
		python_sightings__deinit(sightings);
	for (uint32_t i = depth; i--;) {
		const uint32_t index = find_or_add(sightings, &places[i]);
		struct sighting *seen = &sightings->all.items[index];

		if (seen->frame.code != frames[i].code) {
			seen->has_replaced = seen->first_seen;
			seen->first_seen = reading;
			seen->lasted_until = 0;
		}
		seen->place = places[i];
		seen->frame = frames[i];
		seen->last_seen = reading;
		seen->is_freed = false;
		seen->caller = caller;
		if (caller != ID_NONE) {
			seen->caller_code = frames[i + 1].code;
			seen->caller_instruction = frames[i + 1].instruction;
		}
		caller = index;
	}
}

static void gather_clues(struct clues *clues, const struct unwind_state *state, uint64_t start,
			 uint64_t end)
{
	struct unwind_state copy = *state;

	clues->count = 0;
	for (uint8_t number = 0; number < state->arch->register_count; number++)
		clues->count += unwind_state__get(state, number, &clues->words[clues->count]);
	clues->register_count = clues->count;
	for (uint64_t at = start;
	     at < end && clues->count < MOST_CLUES &&
	     unwind_state__read(&copy, at, sizeof(at), &clues->words[clues->count]);
	     at += sizeof(at))
		clues->count++;
}

/* Code that was there both before the sample and after it has not given its address to other code.
 */
static bool was_there(struct sighting *seen, const struct sighting_query *query)
{
	if (seen->last_seen >= query->reading)
		return !seen->has_replaced || seen->first_seen < query->reading;
	if (seen->lasted_until >= query->reading || seen->is_freed)
		return !seen->is_freed;
	if (python_reader__confirm(query->reader, query->memory, query->process, seen->place.code,
				   seen->frame.code))
		seen->lasted_until = query->latest_reading;
	else
		seen->is_freed = !query->memory->is_gone ||
				 (!seen->lasted_until && seen->first_seen == seen->last_seen);
	return !seen->is_freed;
}

/* A register is surely in use, while a slot may be left over from an earlier frame. */
static struct match weigh(const struct sighting *seen, const struct clues *clues, uint32_t size)
{
	struct match best = {};

	for (uint32_t i = 0; i < clues->count; i++) {
		const uint64_t offset = clues->words[i] - seen->place.bytecode;
		const bool is_inside = offset <= size;
		const uint32_t strength =
			is_inside && offset ? 2 + (i < clues->register_count)
					    : is_inside || clues->words[i] == seen->place.code;
		const int32_t instruction =
			strength > 1 ? (int32_t)offset - UNIT : seen->frame.instruction;

		if (strength > best.strength ||
		    (strength == best.strength &&
		     llabs((int64_t)instruction - seen->frame.instruction) <
			     llabs((int64_t)best.instruction - seen->frame.instruction)))
			best = (struct match){ .instruction = instruction, .strength = strength };
	}
	return best;
}

static void consider_frame(struct python_sightings *sightings, const struct sighting_query *query,
			   const struct clues *clues, uint32_t clue, struct match *best)
{
	const uint32_t least = query->process->layout.minor < 11 ? 1 : 2;
	uint32_t index = id_map__get(&sightings->latest_by_frame, clues->words[clue]);

	for (uint32_t step = 0; index != ID_NONE && step < MOST_AT_ONE_ADDRESS;
	     step++, index = sightings->all.items[index].earlier) {
		struct sighting *seen = &sightings->all.items[index];
		const struct known_code *code =
			python_code_table__find(query->codes, seen->frame.code);
		struct match match = code ? weigh(seen, clues, code->size) : (struct match){};

		if (match.strength < least)
			continue;
		match.sighting = index;
		match.strength = 2 * match.strength + (clue < clues->register_count);
		if ((match.strength > best->strength ||
		     (match.strength == best->strength &&
		      seen->last_seen > sightings->all.items[best->sighting].last_seen)) &&
		    was_there(seen, query))
			*best = match;
	}
}

bool python_sightings__identify(struct python_sightings *sightings,
				const struct sighting_query *query,
				const struct unwind_state *state, uint64_t start, uint64_t end,
				struct python_stack *stack)
{
	struct match best = { ID_NONE };
	struct clues clues;

	gather_clues(&clues, state, start, end);
	for (uint32_t clue = 0; clue < clues.count; clue++)
		consider_frame(sightings, query, &clues, clue, &best);
	while (best.sighting != ID_NONE && stack->depth < PYTHON_MOST_FRAMES) {
		const struct sighting *seen = &sightings->all.items[best.sighting];
		struct sighting *caller =
			seen->caller == ID_NONE ? NULL : &sightings->all.items[seen->caller];

		stack->frames[stack->depth++] =
			(struct python_frame){ seen->frame.code, best.instruction,
					       seen->frame.is_entry };
		stack->is_cut =
			stack->depth == PYTHON_MOST_FRAMES || (!seen->frame.is_entry && !caller);
		if (seen->frame.is_entry || stack->is_cut)
			return true;
		if (caller->frame.code != seen->caller_code || !was_there(caller, query))
			return false;
		best = (struct match){ seen->caller, seen->caller_instruction };
	}
	return false;
}
