#include "util/runtime/python/sightings.h"

enum { MOST_SIGHTINGS = 32 * 1024, MOST_AT_ONE_ADDRESS = 512, UNIT = 2 };

/* For so many readings after code was replaced, none is believed at first sight. */
enum { READINGS_OF_DOUBT = 200 };
enum { STRONGEST = 3, LARGEST_FRAME = 2048 };

/* What was last seen at the address of a code object. Times are the numbers of readings. */
struct code_sighting {
	uint64_t key, address, bytecode;
	uint64_t first_seen, lasted_until;
	bool is_freed;
	uint32_t frame_size, votes; /* the distance to its callees' frames that was seen most */
};

/* Some code, running in a frame at one address. */
struct sighting {
	struct python_frame frame;
	uint32_t code; /* its code_sighting, which may have another key by now */
	uint32_t caller; /* as it was last seen; or ID_NONE */
	struct python_frame calling; /* the caller, at that time */
	bool is_linked; /* its caller, or that it has none, is believed */
	uint32_t earlier; /* at the same address, or ID_NONE */
	uint64_t last_seen;
};

/* The words that a call of the evaluator holds: its registers, then its part of the stack. */
struct clues {
	uint64_t words[MOST_CLUES];
	uint32_t count;
};

struct match {
	const struct sighting *sighting; /* or NULL */
	uint64_t code;
	int32_t instruction;
	uint32_t strength;
	uint64_t identity; /* the address of its frame, or before 3.11 that of its code */
};

void python_sightings__deinit(struct python_sightings *sightings)
{
	vector__deinit(&sightings->all);
	id_map__deinit(&sightings->latest_by_frame);
	vector__deinit(&sightings->codes);
	id_map__deinit(&sightings->code_by_address);
	id_map__deinit(&sightings->calls);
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

/* From 3.11 on, most frames lie end to end. */
static bool adjoins(struct code_sighting *caller, uint64_t distance)
{
	if (distance >= LARGEST_FRAME)
		return true;
	if (!caller->votes)
		caller->frame_size = distance;
	caller->votes += caller->frame_size == distance ? 1 : -1;
	return caller->frame_size == distance;
}

/*
 * The thread runs on while it is read, so a frame may have returned, and another have taken its
 * caller's place. Such a pair seldom fits in memory, or is seen again.
 */
static bool is_real_call(struct python_sightings *sightings, const struct python_frame *frames,
			 const struct python_place *places, uint32_t caller)
{
	const uint64_t call =
		(frames[0].code * 31 + frames[1].code) * 31 + (uint32_t)frames[1].instruction;
	const bool was_seen = id_map__get(&sightings->calls, call) != ID_NONE;

	if (!frames[0].is_entry &&
	    !adjoins(&sightings->codes.items[sightings->all.items[caller].code],
		     places[0].frame - places[1].frame))
		return false;
	id_map__set(&sightings->calls, call, true);
	return was_seen;
}

void python_sightings__add(struct python_sightings *sightings, const struct python_frame *frames,
			   const struct python_place *places, uint32_t depth, uint64_t reading)
{
	uint32_t caller = ID_NONE;

	if (sightings->all.count + sightings->calls.count >= MOST_SIGHTINGS)
		python_sightings__deinit(sightings);
	for (uint32_t i = depth; i--;) {
		const uint32_t index =
			see_frame(sightings, places[i].frame,
				  see_code(sightings, &places[i], frames[i].code, reading));
		const bool is_real = caller == ID_NONE ||
				     is_real_call(sightings, frames + i, places + i, caller);
		struct sighting *seen = &sightings->all.items[index];

		if (is_real || !seen->is_linked || seen->frame.code != frames[i].code) {
			seen->frame = frames[i];
			seen->last_seen = reading;
			seen->is_linked = is_real;
			seen->caller = is_real ? caller : ID_NONE;
			seen->calling = caller == ID_NONE ? (struct python_frame){} : frames[i + 1];
		}
		caller = index;
	}
}

static void gather_clues(struct clues *clues, const struct unwind_state *state, uint64_t registers,
			 uint64_t start, uint64_t end)
{
	struct unwind_state copy = *state;

	copy.known &= registers;
	for (clues->count = 0; clues->count < UNWIND_REGISTER_COUNT; clues->count++)
		unwind_state__get(&copy, clues->count, &clues->words[clues->count]);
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

/* Whether the clues have a word where the evaluator is known to keep its frame, or its code. */
static bool holds_in_usual_place(const struct search *search, uint64_t identity)
{
	enum { MATCHES_TO_LEARN = 32, RAREST_PLACE = 16 };
	const struct python_sightings *sightings = search->sightings;

	for (uint32_t i = 0; i < search->clues.count; i++) {
		if (search->clues.words[i] == identity &&
		    (sightings->matches < MATCHES_TO_LEARN ||
		     sightings->matches_by_clue[i] * RAREST_PLACE >= sightings->matches))
			return true;
	}
	return false;
}

static void learn_places(const struct search *search)
{
	search->sightings->matches++;
	for (uint32_t i = 0; i < search->clues.count; i++)
		search->sightings->matches_by_clue[i] +=
			search->clues.words[i] == search->best.identity;
}

/*
 * How surely the clues point into some code, and where: the nearest to 'frame'. A register is in
 * use, while a slot may be left over from an earlier frame.
 */
static struct match weigh(const struct search *search, uint32_t index, struct python_frame frame,
			  uint64_t address)
{
	const struct code_sighting *code = &search->sightings->codes.items[index];
	const struct known_code *known = python_code_table__find(search->query->codes, frame.code);
	const struct clues *clues = &search->clues;
	/* An early evaluator holds the code object too, and the start of its bytecode. */
	const bool is_early = search->query->process->layout.minor < 11;
	struct match best = {};
	const uint64_t identity = is_early ? code->address : address;

	for (uint32_t i = 0; known && i < clues->count; i++) {
		const uint64_t offset = clues->words[i] - code->bytecode;
		const uint32_t strength = offset ? 2 + (i < UNWIND_REGISTER_COUNT) : is_early;
		const int32_t instruction = offset ? (int32_t)offset - UNIT : frame.instruction;

		if (offset <= known->size &&
		    (strength > best.strength ||
		     (strength == best.strength &&
		      llabs((int64_t)instruction - frame.instruction) <
			      llabs((int64_t)best.instruction - frame.instruction))))
			best = (struct match){ NULL, frame.code, instruction, strength, identity };
	}
	return best.strength && holds_in_usual_place(search, identity) ? best : (struct match){};
}

static void consider_frame(struct search *search, uint32_t clue)
{
	const struct python_sightings *sightings = search->sightings;
	const struct match *best = &search->best;
	uint32_t index = id_map__get(&sightings->latest_by_frame, search->clues.words[clue]);

	for (uint32_t step = 0; index != ID_NONE && step < MOST_AT_ONE_ADDRESS;
	     step++, index = sightings->all.items[index].earlier) {
		const struct sighting *seen = &sightings->all.items[index];
		struct match match =
			weigh(search, seen->code, seen->frame, search->clues.words[clue]);

		if (!match.strength)
			continue;
		match.sighting = seen;
		match.strength += index + 1 == search->query->likeliest ? STRONGEST : 0;
		match.strength = 4 * match.strength + 1 + (clue < UNWIND_REGISTER_COUNT);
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
	struct match match = weigh(search, index, (struct python_frame){ key }, 0);

	match.strength *= 4;
	if (match.strength > search->best.strength && was_there(search, index, key))
		search->best = match;
}

/* Appends the best match and its callers, up to the frame that the call of the evaluator began
 * with. */
static bool add_run(const struct search *search, struct python_stack *stack, uint32_t *next)
{
	const struct sighting *all = search->sightings->all.items, *seen = search->best.sighting;
	struct python_frame frame = { search->best.code, search->best.instruction,
				      !seen || seen->frame.is_entry };

	for (;; seen = &all[seen->caller]) {
		if (!frame.is_entry && !seen->is_linked)
			return false;
		stack->frames[stack->depth++] = frame;
		stack->is_cut = stack->depth == PYTHON_MOST_FRAMES ||
				(!frame.is_entry && seen->caller == ID_NONE);
		*next = seen ? seen->caller + 1 : 0;
		if (frame.is_entry || stack->is_cut)
			return true;
		frame = seen->calling;
		frame.is_entry = all[seen->caller].frame.is_entry;
		if (all[seen->caller].frame.code != frame.code ||
		    !was_there(search, all[seen->caller].code, frame.code))
			return false;
	}
}

bool python_sightings__identify(struct python_sightings *sightings, struct sighting_query *query,
				const struct unwind_state *state, uint64_t start, uint64_t end,
				struct python_stack *stack)
{
	struct search search = { sightings, query };

	/* The other registers of an outer call have what an inner one left there. */
	gather_clues(&search.clues, state, stack->depth ? state->arch->preserved : UINT64_MAX,
		     start, end);
	for (uint32_t clue = 0; clue < search.clues.count; clue++) {
		consider_frame(&search, clue);
		if (query->process->layout.minor < 11)
			consider_code(&search, clue);
	}
	if (!search.best.strength)
		return false;

	const uint32_t found =
		search.best.sighting ? search.best.sighting - sightings->all.items + 1 : 0;

	/* A call that has only begun, or is ending, has the registers of the next one. */
	if (found && found == query->found)
		return true;
	query->found = found;
	learn_places(&search);
	return add_run(&search, stack, &query->likeliest);
}
