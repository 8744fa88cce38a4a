#include "util/runtime/python/sightings.h"

enum { MOST_SIGHTINGS = 16 * 1024, MOST_AT_ONE_ADDRESS = 512, MOST_CLUES = 256, UNIT = 2 };

/* For so many readings after code was replaced, none is believed at first sight. */
enum { READINGS_OF_DOUBT = 200 };
enum { STRONGEST = 3 };

/* What was last seen at the address of a code object. Times are the numbers of readings. */
struct code_sighting {
	uint64_t key, address, bytecode;
	uint64_t first_seen, lasted_until;
	bool is_freed;
};

/* Some code, running in a frame at one address. */
struct sighting {
	struct python_frame frame;
	uint32_t code; /* its code_sighting, which may have another key by now */
	uint32_t caller; /* as it was last seen; or ID_NONE */
	struct python_frame calling; /* the caller, at that time */
	uint32_t earlier; /* at the same address, or ID_NONE */
	uint64_t last_seen;
};

/* The words that a call of the evaluator holds: its registers, then its part of the stack. */
struct clues {
	uint64_t words[MOST_CLUES];
	uint32_t count, register_count;
};

struct match {
	const struct sighting *sighting; /* or NULL */
	uint64_t code;
	int32_t instruction;
	uint32_t strength;
};

void python_sightings__deinit(struct python_sightings *sightings)
{
	vector__deinit(&sightings->all);
	id_map__deinit(&sightings->latest_by_frame);
	vector__deinit(&sightings->codes);
	id_map__deinit(&sightings->code_by_address);
}

static uint32_t see_code(struct python_sightings *sightings, const struct python_place *place,
			 uint64_t key, uint64_t reading)
{
	uint32_t index = id_map__get(&sightings->code_by_address, place->code);

	if (index == ID_NONE) {
		index = sightings->codes.count;
		id_map__set(&sightings->code_by_address, place->code, index);
		vector__push(&sightings->codes, (struct code_sighting){});
	}

	struct code_sighting *code = &sightings->codes.items[index];

	if (code->key != key || code->bytecode != place->bytecode || code->is_freed) {
		sightings->replaced_in = code->address ? reading : sightings->replaced_in;
		*code = (struct code_sighting){ key, place->code, place->bytecode, reading };
	}
	code->lasted_until = MAX(code->lasted_until, reading);
	return index;
}

static uint32_t see_frame(struct python_sightings *sightings, uint64_t address, uint32_t code)
{
	const uint32_t latest = id_map__get(&sightings->latest_by_frame, address);
	uint32_t index = latest;

	for (uint32_t step = 0; index != ID_NONE && step < MOST_AT_ONE_ADDRESS; step++) {
		if (sightings->all.items[index].code == code)
			return index;
		index = sightings->all.items[index].earlier;
	}
	id_map__set(&sightings->latest_by_frame, address, sightings->all.count);
	vector__push(&sightings->all, (struct sighting){ .code = code, .earlier = latest });
	return sightings->all.count - 1;
}

void python_sightings__add(struct python_sightings *sightings, const struct python_frame *frames,
			   const struct python_place *places, uint32_t depth, uint64_t reading)
{
	uint32_t caller = ID_NONE;

	if (sightings->all.count >= MOST_SIGHTINGS)
		python_sightings__deinit(sightings);
	for (uint32_t i = depth; i--;) {
		const uint32_t index =
			see_frame(sightings, places[i].frame,
				  see_code(sightings, &places[i], frames[i].code, reading));
		struct sighting *seen = &sightings->all.items[index];

		seen->frame = frames[i];
		seen->last_seen = reading;
		seen->caller = caller;
		if (caller != ID_NONE)
			seen->calling = frames[i + 1];
		caller = index;
	}
}

static void gather_clues(struct clues *clues, const struct unwind_state *state, uint64_t registers,
			 uint64_t start, uint64_t end)
{
	struct unwind_state copy = *state;

	copy.known &= registers;
	clues->count = 0;
	for (uint8_t number = 0; number < state->arch->register_count; number++)
		clues->count += unwind_state__get(&copy, number, &clues->words[clues->count]);
	clues->register_count = clues->count;
	for (uint64_t at = start;
	     at < end && clues->count < MOST_CLUES &&
	     unwind_state__read(&copy, at, sizeof(at), &clues->words[clues->count]);
	     at += sizeof(at))
		clues->count++;
}

/* One search among the sightings. */
struct search {
	struct python_sightings *sightings;
	const struct sighting_query *query;
	struct clues clues;
	struct match best;
};

/* Code that was there both before the sample and after it has not given its address to other code.
 */
static bool was_there(const struct search *search, uint32_t index, uint64_t key)
{
	struct python_sightings *sightings = search->sightings;
	const struct sighting_query *query = search->query;
	struct code_sighting *code = &sightings->codes.items[index];
	const bool is_doubted = sightings->replaced_in &&
				query->reading < sightings->replaced_in + READINGS_OF_DOUBT;

	if (code->key != key || (code->first_seen >= query->reading && is_doubted))
		return false;
	if (code->lasted_until >= query->reading || code->is_freed)
		return code->lasted_until >= query->reading;
	if (python_reader__confirm(query->reader, query->memory, query->process, code->address,
				   key))
		code->lasted_until = query->latest_reading;
	else if (!query->memory->is_gone)
		code->is_freed = true;
	return query->memory->is_gone ? !is_doubted : !code->is_freed;
}

/*
 * How surely the clues point into some code, and where: the nearest to 'frame'. A register is in
 * use, while a slot may be left over from an earlier frame.
 */
static struct match weigh(const struct search *search, uint32_t index, struct python_frame frame)
{
	const struct code_sighting *code = &search->sightings->codes.items[index];
	const struct known_code *known = python_code_table__find(search->query->codes, frame.code);
	const struct clues *clues = &search->clues;
	/* An early evaluator holds the code object too, and the start of its bytecode. */
	const bool is_early = search->query->process->layout.minor < 11;
	struct match best = {};
	bool holds_code = false;

	for (uint32_t i = 0; known && i < clues->count; i++) {
		const uint64_t offset = clues->words[i] - code->bytecode;
		const uint32_t strength = offset ? 2 + (i < clues->register_count) : is_early;
		const int32_t instruction = offset ? (int32_t)offset - UNIT : frame.instruction;

		holds_code |= clues->words[i] == code->address;
		if (offset <= known->size &&
		    (strength > best.strength ||
		     (strength == best.strength &&
		      llabs((int64_t)instruction - frame.instruction) <
			      llabs((int64_t)best.instruction - frame.instruction))))
			best = (struct match){ NULL, frame.code, instruction, strength };
	}
	return is_early && !holds_code ? (struct match){} : best;
}

static void consider_frame(struct search *search, uint32_t clue)
{
	const struct python_sightings *sightings = search->sightings;
	const struct match *best = &search->best;
	uint32_t index = id_map__get(&sightings->latest_by_frame, search->clues.words[clue]);

	for (uint32_t step = 0; index != ID_NONE && step < MOST_AT_ONE_ADDRESS;
	     step++, index = sightings->all.items[index].earlier) {
		const struct sighting *seen = &sightings->all.items[index];
		struct match match = weigh(search, seen->code, seen->frame);

		if (!match.strength)
			continue;
		match.sighting = seen;
		match.strength += index + 1 == search->query->likeliest ? STRONGEST : 0;
		match.strength = 4 * match.strength + 1 + (clue < search->clues.register_count);
		if ((match.strength > best->strength ||
		     (match.strength == best->strength &&
		      seen->last_seen > best->sighting->last_seen)) &&
		    was_there(search, seen->code, seen->frame.code))
			search->best = match;
	}
}

/* Before 3.11 each call of the evaluator runs one frame, so it is enough to have seen its code. */
static void consider_code(struct search *search, uint32_t clue)
{
	const uint32_t index =
		id_map__get(&search->sightings->code_by_address, search->clues.words[clue]);

	if (index == ID_NONE)
		return;

	const uint64_t key = search->sightings->codes.items[index].key;
	struct match match = weigh(search, index, (struct python_frame){ key });

	match.strength *= 4;
	if (match.strength > search->best.strength && was_there(search, index, key))
		search->best = match;
}

bool python_sightings__identify(struct python_sightings *sightings, struct sighting_query *query,
				const struct unwind_state *state, uint64_t start, uint64_t end,
				struct python_stack *stack)
{
	struct search search = { sightings, query };
	bool has_run = false;

	/* The other registers of an outer call have what an inner one left there. */
	gather_clues(&search.clues, state, stack->depth ? state->arch->preserved : UINT64_MAX,
		     start, end);
	for (uint32_t clue = 0; clue < search.clues.count; clue++) {
		consider_frame(&search, clue);
		if (query->process->layout.minor < 11)
			consider_code(&search, clue);
	}

	const struct sighting *seen = search.best.sighting;
	struct python_frame frame = { search.best.code, search.best.instruction,
				      !seen || seen->frame.is_entry };

	while (search.best.strength && stack->depth < PYTHON_MOST_FRAMES) {
		const struct sighting *caller = !seen || seen->caller == ID_NONE
							? NULL
							: &sightings->all.items[seen->caller];

		stack->frames[stack->depth++] = frame;
		stack->is_cut = stack->depth == PYTHON_MOST_FRAMES || (!frame.is_entry && !caller);
		has_run |= frame.is_entry;
		query->likeliest = caller ? seen->caller + 1 : 0;
		if (!caller || stack->is_cut || (has_run && !query->wants_all_callers))
			return true;
		frame = seen->calling;
		if (caller->frame.code != frame.code ||
		    !was_there(&search, caller->code, frame.code))
			return has_run;
		frame.is_entry = caller->frame.is_entry;
		seen = caller;
	}
	return false;
}
