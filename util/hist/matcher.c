#include "util/hist/matcher.h"

/* What gcc and clang append to the name of a specialized, split or renamed copy of a function. */
static const char *const CLONE_MARKS[] = {
	" [clone .",  ".constprop.", ".isra.",	 ".part.",	".cold",
	".lto_priv.", ".llvm.",	     ".__uniq.", ".localalias", ".specialized.",
};

/* An object of one recording, and how much of it was sampled. */
struct object {
	const struct name *name;
	struct build_id build_id;
	uint64_t samples; /* of its functions, each counted wherever it stands in a stack */
	bool is_matched;
};

/* The samples of one function in one object, chained to those of its namesakes in others. */
struct use {
	uint32_t object, function, next;
	uint64_t samples;
};

struct census {
	VECTOR(struct object) objects;
	VECTOR(struct use) uses;
	struct id_map object_by_name, use_by_key, first_use_by_function;
};

/* How alike an object of the baseline and one of another recording are. */
struct likeness {
	uint32_t old, new;
	uint64_t old_samples, new_samples; /* in the functions that both have */
	double score;
};

DEFINE_VECTOR(likenesses, struct likeness);

void matcher__deinit(struct matcher *matcher)
{
	vector__for_each (side, &matcher->sides) {
		id_map__deinit(&side->baseline_by_object);
		id_map__deinit(&side->baseline_by_command);
		vector__deinit(&side->function_by_frame);
	}
	vector__deinit(&matcher->sides);
	names__deinit(&matcher->names);
	intern_table__deinit(&matcher->functions);
}

static void census__deinit(struct census *census)
{
	vector__deinit(&census->objects);
	vector__deinit(&census->uses);
	id_map__deinit(&census->object_by_name);
	id_map__deinit(&census->use_by_key);
	id_map__deinit(&census->first_use_by_function);
}

static const struct name *own_object_name(struct matcher *matcher, const struct dso *dso)
{
	if (!dso)
		return names__add(&matcher->names, "[unknown]");
	return names__add(&matcher->names, dso->kind == DSO_JIT ? "[JIT]" : dso->short_name->raw);
}

/* The name's id without a clone's suffix, or ID_NONE for an unresolved frame. */
static uint32_t function_name(struct matcher *matcher, struct frames *frames, frame_id frame)
{
	if (!frames__symbol(frames, frame))
		return ID_NONE;

	const struct name *name = frames__symbol_name(frames, frame);
	size_t length = name->raw_length;

	for (size_t i = 0; i < ARRAY_SIZE(CLONE_MARKS); i++) {
		const char *mark = strstr(name->raw, CLONE_MARKS[i]);

		if (mark && mark > name->raw)
			length = MIN(length, (size_t)(mark - name->raw));
	}
	return names__add_bytes(&matcher->names, name->raw, length)->id;
}

static uint32_t census_object(struct census *census, const struct name *name, const struct dso *dso)
{
	if (id_map__get(&census->object_by_name, name->id) == ID_NONE) {
		id_map__set(&census->object_by_name, name->id, census->objects.count);
		vector__push(&census->objects, (struct object){ name, dso->build_id });
	}
	return id_map__get(&census->object_by_name, name->id);
}

static void census_use(struct census *census, uint32_t object, uint32_t function, uint64_t samples)
{
	const uint64_t key = (uint64_t)object << 32 | function;

	if (id_map__get(&census->use_by_key, key) == ID_NONE) {
		const uint32_t next = id_map__get(&census->first_use_by_function, function);

		id_map__set(&census->use_by_key, key, census->uses.count);
		id_map__set(&census->first_use_by_function, function, census->uses.count);
		vector__push(&census->uses, (struct use){ object, function, next });
	}
	census->uses.items[id_map__get(&census->use_by_key, key)].samples += samples;
	census->objects.items[object].samples += samples;
}

static void take_census(struct census *census, struct matcher *matcher, const struct tally *tally)
{
	struct frames *frames = &tally->session->resolver.frames;
	AUTO_VECTOR struct u64_vector samples = {};

	vector__extend(&samples, frames->all.count);
	vector__for_each (entry, &tally->entries) {
		const struct tally_path path = tally__path(tally, entry);

		samples.items[path.frame] += entry->samples;
		for (uint32_t i = 1; i < path.depth; i++)
			samples.items[path.stack[i]] += entry->samples;
	}
	for (frame_id frame = 0; frame < samples.count; frame++) {
		const struct dso *dso = frames__get(frames, frame)->dso;

		if (!samples.items[frame] || !dso || dso->kind != DSO_FILE)
			continue;

		const uint32_t object = census_object(census, own_object_name(matcher, dso), dso);
		const uint32_t function = function_name(matcher, frames, frame);

		if (function != ID_NONE)
			census_use(census, object, function, samples.items[frame]);
	}
}

static void match_by_name(struct census *census, const struct census *other)
{
	vector__for_each (object, &census->objects)
		object->is_matched =
			id_map__get(&other->object_by_name, object->name->id) != ID_NONE;
}

static void add_shared_function(struct likenesses *pairs, struct id_map *pair_by_objects,
				const struct use *old, const struct use *new)
{
	const uint64_t key = (uint64_t)old->object << 32 | new->object;

	if (id_map__get(pair_by_objects, key) == ID_NONE) {
		id_map__set(pair_by_objects, key, pairs->count);
		vector__push(pairs, (struct likeness){ old->object, new->object });
	}

	struct likeness *pair = &pairs->items[id_map__get(pair_by_objects, key)];

	pair->old_samples += old->samples;
	pair->new_samples += new->samples;
}

/* A function that many objects have, such as main, says little: only a few are compared by it. */
static void pair_by_functions(struct likenesses *pairs, const struct census *old,
			      const struct census *new)
{
	enum { MOST_NAMESAKES = 32 };
	CLEANUP(id_map__deinit) struct id_map pair_by_objects = {};

	vector__for_each (use, &new->uses) {
		uint32_t other = id_map__get(&old->first_use_by_function, use->function);

		for (int left = MOST_NAMESAKES; other != ID_NONE && left > 0; left--) {
			add_shared_function(pairs, &pair_by_objects, &old->uses.items[other], use);
			other = old->uses.items[other].next;
		}
	}
	vector__for_each (pair, pairs) {
		pair->score =
			(double)pair->old_samples / old->objects.items[pair->old].samples / 2 +
			(double)pair->new_samples / new->objects.items[pair->new].samples / 2;
	}
}

static void pair_by_build_id(struct likenesses *pairs, const struct census *old,
			     const struct census *new)
{
	enum { SAME_FILE = 2 };
	CLEANUP(intern_table__deinit) struct intern_table build_ids = {};
	AUTO_VECTOR struct u32_vector object_by_id = {};

	vector__for_each (object, &old->objects) {
		const struct build_id *id = &object->build_id;

		if (id->size &&
		    intern_table__add(&build_ids, id->bytes, id->size) == object_by_id.count)
			vector__push(&object_by_id, object - old->objects.items);
	}
	vector__for_each (object, &new->objects) {
		const uint32_t id = intern_table__find(&build_ids, object->build_id.bytes,
						       object->build_id.size);

		if (id != ID_NONE)
			vector__push(pairs, (struct likeness){ object_by_id.items[id],
							       object - new->objects.items,
							       .score = SAME_FILE });
	}
}

static int compare_likenesses(const void *left_pair, const void *right_pair)
{
	const struct likeness *left = left_pair, *right = right_pair;

	return COMPARE(right->score, left->score) ?:
		       COMPARE(left->old, right->old) ?:
							COMPARE(left->new, right->new);
}

static void find_renames(struct matcher *matcher, struct matcher_side *side)
{
	const double least_score = 0.5;
	CLEANUP(census__deinit) struct census old = {};
	CLEANUP(census__deinit) struct census new = {};
	AUTO_VECTOR struct likenesses pairs = {};

	take_census(&old, matcher, matcher->sides.items[0].tally);
	take_census(&new, matcher, side->tally);
	match_by_name(&old, &new);
	match_by_name(&new, &old);
	pair_by_functions(&pairs, &old, &new);
	pair_by_build_id(&pairs, &old, &new);
	vector__sort(&pairs, compare_likenesses);
	vector__for_each (pair, &pairs) {
		struct object *before = &old.objects.items[pair->old];
		struct object *after = &new.objects.items[pair->new];

		if (before->is_matched || after->is_matched || pair->score < least_score)
			continue;
		before->is_matched = after->is_matched = true;
		id_map__set(&side->baseline_by_object, after->name->id, before->name->id);
		id_map__set(
			&side->baseline_by_command,
			names__format(&matcher->names, "%.*s", LONGEST_COMM, after->name->raw)->id,
			names__format(&matcher->names, "%.*s", LONGEST_COMM, before->name->raw)
				->id);
		log__note(side->tally->session->log, "'%s' is compared with the baseline's '%s'",
			  after->name->raw, before->name->raw);
	}
}

void matcher__add_side(struct matcher *matcher, const struct tally *tally)
{
	vector__push(&matcher->sides, (struct matcher_side){ tally });
	if (matcher->sides.count > 1)
		find_renames(matcher, vector__last(&matcher->sides));
}

static const struct name *renamed(const struct matcher *matcher, const struct id_map *renames,
				  const struct name *name)
{
	const uint32_t id = id_map__get(renames, name->id);

	return id == ID_NONE ? name : names__get(&matcher->names, id);
}

const struct name *matcher__object(struct matcher *matcher, uint32_t side, frame_id frame)
{
	const struct matcher_side *own = &matcher->sides.items[side];
	const struct dso *dso = frames__get(&own->tally->session->resolver.frames, frame)->dso;

	return renamed(matcher, &own->baseline_by_object, own_object_name(matcher, dso));
}

uint32_t matcher__function(struct matcher *matcher, uint32_t side, frame_id frame)
{
	struct matcher_side *own = &matcher->sides.items[side];

	vector__extend(&own->function_by_frame, (size_t)frame + 1);
	if (!own->function_by_frame.items[frame]) {
		const uint32_t key[] = {
			matcher__object(matcher, side, frame)->id,
			function_name(matcher, &own->tally->session->resolver.frames, frame)
		};

		own->function_by_frame.items[frame] =
			1 + intern_table__add(&matcher->functions, key, sizeof(key));
	}
	return own->function_by_frame.items[frame] - 1;
}

const struct name *matcher__command(struct matcher *matcher, uint32_t side, const struct name *comm)
{
	return renamed(matcher, &matcher->sides.items[side].baseline_by_command,
		       names__add(&matcher->names, comm->raw));
}
