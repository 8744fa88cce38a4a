#include "ui/page/flame_numbers.h"

/* A number is digits of base 45, lowest first; the last is a character from the upper half. */
enum { BASE = 45, SHORTEST_TICK_BITS = 13, LONGEST_NUMBER = 12 };
enum { HAS_PERIOD = 1, HAS_COUNT = 2, MOMENT_FLAGS = 4 };

/* All that is printable and means nothing to JSON or HTML. */
static const char digits[2 * BASE + 1] = "!#$%()*+,-./0123456789:;=>?@ABCDEFGHIJKLMNOPQ"
					 "RSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~'";

static void put_number(struct output *out, uint64_t number)
{
	char *at = output__reserve(out, LONGEST_NUMBER);

	for (; number >= BASE; number /= BASE)
		*at++ = digits[number % BASE];
	*at++ = digits[BASE + number];
	out->length = at - out->data;
}

static struct output *begin_string(struct json *json, const char *key)
{
	json__space(json, "\n");
	output__char(json__value(json, key), '"');
	return json->out;
}

struct sorted_stack {
	struct label_path path;
	uint32_t id;
};

static int compare_stacks(const void *left, const void *right)
{
	const struct label_path a = ((const struct sorted_stack *)left)->path,
				b = ((const struct sorted_stack *)right)->path;

	return memcmp(a.labels, b.labels, MIN(a.depth, b.depth) * sizeof(uint32_t))
		       ?: COMPARE(a.depth, b.depth);
}

/* Sorted, most stacks repeat most of the one before, and that part is left out. */
static void write_stacks(const struct flame *flame, struct json *json,
			 struct u32_vector *place_by_stack)
{
	AUTO_VECTOR VECTOR(struct sorted_stack) stacks = {};
	struct label_path previous = {};
	uint64_t frames = 0;

	for (uint32_t id = 0; id < intern_table__count(&flame->stacks); id++)
		vector__push(&stacks,
			     (struct sorted_stack){ label_path__get(&flame->stacks, id), id });
	vector__sort(&stacks, compare_stacks);
	vector__extend(place_by_stack, stacks.count);

	struct output *out = begin_string(json, "stacks");

	vector__for_each (stack, &stacks) {
		const uint32_t shared = label_path__shared(previous, stack->path);

		put_number(out, shared);
		put_number(out, stack->path.depth - shared);
		for (uint32_t i = shared; i < stack->path.depth; i++)
			put_number(out, stack->path.labels[i]);
		place_by_stack->items[stack->id] = stack - stacks.items;
		previous = stack->path;
		frames += previous.depth;
	}
	output__char(out, '"');
	json__unsigned(json, "stackCount", stacks.count);
	json__unsigned(json, "frameCount", frames);
}

struct moment_writer {
	const struct flame *flame;
	struct u32_vector place_by_stack;
	uint64_t origin;
	uint32_t tick_bits;
	struct output *out;
};

static void write_track(const struct moment_writer *writer, uint32_t context, enum flame_side side,
			const struct moment *moments, size_t count)
{
	uint64_t tick = 0, period = 0;

	put_number(writer->out, context * FLAME_SIDE_COUNT + side);
	put_number(writer->out, count);
	for (const struct moment *moment = moments; moment < moments + count; moment++) {
		const uint64_t stack =
			writer->place_by_stack
				.items[writer->flame->rows.items[moment->entry].stack];
		const uint64_t next_tick = (moment->time - writer->origin) >> writer->tick_bits;
		const uint64_t expected = period * moment->count;

		put_number(writer->out, stack * MOMENT_FLAGS +
						(moment->period != expected) * HAS_PERIOD +
						(moment->count != 1) * HAS_COUNT);
		put_number(writer->out, next_tick - tick);
		if (moment->count != 1)
			put_number(writer->out, moment->count);
		if (moment->period != expected)
			put_number(writer->out, moment->period > expected
							? 2 * (moment->period - expected)
							: 2 * (expected - moment->period) - 1);
		tick = next_tick;
		period = moment->period / MAX(moment->count, 1U);
	}
}

/* Without times, each row of a side is one moment. */
static void take_rows(struct flame *flame, enum flame_side side)
{
	flame->moments.all.count = 0;
	vector__for_each (row, &flame->rows) {
		if (row->weights[side].samples)
			vector__push(&flame->moments.all,
				     (struct moment){ 0, row->weights[side].period,
						      row - flame->rows.items,
						      MIN(row->weights[side].samples,
							  (uint64_t)UINT32_MAX) });
	}
}

static void write_timeline(const struct flame *flame, struct moment_writer *writer,
			   struct json *json)
{
	uint64_t first = UINT64_MAX;

	vector__for_each (moment, &flame->moments.all)
		first = MIN(first, moment->time);
	writer->origin = first - first % NSEC_PER_SEC;
	writer->tick_bits = MAX(flame->moments.tick_bits, (uint32_t)SHORTEST_TICK_BITS);
	json__open(json, "timeline", '{');
	json__unsigned(json, "origin", first / NSEC_PER_SEC);
	json__unsigned(json, "tick", 1ULL << writer->tick_bits);
	json__unsigned(json, "isWallTime", flame->has_wall_times);
	json__close(json, '}');
}

void flame__write_numbers(struct flame *flame, struct json *json)
{
	struct moment_writer writer = { flame };
	const bool has_times = flame->moments.all.count;
	uint64_t total = 0;

	if (has_times)
		write_timeline(flame, &writer, json);
	json__text(json, "digits", digits);
	write_stacks(flame, json, &writer.place_by_stack);
	writer.out = begin_string(json, "moments");
	for (int side = 0; side <= flame->has_baseline; side++) {
		AUTO_VECTOR struct u32_vector starts = {};

		if (!has_times)
			take_rows(flame, side);
		flame__sort_moments(flame, &starts);
		for (uint32_t i = 0; i + 1 < starts.count; i++) {
			if (starts.items[i + 1] > starts.items[i])
				write_track(&writer, i, side,
					    flame->moments.all.items + starts.items[i],
					    starts.items[i + 1] - starts.items[i]);
		}
		total += flame->moments.all.count;
	}
	output__char(writer.out, '"');
	json__unsigned(json, "momentCount", total);
	vector__deinit(&writer.place_by_stack);
}
